//! Matches the states of new data to those of a model, where only their spelling differs.

use std::collections::HashMap;

use seqlore_core::{Alphabet, Channel, Note, Topic};

use crate::cell::spelling::likeness;
use crate::{Layout, LetterCase};

impl Layout {
    /// `theirs`, with each state that `known` has only in another spelling spelled as it is there:
    /// `Part time` as `part-time`, or `1` as `01`. Words, single letters and data read with
    /// [`LetterCase::Keep`] stay as they are.
    pub fn respell(&self, theirs: &Alphabet, known: &Alphabet) -> Alphabet {
        let is_known = |name: &String| known.symbol(name).is_some();
        if !self.options.has_named_states()
            || self.options.letter_case == Some(LetterCase::Keep)
            || theirs.tokens().iter().all(is_known)
        {
            return theirs.clone();
        }
        // A spreadsheet drops the zeros at the start of a code.
        let state_key = |name: String| {
            let name = likeness(&name);
            name.parse::<u64>().map_or(name, |number| number.to_string())
        };
        let key = |name: &str| match self.channel_names.is_empty() {
            true => vec![state_key(name.to_owned())],
            false => Channel::split(name).map(state_key).collect(),
        };
        let mut alike = HashMap::new();
        for name in known.tokens() {
            alike.entry(key(name)).and_modify(|one| *one = None).or_insert(Some(name));
        }
        let respelled =
            |name: &String| alike.get(&key(name)).copied().flatten().unwrap_or(name).clone();
        Vec::from_iter(theirs.tokens().iter().map(respelled)).into()
    }

    /// A note for each state of `theirs` that [`respell`](Self::respell) changes.
    pub fn near_matches(&self, theirs: &Alphabet, known: &Alphabet) -> Vec<Note> {
        let respelled = self.respell(theirs, known);
        let pairs = theirs.tokens().iter().zip(respelled.tokens());
        let note = |(written, read): (&String, &String)| {
            let text = format!("{written:?} was read as {read:?}, which is spelled nearly alike");
            Note::new(Topic::Input, text)
        };
        pairs.filter(|(written, read)| written != read).map(note).collect()
    }
}

//! What the user is told of how the input was read.

use seqlore_core::{Note, Topic};

use super::Collector;
use crate::error::quoted;
use crate::{Format, GAP, InnerGaps, Options, Splitter};

impl Collector {
    pub(crate) fn describe(&mut self, phrase: impl Into<String>) {
        let phrase = phrase.into();
        if !self.description.contains(&phrase) {
            self.description.push(phrase);
        }
    }

    pub(crate) fn note(&mut self, text: &str) {
        if !self.notes.iter().any(|note| note.0 == text) {
            self.notes.push((text.to_owned(), None));
        }
    }

    /// Adds to the number that ends the note about `what`.
    pub(crate) fn count(&mut self, what: &str, more: u64) {
        match self.notes.iter_mut().find(|note| note.0 == what) {
            Some((_, count)) => *count = Some(count.unwrap_or(0) + more),
            None if more > 0 => self.notes.push((what.to_owned(), Some(more))),
            None => {}
        }
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        let shown = |(text, count): &(String, Option<u64>)| {
            count.map_or_else(|| text.clone(), |count| format!("{text}: {count}"))
        };
        let mut notes: Vec<String> = self.notes.iter().map(shown).collect();
        if self.labelled < self.rows && (self.labelled > 0 || self.options.label.is_some()) {
            notes.push(format!("rows without a label: {}", self.rows - self.labelled));
        }
        if self.gaps > 0 && self.options.gaps.is_none() {
            let gaps = self.gaps;
            notes.push(format!(
                "gaps kept as the token {GAP} (--gaps drop leaves them out): {gaps}"
            ));
        }
        notes.into_iter().map(|text| Note::new(Topic::Input, text)).collect()
    }

    pub(super) fn description(&self) -> Vec<String> {
        let Options { format, split, runs, gaps, collapse, label, .. } = &self.options;
        let has_gaps = matches!(format, Some(Format::Wide | Format::Spells)) || self.gaps > 0;
        let gaps = match gaps.unwrap_or(InnerGaps::Keep) {
            InnerGaps::Keep => format!("a gap is the token {GAP}"),
            InnerGaps::Drop => "gaps are left out".into(),
            InnerGaps::Refuse => "gaps are refused".into(),
        };
        let more = [
            split.as_ref().map(Splitter::to_string),
            (*runs == Some(true)).then(|| "run lengths are expanded".into()),
            has_gaps.then_some(gaps),
            collapse.then(|| "repeats are collapsed".into()),
            label.as_ref().map(|label| format!("labels from {}", quoted(label))),
        ];
        self.description.iter().cloned().chain(more.into_iter().flatten()).collect()
    }
}

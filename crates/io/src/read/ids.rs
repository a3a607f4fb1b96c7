use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::Texts;
use crate::cell::number::whole_number;
use crate::cell::spelling::VOCABULARY;

/// The ids that are looked up together.
const GROUP: usize = 256;

/// Numbers case ids in the order in which they are met.
///
/// Millions of interleaved cases do not fit in the processor's caches. Each step of a look-up is
/// therefore done for a whole group of ids, so that their waits for memory overlap.
#[derive(Default)]
pub(super) struct CaseIds {
    pub(super) texts: Texts,
    /// Part of each id's hash, and its number.
    index: HashTable<(u32, u32)>,
    hasher: RandomState,
}

fn spread(tag: u32) -> u64 {
    u64::from(tag).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl CaseIds {
    /// Appends the number of each of `ids` to `numbers`.
    pub(super) fn number(&mut self, ids: &[&str], numbers: &mut Vec<u32>) {
        for ids in ids.chunks(GROUP) {
            let tags: Vec<u32> = ids.iter().map(|id| self.hasher.hash_one(id) as u32).collect();
            let guess = |&tag: &u32| self.index.find(spread(tag), |entry| entry.0 == tag);
            let guesses: Vec<Option<u32>> = tags.iter().map(|tag| Some(guess(tag)?.1)).collect();
            let text = |guess: &Option<u32>| guess.map(|number| &self.texts[number as usize]);
            let texts: Vec<Option<&str>> = guesses.iter().map(text).collect();
            let right: Vec<bool> =
                texts.iter().zip(ids).map(|(text, id)| *text == Some(id)).collect();
            for (place, id) in ids.iter().enumerate() {
                let known = guesses[place].filter(|_| right[place]);
                numbers.push(known.unwrap_or_else(|| self.intern(id, tags[place])));
            }
        }
    }

    /// Two ids that differ only in a final `.0` or, if the ids are few, in letter case.
    pub(super) fn twins(&self) -> Option<(&str, &str)> {
        let ids = || self.texts.iter();
        if self.texts.len() <= VOCABULARY {
            let mut seen = foldhash::HashMap::default();
            return ids()
                .find_map(|id| Some((seen.insert(whole_number(id).to_lowercase(), id)?, id)));
        }
        let is_float = |id: &&str| id.ends_with(".0");
        ids().find(|id| !is_float(id))?;
        ids().filter(is_float).map(|id| (whole_number(id), id)).find(|&(whole, id)| {
            let tag = self.hasher.hash_one(whole) as u32;
            let is_whole = |entry: &(u32, u32)| self.texts[entry.1 as usize] == *whole;
            whole != id && self.index.find(spread(tag), is_whole).is_some()
        })
    }

    fn intern(&mut self, id: &str, tag: u32) -> u32 {
        let Self { texts, index, .. } = self;
        let is_same = |entry: &(u32, u32)| entry.0 == tag && texts[entry.1 as usize] == *id;
        let entry =
            index.entry(spread(tag), is_same, |entry| spread(entry.0)).or_insert_with(|| {
                texts.push(id);
                (tag, texts.len() as u32 - 1)
            });
        entry.get().1
    }
}

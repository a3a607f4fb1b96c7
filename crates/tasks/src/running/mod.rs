//! Predictions for running cases: what a classifier sees of each case, and what it predicts.

mod giveaway;
mod part;

use seqlore::events::{Prefix, Prefixes};
use seqlore::io::Data;
use seqlore::{Context, Error, Model, Result, Sequences, Symbol};

pub use self::giveaway::Giveaway;
pub(crate) use self::part::Part;
use self::part::Piece;
use crate::options::{names, options};
use crate::{Group, Options, Settings};

/// The class of a prefix after which its case ends.
const END: &str = "(end)";
/// The next event is predicted from this many tokens before it, so that memory stays linear.
const RECENT_TOKENS: usize = 64;

names! {
    /// What a classifier predicts.
    pub enum Target {
        /// Each row's class label
        Label = "label",
        /// The next event, after each event but a case's last
        Next = "next",
        /// The next event, or (end) where a case ends
        NextOrEnd = "next-or-end",
    }
}

options! {
    /// What a classifier sees of each case, and what it predicts.
    pub struct RunningOptions in RUNNING {
        /// See only the first N events of a case, and learn from its prefixes up to there.
        first: Option<usize>,
        /// What to predict.
        target: Option<Target> = default(Target::Label.name()),
    }
}

const RUNNING: Group = Group::headed("Running cases");

/// A case, of which the first `known` tokens may be seen.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) row: usize,
    pub(crate) known: usize,
}

impl Case {
    pub(crate) fn whole(data: &Data, row: usize) -> Self {
        Self { row, known: data.sequences[row].len() }
    }
}

impl RunningOptions {
    /// The options with which `model` was trained.
    pub(crate) fn of(model: &Model) -> Result<Self> {
        let Some(request) = &model.request else { return Ok(Self::default()) };
        let settings: Result<Settings, _> = serde_json::from_str(request);
        Self::take(&mut settings.map_err(|_| Error::data("the model's request cannot be read"))?)
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.first {
            Some(0) => Err(Error::parameter("first", "it must be at least 1")),
            _ => Ok(()),
        }
    }

    /// Whether the classes are next events, and not labels.
    pub fn predicts_next(&self) -> bool {
        self.target.is_some_and(|target| target != Target::Label)
    }

    /// Whether the rows of a case are nested prefixes with one label.
    pub(crate) fn repeats_labels(&self) -> bool {
        self.first.is_some() && !self.predicts_next()
    }

    /// Whether a case gives several rows.
    pub fn uses_prefixes(&self) -> bool {
        self.first.is_some() || self.predicts_next()
    }

    /// The rows that all the cases of `data` give.
    pub(crate) fn part<'a>(&self, data: &'a Data, context: &Context) -> Result<Part<'a>> {
        if !self.uses_prefixes() {
            return Ok(Part::whole(data));
        }
        self.part_of(data, (0..data.sequences.len()).map(|row| Case::whole(data, row)), context)
    }

    /// The rows that some `cases` give. Nothing else of `data` has any effect on them.
    pub(crate) fn part_of<'a>(
        &self,
        data: &Data,
        cases: impl Iterator<Item = Case>,
        context: &Context,
    ) -> Result<Part<'a>> {
        let prefixes = Prefixes::new(&data.alphabet, self.first);
        let mut pieces = Vec::new();
        for Case { row, known } in cases {
            let seen = &data.sequences[row][..known];
            let piece = |prefix: Prefix, class| Piece { case: row, prefix, class };
            let label =
                data.labels.as_ref().and_then(|it| Some(it.classes[it.of_row[row]?].as_str()));
            if self.predicts_next() {
                let has_ended = known == data.sequences[row].len();
                let end = (has_ended && self.target == Some(Target::NextOrEnd)).then_some(END);
                for prefix in prefixes.all(seen) {
                    let next = prefix.next.map(|next| data.alphabet.token(next)).or(end);
                    pieces.extend(next.map(|_| piece(prefix.recent(RECENT_TOKENS), next)));
                }
            } else if self.first.is_some() {
                pieces.extend(prefixes.ladder(seen).into_iter().map(|prefix| piece(prefix, label)));
            } else {
                pieces.push(piece(prefixes.longest(seen), label));
            }
        }
        if pieces.is_empty() && self.predicts_next() {
            return Err(Error::data(
                "no case has a second event, so there is no next one to predict",
            ));
        }
        let tokens = pieces.iter().map(|piece| piece.prefix.tokens.len()).sum();
        context.check_memory::<Symbol>(tokens, "the prefixes", "use fewer cases")?;
        Ok(Part::cut(data, &pieces, !self.uses_prefixes()))
    }

    /// Cuts new cases as the longest training prefixes were cut.
    pub(crate) fn seen(&self, data: &Data) -> Sequences {
        if !self.uses_prefixes() {
            return data.sequences.clone();
        }
        let prefixes = Prefixes::new(&data.alphabet, self.first);
        let most = if self.predicts_next() { RECENT_TOKENS } else { usize::MAX };
        data.sequences
            .iter()
            .map(|case| &case[prefixes.longest(case).recent(most).tokens])
            .collect()
    }
}

//! The warning that a late event gives the label away.

use seqlore::events::{self, Prefixes};
use seqlore::io::{Data, Format};
use seqlore::report::percent;
use seqlore::{Message, Note, Result, Setting, Topic, message};
use serde::Serialize;

use super::RunningOptions;

/// How far into its case an event of a log must come, on average, to be late. Other rows may be
/// texts or proteins, where a telling token in the middle is just a good feature.
const LATE_IN_A_LOG: f64 = 1.0 / 3.0;
const LATE_ELSEWHERE: f64 = 0.75;

/// A late event that tells a class almost by itself, and that the classifier can see.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Giveaway {
    /// The event.
    pub event: String,
    /// Whether it tells by being a case's last event, and not just by occurring.
    pub is_last: bool,
    /// The class that it tells.
    pub class: String,
    /// The share of that class's cases that have it.
    pub inside: f64,
    /// The share of the other cases that do.
    pub outside: f64,
}

impl RunningOptions {
    /// The giveaway among the whole cases of `data`, unless `first` hides it in most of them.
    pub(crate) fn giveaway(&self, data: &Data) -> Result<Option<Giveaway>> {
        // Neither a molecule nor a life course of states is a case that comes to an end.
        let is_molecule =
            data.layout.options().format == Some(Format::Fasta) || data.layout.has_nucleotides();
        let is_life_course = !data.is_log() && events::are_states(&data.sequences);
        if self.predicts_next() || is_molecule || is_life_course {
            return Ok(None);
        }
        let known = data.labelled()?;
        let lateness = if data.is_log() { LATE_IN_A_LOG } else { LATE_ELSEWHERE };
        let found =
            events::Giveaway::find(&known.rows, &known.labels, known.weights.as_deref(), lateness)?;
        let Some(events::Giveaway { event, is_last, class, inside, outside, .. }) = found else {
            return Ok(None);
        };

        let prefixes = Prefixes::new(&data.alphabet, self.first);
        let (mut holders, mut seen) = (0, 0);
        for case in known.rows.iter() {
            let place = match is_last {
                true => case.ends_with(&[event]).then(|| case.len() - 1),
                false => case.iter().position(|&symbol| symbol == event),
            };
            holders += usize::from(place.is_some());
            seen += usize::from(place.is_some_and(|at| at < prefixes.longest(case).tokens.end));
        }
        let (event, class) = (data.alphabet.token(event).to_owned(), known.classes[class].clone());
        Ok((2 * seen >= holders).then_some(Giveaway { event, is_last, class, inside, outside }))
    }
}

impl Giveaway {
    pub(crate) fn note(&self, options: &RunningOptions) -> Note {
        let Self { event, class, .. } = self;
        let (inside, outside) = (percent(self.inside), percent(self.outside));
        let verb = if self.is_last { "end with" } else { "hold" };
        let finding = format!(
            "the event {event:?} gives the label away: {inside} of the cases labelled {class:?} \
             {verb} it, against {outside} of the others. It comes late, so cases that are still \
             running will be predicted far worse than "
        );
        let advice: Message = match options.first {
            None => message!(
                "finished ones; ",
                Setting::to_some("first", "N"),
                " sees only the first N events"
            ),
            Some(first) => {
                message!("those that show it within ", Setting::to("first", first), "; lower that")
            }
        };
        Note::new(Topic::Caution, message!(finding, advice))
    }
}

//! What `describe` prints of an event log.

use seqlore::events::{ProcessMap, Step};
use seqlore::io::Data;
use seqlore_tasks::describe::{Figures, Outcome};

use super::summary::GROUPS_SHOWN;
use crate::terminal::{count, fit, heading, percent, read_as, table};
use crate::timing::{duration, step_name, time};

const STEPS_SHOWN: usize = 10;

/// `variants` is the table of the commonest sequences.
pub(super) fn text(outcome: &Outcome, map: &ProcessMap, data: &Data, variants: &str) -> String {
    let Figures { sequences, distinct, .. } = outcome.whole;
    let [cases, distinct, events] =
        [(sequences, "case"), (distinct, "variant"), (data.sequences.token_count(), "event")]
            .map(|(number, noun)| count(number, noun));
    let mut parts = vec![heading(&format!(
        "{cases} in {distinct}, with {events} of {}",
        count(map.activities.len(), "kind")
    ))];
    parts.extend(duration(map, data).map(|duration| fit(&format!("A case takes {duration}"), 0)));
    parts.extend([read_as(data) + "\n", steps(map, data), variants.to_owned()]);
    parts.extend(outcome.by.iter().map(|by| groups(by, outcome, data)));
    parts.join("\n")
}

/// The steps with the most waiting; or without times, the commonest.
fn steps(map: &ProcessMap, data: &Data) -> String {
    let cells = |step: &Step| vec![step_name(step, data), format!("{:.0}", step.count)];
    let waits = map.bottlenecks();
    let (mut text, shown) = if waits.is_empty() {
        (
            table(&["commonest steps", "count"], map.steps.iter().take(STEPS_SHOWN).map(cells)),
            map.steps.len(),
        )
    } else {
        let lines = waits.iter().take(STEPS_SHOWN).map(|(step, share)| {
            let lengths = [step.wait.map(|wait| wait.median), step.wait.map(|wait| wait.mean)];
            let times = lengths.map(|length| time(map, length).unwrap_or_default());
            cells(step).into_iter().chain([percent(*share)]).chain(times).collect()
        });
        (
            table(
                &["steps with most waiting", "count", "of all waiting", "median wait", "mean wait"],
                lines,
            ),
            waits.len(),
        )
    };
    if let more @ 1.. = map.steps.len() - shown.min(STEPS_SHOWN) {
        text += &format!("… and {}: see --json, --dot or --report.\n", count(more, "more step"));
    }
    text
}

fn groups(by: &str, outcome: &Outcome, data: &Data) -> String {
    let lines = outcome.groups.iter().take(GROUPS_SHOWN).map(|group| {
        let Figures { sequences, distinct, timing, .. } = &group.figures;
        let takes = timing.as_ref().and_then(|timing| duration(&timing.map, data));
        [group.value.clone(), sequences.to_string(), distinct.to_string()]
            .into_iter()
            .chain(takes)
            .collect()
    });
    let mut text = table(
        &[by, "cases", "variants", if data.times.is_some() { "a case takes" } else { "" }],
        lines,
    );
    if let Some(more @ 1..) = outcome.groups.len().checked_sub(GROUPS_SHOWN) {
        text += &format!("… and {more} more: see --json.");
    }
    text
}

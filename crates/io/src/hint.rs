//! Suggests the layout of a table, once the first rows have read well in it.

use std::collections::HashSet;
use std::path::Path;

use seqlore_core::Setting;

use crate::cell::names::{self, is_one_of};
use crate::cell::number::is_number;
use crate::cell::series;
use crate::cell::split::has_separator;
use crate::layout::set_plain;
use crate::read::Reading;
use crate::sniff::{self, Head, Sniffer, likely_times};
use crate::source::{Form, Grid, Rows};
use crate::{Data, Error, ExtraColumn, Options, Result};

/// Among fewer tokens than this, none need recur.
const FEW_TOKENS: usize = 12;

/// Options, each with the column or columns that it names.
type Proposal = Vec<(&'static str, String)>;

/// Adds a hint to `error`, if that asks for the layout of the table that begins with `first`.
pub(crate) fn add(error: Error, first: &Rows, form: &Form, given: &Options) -> Error {
    let layout = [Setting::to_some("sequence", "COL")];
    let Ok(head) = Head::find(first, given) else { return error };
    if error.answers().first().is_none_or(|answer| answer.settings != layout) {
        return error;
    }
    let label = named(&head, names::LABELS).map(|place| ("label", head.name(place)));
    for proposal in proposals(&head) {
        for proposal in [proposal.iter().cloned().chain(label.clone()).collect(), proposal] {
            if trial(&proposal, first, form, given).is_ok_and(|data| is_sensible(&data)) {
                let settings = proposal.into_iter().map(|(name, value)| Setting::to(name, value));
                return error.with_hint(settings.collect());
            }
        }
    }
    error
}

fn trial(proposal: &Proposal, first: &Rows, form: &Form, given: &Options) -> Result<Data> {
    let Options { header, keep_na, missing, .. } = given.clone();
    let mut options = Options { header, keep_na, missing, ..Options::default() };
    proposal.iter().for_each(|(name, value)| _ = set_plain(&mut options, name, value));
    let mut reading = Reading::default();
    let plan = Sniffer::new(&options, None, &mut reading.out.report).table(first, form)?;
    reading.begin_table(Path::new(""), Grid::of(String::new(), vec![first.clone()]), plan)?;
    while reading.step()? {}
    reading.end_cases()?;
    reading.out.take()
}

/// Whether the rows are sequences of tokens that recur, and no column of states was left out.
fn is_sensible(data: &Data) -> bool {
    let tokens = data.sequences.token_count();
    let holds_states = |column: &ExtraColumn| {
        let values = || column.values.iter().filter(|value| !value.is_empty());
        // Numbers are shared by chance.
        let is_state = |value: &&str| data.alphabet.symbol(value).is_some() && !is_number(value);
        2 * values().filter(is_state).count() > values().count()
    };
    tokens > data.sequences.len()
        && (tokens < FEW_TOKENS || 4 * data.alphabet.len() < 3 * tokens)
        && !data.columns.iter().any(holds_states)
}

fn named(head: &Head, usual: &str) -> Option<usize> {
    head.header?.iter().position(|name| is_one_of(name, usual))
}

/// The layouts that the names and values of the columns point to, the likeliest first.
fn proposals(head: &Head) -> Vec<Proposal> {
    let first = usize::from(head.has_row_names());
    let is_unique = head.values(0).collect::<HashSet<_>>().len() == head.body.len();
    let id = (first..head.width.min(3)).find(|&place| head.holds_ids(place));
    let id = id.or(named(head, names::IDS)).or((is_unique && first == 0).then_some(0));
    let id = id.filter(|&id| Some(id) != named(head, names::LABELS));
    let with_id = |option, column: String| {
        let id = id.map(|id| head.name(id)).filter(|id| *id != column);
        [(option, column)].into_iter().chain(id.map(|id| ("id", id))).collect()
    };
    let times: Vec<usize> = likely_times(head, |_| false).iter().map(|stamp| stamp.time).collect();
    let is_split = |place: &usize| {
        let split = head.values(*place).filter(|cell| has_separator(cell));
        2 * split.count() > head.body.len() && !times.contains(place)
    };
    let split: Vec<usize> = (0..head.width).filter(is_split).collect();
    let is_counter = |&it: &usize| head.values(it).all(|cell| cell.len() < 5 && is_number(cell));
    let sequence = named(head, names::SEQUENCES).filter(|place| !is_counter(place));
    let free = Some(first).filter(|&place| Some(place) != named(head, names::LABELS));
    let others = [id, named(head, names::LABELS), (first == 1).then_some(0)];
    let proposals = [
        sequence.map(|place| with_id("sequence", head.name(place))),
        named(head, names::CASES).or(id).or(free).and_then(|case| by_case(head, case)),
        states(head, &others).map(|range| with_id("states", range)),
        (split.len() == 1).then(|| with_id("sequence", head.name(split[0]))),
    ];
    proposals.into_iter().flatten().collect()
}

/// Spells or events with their cases in the column `case`.
fn by_case(head: &Head, case: usize) -> Option<Proposal> {
    let holds = |place: usize, test: fn(&str) -> bool| head.values(place).any(test);
    // Without a usual name, the events are in the one column of words.
    let has_words = |&it: &usize| it != case && holds(it, |it| it.starts_with(char::is_alphabetic));
    let words = Vec::from_iter((0..head.width).filter(has_words));
    let event = named(head, names::EVENTS).or((words.len() == 1).then(|| words[0]))?;
    let times = likely_times(head, |place| place == case);
    let [case, event] = [case, event].map(|place| head.name(place));
    // Activities that last some minutes are events, and not spells.
    let has_clock =
        times.iter().any(|it| it.clock.is_some() || holds(it.time, |it| it.contains(':')));
    let span = [names::BEGINS, names::ENDS].map(|usual| Some(head.name(named(head, usual)?)));
    if let ([Some(begin), Some(end)], false) = (span, has_clock) {
        return Some(vec![("id", case), ("begin", begin), ("end", end), ("event", event)]);
    }
    let counter = named(head, names::COUNTERS).map(|place| head.name(place));
    let time = times.first().map(|stamp| stamp.choice.clone()).or(counter);
    // Two dates may be a spell, and without a time only their names show that these are events.
    let are_named = named(head, names::CASES).and(named(head, names::EVENTS)).is_some();
    let is_plain = (has_clock || times.len() < 2) && (time.is_some() || are_named);
    let columns = [("case", case), ("event", event)].into_iter();
    is_plain.then(|| columns.chain(time.map(|time| ("time", time))).collect())
}

/// The longest series of names, or else all columns but the `others`, if they share their values.
fn states(head: &Head, others: &[Option<usize>]) -> Option<String> {
    let family = |place: &usize| series::family(head.title(*place));
    let places = Vec::from_iter((0..head.width).filter(|place| !others.contains(&Some(*place))));
    let runs = places.chunk_by(|a, b| family(a) == family(b)).filter(|run| run.len() > 1);
    let series = runs.filter(|run| family(&run[0]).is_some()).max_by_key(|run| run.len());
    let run = series.or_else(|| sniff::apart(head, &places).is_empty().then_some(&places[..]))?;
    let titles = head.titles(run);
    let (first, last) = match series::in_order(&titles).filter(|_| !series::rises(&titles)) {
        Some(order) => (run[order[0]], run[order[order.len() - 1]]),
        None => (*run.first()?, *run.last()?),
    };
    // Without a header, later rows may be longer.
    let last = if head.header.is_some() { head.name(last) } else { String::new() };
    Some(format!("{}..{last}", head.name(first)))
}

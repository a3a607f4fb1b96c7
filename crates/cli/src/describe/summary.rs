//! What `describe` prints for a person.

use seqlore::Alphabet;
use seqlore::describe::{Indicators, Summary};
use seqlore::events::are_states;
use seqlore::io::Data;
use seqlore_tasks::describe::{Figures, Outcome};

use super::log;
use crate::costs;
use crate::terminal::{self, count, heading, percent};

const STATES_SHOWN: usize = 12;
const POSITIONS_SHOWN: usize = 7;
pub(super) const GROUPS_SHOWN: usize = 30;

pub(super) fn text(outcome: &Outcome, data: &Data, variants: usize) -> String {
    let map = outcome.whole.timing.as_ref().map(|timing| &timing.map);
    if let Some(map) = map.filter(|_| !are_states(&data.sequences)) {
        return log::text(outcome, map, data, &commonest(outcome, data, variants));
    }
    let Figures { sequences, distinct, means, .. } = &outcome.whole;
    let (rows, states) = (count(*sequences, "sequence"), count(outcome.states, "state"));
    let weighted = if data.weights.is_some() { ", by weight" } else { "" };
    let mut parts = vec![format!(
        "{}\nOn average{weighted}: {:.2} transitions, entropy {:.3}, turbulence {:.2}, complexity {:.3}\n{}\n",
        heading(&format!("{rows}, {distinct} of them distinct, in {states}")),
        means.transitions,
        means.entropy,
        means.turbulence,
        means.complexity,
        terminal::read_as(data)
    )];
    let channels = data.channels();
    if channels.is_empty() {
        parts.extend(states_and_time(&outcome.description.whole, &data.alphabet, data));
    }
    for (channel, found) in channels.iter().zip(&outcome.channel_descriptions) {
        parts.push(heading(&format!("Channel {}", channel.name)));
        parts.extend(states_and_time(&found.whole, &channel.states, data));
    }
    parts.push(commonest(outcome, data, variants));
    parts.extend(outcome.by.iter().flat_map(|by| groups(by, outcome, data)));
    parts.join("\n")
}

fn commonest(outcome: &Outcome, data: &Data, variants: usize) -> String {
    let commonest = outcome.whole.variants.iter().take(variants).map(|variant| {
        vec![
            variant.count.to_string(),
            percent(variant.share),
            terminal::sequence(data, variant.row),
        ]
    });
    terminal::table(&["rows", "share", "commonest sequences"], commonest)
}

fn states_and_time(summary: &Summary, alphabet: &Alphabet, data: &Data) -> Vec<String> {
    let states = summary.commonest_states(STATES_SHOWN);
    let length = summary.positions.len();
    let shown = length.min(POSITIONS_SHOWN);
    let places = Vec::from_iter((0..shown).map(|step| step * (length - 1) / (shown - 1).max(1)));
    let name =
        |&place: &usize| data.positions.get(place).cloned().unwrap_or((place + 1).to_string());
    let names = Vec::from_iter(places.iter().map(|place| format!("at {}", name(place))));
    let mut header = vec!["state", "mean time"];
    header.extend(names.iter().map(String::as_str));
    let mut lines = Vec::new();
    for &state in &states {
        let time = format!("{:.2}", summary.mean_time[state as usize]);
        let mut line = vec![alphabet.token(state).to_owned(), time];
        for &place in &places {
            let mut shares = summary.positions[place].shares.iter();
            line.push(percent(shares.find(|share| share.0 == state).map_or(0.0, |share| share.1)));
        }
        lines.push(line);
    }
    let entropies = places.iter().map(|&place| format!("{:.2}", summary.positions[place].entropy));
    lines.push(["(entropy)".into(), String::new()].into_iter().chain(entropies).collect());
    let mut over_time = terminal::table(&header, lines);
    let others = summary.mean_time.iter().filter(|&&time| time > 0.0).count() - states.len();
    if others > 0 {
        over_time += &format!("… and {} more: see --json.\n", count(others, "state"));
    }

    let names = Vec::from_iter(states.iter().map(|&state| alphabet.token(state)));
    let rate = |from: usize, to: usize| summary.transition_rate(states[from], states[to]);
    vec![over_time, costs::square("transition rates", &names, rate)]
}

fn groups(by: &str, outcome: &Outcome, data: &Data) -> Vec<String> {
    const STATES: usize = 6;
    let shown = &outcome.groups[..outcome.groups.len().min(GROUPS_SHOWN)];
    let mut header = vec![by, "rows"];
    header.extend(Indicators::NAMES);
    let lines = shown.iter().map(|group| {
        let means = group.figures.means.values().map(|mean| format!("{mean:.3}"));
        [group.value.clone(), group.figures.sequences.to_string()]
            .into_iter()
            .chain(means)
            .collect()
    });
    let mut tables = vec![terminal::table(&header, lines)];

    let states = outcome.description.whole.commonest_states(STATES);
    let states = Vec::from_iter(states.into_iter().map(|state| data.alphabet.token(state)));
    let times = shown.iter().map(|group| {
        let time = |state: &&str| group.figures.mean_time.get(*state).copied().unwrap_or(0.0);
        let times = states.iter().map(|state| format!("{:.2}", time(state)));
        [group.value.clone()].into_iter().chain(times).collect()
    });
    tables.push(terminal::table(&[&["mean time"], &states[..]].concat(), times));
    if outcome.groups.len() > shown.len() {
        tables.push(format!("… and {} more: see --json.", outcome.groups.len() - shown.len()));
    }
    tables
}

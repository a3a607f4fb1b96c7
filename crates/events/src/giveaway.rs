//! Finds a single event that tells a class almost by itself.

use seqlore_core::{Result, Sequences, Symbol, labels, weights};

/// The least share of a class's entropy that the event must remove.
const LEAST_EXPLAINED: f64 = 0.7;
/// The least log-likelihood ratio, beyond the logarithm of the rules tried, that chance cannot give.
const LEAST_EVIDENCE: f64 = 5.0;
/// Only so many of the largest classes are examined.
const MOST_CLASSES: usize = 32;

/// An event that tells a class almost by itself. If it comes late, a classifier of whole cases
/// scores well by it, and is of no use on cases that are still running.
///
/// ```
/// use seqlore_events::{Giveaway, Sequences};
///
/// let (alphabet, rows) = Sequences::from_words(["open check pay", "open check"]);
/// let found = Giveaway::find(&rows, &[1, 0], Some(&[20.0, 20.0]), 0.5)?.unwrap();
/// assert_eq!((alphabet.token(found.event), found.class, found.lateness), ("pay", 1, 1.0));
/// # Ok::<(), seqlore_events::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Giveaway {
    /// The event.
    pub event: Symbol,
    /// Whether it tells by being a case's last event, and not just by occurring.
    pub is_last: bool,
    /// The class that it tells, by its presence or by its absence.
    pub class: usize,
    /// The share of that class's cases that have it.
    pub inside: f64,
    /// The share of the other cases that do.
    pub outside: f64,
    /// Where it first comes on average, from 0 at a case's first event to 1 at its last.
    pub lateness: f64,
}

/// The cases that have an event.
#[derive(Clone, Default)]
struct Holders {
    weight: f64,
    /// Their weight in each of the examined classes, or nothing if there are no such cases.
    of_class: Vec<f64>,
    lateness: f64,
}

impl Giveaway {
    /// The most telling event of at least this `lateness` that removes 70% of the entropy of a class
    /// against the rest, if there is one. Time is linear in the events.
    pub fn find(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        lateness: f64,
    ) -> Result<Option<Self>> {
        labels::check(labels, rows.len())?;
        rows.check_symbols()?;
        let weights = weights::or_ones(weights, rows.len())?;
        let sizes = labels::sizes(labels, &weights);
        let mut classes: Vec<usize> = (0..sizes.len()).collect();
        classes.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        classes.truncate(MOST_CLASSES);
        let holders = holders(rows, labels, &weights, &classes);

        let total: f64 = sizes.iter().sum();
        let least_evidence = LEAST_EVIDENCE + ((2 * holders.len() * classes.len()) as f64).ln();
        let mut best: Option<(f64, Self)> = None;
        for (event, kinds) in (0..).zip(&holders) {
            for (is_last, Holders { weight, of_class, lateness: late }) in
                [false, true].into_iter().zip(kinds)
            {
                for (&class, &own) in classes.iter().zip(of_class) {
                    let size = sizes[class];
                    let before = information(size, total);
                    let evidence = before
                        - information(own, *weight)
                        - information(size - own, total - weight);
                    let (inside, outside) = (own / size, (weight - own) / (total - size));
                    // Of rules that tell equally much, presence is the plainest.
                    let merit = evidence
                        + 1e-6 * before * (f64::from(inside > outside) - f64::from(is_last));
                    if evidence >= least_evidence.max(LEAST_EXPLAINED * before)
                        && late / weight >= lateness
                        && best.is_none_or(|best| merit > best.0)
                    {
                        let lateness = late / weight;
                        best = Some((
                            merit,
                            Self { event, is_last, class, inside, outside, lateness },
                        ));
                    }
                }
            }
        }
        Ok(best.map(|best| best.1))
    }
}

/// For each symbol, the cases that hold it and those that end with it.
fn holders(
    rows: &Sequences,
    labels: &[usize],
    weights: &[f64],
    classes: &[usize],
) -> Vec<[Holders; 2]> {
    let mut all = vec![<[Holders; 2]>::default(); rows.symbol_bound()];
    let mut last_case = vec![usize::MAX; all.len()];
    for (case, row) in rows.iter().enumerate().filter(|&(case, _)| weights[case] > 0.0) {
        let class = classes.iter().position(|&class| class == labels[case]);
        let add = |holders: &mut Holders, at: usize| {
            holders.weight += weights[case];
            holders.lateness += weights[case] * at as f64 / (row.len() - 1).max(1) as f64;
            holders.of_class.resize(classes.len(), 0.0);
            class.inspect(|&class| holders.of_class[class] += weights[case]);
        };
        for (at, &symbol) in row.iter().enumerate() {
            if std::mem::replace(&mut last_case[symbol as usize], case) != case {
                add(&mut all[symbol as usize][0], at);
            }
        }
        if let Some(&last) = row.last() {
            add(&mut all[last as usize][1], row.len() - 1);
        }
    }
    all
}

/// The entropy of being in a `part` of some weight, times the `whole` weight.
fn information(part: f64, whole: f64) -> f64 {
    let term = |weight: f64| {
        if weight > 0.0 && weight < whole { weight * (whole / weight).ln() } else { 0.0 }
    };
    term(part) + term(whole - part)
}

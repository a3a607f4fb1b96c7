//! The few tests that set each cluster or class apart.

mod choice;
mod gauge;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use seqlore_core::{Context, Result, Sequences, labels};
use serde::{Deserialize, Serialize};

use self::choice::{Chooser, Marker};
use self::gauge::Gauge;
use crate::Test;
use crate::sample::{Budget, examples, labels_present};
use crate::search::{Goal, Rater, Search};

/// The sample on which tests are found.
const SEARCH: Budget = Budget { tokens: 200_000, fewest_rows: 8, most_rows: 96 };
/// The sample on which they are chosen.
const CHOICE: Budget = Budget { tokens: 1_000_000, fewest_rows: 8, most_rows: 384 };
/// A smaller difference in support is not worth reading.
const LEAST_DIFFERENCE: f64 = 0.1;
/// Nor is a test with less than this share of the strength of its label's best.
const WEAKEST: f64 = 0.5;

/// A test on which one label's rows differ from the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The test.
    pub test: Test,
    /// The share of the label's rows that pass, by weight. It is below `outside` when the label
    /// stands out by lacking the pattern.
    pub inside: f64,
    /// The share of the other rows that pass.
    pub outside: f64,
    /// Whether `outside` comes from a sample. `inside` never does.
    pub estimated: bool,
}

impl Contrast {
    /// What it says of its label, without the numbers.
    fn claim(&self) -> (Test, bool) {
        (self.test.clone(), self.inside > self.outside)
    }
}

/// For each label, up to `count` tests that set it apart and do not repeat each other: patterns,
/// their positions, durations or the length.
///
/// No two labels get the same tests, and a label that differs from the rest by no test gets none.
/// A label's strongest test comes first, unless it leads another's list and there is one that does
/// not. Rows labelled [`NOISE`](labels::NOISE) are outside every label.
///
/// Unless the context is exact, tests are found on a sample of each label. Past sorting the rows,
/// the time is about that of `count` scans of them, and linear in the number of labels.
///
/// ```
/// use seqlore_mining::{Context, Sequences};
///
/// let (alphabet, rows) = Sequences::from_words(["look pay ship", "pay ship", "look", "look quit"]);
/// let found = seqlore_mining::contrasts(&rows, &[0, 0, 1, 1], None, 1, &Context::default())?;
/// let best = &found[0][0];
/// assert_eq!((best.test.describe(&alphabet).as_str(), best.inside, best.outside), ("pay", 1.0, 0.0));
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
pub fn contrasts(
    rows: &Sequences,
    labels: &[usize],
    weights: Option<&[f64]>,
    count: usize,
    context: &Context,
) -> Result<Vec<Vec<Contrast>>> {
    // Noise becomes one more label, which is not described.
    let clustered = labels.iter().filter(|&&label| label != labels::NOISE);
    let described = clustered.max().map_or(0, |largest| largest + 1);
    let labels: Vec<usize> = labels.iter().map(|&label| label.min(described)).collect();
    let data = examples(rows, &labels, weights)?;
    let present = labels_present(&data);
    if present < 2 || count == 0 {
        return Ok(vec![Vec::new(); described]);
    }

    let sample = SEARCH.sample(&data, &context.derive("contrasts", 0));
    let rater = Rater::new(&sample, Goal::Contrast);
    let search = Search {
        rater: &rater,
        gapped_beam: (3 * present).min(32),
        contiguous_beam: 64 * present,
        shortlist: count.saturating_add(1).saturating_mul(2),
    };
    let larger = CHOICE.sample(&data, &context.derive("contrasts", 2));
    let chooser = Chooser::new(&rater, search.run(context)?, &larger);
    let choose = |label| context.check().map(|()| chooser.choose(label, count));
    let chosen: Vec<_> = (0..described).into_par_iter().map(choose).collect::<Result<_>>()?;

    let gauge = Gauge::new(&data, &sample, chosen.iter().map(Vec::len).sum(), context);
    let measure = |(label, markers): (usize, Vec<&Marker>)| {
        let mut found: Vec<_> =
            markers.into_iter().filter_map(|it| gauge.measure(it, label)).collect();
        found.sort_by(|a, b| chooser.strength(b, label).total_cmp(&chooser.strength(a, label)));
        let weakest = found.first().map_or(0.0, |best| WEAKEST * chooser.strength(best, label));
        found.retain(|it| chooser.strength(it, label) >= weakest);
        context.check().map(|()| found)
    };
    let mut lists: Vec<_> =
        chosen.into_par_iter().enumerate().map(measure).collect::<Result<_>>()?;
    tell_apart(&mut lists, &chooser, &gauge, count, context)?;
    Ok(lists)
}

/// Makes the lists differ, and their first tests too where it can. Stronger lists keep theirs.
fn tell_apart(
    lists: &mut [Vec<Contrast>],
    chooser: &Chooser,
    gauge: &Gauge,
    count: usize,
    context: &Context,
) -> Result<()> {
    let mut order: Vec<usize> =
        (0..lists.len()).filter(|&label| !lists[label].is_empty()).collect();
    let strength = |label: usize| chooser.strength(&lists[label][0], label);
    order.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));

    let claims = |list: &[Contrast]| BTreeSet::from_iter(list.iter().map(Contrast::claim));
    let mut owners = BTreeMap::new();
    let mut firsts = BTreeSet::new();
    for label in order {
        context.check()?;
        let list = &mut lists[label];
        let mut spares = chooser.markers(label).iter();
        while let Some(&twin) = owners.get(&claims(list)) {
            let separates = |found: &Contrast| {
                let difference = found.inside - gauge.inside(&found.test, twin);
                difference.abs() >= LEAST_DIFFERENCE && list.iter().all(|it| it.test != found.test)
            };
            match spares.by_ref().filter_map(|spare| gauge.measure(spare, label)).find(separates) {
                Some(found) => list.insert(0, found),
                None => list.clear(),
            }
            list.truncate(count);
        }
        if let Some(unused) = list.iter().position(|found| !firsts.contains(&found.claim())) {
            list[..=unused].rotate_right(1);
        }
        if let Some(first) = list.first() {
            firsts.insert(first.claim());
            owners.insert(claims(list), label);
        }
    }
    Ok(())
}

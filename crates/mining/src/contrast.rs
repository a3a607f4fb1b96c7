//! The few tests that set each cluster or class apart.

use rayon::prelude::*;
use seqlore_core::{Context, Result, Sequences, labels};
use serde::{Deserialize, Serialize};

use crate::Test;
use crate::sample::Labelled;
use crate::search::{Candidate, Goal, Search};

/// The sample on which tests are found.
const SEARCH_TOKENS: usize = 200_000;
const SEARCH_ROWS: usize = 96;
/// The tokens that may be read to measure all the tests outside their labels.
const MEASURE_TOKENS: usize = 100_000_000;
/// A smaller difference in support is not worth reading.
const LEAST_DIFFERENCE: f64 = 0.1;
/// What a label's rows hold says more than what they lack.
const ABSENCE_DISCOUNT: f64 = 0.6;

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

/// For each label, up to `count` tests that set it apart and do not repeat each other, the
/// strongest first. A label that differs from the rest by no test gets none.
///
/// Tests are found on a sample drawn by weight, so past sorting the rows the time is about that
/// of `count` scans of them.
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
    let data = Labelled::new(rows, labels, weights)?;
    let present = data.labels_present();
    if present < 2 || count == 0 {
        return Ok(vec![Vec::new(); data.sizes.len()]);
    }
    let mut rng = context.derive("contrasts", 0).rng();
    let sample = data.sample(SEARCH_TOKENS, 4, SEARCH_ROWS, &mut rng);
    let search = Search {
        data: &sample,
        goal: Goal::Contrast,
        gapped_beam: (3 * present).min(32),
        contiguous_beam: 64 * present,
        shortlist: count.saturating_add(1),
    };
    let candidates = search.run(context)?;
    let chosen = choose(&candidates, &sample, count);

    let tests = chosen.iter().map(Vec::len).sum::<usize>().max(1);
    let outside = data.sample(MEASURE_TOKENS / tests, 1, usize::MAX, &mut rng);
    let estimated = outside.rows.len() < data.rows.len();
    let members = labels::members(&data.labels);
    let measure = |(label, tests): (usize, Vec<&Test>)| {
        let others = (0..outside.rows.len()).filter(|&row| outside.labels[row] != label);
        let others = Vec::from_iter(others);
        let contrast = |test: &Test| Contrast {
            test: test.clone(),
            inside: share(test, &data, &members[label]),
            outside: share(test, &outside, &others),
            estimated,
        };
        let mut found: Vec<Contrast> = tests.into_iter().map(contrast).collect();
        found.retain(|found| (found.inside - found.outside).abs() >= LEAST_DIFFERENCE);
        let strength = |found: &Contrast| strength(&found.test, found.inside, found.outside);
        found.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        context.check().map(|()| found)
    };
    chosen.into_par_iter().enumerate().map(measure).collect()
}

fn share(test: &Test, data: &Labelled, rows: &[usize]) -> f64 {
    let passes = rows.par_iter().with_min_len(256).with_max_len(4096);
    let passes: Vec<bool> = passes.map(|&row| test.matches(&data.rows[row])).collect();
    let (mut hits, mut total) = (0.0, 0.0);
    for (&row, passes) in rows.iter().zip(passes) {
        hits += if passes { data.weights[row] } else { 0.0 };
        total += data.weights[row];
    }
    hits / total.max(f64::MIN_POSITIVE)
}

fn strength(test: &Test, inside: f64, outside: f64) -> f64 {
    (inside - outside).max(ABSENCE_DISCOUNT * (outside - inside)) * Goal::Contrast.discount(test)
}

/// For each label, the strongest candidates that are unlike its stronger ones.
fn choose<'a>(candidates: &'a [Candidate], sample: &Labelled, count: usize) -> Vec<Vec<&'a Test>> {
    let total = sample.total();
    let mut by_label = vec![Vec::new(); sample.sizes.len()];
    for candidate in candidates {
        let mut hits = vec![0.0; sample.sizes.len()];
        candidate.rows.iter().for_each(|&row| hits[sample.labels[row]] += sample.weights[row]);
        let all_hits: f64 = hits.iter().sum();
        for ((list, hits), size) in by_label.iter_mut().zip(hits).zip(&sample.sizes) {
            let strength =
                strength(&candidate.test, hits / size, (all_hits - hits) / (total - size));
            if *size > 0.0 && strength >= LEAST_DIFFERENCE / 2.0 {
                list.push((strength, candidate));
            }
        }
    }
    let pick = |mut list: Vec<(f64, &'a Candidate)>| {
        list.sort_by(|a, b| b.0.total_cmp(&a.0));
        let weakest = list.first().map_or(0.0, |best| best.0 / 2.0);
        let mut picked: Vec<&Candidate> = Vec::new();
        for (_, candidate) in list.into_iter().take_while(|(strength, _)| *strength >= weakest) {
            if picked.len() < count && !picked.iter().any(|other| repeats(candidate, other)) {
                picked.push(candidate);
            }
        }
        picked.into_iter().map(|candidate| &candidate.test).collect()
    };
    by_label.into_iter().map(pick).collect()
}

/// Whether two tests name a common symbol and mostly pass the same rows.
fn repeats(a: &Candidate, b: &Candidate) -> bool {
    let shared = || a.rows.iter().filter(|row| b.rows.binary_search(row).is_ok()).count();
    a.test.symbols().iter().any(|symbol| b.test.symbols().contains(symbol))
        && 4 * shared() >= 3 * a.rows.len().min(b.rows.len())
}

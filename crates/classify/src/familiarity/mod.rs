//! Novelty detection that needs nothing of a model but the rows that it was fitted on.

mod counts;
mod norm;

use rayon::prelude::*;
use seqlore_core::weights::Sample;
use seqlore_core::{Context, Error, Examples, Result, Sequences, Symbol, labels, weights};
use seqlore_segment::{Frequencies, Nucleotides};
use serde::{Deserialize, Serialize, Serializer};

use self::counts::{Counts, Ngrams, Surprisals};
use self::norm::{Norm, upper_percentile};
use crate::saved::ensure;

/// About how many tokens the sample holds, unless it needs more for the least numbers of rows.
const SAMPLE_TOKENS: usize = 1 << 18;
const LEAST_ROWS: usize = 64;
const LEAST_ROWS_OF_A_CLASS: usize = 4;
/// A longer row is remembered by its start.
const LONGEST_ROW: usize = 1 << 15;
/// A row with this many copies is expected again, so only one of them is held out.
const RECURRING: u32 = 10;

/// Tells how unlike the training rows a new row is, whichever model was fitted on them.
///
/// It counts the n-grams of up to four lengths in a sample, from single tokens to runs too long to
/// recur by chance. A row is novel if, at one of those lengths, its n-grams are rarer than those of
/// nearly all training rows, each of which is judged with itself held out. Where a row starts does
/// not matter, a short row is allowed more scatter, and an unusually long row is judged by its most
/// familiar stretch. So pieces of known rows, and known rows between flanks, stay familiar.
///
/// The sample has about 2¹⁸ tokens, with some rows of every class, or all rows if the context is
/// exact. A saved `Familiarity` holds that sample. Judging a row takes four look-ups a token.
///
/// ```
/// use seqlore_classify::{Context, Familiarity, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["abcdefg", "abcdeg", "abcdfg", "bcdefg"]);
/// let context = Context::default();
/// let familiarity = Familiarity::fit(&rows, &[0; 4], None, &context)?;
/// let novelty = familiarity.novelty(&alphabet.encode_chars(["abcdef", "gfedcba"]), &context)?;
/// assert!(!Familiarity::is_unfamiliar(novelty[0]) && Familiarity::is_unfamiliar(novelty[1]));
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SavedFamiliarity")]
pub struct Familiarity {
    saved: SavedFamiliarity,
    /// One for each of the saved norms.
    surprisals: Vec<Surprisals>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedFamiliarity {
    rows: Sequences,
    copies: Vec<u32>,
    norms: Vec<Norm>,
}

impl Familiarity {
    /// Learns what is normal from `rows`. Their `labels` are classes or clusters; rows labelled
    /// [`NOISE`](labels::NOISE) are left out, unless there are no others.
    pub fn fit(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        Self::fit_as(rows, None, labels, weights, context)
    }

    /// As [`fit`](Self::fit), for a model that may read the rows as `nucleotides`. A row is then as
    /// familiar in any spelling and on any strand that they allow, and its ambiguous bases say nothing.
    pub fn fit_as(
        rows: &Sequences,
        nucleotides: Option<Nucleotides>,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        let sample = draw(without_noise(rows, labels, weights)?, context)?;
        let copies: Vec<u32> = sample.weights.iter().map(|&w| (w.round() as u32).max(1)).collect();
        let frequencies =
            Frequencies::new(&sample.rows, Some(&sample.weights))?.of_bases(nucleotides);
        let judges = judges(&sample);
        let judge_weights = labels::select(&sample.weights, &judges);

        let hold_out = |ngrams: Ngrams| {
            let mut counts = Counts::new(ngrams, &sample.rows, &copies);
            let mut windows = Vec::with_capacity(judges.len());
            for &row in &judges {
                context.check()?;
                let held = if copies[row] < RECURRING { copies[row] } else { 1 };
                windows.push(counts.without(&sample.rows[row], held));
            }
            let norm = Norm::new(ngrams, &windows, &judge_weights);
            let novelty: Vec<f64> = windows.into_iter().map(|one| norm.novelty(one)).collect();
            Ok(((norm, counts.into_surprisals()), novelty))
        };
        let lengths =
            Ngrams::suited_to(&sample, &frequencies, nucleotides).into_par_iter().map(hold_out);
        let (fitted, novelty): (Vec<_>, Vec<Vec<f64>>) = lengths.collect::<Result<_>>()?;
        let (mut norms, surprisals): (Vec<Norm>, _) = fitted.into_iter().unzip();

        // Each length alone would flag 1% of the rows, and together they may flag no more.
        let highest = |row: usize| novelty.iter().map(|all| all[row]).fold(f64::MIN, f64::max);
        let highest: Vec<f64> = (0..judges.len()).map(highest).collect();
        let allowance = upper_percentile(&highest, &judge_weights).max(1.0);
        norms.iter_mut().for_each(|norm| norm.limit *= allowance);
        Ok(Self { saved: SavedFamiliarity { rows: sample.rows, copies, norms }, surprisals })
    }

    /// A score for each row that rises with its novelty. It is near 0 for a typical row, and above
    /// 1 for an [unfamiliar](Self::is_unfamiliar) one.
    pub fn novelty(&self, rows: &Sequences, context: &Context) -> Result<Vec<f32>> {
        let of_row = |slots: &mut Vec<u32>, row| {
            context.check()?;
            let mut highest = f64::MIN;
            for (norm, surprisals) in self.saved.norms.iter().zip(&self.surprisals) {
                highest = highest.max(norm.novelty(surprisals.window(row, slots)));
            }
            Ok(highest as f32)
        };
        rows.par_iter().with_min_len(64).map_init(Vec::new, of_row).collect()
    }

    /// Whether `symbol` can be evidence of anything, which an ambiguous base cannot.
    pub fn heeds(&self, symbol: Symbol) -> bool {
        self.saved.norms[0].ngrams.nucleotides.is_none_or(|nucleotides| nucleotides.is_base(symbol))
    }

    /// Whether a row of this [`novelty`](Self::novelty) is unlike all training rows. At most about
    /// 1% of new rows from their source are.
    pub fn is_unfamiliar(novelty: f32) -> bool {
        novelty > 1.0
    }
}

fn without_noise(rows: &Sequences, labels: &[usize], weights: Option<&[f64]>) -> Result<Examples> {
    if !labels.contains(&labels::NOISE) {
        return Examples::new(rows, labels, weights);
    }
    Error::check_len("labels", labels.len(), rows.len())?;
    let weights = weights::or_ones(weights, rows.len())?;
    let mut kept = weights::positive_rows(&weights);
    kept.retain(|&row| labels[row] != labels::NOISE);
    if kept.is_empty() {
        return Examples::unlabelled(rows, Some(&weights));
    }
    let (labels, weights) = (labels::select(labels, &kept), labels::select(&weights, &kept));
    Examples::new(&rows.select(&kept), &labels, Some(&weights))
}

/// A sample of bounded size, with several rows of each class so that they can vouch for each other.
fn draw(all: Examples, context: &Context) -> Result<Examples> {
    if all.rows.is_empty() {
        return Err(Error::data("there are no rows to learn from"));
    }
    if context.is_exact() {
        return Ok(all);
    }
    let by_tokens = SAMPLE_TOKENS as f64 / all.rows.token_count().max(1) as f64;
    let share = by_tokens.max(LEAST_ROWS as f64 / all.rows.len() as f64);
    let (mut rows, mut weights) = (Vec::new(), Vec::new());
    for (class, members) in labels::members(&all.labels).iter().enumerate() {
        let count = ((share * members.len() as f64) as usize).max(LEAST_ROWS_OF_A_CLASS);
        let context = context.derive("familiar rows", class);
        let drawn = Sample::draw(&labels::select(&all.weights, members), count, &context)?;
        rows.extend(labels::select(members, &drawn.rows));
        weights.extend(drawn.weights);
    }
    let mut sample = all.select(&rows);
    sample.rows = sample.rows.iter().map(|row| &row[..row.len().min(LONGEST_ROW)]).collect();
    sample.weights = weights;
    Ok(sample)
}

/// The rows that stand for new ones. Held out, the only row of a class would be a stranger.
fn judges(sample: &Examples) -> Vec<usize> {
    let members = labels::members(&sample.labels);
    let has_kin = |&row: &usize| {
        members[sample.labels[row]].len() > 1 || sample.weights[row] >= f64::from(RECURRING)
    };
    let all = 0..sample.rows.len();
    let judges: Vec<usize> = all.clone().filter(has_kin).collect();
    if judges.is_empty() { all.collect() } else { judges }
}

impl Serialize for Familiarity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.saved.serialize(serializer)
    }
}

impl TryFrom<SavedFamiliarity> for Familiarity {
    type Error = Error;

    fn try_from(saved: SavedFamiliarity) -> Result<Self> {
        let is_sound = saved.copies.len() == saved.rows.len()
            && (1..=Ngrams::MOST_LENGTHS).contains(&saved.norms.len())
            && saved.norms.iter().all(Norm::is_sound);
        ensure(is_sound, "record of familiar rows")?;
        let count = |norm: &Norm| Counts::new(norm.ngrams, &saved.rows, &saved.copies);
        let surprisals = saved.norms.par_iter().map(count).map(Counts::into_surprisals).collect();
        Ok(Self { saved, surprisals })
    }
}

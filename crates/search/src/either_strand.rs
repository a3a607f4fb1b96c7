//! Makes a method that reads rows as they are written blind to their strand.

use std::cell::Cell;
use std::ops::RangeInclusive;

use seqlore_clustering::{Assign, ClusterMethod, Fit, k_range};
use seqlore_core::weights::{Sample, or_ones};
use seqlore_core::{Classifier, Context, Dense, Distinct, Predict, Result, Sequences, labels};
use seqlore_segment::Nucleotides;
use serde::{Deserialize, Deserializer, Serialize, de};

/// A method, or its model, that gives a row of DNA and its reverse complement the same answer.
///
/// A [`Classifier`] learns from both strands of each row, at half its weight each, and a new row
/// gets the mean of its two strands' scores. A [`ClusterMethod`] gets each row as one strand after
/// the other, which suits methods that look for adjacent bases anywhere in a row. For distances,
/// [`BothStrands`](seqlore_kernels::BothStrands) is better.
///
/// ```
/// use seqlore_clustering::{Assign, ByDistance, Context, Grouping, Job, Sequences};
/// use seqlore_search::EitherStrand;
/// use seqlore_segment::Nucleotides;
///
/// let (mut alphabet, rows) = Sequences::from_chars(["AAAAC", "GTTTT", "CCGCC"]);
/// let method = ByDistance::new(seqlore_kernels::Lcs, Grouping::default());
/// let method = EitherStrand::new(method, Nucleotides::new(&mut alphabet));
/// let found = Job::new(method).with_k(2).run(&rows, None, &Context::default())?;
/// assert_eq!(found.labels[0], found.labels[1]);
/// # Ok::<(), seqlore_clustering::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "M: Deserialize<'de>"))]
pub struct EitherStrand<M> {
    /// The method or model that reads rows as they are written.
    #[serde(deserialize_with = "not_nested")]
    pub inner: Box<M>,
    /// How symbols are read as bases.
    pub nucleotides: Nucleotides,
}

impl<M> EitherStrand<M> {
    /// Wraps `inner`, for rows of these `nucleotides`.
    pub fn new(inner: M, mut nucleotides: Nucleotides) -> Self {
        nucleotides.both_strands = true;
        Self { inner: Box::new(inner), nucleotides }
    }

    /// The two strands of each row. Which comes first does not depend on which was written.
    fn strands(&self, rows: &Sequences) -> [Sequences; 2] {
        let first = self.nucleotides.canonical(rows);
        let second = self.nucleotides.turned(&first);
        [first, second]
    }

    fn end_to_end(&self, rows: &Sequences) -> Sequences {
        let [first, second] = self.strands(rows);
        first.iter().zip(&second).map(|(first, second)| [first, second].concat()).collect()
    }
}

/// A model can hold a wrapper of its own type. A file of endless wrappers must not exhaust the stack.
fn not_nested<'de, D: Deserializer<'de>, M: Deserialize<'de>>(from: D) -> Result<Box<M>, D::Error> {
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    if IS_INSIDE.replace(true) {
        return Err(de::Error::custom("its strands are turned over twice"));
    }
    let inner = Box::deserialize(from);
    IS_INSIDE.set(false);
    inner
}

impl<M: ClusterMethod> ClusterMethod for EitherStrand<M> {
    type Model = EitherStrand<M::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>> {
        self.fit_within(rows, k_range(k), weights, context)
    }

    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>> {
        // A row and its reverse complement are now copies, and a method takes distinct rows.
        let distinct = Distinct::new(&self.end_to_end(rows), Some(weights))?;
        let mut fit = self
            .inner
            .fit_within(&distinct.rows, range, &distinct.weights, context)?
            .checked(distinct.rows.len())?;
        let firsts = distinct.first_copies();
        fit.labels = distinct.expand(&fit.labels);
        fit.representatives = fit.representatives.map(|rows| labels::select(&firsts, &rows));
        fit.landmarks = Some(match fit.landmarks {
            Some(some) => Sample { rows: labels::select(&firsts, &some.rows), ..some },
            None => Sample { rows: firsts, weights: distinct.weights },
        });
        Ok(fit.map_model(|model| EitherStrand::new(model, self.nucleotides)))
    }

    fn samples_for_itself(&self) -> bool {
        self.inner.samples_for_itself()
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.inner.chooses_on_a_sample()
    }
}

impl<M: Assign> Assign for EitherStrand<M> {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        self.inner.assign(&self.end_to_end(rows), context)
    }
}

impl<M: Classifier<Sequences>> Classifier<Sequences> for EitherStrand<M> {
    type Model = EitherStrand<M::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        let weights = or_ones(weights, rows.len())?;
        let halves = Vec::from_iter(weights.iter().map(|weight| weight / 2.0));
        let [mut both, second] = self.strands(rows);
        both.extend(&second);
        let model = self.inner.fit(&both, &labels.repeat(2), Some(&halves.repeat(2)), context)?;
        Ok(EitherStrand::new(model, self.nucleotides))
    }
}

impl<M: Predict<Sequences>> Predict<Sequences> for EitherStrand<M> {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let [first, second] = self.strands(rows);
        Ok((self.inner.scores(&first, context)? + self.inner.scores(&second, context)?) / 2.0)
    }
}

//! Weighted rows with the distances between them.

use std::borrow::Cow;

use seqlore_core::{Condensed, Context, Error, Result, labels, weights};

use crate::Covariate;

/// Weighted rows, and the distances between their sequences. Rows of weight 0 take no part.
///
/// Weights act as counts in every statistic, so pass survey weights through
/// [`to_mean_one`](seqlore_core::weights::to_mean_one). A permutation moves the covariates and
/// leaves each weight with its sequence, as TraMineR's `weight.permutation = "diss"` does.
#[derive(Clone, Debug)]
pub struct Cases<'a> {
    pub(crate) distances: Cow<'a, Condensed>,
    /// Each row's place in `distances`.
    pub(crate) places: Vec<usize>,
    pub(crate) weights: Vec<f64>,
}

impl<'a> Cases<'a> {
    /// A case for each row of `distances`.
    pub fn new(distances: &'a Condensed, weights: Option<&[f64]>) -> Result<Self> {
        Self::collapsed(distances, &Vec::from_iter(0..distances.len()), weights)
    }

    /// Cases that share sequences: `places` gives each one's row of `distances`, as
    /// [`Distinct::of_input`](seqlore_core::Distinct::of_input) does. Time is then quadratic only in
    /// the distinct sequences, and no result depends on the order of the cases.
    pub fn collapsed(
        distances: &'a Condensed,
        places: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        if let Some(place) = places.iter().find(|&&place| place >= distances.len()) {
            return Err(Error::data(format!("the distances have no row {place}")));
        }
        let weights = weights::or_ones(weights, places.len())?.into_owned();
        Ok(Self { distances: Cow::Borrowed(distances), places: places.to_vec(), weights })
    }

    /// The rows that have weight, in an order that depends only on their `places`, `weights` and
    /// `covariates`. A sample that is drawn along it does not depend on the order of the input.
    pub fn order(
        places: &[usize],
        weights: &[f64],
        covariates: &[&Covariate],
    ) -> Result<Vec<usize>> {
        Error::check_len("weights", weights.len(), places.len())?;
        for covariate in covariates {
            Error::check_len("values", covariate.codes().len(), places.len())?;
        }
        let codes = |row: usize| covariates.iter().map(move |covariate| covariate.codes()[row]);
        let mut rows = weights::positive_rows(weights);
        rows.sort_unstable_by(|&a, &b| {
            let by_weight = places[a].cmp(&places[b]).then(weights[a].total_cmp(&weights[b]));
            by_weight.then_with(|| codes(a).cmp(codes(b)))
        });
        Ok(rows)
    }

    /// Some `rows`, which are in the order of their places. If they hold few of the sequences, they
    /// get a smaller matrix.
    pub(crate) fn select(&self, rows: &[usize], context: &Context) -> Result<Cases<'_>> {
        let mut places = labels::select(&self.places, rows);
        let weights = labels::select(&self.weights, rows);
        let mut kept = places.clone();
        kept.dedup();
        if 10 * kept.len() > 9 * self.distances.len() {
            return Ok(Cases { distances: Cow::Borrowed(&self.distances), places, weights });
        }
        places.iter_mut().for_each(|place| *place = kept.partition_point(|&other| other < *place));
        Ok(Cases { distances: Cow::Owned(self.distances.select(&kept, context)?), places, weights })
    }

    pub(crate) fn weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// `Σ wᵢ wⱼ dᵢⱼ / Σ wᵢ` over all pairs.
    pub(crate) fn sum_of_squares(&self) -> f64 {
        let mut loads = labels::sizes(&self.places, &self.weights);
        loads.resize(self.distances.len(), 0.0);
        crate::forms::exact(&self.distances, &loads) / self.weight()
    }
}

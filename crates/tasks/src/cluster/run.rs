//! From a request to its clusters, by a method or on a matrix.

use std::ops::RangeInclusive;

use seqlore::clustering::{
    ANY_K, ByDistance, Clustering, GivenDistances, Job, Measured, Method, MethodModel, NearestRow,
};
use seqlore::io::Data;
use seqlore::kernels::AnyMeasure;
use seqlore::{Condensed, Context, Error, Measure, Result, labels, pairwise, weights};

use super::outcome::Findings;
use super::range::partitions;
use super::{ClusterCount, Matrix, Outcome, Request};
use crate::covariates::{categories, covariates};
use crate::data::exactly;
use crate::methods::ChannelCount;
use crate::saving::Recipe;

/// A clustering, which has a model unless its distances were given.
pub(super) type Found = Clustering<Option<MethodModel>>;

/// Each k of a range, with each row's label.
pub(super) type Partitions = Vec<(usize, Vec<usize>)>;

impl Request {
    /// Clusters `data`, by its weights if it has any. Its labels only score the result.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        let matrix = self.distances.as_ref().map(|path| Matrix::read(path, context));
        self.run_with(data, matrix.transpose()?, context)
    }

    /// As [`run`](Self::run), with the `matrix` that `distances` names already at hand.
    pub fn run_with<'a>(
        &self,
        data: &'a Data,
        matrix: Option<Matrix>,
        context: &Context,
    ) -> Result<Outcome<'a>> {
        self.check()?;
        if matrix.is_some() != self.distances.is_some() {
            return Err(Error::parameter(
                "distances",
                "it must be set if, and only if, there is a matrix",
            ));
        } else if self.members && data.weights.is_none() {
            return Err(Error::parameter("members", "it has no effect without weights"));
        }
        let context = &exactly(context, self.exact);
        let mut notes = Vec::new();
        let by = covariates(data, "by", &self.by)?;
        let by = Vec::from_iter(by.iter().map(|column| categories(column, &mut notes)));
        let (mut alphabet, mut clusterer) = (data.alphabet.clone(), self.clusterer());
        clusterer.measure.channels = ChannelCount::of(data);
        let (method, settings) = clusterer.resolve_for(&data.layout, &mut alphabet)?;

        let (mut found, partitions) = match (method, matrix) {
            (method, None) if !self.members => self.by_method(method, data, context)?,
            (Method::ByDistance(method), None) => self.by_members(method, data, context)?,
            (Method::ByDistance(method), Some(matrix)) => {
                self.by_matrix(&method, &matrix.align(data, context)?, data, context)?
            }
            _ => {
                return Err(Error::parameter(
                    "strand",
                    "both strands need a measure, and no members",
                ));
            }
        };
        found.details.notes.extend(notes);
        let recipe = Recipe::new(self, settings, alphabet);
        Outcome::new(self, data, Findings { found, partitions, by, recipe }, context)
    }

    fn k_range(&self) -> RangeInclusive<usize> {
        match self.k {
            Some(ClusterCount::Exactly(k)) => k..=k,
            Some(ClusterCount::Between(fewest, most)) => fewest..=most,
            None => ANY_K,
        }
    }

    /// The numbers of clusters whose partitions are listed.
    fn listed(&self) -> Option<RangeInclusive<usize>> {
        matches!(self.k, Some(ClusterCount::Between(..))).then(|| self.k_range())
    }

    fn by_method(
        &self,
        method: Method,
        data: &Data,
        context: &Context,
    ) -> Result<(Found, Partitions)> {
        let mut job = Job { resamples: self.stability.unwrap_or(0), ..Job::new(method) };
        if self.is_by_identity()? {
            // A representative says all that there is to say of such a cluster.
            job.patterns = 0;
        }
        let job = match self.k {
            Some(ClusterCount::Exactly(k)) => job.with_k(k),
            _ => job.with_k_range(self.k_range()),
        };
        let weights = data.scaled_weights()?;
        let run = |job: &Job| job.run(&data.sequences, weights.as_deref(), context);
        let mut found = run(&job)?;
        let grouping = match &job.method {
            Method::ByDistance(method) => Some(&method.grouping),
            _ => None,
        };
        let refit =
            |k| Ok(run(&Job { patterns: 0, resamples: 0, ..job.clone() }.with_k(k))?.labels);
        let partitions = partitions(&mut found, self.listed(), grouping, refit, context)?;
        Ok((found.map_model(Some), partitions))
    }

    fn by_matrix(
        &self,
        method: &ByDistance<AnyMeasure>,
        distances: &Condensed,
        data: &Data,
        context: &Context,
    ) -> Result<(Found, Partitions)> {
        let job = GivenDistances {
            k_range: self.k_range(),
            members: self.members,
            ..GivenDistances::new(method.grouping.clone())
        };
        let sequences = Some(&data.sequences).filter(|rows| rows.token_count() > 0);
        let weights = data.scaled_weights()?;
        let run = |job: &GivenDistances| job.run(distances, sequences, weights.as_deref(), context);
        let mut found = run(&job)?;
        found.details.distance = "as given".into();
        let refit = |k| Ok(run(&GivenDistances { k_range: k..=k, ..job.clone() })?.labels);
        let partitions =
            partitions(&mut found, self.listed(), Some(&job.grouping), refit, context)?;
        Ok((found.map_model(|()| None), partitions))
    }

    /// R's convention depends on how many rows share a sequence, so it takes the matrix of all rows.
    fn by_members(
        &self,
        method: ByDistance<AnyMeasure>,
        data: &Data,
        context: &Context,
    ) -> Result<(Found, Partitions)> {
        let similarity = method.measure.fit(&data.sequences, data.scaled_weights()?.as_deref())?;
        let distances = pairwise::distances(&similarity, &data.sequences, context)?;
        let (mut found, partitions) = self.by_matrix(&method, &distances, data, context)?;
        found.details.distance = method.measure.to_string();
        let Measured { rows, weights, .. } = &found.measured;
        let fitted = labels::select(rows, &weights::positive_rows(weights));
        let clusters = labels::select(&found.labels, &fitted);
        let model = NearestRow::new(similarity, data.sequences.select(&fitted), clusters)?;
        found.model = Some(MethodModel::NearestRow(model));
        Ok((found, partitions))
    }
}

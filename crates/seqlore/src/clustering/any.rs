//! Every built-in clustering method as one type, with one model that can be saved.

use std::ops::RangeInclusive;

use seqlore_core::{Context, Result, Sequences};
use seqlore_kernels::{AnyMeasure, AnySimilarity, BothStrands, OnBothStrands};
use seqlore_mining::PatternTree;
use seqlore_search::{ByIdentity, EitherStrand, Representatives};
use serde::{Deserialize, Serialize};

use super::auto::{Auto, AutoModel};
use super::{
    Assign, ByDistance, ClusterMethod, Fit, Isct, NTreeClus, NTreeClusModel, NearestRow, Tree,
    k_range,
};

/// A clustering method with its parameters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// The fusion of several views, which is the default.
    Auto(Auto),
    /// Rules fitted to that.
    Tree(Tree),
    /// Leaf counts of a forest.
    NTreeClus(NTreeClus),
    /// A tree of patterns, found round by round under a guide.
    Isct(Isct),
    /// Linkage or k-medoids on a measure.
    ByDistance(ByDistance<AnyMeasure>),
    /// The same, on whichever strand of DNA is nearer.
    OnBothStrands(ByDistance<OnBothStrands>),
    /// Rows within a percent identity of a representative.
    ByIdentity(ByIdentity),
    /// Another method, given both strands of each row.
    EitherStrand(EitherStrand<Method>),
}

impl Default for Method {
    fn default() -> Self {
        Self::Auto(Auto::default())
    }
}

/// A fitted [`Method`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MethodModel {
    /// Profiles of each cluster's grams.
    Auto(AutoModel),
    /// A forest and the fitted rows.
    NTreeClus(NTreeClusModel),
    /// A tree of patterns.
    Tree(PatternTree),
    /// The fitted rows or the medoids.
    NearestRow(NearestRow<AnySimilarity>),
    /// The same, on either strand.
    NearestStrand(NearestRow<BothStrands<AnySimilarity>>),
    /// The representatives of clusters by identity.
    Representatives(Representatives),
    /// Another model, given both strands of each row.
    EitherStrand(EitherStrand<MethodModel>),
}

impl ClusterMethod for Method {
    type Model = MethodModel;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<MethodModel>> {
        self.fit_within(rows, k_range(k), weights, context)
    }

    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<MethodModel>> {
        Ok(match self {
            Self::Auto(method) => {
                method.fit_within(rows, range, weights, context)?.map_model(MethodModel::Auto)
            }
            Self::Tree(method) => {
                method.fit_within(rows, range, weights, context)?.map_model(MethodModel::Tree)
            }
            Self::NTreeClus(method) => {
                method.fit_within(rows, range, weights, context)?.map_model(MethodModel::NTreeClus)
            }
            Self::Isct(method) => {
                method.fit_within(rows, range, weights, context)?.map_model(MethodModel::Tree)
            }
            Self::ByDistance(method) => {
                let mut fit = method.fit_within(rows, range, weights, context)?;
                fit.details.distance = method.measure.to_string();
                fit.map_model(MethodModel::NearestRow)
            }
            Self::OnBothStrands(method) => {
                let mut fit = method.fit_within(rows, range, weights, context)?;
                fit.details.distance = method.measure.to_string();
                fit.map_model(MethodModel::NearestStrand)
            }
            Self::EitherStrand(method) => method
                .fit_within(rows, range, weights, context)?
                .map_model(MethodModel::EitherStrand),
            Self::ByIdentity(method) => {
                method.fit(rows, None, weights, context)?.map_model(MethodModel::Representatives)
            }
        })
    }

    fn samples_for_itself(&self) -> bool {
        matches!(self, Self::Auto(_) | Self::ByIdentity(_))
    }

    fn chooses_on_a_sample(&self) -> bool {
        match self {
            Self::NTreeClus(method) => method.chooses_on_a_sample(),
            Self::ByDistance(method) => method.chooses_on_a_sample(),
            Self::OnBothStrands(method) => method.chooses_on_a_sample(),
            Self::EitherStrand(method) => method.chooses_on_a_sample(),
            Self::Auto(_) | Self::Tree(_) | Self::Isct(_) | Self::ByIdentity(_) => false,
        }
    }
}

impl Assign for MethodModel {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let model: &dyn Assign = match self {
            Self::Auto(model) => model,
            Self::NTreeClus(model) => model,
            Self::Tree(model) => model,
            Self::NearestRow(model) => model,
            Self::NearestStrand(model) => model,
            Self::Representatives(model) => model,
            Self::EitherStrand(model) => model,
        };
        model.assign(rows, context)
    }
}

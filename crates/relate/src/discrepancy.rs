//! Discrepancy analysis: the analysis of variance on distances, with permutation tests.

use seqlore_core::{Context, Error, Result, labels};
use serde::Serialize;

use crate::design::{Design, Explained};
use crate::{Cases, Covariate};

/// A permuted statistic that falls short of the observed one by less than this share ties with it.
const ROUNDING: f64 = 1e-4;

/// What a covariate explains.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The covariate's name.
    pub column: String,
    /// The explained sum of squares over the residual one, each for a degree of freedom. There is
    /// none if the covariate adds no level, or no discrepancy is left within the groups.
    pub pseudo_f: Option<f64>,
    /// The share of the total sum of squares that is explained.
    pub pseudo_r2: f64,
    /// `(1 + b) / (1 + n)`, if `b` of `n` permutations gave as large a pseudo F.
    pub p_value: f64,
    /// The degrees of freedom of the covariate.
    pub degrees_of_freedom: usize,
}

/// The result of [`Cases::test`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Test {
    /// What the covariate explains.
    #[serde(flatten)]
    pub effect: Effect,
    /// The number of rows that have a value and weight.
    pub rows: usize,
    /// Their discrepancy.
    pub discrepancy: f64,
    /// The rows at each level that has any.
    pub groups: Vec<Group>,
}

/// The rows at one level of a covariate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The level.
    pub value: String,
    /// The number of rows.
    pub rows: usize,
    /// Their total weight.
    pub weight: f64,
    /// Their discrepancy: half the mean distance between two of them.
    pub discrepancy: f64,
}

/// The result of [`Cases::test_together`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointTest {
    /// The number of rows that have every value, and weight.
    pub rows: usize,
    /// What each covariate adds to all the others: its effect of type II.
    pub effects: Vec<Effect>,
    /// What they explain together.
    pub total: Effect,
}

impl Cases<'_> {
    /// The most levels that the covariates of one test may have between them.
    pub const MOST_LEVELS: usize = 200;
    /// The most permutations of one test.
    pub const MOST_PERMUTATIONS: usize = 1_000_000;

    /// Tests whether the sequences differ between the levels of `covariate`, as TraMineR's
    /// `dissassoc`. Rows without a value are left out. The [front page](crate) has an example.
    ///
    /// Each permutation takes O(n + m s²) time, for n rows, s sequences and m levels.
    pub fn test(
        &self,
        covariate: &Covariate,
        permutations: usize,
        context: &Context,
    ) -> Result<Test> {
        let (rows, terms) = self.complete_rows(&[covariate])?;
        let cases = self.select(&rows, context)?;
        let effect = cases.effects(&terms, &[covariate.name()], permutations, context)?.remove(0);
        let mut groups = Vec::new();
        for members in labels::members(&terms[0]) {
            let level = covariate.codes()[rows[members[0]]].expect("the rows are complete");
            let group = cases.select(&members, context)?;
            groups.push(Group {
                value: covariate.levels()[level].clone(),
                rows: members.len(),
                weight: group.weight(),
                discrepancy: group.sum_of_squares() / group.weight(),
            });
        }
        let discrepancy = cases.sum_of_squares() / cases.weight();
        Ok(Test { effect, rows: rows.len(), discrepancy, groups })
    }

    /// Tests what each of `covariates` adds to the others, as TraMineR's `dissmfacw` on factors.
    /// Rows that lack any value are left out.
    pub fn test_together(
        &self,
        covariates: &[&Covariate],
        permutations: usize,
        context: &Context,
    ) -> Result<JointTest> {
        let (rows, terms) = self.complete_rows(covariates)?;
        let names = Vec::from_iter(covariates.iter().map(|covariate| covariate.name()));
        let cases = self.select(&rows, context)?;
        let mut effects = cases.effects(&terms, &names, permutations, context)?;
        let total = effects.pop().expect("the last effect is that of all");
        Ok(JointTest { rows: rows.len(), effects, total })
    }

    /// The rows that have every value, and their levels in each covariate, numbered without gaps.
    fn complete_rows(&self, covariates: &[&Covariate]) -> Result<(Vec<usize>, Vec<Vec<usize>>)> {
        let names = Vec::from_iter(covariates.iter().map(|one| format!("{:?}", one.name())));
        let names = names.join(" and ");
        let mut rows = Self::order(&self.places, &self.weights, covariates)?;
        rows.retain(|&row| covariates.iter().all(|covariate| covariate.codes()[row].is_some()));
        if covariates.is_empty() {
            return Err(Error::data("there is no covariate to test"));
        } else if rows.is_empty() {
            return Err(Error::data(format!("no row has a value for {names}")));
        }
        let mut terms = Vec::new();
        for covariate in covariates {
            let codes = Vec::from_iter(rows.iter().filter_map(|&row| covariate.codes()[row]));
            let mut present = codes.clone();
            present.sort_unstable();
            present.dedup();
            let rank = |code: &usize| present.partition_point(|other| other < code);
            terms.push(Vec::from_iter(codes.iter().map(rank)));
        }
        match terms.iter().map(|levels| labels::count(levels)).sum::<usize>() {
            levels if levels > Self::MOST_LEVELS => Err(Error::data(format!(
                "there are {levels} different values in {names}, and a test takes at most {}",
                Self::MOST_LEVELS
            ))),
            _ => Ok((rows, terms)),
        }
    }

    /// The effect of each of `terms`, and then that of all.
    pub(crate) fn effects(
        &self,
        terms: &[Vec<usize>],
        names: &[&str],
        permutations: usize,
        context: &Context,
    ) -> Result<Vec<Effect>> {
        if !(1..=Self::MOST_PERMUTATIONS).contains(&permutations) {
            let reason = format!("it must be from 1 to {}", Self::MOST_PERMUTATIONS);
            return Err(Error::parameter("permutations", reason));
        }
        let (total, weight) = (self.sum_of_squares(), self.weight());
        let design = Design::new(self, terms);
        let (observed, permuted) = (design.observed(), design.permuted(permutations, context)?);

        let whole = terms.len();
        let residual = |explained: &Explained| total - explained.sums_of_squares[whole];
        // This rises with the pseudo F, and stays finite where nothing is left within the groups.
        let strength = |explained: &Explained, term: usize| {
            let own = explained.sums_of_squares[term];
            own / (own.abs() + residual(explained).max(0.0)).max(f64::MIN_POSITIVE)
        };
        let residual_freedom = weight - 1.0 - observed.freedoms[whole] as f64;
        let has_residual = residual(&observed) > 1e-12 * total && residual_freedom > 0.0;
        let all = names.join(" + ");
        let effect = |(term, name): (usize, &str)| {
            let (explained, freedom) = (observed.sums_of_squares[term], observed.freedoms[term]);
            let least = strength(&observed, term);
            let least = least - ROUNDING * least.abs().max(ROUNDING);
            let as_large = permuted.iter().filter(|other| strength(other, term) >= least).count();
            let ratio = explained / freedom as f64 / (residual(&observed) / residual_freedom);
            Effect {
                column: name.to_owned(),
                pseudo_f: (has_residual && freedom > 0).then_some(ratio),
                pseudo_r2: if total > 0.0 { explained / total } else { 0.0 },
                p_value: (1 + as_large) as f64 / (1 + permutations) as f64,
                degrees_of_freedom: freedom,
            }
        };
        Ok(names.iter().copied().chain([all.as_str()]).enumerate().map(effect).collect())
    }
}

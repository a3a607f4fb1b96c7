//! Tests how much of the differences between sequences some columns explain.

use seqlore::io::Data;
use seqlore::relate::{Cases, Covariate, JointTest, Test, Tree, TreeLimits};
use seqlore::report::{RelationReport, Report};
use seqlore::reporting::Reporter;
use seqlore::weights::{self, Sample};
use seqlore::{
    Alphabet, Context, Distinct, Error, Note, Result, Setting, Topic, labels, message, pairwise,
};
use serde::Serialize;

use crate::covariates::{categories, check_levels, covariates};
use crate::data::{exactly, rows};
use crate::methods::{CostTable, MeasureOptions, Share, fit_measure};
use crate::options::options;
use crate::{Group, Options};

/// Past this many distinct sequences, so many rows are drawn.
const MOST_SEQUENCES: usize = 5_000;
/// Past this many rows of fewer sequences, so many are drawn.
const MOST_ROWS: usize = 100_000;

options! {
    /// The columns to test, and the measure to compare by; `lcs` by default.
    pub struct Request in Group::MAIN {
        /// The columns to test. Several are also tested together.
        by: Vec<String> = placeholder("COL"),
        /// Random permutations behind each p-value.
        permutations: Option<usize> = default(TreeLimits::default().permutations),
        /// Also grow a regression tree of the sequences on the columns.
        tree: bool,
        /// For `tree`: the most splits on the way to a leaf.
        max_depth: Option<usize> = default(TreeLimits::default().max_depth),
        /// For `tree`: the least share of the rows in a leaf.
        min_share: Option<Share> = default("5%"),
        /// For `tree`: the largest p-value at which a split is made.
        max_p: Option<f64> = placeholder("P").default(TreeLimits::default().max_p),
        /// Use every row, however many there are.
        exact: bool,
    } with {
        /// The measure.
        measure: MeasureOptions,
    }
}

/// What a [`Request`] found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The measure, with its parameters.
    pub measure: String,
    /// The substitution costs that it learned, if the states are few.
    pub costs: Option<CostTable>,
    /// The number of rows that took part.
    pub sequences: usize,
    /// Whether those are a sample.
    pub estimated: bool,
    /// The permutations behind each p-value.
    pub permutations: usize,
    /// The test of each column on its own, in the order given.
    pub tests: Vec<Test>,
    /// With several columns, what each adds to the others.
    pub together: Option<JointTest>,
    /// On request, the regression tree. A row outside the sample has no leaf.
    pub tree: Option<Tree>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The columns as they were tested.
    #[serde(skip)]
    categories: Vec<Covariate>,
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        if self.by.is_empty() {
            let by = Setting::to_some("by", "COL");
            return Err(Error::data(message!("name a column to test with ", by)));
        }
        let given = self.given();
        let limit =
            ["max_depth", "min_share", "max_p"].into_iter().find(|&it| given.contains_key(it));
        if let Some(limit) = limit.filter(|_| !self.tree) {
            let cause = message!(Setting::named(limit), " has no effect without ");
            return Err(Error::data(cause.then(Setting::on("tree"))));
        }
        if self.tree {
            self.limits().check()?;
        }
        self.measure.build_or_lcs(&mut Alphabet::new()).map(drop)
    }

    /// Tests the columns of `data`, by its weights if it has any.
    pub fn run(&self, data: &Data, context: &Context) -> Result<Outcome> {
        self.check()?;
        let context = &exactly(context, self.exact);
        let mut notes = Vec::new();
        let columns = covariates(data, "by", &self.by)?;
        let categories = Vec::from_iter(columns.iter().map(|one| categories(one, &mut notes)));
        categories.iter().try_for_each(|one| check_levels(one, "by", Cases::MOST_LEVELS))?;
        let scaled = data.scaled_weights()?;
        let all_weights = weights::or_ones(scaled.as_deref(), data.ids.len())?;
        let available = weights::count_positive(&all_weights);
        let limits = self.limits();

        let alphabet = &mut data.alphabet.clone();
        let measure = self.measure.for_data(data).build_or_lcs(alphabet)?;
        let (similarity, measure) = fit_measure(measure, data, alphabet)?;
        let used = rows_to_use(data, &all_weights, &columns, context)?;
        if used.len() < available {
            let text =
                format!("tested on a random sample of {} of the {available} rows", used.len());
            notes.push(Note::sampled(text));
        }
        let distinct = Distinct::new(&data.sequences.select(&used), None)?;
        let distances = pairwise::distances(&similarity, &distinct.rows, context)?;
        let weights = weights::to_mean_one(&labels::select(&all_weights, &used))?;
        let cases = Cases::collapsed(&distances, &distinct.of_input, Some(&weights))?;
        let select = |all: &[Covariate]| Vec::from_iter(all.iter().map(|one| one.select(&used)));

        let tested = select(&categories);
        let mut tests = Vec::new();
        for covariate in &tested {
            let test = cases.test(covariate, limits.permutations, context)?;
            if test.rows < used.len() {
                let (left_out, name) = (rows(used.len() - test.rows), covariate.name());
                let text =
                    format!("{left_out} without a value for {name:?} took no part in its test");
                notes.push(Note::new(Topic::Input, text));
            }
            tests.push(test);
        }
        let together = (tested.len() > 1)
            .then(|| cases.test_together(&Vec::from_iter(&tested), limits.permutations, context));
        let together = match together.transpose() {
            Err(Error::Data(cause)) => {
                let text = message!("the columns were not tested together, since ", cause);
                notes.push(Note::new(Topic::Shortfall, text));
                None
            }
            other => other?,
        };
        let tree =
            self.tree.then(|| cases.tree(&Vec::from_iter(&select(&columns)), limits, context));
        let mut tree = tree.transpose()?;
        if let Some(Tree { leaves, .. }) = &mut tree {
            let of_used = std::mem::replace(leaves, vec![None; data.ids.len()]);
            used.iter().zip(of_used).for_each(|(&row, leaf)| leaves[row] = leaf);
        }
        Ok(Outcome {
            measure,
            costs: self.measure.learned_costs(data, &data.sequences, scaled.as_deref())?,
            sequences: used.len(),
            estimated: used.len() < available,
            permutations: limits.permutations,
            tests,
            together,
            tree,
            notes,
            categories,
        })
    }

    fn limits(&self) -> TreeLimits {
        let default = TreeLimits::default();
        TreeLimits {
            max_depth: self.max_depth.unwrap_or(default.max_depth),
            min_share: self.min_share.map_or(default.min_share, |Share(share)| share),
            max_p: self.max_p.unwrap_or(default.max_p),
            permutations: self.permutations.unwrap_or(default.permutations),
        }
    }
}

/// The rows that have weight or, if they are too many, a sample that does not depend on their order.
fn rows_to_use(
    data: &Data,
    weights: &[f64],
    columns: &[Covariate],
    context: &Context,
) -> Result<Vec<usize>> {
    let rows = weights::positive_rows(weights);
    if rows.len() <= MOST_SEQUENCES || context.is_exact() {
        return Ok(rows);
    }
    let distinct = Distinct::new(&data.sequences, Some(weights))?;
    let has_many = weights::count_positive(&distinct.weights) > MOST_SEQUENCES;
    let rows = Cases::order(&distinct.of_input, weights, &Vec::from_iter(columns))?;
    let size = if has_many { MOST_SEQUENCES } else { MOST_ROWS };
    Ok(labels::select(&rows, &Sample::draw(&vec![1.0; rows.len()], size, context)?.rows))
}

impl Outcome {
    /// The page and its plots, from a `reporter` on the same data.
    pub fn report(&self, reporter: &Reporter) -> Result<Report> {
        reporter.page(&self.notes, |source, run| {
            let tests = self.categories.iter().zip(&self.tests).collect();
            let (together, tree) = (self.together.as_ref(), self.tree.as_ref());
            let costs = self.costs.as_ref().map(CostTable::parts);
            RelationReport { source, run, tests, together, tree, costs }.render()
        })
    }
}

//! Tells the patterns that say something new about a class from those that repeat another.

use seqlore_core::{Context, Error, Examples, Result, Sequences, labels, weights};

use crate::fourfold::{Fourfold, Margin};
use crate::sample::Budget;
use crate::units::Units;
use crate::{Database, Gaps};

/// The rows on which patterns are compared. Only ratios of evidence matter, which a sample keeps.
const SAMPLE: Budget = Budget { tokens: 400_000, fewest_rows: 32, most_rows: 8192 };
/// A pattern repeats a finding that leaves it less than this share of its evidence.
pub(crate) const LEFT_BY_A_REPEAT: f64 = 0.5;
/// A part of a pattern speaks for the whole if it leaves less than this share.
const LEFT_BY_A_PART: f64 = 0.1;

/// What a pattern adds to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It says something of its own.
    Finding,
    /// It mostly says what the finding with this number does.
    Repeats(usize),
}

/// The role of each of `patterns`, which come strongest first and speak for these `classes`. Rows
/// labelled [`NOISE`](labels::NOISE) take no part.
///
/// A pattern repeats a finding for the same class if less than half of its log-likelihood ratio is
/// left once the rows are split by that finding. Where a part of a new pattern leaves less than a
/// tenth, the part is the finding. Unless the context is exact, large inputs are sampled. The time
/// is that of the patterns times the findings times the rows.
///
/// ```
/// use seqlore_mining::{Context, Database, Gaps, Role, Sequences, findings};
///
/// let (alphabet, rows) = Sequences::from_words(["open wait close", "open close"]);
/// let patterns = alphabet.encode_words(["open wait", "wait", "wait close"]);
/// let (database, context) = (Database::new(&rows, None), Context::default());
/// let roles = findings(&patterns, &[0; 3], Gaps::ANY, database, &[0, 1], &context)?;
/// assert_eq!(roles, [Role::Repeats(1), Role::Finding, Role::Repeats(1)]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
pub fn findings(
    patterns: &Sequences,
    classes: &[usize],
    gaps: Gaps,
    database: Database,
    labels: &[usize],
    context: &Context,
) -> Result<Vec<Role>> {
    Error::check_len("classes of patterns", classes.len(), patterns.len())?;
    let (labels, weights) = database.labelled(labels)?;
    let mut judge = if database.reach.is_some() {
        Judge::new(database.matching_rows(patterns, gaps, context)?, labels, &weights)
    } else {
        let examples = Examples::new(database.rows, &labels, Some(&weights))?;
        let sample = SAMPLE.sample(&examples, &context.derive("findings", 0));
        let holders = Database::new(&sample.rows, None).matching_rows(patterns, gaps, context)?;
        Judge::new(holders, sample.labels.clone(), &sample.weights)
    };

    let mut roles = vec![None; patterns.len()];
    let mut found: Vec<usize> = Vec::new();
    for pattern in 0..patterns.len() {
        context.check()?;
        if roles[pattern].is_some() {
            continue;
        }
        judge.take_up(pattern, classes[pattern]);
        let agrees = |other: &usize| classes[*other] == classes[pattern];
        let mut earlier = found.iter().copied().filter(agrees);
        if let Some(finding) = earlier.find(|&other| judge.leaves(other, LEFT_BY_A_REPEAT)) {
            roles[pattern] = Some(Role::Repeats(finding));
            continue;
        }
        let parts = (pattern + 1..patterns.len()).filter(agrees).filter(|&other| {
            roles[other].is_none()
                && Gaps::ANY.matches(&patterns[other], &patterns[pattern])
                && judge.leaves(other, LEFT_BY_A_PART)
        });
        let finding = parts.min_by_key(|&part| patterns[part].len()).unwrap_or(pattern);
        roles[pattern] = Some(Role::Repeats(finding));
        roles[finding] = Some(Role::Finding);
        found.push(finding);
    }
    Ok(roles.into_iter().flatten().collect())
}

impl Database<'_> {
    /// The `labels` and the weights, with rows that have no label in class 0 at no weight.
    pub(crate) fn labelled(&self, labels: &[usize]) -> Result<(Vec<usize>, Vec<f64>)> {
        labels::check_clusters(labels, self.rows.len())?;
        let weights = weights::or_ones(self.weights, labels.len())?;
        let known =
            |(&label, &weight)| if label == labels::NOISE { (0, 0.0) } else { (label, weight) };
        Ok(labels.iter().zip(weights.iter()).map(known).unzip())
    }
}

/// Compares the pattern that it has taken up with others.
struct Judge {
    holders: Vec<Vec<usize>>,
    labels: Vec<usize>,
    units: Units,
    class: usize,
    is_held: Vec<bool>,
    table: Fourfold,
}

impl Judge {
    fn new(holders: Vec<Vec<usize>>, labels: Vec<usize>, weights: &[f64]) -> Self {
        let table = Fourfold { holders: Margin::default(), all: Margin::default() };
        let is_held = vec![false; labels.len()];
        Self { holders, labels, units: Units::new(weights), class: 0, is_held, table }
    }

    fn take_up(&mut self, pattern: usize, class: usize) {
        self.class = class;
        self.is_held.fill(false);
        self.holders[pattern].iter().for_each(|&row| self.is_held[row] = true);
        let holders = self.margin(self.holders[pattern].iter().copied());
        self.table = Fourfold { holders, all: self.margin(0..self.labels.len()) };
    }

    fn margin(&self, rows: impl Iterator<Item = usize>) -> Margin {
        let mut sums = [0, 0];
        rows.for_each(|row| {
            sums[usize::from(self.labels[row] == self.class)] += self.units.of_row[row]
        });
        Margin { inside: self.units.weight(sums[1]), outside: self.units.weight(sums[0]) }
    }

    /// Whether less than this `share` of the evidence is left once `other` is known.
    fn leaves(&self, other: usize, share: f64) -> bool {
        let theirs = self.holders[other].iter().copied();
        let both = self.margin(theirs.clone().filter(|&row| self.is_held[row]));
        let with = Fourfold { holders: both, all: self.margin(theirs) };
        let without =
            Fourfold { holders: self.table.holders - both, all: self.table.all - with.all };
        with.evidence() + without.evidence() < share * self.table.evidence()
    }
}

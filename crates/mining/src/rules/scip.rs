//! SCIP's two rule classifiers.

use seqlore_core::{
    Classifier, Context, Dense, Error, Examples, Numbering, Predict, Result, Sequences, Setting,
    labels, message, pairwise,
};
use serde::{Deserialize, Serialize};

use super::evidence::map_holders;
use super::{Constraint, Rule, RuleMiner};
use crate::matching::Quantity;
use crate::sample::{examples, labels_present};
use crate::{Database, Gaps, Miner, PatternSimilarity, Support, map_matches};

/// Rows whose matches of every rule are held at a time.
const BATCH: usize = 1024;

/// What a matching rule adds to its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ScipScore {
    /// Its confidence: SCIS_HAR.
    Confidence,
    /// Its confidence times its cohesion in the row: SCIS_MA.
    Cohesion,
}

/// The rule classifier of Zhou, Cule and Goethals, *Pattern Based Sequence Classification* (2016),
/// on sequential patterns.
///
/// Rules are ranked by confidence, interestingness and then length, the longer first. One stays if
/// it matches a row of its class that too few better ones match. A new row's best matching rules
/// vote. Past mining, fitting costs two passes over each rule's rows.
///
/// ```
/// use seqlore_mining::{Classifier, Context, Predict, Scip, Sequences};
///
/// let ((_, rows), context) = (Sequences::from_chars(["ab", "acb", "ba", "bca"]), Context::default());
/// let model = Scip::default().fit(&rows, &[0, 0, 1, 1], None, &context)?;
/// assert_eq!(model.predict(&Sequences::from_iter([[1, 9, 0]]), &context)?, [1]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scip {
    /// By default support 5%, length up to 3, confidence 0.5 and interestingness 0.02.
    pub rules: RuleMiner,
    /// How a rule votes; by cohesion by default.
    pub score: ScipScore,
    /// The rules that vote; 11 by default.
    pub voters: usize,
    /// The rules that a training row needs; 3 by default.
    pub coverage: usize,
}

impl Default for Scip {
    fn default() -> Self {
        let rules = RuleMiner {
            miner: Miner { max_length: Some(3), ..Miner::frequent(Support::Share(0.05)) },
            constraints: vec![Constraint::Confidence(0.5), Constraint::Interestingness(0.02)],
        };
        Self { rules, score: ScipScore::Cohesion, voters: 11, coverage: 3 }
    }
}

/// A fitted [`Scip`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct ScipModel {
    rules: Vec<Rule>,
    similarity: PatternSimilarity,
    voters: usize,
    /// The scores of a row that no rule matches: the class shares of such rows in training.
    fallback: Vec<f32>,
    #[serde(skip)]
    numbering: Numbering,
}

#[derive(Deserialize)]
struct Unchecked {
    rules: Vec<Rule>,
    similarity: PatternSimilarity,
    voters: usize,
    fallback: Vec<f32>,
}

impl TryFrom<Unchecked> for ScipModel {
    type Error = Error;

    fn try_from(Unchecked { rules, similarity, voters, fallback }: Unchecked) -> Result<Self> {
        let is_weight = |value: f64| (0.0..f64::INFINITY).contains(&value);
        let is_sound = voters > 0
            && !fallback.is_empty()
            && fallback.iter().all(|&share| is_weight(share.into()))
            && rules.iter().all(|rule| rule.class < fallback.len() && is_weight(rule.confidence));
        if !is_sound {
            return Err(Error::data("the classifier's rules are damaged"));
        }
        Ok(Self { rules, similarity, voters, fallback, numbering: Numbering::default() })
    }
}

impl Classifier<Sequences> for Scip {
    type Model = ScipModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<ScipModel> {
        for (name, value) in [("voters", self.voters), ("coverage", self.coverage)] {
            if value == 0 {
                return Err(Error::parameter(name, "it must be at least 1"));
            }
        }
        let (data, gaps) = (examples(rows, labels, weights)?, self.rules.miner.gaps);
        labels::check_two_classes(&data.labels, &data.weights)?;
        let ranked = rank(self.rules.rules(&data, context)?, gaps, &data, context)?;
        let mut covers = vec![0; data.rows.len()];
        let mut rules = Vec::new();
        for (rule, own_rows) in ranked {
            if own_rows.iter().any(|&row| covers[row as usize] < self.coverage) {
                own_rows.iter().for_each(|&row| covers[row as usize] += 1);
                rules.push(rule);
            }
        }
        let uncovered: Vec<usize> = (0..covers.len()).filter(|&row| covers[row] == 0).collect();
        let left = if uncovered.is_empty() { data } else { data.select(&uncovered) };
        let similarity = match self.score {
            ScipScore::Confidence => PatternSimilarity::Presence(gaps),
            ScipScore::Cohesion => PatternSimilarity::Cohesion(gaps),
        };
        let total = left.total();
        let fallback = left.sizes().iter().map(|size| (size / total) as f32).collect();
        let numbering = rows.numbering().clone();
        Ok(ScipModel { rules, similarity, voters: self.voters, fallback, numbering })
    }
}

/// The rules from best to worst, each with the rows of its class that it matches.
fn rank(
    rules: Vec<Rule>,
    gaps: Gaps,
    data: &Examples,
    context: &Context,
) -> Result<impl Iterator<Item = (Rule, Vec<u32>)> + use<>> {
    let matches: f64 =
        (rules.iter().map(|rule| rule.support)).sum::<f64>() * data.rows.len() as f64;
    let matches = matches as usize / labels_present(data);
    context.check_memory::<u32>(
        matches,
        "the rules' matches",
        message!("raise ", Setting::named("min_support")),
    )?;
    let patterns: Sequences = rules.iter().map(|rule| &rule.pattern).collect();
    let interests =
        map_holders(&patterns, gaps, &[Quantity::Window], data, context, |at, held| {
            held.evidence_for(rules[at].class).interestingness()
        })?;
    let own_rows =
        map_matches(&patterns, gaps, Database::new(&data.rows, None), context, |at, holders| {
            let own = holders.iter().filter(|&&row| data.labels[row] == rules[at].class);
            Vec::from_iter(own.map(|&row| row as u32))
        })?;
    let details = interests.into_iter().zip(own_rows);
    let mut ranked: Vec<_> = rules.into_iter().zip(details).collect();
    ranked.sort_by(|(a, (a_interest, _)), (b, (b_interest, _))| {
        let by_strength =
            b.confidence.total_cmp(&a.confidence).then(b_interest.total_cmp(a_interest));
        by_strength.then(b.pattern.len().cmp(&a.pattern.len()))
    });
    Ok(ranked.into_iter().map(|(rule, (_, own_rows))| (rule, own_rows)))
}

impl ScipModel {
    /// The rules that were kept, the best first.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.fallback.len()
    }
}

impl Predict<Sequences> for ScipModel {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let rows = self.numbering.translate(rows)?;
        let cells = rows.len().saturating_mul(self.fallback.len());
        context.check_memory::<f32>(cells, "the table of scores", "use fewer rows at a time")?;
        let mut scores = Dense::zeros((rows.len(), self.fallback.len()));
        let patterns: Sequences = self.rules.iter().map(|rule| &rule.pattern).collect();
        for batch in Vec::from_iter(0..rows.len()).chunks(BATCH) {
            let table =
                pairwise::scores(&self.similarity, &patterns, &rows.select(batch), context)?;
            for (&row, fits) in batch.iter().zip(table.rows()) {
                let matching = self.rules.iter().zip(fits).filter(|(_, fit)| **fit > 0.0);
                let mut votes: Vec<(f32, usize)> = matching
                    .map(|(rule, fit)| (rule.confidence as f32 * fit, rule.class))
                    .collect();
                votes.sort_by(|a, b| b.0.total_cmp(&a.0));
                votes.truncate(self.voters);
                if votes.is_empty() {
                    votes.extend(self.fallback.iter().copied().zip(0..));
                }
                votes.into_iter().for_each(|(vote, class)| scores[[row, class]] += vote);
            }
        }
        Ok(scores)
    }
}

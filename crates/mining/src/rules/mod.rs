//! Patterns that speak for a class.

mod constraints;
mod evidence;
mod level;
mod scip;

use foldhash::HashMap;
use seqlore_core::{
    Context, Distinct, Error, Examples, Message, Result, Sequences, Setting, Symbol, labels,
    message,
};
use serde::{Deserialize, Serialize};

pub use self::constraints::Constraint;
use self::evidence::map_holders;
pub use self::level::Level;
pub use self::scip::{Scip, ScipModel, ScipScore};
use crate::sample::examples;
use crate::{Database, Gaps, Miner, map_matches};

/// A pattern, and the class that it speaks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// The pattern.
    pub pattern: Vec<Symbol>,
    /// The class.
    pub class: usize,
    /// The share of the class's rows that hold the pattern.
    pub support: f64,
    /// The share of the rows that hold it which are of the class.
    pub confidence: f64,
    /// Its support in the class over its support in the other rows; it can be infinite.
    pub growth_rate: f64,
}

/// Mines each class alone, and keeps the patterns that meet every constraint for that class
/// against all the others: section III-A of *Reference-Based Sequence Classification*.
///
/// Of its eight constraints, gap, minimum support and closedness are the [`Miner`]'s, and the
/// others are [`Constraint`]s. Past mining, all candidates are matched in one pass over the rows.
///
/// ```
/// use seqlore_mining::{Constraint, Context, Miner, RuleMiner, Sequences, Support};
///
/// let (_, rows) = Sequences::from_chars(["ab", "acb", "ba", "bca"]);
/// let constraints = [Constraint::Unique, Constraint::GrowthRate(3.0)];
/// let miner = RuleMiner::new(Miner::frequent(Support::Share(1.0)), constraints);
/// let rules = miner.mine(&rows, &[0, 0, 1, 1], None, &Context::default())?;
/// let found: Vec<_> = rules.iter().map(|rule| (&rule.pattern[..], rule.class)).collect();
/// assert_eq!(found, [(&[0, 1][..], 0), (&[1, 0][..], 1)]);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RuleMiner {
    /// Runs on each class, so a share is a share of the class. Its `max_patterns` is for all
    /// classes together, and a search that is cut short is an error.
    pub miner: Miner,
    /// A rule meets every one.
    pub constraints: Vec<Constraint>,
}

impl RuleMiner {
    /// The patterns of `miner` that meet every one of `constraints`.
    pub fn new(miner: Miner, constraints: impl Into<Vec<Constraint>>) -> Self {
        Self { miner, constraints: constraints.into() }
    }

    /// The rules, by pattern and then class. If there are none, the error says which threshold
    /// to change.
    pub fn mine(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<Rule>> {
        self.rules(&examples(rows, labels, weights)?, context)
    }

    /// The patterns of the rules, each once, in the order of their symbols.
    pub fn patterns(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Sequences> {
        let data = examples(rows, labels, weights)?;
        let patterns = if self.constraints.is_empty() {
            self.candidates(&data, context)?.0
        } else {
            let rules = self.rules(&data, context)?;
            rules.chunk_by(|a, b| a.pattern == b.pattern).map(|same| &same[0].pattern).collect()
        };
        Ok(patterns.with_numbering(rows.numbering().clone()))
    }

    /// What to change when there are too many patterns.
    pub fn advice_for_fewer() -> Message {
        message!(
            "raise ",
            Setting::named("min_support"),
            " or lower ",
            Setting::named("max_length")
        )
    }

    fn rules(&self, data: &Examples, context: &Context) -> Result<Vec<Rule>> {
        self.constraints.iter().try_for_each(Constraint::check)?;
        let (candidates, classes) = self.candidates(data, context)?;
        let (gaps, level) = (self.miner.gaps, Level::of(&data.rows, &data.sizes()));
        let needs: Vec<_> = self.constraints.iter().filter_map(Constraint::needs).collect();
        let verdicts = map_holders(&candidates, gaps, &needs, data, context, |number, holders| {
            let (mut rules, mut hurdle) = (Vec::new(), None);
            for &class in &classes[number] {
                let evidence = holders.evidence_for(class);
                match self.constraints.iter().position(|it| !it.holds(&evidence, &level)) {
                    None => rules.push(evidence.rule()),
                    failed => hurdle = hurdle.max(failed),
                }
            }
            (rules.into_boxed_slice(), hurdle)
        })?;
        let last_hurdle = verdicts.iter().filter_map(|verdict| verdict.1).max();
        let mut rules: Vec<Rule> = verdicts.into_iter().flat_map(|verdict| verdict.0).collect();
        if let (true, Some(hurdle)) = (rules.is_empty(), last_hurdle) {
            let (count, advice) = (candidates.len(), self.constraints[hurdle].advice());
            let reason = format!("none of the {count} frequent patterns meets every constraint");
            return Err(Error::data(message!(reason, "; ", advice)));
        }
        for constraint in &self.constraints {
            if let Constraint::Conditional { min_gain, .. } = *constraint {
                rules = without_conditional_repeats(rules, min_gain, context)?;
            }
        }
        Ok(rules)
    }

    /// The patterns that are frequent in some class, each with those classes in order.
    fn candidates(
        &self,
        data: &Examples,
        context: &Context,
    ) -> Result<(Sequences, Vec<Vec<usize>>)> {
        let (mut candidates, mut classes) = (Sequences::new(), Vec::new());
        for (class, members) in labels::members(&data.labels).iter().enumerate() {
            let Examples { rows, weights, .. } = data.select(members);
            let max_patterns = self.miner.max_patterns.saturating_sub(candidates.len()).max(1);
            let miner = Miner { max_patterns, ..self.miner.clone() };
            let Some(found) = miner.mine_in_full(&rows, Some(&weights), &context.silent())? else {
                let most = self.miner.max_patterns;
                let cause =
                    format!("the frequent patterns are over {most}, or too much work to find; ");
                return Err(Error::data(message!(cause, Self::advice_for_fewer())));
            };
            candidates.extend(found.sequences.iter());
            classes.resize(candidates.len(), class);
        }
        if candidates.is_empty() {
            return Err(Error::data(message!(
                "no pattern is frequent in any class; lower ",
                Setting::named("min_support")
            )));
        }
        let Distinct { rows: patterns, of_input, .. } = Distinct::new(&candidates, None)?;
        let mut of_pattern = vec![Vec::new(); patterns.len()];
        of_input.into_iter().zip(classes).for_each(|(at, class)| of_pattern[at].push(class));
        Ok((patterns, of_pattern))
    }
}

/// The rules whose growth rate is at least `min_gain` times that of each rule of their class
/// whose pattern they hold.
fn without_conditional_repeats(
    rules: Vec<Rule>,
    min_gain: f64,
    context: &Context,
) -> Result<Vec<Rule>> {
    let mut by_class: HashMap<usize, Vec<usize>> = HashMap::default();
    rules
        .iter()
        .enumerate()
        .for_each(|(at, rule)| by_class.entry(rule.class).or_default().push(at));
    let mut kept = vec![true; rules.len()];
    for members in by_class.values() {
        let rule = |member: usize| &rules[members[member]];
        let patterns: Sequences = members.iter().map(|&at| &rules[at].pattern).collect();
        let outdone = map_matches(
            &patterns,
            Gaps::ANY,
            Database::new(&patterns, None),
            context,
            |short, holders| {
                let gains_too_little = |&long: &usize| {
                    let gain = rule(long).growth_rate / rule(short).growth_rate;
                    // Two infinite rates are equal.
                    long != short && (if gain.is_nan() { 1.0 } else { gain }) < min_gain
                };
                holders.iter().copied().filter(gains_too_little).collect::<Vec<_>>()
            },
        )?;
        outdone.into_iter().flatten().for_each(|member| kept[members[member]] = false);
    }
    Ok(rules.into_iter().zip(kept).filter_map(|(rule, kept)| kept.then_some(rule)).collect())
}

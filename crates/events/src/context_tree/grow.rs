//! Grows a context tree, a level at a time.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;
use seqlore_core::{Context, Examples, Result, Symbol};
use statrs::function::gamma::ln_gamma;

use super::Node;
use super::question::Question;

/// The most recent tokens that a node can ask for, and the most that are judged together.
const MEMORY: usize = 8;
const JOINT_MEMORY: usize = 5;
/// The tokens whose occurrences a node can ask about, and the most occurrences.
const COUNTED_TOKENS: usize = 64;
const MOST_TIMES: usize = 3;
/// How many rows a parent's probabilities may count as: few if its children differ much.
const CONCENTRATIONS: [f64; 2] = [1.0, 16.0];
/// The least log Bayes factor of a split. It outweighs the choice among some hundred questions.
const DECISIVE: f64 = 8.0;

/// A node that may still be split.
struct Bud {
    node: usize,
    rows: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Split {
    question: Question,
    concentration: f64,
    ln_bayes_factor: f64,
}

pub(super) fn nodes(examples: &Examples, max_depth: usize, context: &Context) -> Result<Vec<Node>> {
    let rows: Vec<usize> = (0..examples.rows.len()).collect();
    let mut nodes = vec![leaf(examples, &rows, CONCENTRATIONS[0])];
    let mut parents = vec![None];
    let mut buds = vec![Bud { node: 0, rows }];
    for depth in 0..max_depth {
        let choose = |bud: &Bud| {
            context.check()?;
            if depth == 0 {
                return Ok(Some((Question::Back(0), CONCENTRATIONS[0])));
            }
            let path = Vec::from_iter(std::iter::successors(Some(bud.node), |&node| parents[node]));
            let mut probabilities = vec![1.0 / examples.classes as f64; examples.classes];
            path.iter().rev().for_each(|&node| nodes[node].update(&mut probabilities));
            let judge =
                Judge { examples, rows: &bud.rows, counts: &nodes[bud.node].counts, probabilities };
            Ok(judge.best_split().map(|split| (split.question, split.concentration)))
        };
        let splits: Vec<_> = buds.par_iter().map(choose).collect::<Result<_>>()?;
        for (bud, split) in std::mem::take(&mut buds).into_iter().zip(splits) {
            let Some((question, concentration)) = split else { continue };
            let mut by_answer: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
            for row in bud.rows {
                by_answer.entry(question.answer(&examples.rows[row])).or_default().push(row);
            }
            nodes[bud.node].question = Some(question);
            for (answer, rows) in by_answer {
                let node = nodes.len();
                nodes[bud.node].children.push((answer, node));
                nodes.push(leaf(examples, &rows, concentration));
                parents.push(Some(bud.node));
                if nodes[node].counts.len() > 1 {
                    buds.push(Bud { node, rows });
                }
            }
        }
    }
    Ok(nodes)
}

fn leaf(examples: &Examples, rows: &[usize], concentration: f64) -> Node {
    let counts = tally(rows.iter().map(|&row| (examples.labels[row], examples.weights[row])));
    Node { counts, concentration, question: None, children: Vec::new() }
}

/// The total weight of each key, by key.
fn tally<K: Ord + Hash>(entries: impl Iterator<Item = (K, f64)>) -> Vec<(K, f64)> {
    let mut totals: HashMap<K, f64> = HashMap::default();
    entries.for_each(|(key, weight)| *totals.entry(key).or_default() += weight);
    let mut totals = Vec::from_iter(totals);
    totals.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    totals
}

/// Rates the ways to split one node.
struct Judge<'a> {
    examples: &'a Examples,
    rows: &'a [usize],
    counts: &'a [(usize, f64)],
    probabilities: Vec<f64>,
}

impl Judge<'_> {
    fn best_split(&self) -> Option<Split> {
        let recent = (1..MEMORY).map(Question::Back);
        let mut splits = Vec::new();
        for question in recent.chain([Question::First, Question::Length]) {
            splits.extend(self.split_by(question, |row| question.answer(row)));
        }
        // Several tokens can tell together what none tells alone. The nearest one is asked first.
        if let Some(&Split { question: Question::Back(nearest), .. }) = splits.first() {
            for length in nearest + 2..=JOINT_MEMORY {
                let question = Question::Back(nearest);
                splits.extend(
                    self.split_by(question, |row| &row[row.len().saturating_sub(length)..]),
                );
            }
        }
        splits.extend(self.splits_by_occurrence());
        // Of equally good questions, the first is the simplest.
        let better = |best: Split, next: Split| {
            if next.ln_bayes_factor > best.ln_bayes_factor + 1e-6 { next } else { best }
        };
        splits.into_iter().reduce(better).filter(|best| best.ln_bayes_factor >= DECISIVE)
    }

    /// The split by `question`, rated by the groups that `answer` makes, if it makes several.
    fn split_by<'a, A: Ord + Hash>(
        &'a self,
        question: Question,
        answer: impl Fn(&'a [Symbol]) -> A,
    ) -> Option<Split> {
        let Examples { rows, labels, weights, .. } = self.examples;
        let cells =
            tally(self.rows.iter().map(|&row| ((answer(&rows[row]), labels[row]), weights[row])));
        let groups = cells.chunk_by(|a, b| a.0.0 == b.0.0);
        groups.clone().nth(1)?;
        Some(self.rate(question, groups.map(|group| group.iter().map(|cell| (cell.0.1, cell.1)))))
    }

    fn splits_by_occurrence(&self) -> Vec<Split> {
        let Examples { rows, labels, weights, .. } = self.examples;
        let cells = tally(self.rows.iter().flat_map(|&row| {
            let mut tokens = rows[row].to_vec();
            tokens.sort_unstable();
            let runs = tokens.chunk_by(|a, b| a == b);
            let reached = runs.flat_map(|run| run.iter().copied().zip(1..=MOST_TIMES));
            Vec::from_iter(
                reached.map(|(token, times)| ((token, times, labels[row]), weights[row])),
            )
        }));
        let total: f64 = self.counts.iter().map(|count| count.1).sum();
        let mut groups = Vec::new();
        for holders in cells.chunk_by(|a, b| (a.0.0, a.0.1) == (b.0.0, b.0.1)) {
            let weight: f64 = holders.iter().map(|cell| cell.1).sum();
            groups.push((weight.min(total - weight), holders));
        }
        groups.retain(|&(smaller_side, _)| smaller_side > 1e-9 * total);
        groups.sort_by(|a, b| b.0.total_cmp(&a.0));
        groups.truncate(COUNTED_TOKENS * MOST_TIMES);

        let mut splits = Vec::new();
        for (_, holders) in groups {
            let (symbol, times, _) = holders[0].0;
            let holders: Vec<(usize, f64)> =
                holders.iter().map(|cell| (cell.0.2, cell.1)).collect();
            let others =
                tally(self.counts.iter().copied().chain(holders.iter().map(|it| (it.0, -it.1))));
            let sides = [&holders, &others].map(|side| side.iter().copied());
            splits.push(self.rate(Question::Holds(symbol, times), sides.into_iter()));
        }
        splits
    }

    /// How much likelier the classes are if each group has probabilities of its own, drawn from a
    /// Dirichlet distribution around the node's, than if all have the node's.
    fn rate(
        &self,
        question: Question,
        groups: impl Iterator<Item = impl Iterator<Item = (usize, f64)>>,
    ) -> Split {
        let mut splits = CONCENTRATIONS.map(|concentration| Split {
            question,
            concentration,
            ln_bayes_factor: 0.0,
        });
        let rising = |from: f64, steps: f64| ln_gamma(from + steps) - ln_gamma(from);
        for group in groups {
            let mut total = 0.0;
            for (class, weight) in group.filter(|cell| cell.1 > 0.0) {
                let share = self.probabilities[class];
                total += weight;
                for split in &mut splits {
                    split.ln_bayes_factor +=
                        rising(split.concentration * share, weight) - weight * share.ln();
                }
            }
            splits
                .iter_mut()
                .for_each(|split| split.ln_bayes_factor -= rising(split.concentration, total));
        }
        let [loose, tight] = splits;
        if tight.ln_bayes_factor > loose.ln_bayes_factor { tight } else { loose }
    }
}

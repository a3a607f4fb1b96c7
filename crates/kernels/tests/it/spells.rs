//! Optimal matching of spells against its definition.

use seqlore_core::{Context, Measure, Sequences, Symbol};
use seqlore_kernels::{CostTable, OptimalMatching, OptimalSpells, pairwise};

use crate::support::{assert_close, rows};

fn by_definition(a: &[Symbol], b: &[Symbol], costs: &CostTable, indel: f64, expansion: f64) -> f64 {
    let spells = |row: &[Symbol]| -> Vec<(Symbol, f64)> {
        row.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).collect()
    };
    let (a, b) = (spells(a), spells(b));
    let insertion = |(_, length): (Symbol, f64)| indel + expansion * (length - 1.0);
    let mut table = vec![vec![0.0; b.len() + 1]; a.len() + 1];
    for j in 0..b.len() {
        table[0][j + 1] = table[0][j] + insertion(b[j]);
    }
    for i in 0..a.len() {
        table[i + 1][0] = table[i][0] + insertion(a[i]);
        for j in 0..b.len() {
            let substitution = match a[i].0 == b[j].0 {
                true => expansion * (a[i].1 - b[j].1).abs(),
                false => costs.get(a[i].0, b[j].0) + expansion * (a[i].1 + b[j].1 - 2.0),
            };
            table[i + 1][j + 1] = (table[i][j] + substitution)
                .min(table[i][j + 1] + insertion(a[i]))
                .min(table[i + 1][j] + insertion(b[j]));
        }
    }
    table[a.len()][b.len()]
}

#[test]
fn every_pair_costs_what_the_plain_programme_gives() {
    let references: Sequences = rows((0..21).map(|at| at * at % 31), 3, 1);
    // These hold a state that the references lack.
    let texts = rows((0..11).map(|at| 3 * at), 4, 2);
    let costs = CostTable::transition_rates(&references, None).unwrap();
    for (indel, expansion_cost) in [(1.0, 0.5), (0.6, 0.0), (2.5, 3.0)] {
        let matching = OptimalMatching { indel, ..OptimalMatching::default() };
        let fitted = OptimalSpells { matching, expansion_cost }.fit(&references, None).unwrap();
        let found = pairwise::scores(&fitted, &references, &texts, &Context::default()).unwrap();
        for ((i, j), &score) in found.indexed_iter() {
            let expected = by_definition(&texts[i], &references[j], &costs, indel, expansion_cost);
            assert_close(score.into(), expected, 1e-6, || format!("{i} against {j}"));
        }
    }
}

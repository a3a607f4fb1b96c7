//! Single linkage, as the minimum spanning tree that Borůvka's algorithm finds.

use petgraph::unionfind::UnionFind;
use seqlore_core::{Result, Stage};

use super::edges::Edge;
use super::triangle::Triangle;

/// Each pass joins every component to its nearest, so there are at most log₂ n passes.
pub(super) fn edges(mut triangle: Triangle, weights: &[f64], stage: &Stage) -> Result<Vec<Edge>> {
    let kept: Vec<bool> = weights.iter().map(|&weight| weight > 0.0).collect();
    let rows: Vec<usize> = (0..kept.len()).filter(|&row| kept[row]).collect();
    let mut nearest = triangle.sweep(&kept, |_, _| {});
    let (mut components, mut edges) = (UnionFind::<usize>::new(weights.len()), Vec::new());
    loop {
        let found = rows.iter().zip(nearest.rows.iter().zip(&nearest.distances));
        let mut offers: Vec<(usize, Edge)> = found
            .map(|(&row, (&other, &cost))| {
                (components.find(row), Edge::new(row, rows[other as usize], cost))
            })
            .collect();
        offers.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.order(&b.1)));
        offers.dedup_by_key(|(component, _)| *component);
        let before = edges.len();
        let best = offers.into_iter().map(|(_, edge)| edge);
        edges.extend(best.filter(|edge| components.union(edge.first, edge.second)));
        stage.advance(edges.len() - before)?;
        if edges.len() + 1 == rows.len() || edges.len() == before {
            return Ok(edges);
        }

        let component: Vec<u32> = rows.iter().map(|&row| components.find_mut(row) as u32).collect();
        nearest = triangle.sweep(
            &vec![true; rows.len()],
            #[inline(always)]
            |row, later| {
                let own = component[row];
                for (distance, &other) in later.iter_mut().zip(&component[row + 1..]) {
                    *distance = if other == own { f32::INFINITY } else { *distance };
                }
            },
        );
    }
}

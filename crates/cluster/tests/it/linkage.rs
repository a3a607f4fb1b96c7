use seqlore_cluster::{Dendrogram, DendrogramNode, Linkage, Merge};
use seqlore_core::{Cancellation, Condensed, Context, Error, labels};

use crate::common::*;

fn fit(linkage: Linkage, distances: &Condensed, weights: Option<&[f64]>) -> Dendrogram {
    linkage.fit(distances.clone(), weights, &Context::default()).unwrap()
}

/// Searches all pairs before each merge, and keeps the first closest.
fn naive(linkage: Linkage, distances: &Condensed) -> Vec<Merge> {
    let (rows, squared) = (distances.len(), linkage == Linkage::Ward);
    let cost = |i, j| f64::from(distances.get(i, j)).powi(if squared { 2 } else { 1 });
    let mut costs: Vec<Vec<f64>> =
        (0..rows).map(|i| (0..rows).map(|j| cost(i, j)).collect()).collect();
    let (mut nodes, mut sizes): (Vec<usize>, _) = ((0..rows).collect(), vec![1.0; rows]);
    let merge = |node| {
        let pairs = (0..rows).flat_map(|a| (a + 1..rows).map(move |b| (a, b)));
        let (a, b) = (pairs.filter(|&(a, b)| sizes[a] * sizes[b] > 0.0))
            .min_by(|p, q| costs[p.0][p.1].total_cmp(&costs[q.0][q.1]))
            .unwrap();
        let (gap, wa, wb) = (costs[a][b], sizes[a], sizes[b]);
        for (k, &w) in sizes.iter().enumerate() {
            let (x, y): (f64, f64) = (costs[a][k], costs[b][k]);
            let merged = match linkage {
                Linkage::Average => (wa * x + wb * y) / (wa + wb),
                Linkage::Complete => x.max(y),
                Linkage::Single => x.min(y),
                _ => ((wa + w) * x + (wb + w) * y - w * gap) / (wa + wb + w),
            };
            (costs[a][k], costs[k][a]) = (f64::from(merged as f32), f64::from(merged as f32));
        }
        (sizes[a], sizes[b]) = (wa + wb, 0.0);
        let (left, right) = (nodes[a].min(nodes[b]), nodes[a].max(nodes[b]));
        nodes[a] = node;
        Merge { left, right, height: if squared { gap.sqrt() } else { gap } }
    };
    (rows..2 * rows - 1).map(merge).collect()
}

#[test]
fn equals_scipy() {
    let distances = euclidean(&stored_points());
    for name in ["ward", "average", "complete", "single"] {
        let (linkage, at) = (name.parse().unwrap(), |key: &str| format!("/linkage/{name}/{key}"));
        let tree = fit(linkage, &distances, None);
        let matrix: Vec<[f64; 4]> = expected(&at("matrix"));
        for (ours, theirs) in tree.to_linkage_matrix().concat().into_iter().zip(matrix.concat()) {
            assert_close(ours, theirs, 1e-5);
        }
        assert_eq!(tree.leaf_order(), expected::<Vec<usize>>(&at("leaves")));
        assert_eq!(tree.cut(5).unwrap(), expected::<Vec<usize>>(&at("cut")));

        let tree = fit(linkage, &distances, Some(&expected::<Vec<f64>>("/counts")));
        for (merge, height) in tree.merges().iter().zip(expected::<Vec<f64>>(&at("weighted"))) {
            assert_close(merge.height, height, 1e-5);
        }
    }
}

#[test]
fn ties_merge_in_the_stated_order() {
    for seed in 0..40 {
        let distances = tied(1 + 2 * seed as usize, [1, 2, 5, 200][seed as usize % 4], seed);
        for linkage in Linkage::ALL {
            let tree = fit(linkage, &distances, None);
            assert_eq!(tree.merges(), naive(linkage, &distances), "{linkage}, seed {seed}");
        }
    }
}

#[test]
fn heights_equal_kodama_on_a_larger_matrix() {
    let distances = euclidean(&points(1500, 3, 0));
    let mut wide: Vec<f64> = distances.as_slice().iter().map(|&value| value.into()).collect();
    let theirs = kodama::linkage(&mut wide, distances.len(), kodama::Method::Ward);
    for (merge, step) in fit(Linkage::Ward, &distances, None).merges().iter().zip(theirs.steps()) {
        assert_close(merge.height, step.dissimilarity, 1e-5);
    }
    assert_same_on_any_threads(|| fit(Linkage::Ward, &distances, None));
}

#[test]
fn collapsed_equals_expanded() {
    for seed in 0..10 {
        let (distances, (counts, copies)) = (euclidean(&points(30, 3, seed)), counts(30, seed));
        for linkage in Linkage::ALL {
            let collapsed = fit(linkage, &distances, Some(&counts)).expand(&copies).unwrap();
            let expanded = fit(linkage, &select(&distances, &copies), None);
            for (ours, theirs) in collapsed.merges().iter().zip(expanded.merges()) {
                assert_close(ours.height, theirs.height, 1e-5);
            }
            (1..=30).for_each(|k| assert_eq!(collapsed.cut(k).unwrap(), expanded.cut(k).unwrap()));
            assert!(collapsed.cut(31).is_err());
        }
    }
}

#[test]
fn rows_without_weight_follow_their_nearest_row() {
    let distances = euclidean(&points(40, 2, 1));
    let weights: Vec<f64> = (0..40).map(|row| f64::from(row % 3) * 0.7).collect();
    let kept: Vec<usize> = (0..40).filter(|row| row % 3 > 0).collect();
    for linkage in Linkage::ALL {
        let all = fit(linkage, &distances, Some(&weights));
        let some = fit(linkage, &select(&distances, &kept), Some(&labels::select(&weights, &kept)));
        assert_eq!(all.max_clusters(), kept.len());
        let clusters = all.cut(6).unwrap();
        assert!(same_partition(&labels::select(&clusters, &kept), &some.cut(6).unwrap()));
        for row in 0..40 {
            let nearest = labels::argmax(kept.iter().map(|&other| -distances.get(row, other)));
            assert_eq!(clusters[row], clusters[kept[nearest]]);
        }
    }
}

#[test]
fn a_deep_tree_exports_without_recursion() {
    let rows = 100_000;
    let chain = (1..rows).map(|row| Merge {
        left: row,
        right: if row == 1 { 0 } else { rows + row - 2 },
        height: row as f64,
    });
    let stored = serde_json::json!({ "merges": chain.collect::<Vec<_>>(), "fixed": 0 });
    let tree: Dendrogram = serde_json::from_value(stored).unwrap();
    assert_eq!(tree.leaf_order().len(), rows);
    assert_eq!(tree.to_newick(&vec!["a"; rows]).unwrap().matches('(').count(), rows - 1);
    let graph = tree.to_graph();
    assert_eq!((graph.node_count(), graph.edge_count()), (2 * rows - 1, 2 * rows - 2));
    assert_eq!(graph.node_weights().last(), Some(&DendrogramNode::Merge(99_999.0)));
}

#[test]
fn newick_keeps_names_as_text() {
    let tree = fit(Linkage::Single, &tied(3, 1, 0), None);
    let text = tree.to_newick(&["it's (a):1;", "a_b\n", ""]).unwrap();
    assert_eq!(text, "('':1,('it''s (a):1;':1,'a_b ':1):0);");
    assert_eq!(fit(Linkage::Ward, &tied(1, 1, 0), None).to_newick(&["a"]).unwrap(), "a;");
}

#[test]
fn names_round_trip() {
    Linkage::ALL.iter().for_each(|one| assert_eq!(one, &one.to_string().parse().unwrap()));
    assert_eq!("Ward.d2".parse::<Linkage>().unwrap(), Linkage::Ward);
    assert!("centroid".parse::<Linkage>().is_err());
}

#[test]
fn bad_input_is_refused() {
    let context = Context::default();
    assert!(Linkage::Ward.fit(tied(0, 1, 0), None, &context).is_err());
    assert!(Linkage::Ward.fit(tied(2, 1, 0), Some(&[1.0]), &context).is_err());
    let huge = Condensed::from_fn(40, |_, _| 1e30).unwrap();
    assert!(Linkage::Ward.fit(huge, None, &context).is_err());

    let tree = fit(Linkage::Ward, &tied(3, 1, 0), None);
    assert!(tree.cut(0).is_err() && tree.expand(&[0, 2]).is_err() && tree.expand(&[3]).is_err());
    let cycle = r#"{"merges": [{"left": 0, "right": 2, "height": 1}], "fixed": 0}"#;
    assert!(serde_json::from_str::<Dendrogram>(cycle).is_err());

    let stop = Cancellation::default();
    stop.cancel();
    let stopped = Linkage::Ward.fit(tied(3, 1, 0), None, &context.with_cancellation(stop));
    assert!(matches!(stopped, Err(Error::Cancelled)));
}

use seqlore_cluster::{Dendrogram, DendrogramNode, Linkage, Merge};
use seqlore_core::{Cancellation, Condensed, Context, Error, labels};

use crate::common::*;

fn fit(linkage: Linkage, distances: &Condensed, weights: Option<&[f64]>) -> Dendrogram {
    linkage.fit(distances.clone(), weights, &Context::default()).unwrap()
}

/// Replays the merges by the textbook update, and checks each against a search of all pairs.
fn assert_greedy(linkage: Linkage, distances: &Condensed) {
    let (rows, power) = (distances.len(), if linkage == Linkage::Ward { 2 } else { 1 });
    // Each cost comes with the rows that order its ties.
    let cost =
        |i: usize, j: usize| (f64::from(distances.get(i, j)).powi(power), i.min(j), i.max(j));
    let mut costs: Vec<Vec<_>> =
        (0..rows).map(|i| (0..rows).map(|j| cost(i, j)).collect()).collect();
    let (mut slots, mut sizes) = (Vec::from_iter(0..rows), vec![1.0; rows]);
    let lesser = |x, y| if y < x { y } else { x };
    for merge in fit(linkage, distances, None).merges() {
        let (left, right) = (slots[merge.left], slots[merge.right]);
        let (a, b) = (left.min(right), left.max(right));
        let used: Vec<usize> = (0..rows).filter(|&slot| sizes[slot] > 0.0).collect();
        let pairs = (0..used.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
        let least = pairs.map(|(i, j)| costs[used[i]][used[j]]).reduce(lesser).unwrap();
        let (gap, wa, wb) = (costs[a][b].0, sizes[a], sizes[b]);
        assert_close(gap, least.0, 1e-5);
        assert_close(merge.height.powi(power), gap, 1e-5);
        // The other linkages round, which can part costs that are equal on paper.
        if matches!(linkage, Linkage::Complete | Linkage::Single) || least.0 == 1.0 {
            assert_eq!(costs[a][b], least, "{linkage}");
        }
        for k in used {
            let (x, y, w) = (costs[a][k].0, costs[b][k].0, sizes[k]);
            let keyed = |cost| (cost, a.min(k), a.max(k));
            costs[a][k] = match linkage {
                Linkage::Average => keyed((wa * x + wb * y) / (wa + wb)),
                Linkage::Complete => keyed(x.max(y)),
                Linkage::Single => lesser(costs[a][k], costs[b][k]),
                _ => keyed(((wa + w) * x + (wb + w) * y - w * gap) / (wa + wb + w)),
            };
            costs[k][a] = costs[a][k];
        }
        (sizes[a], sizes[b]) = (wa + wb, 0.0);
        slots.push(a);
    }
    assert_eq!(sizes[0], rows as f64);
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
        Linkage::ALL.iter().copied().for_each(|linkage| assert_greedy(linkage, &distances));
    }
}

#[test]
fn few_mutual_neighbours_still_merge_greedily() {
    let (radii, noise) = (points(150, 1, 0), tied(150, 3, 0));
    let star = Condensed::from_fn(150, |i, j| 1.0 + radii[[i, 0]] + radii[[j, 0]]);
    let funnel = Condensed::from_fn(150, |i, j| (150 - j) as f32 * 2.0 + noise.get(i, j));
    for distances in [star.unwrap(), funnel.unwrap(), tied(150, 2, 1)] {
        Linkage::ALL.iter().copied().for_each(|linkage| assert_greedy(linkage, &distances));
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
}

#[test]
fn threads_change_nothing() {
    let distances = tied(900, 30, 0);
    assert_same_on_any_threads(|| {
        Vec::from_iter(Linkage::ALL.iter().map(|&linkage| fit(linkage, &distances, None)))
    });
}

#[test]
fn collapsed_equals_expanded() {
    for seed in 0..10 {
        let (distances, (counts, copies)) = (euclidean(&points(30, 3, seed)), counts(30, seed));
        for &linkage in Linkage::ALL {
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
    for &linkage in Linkage::ALL {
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

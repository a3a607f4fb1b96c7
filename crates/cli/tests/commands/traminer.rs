//! The commands against what R made of `outside/panel.csv`; `outside/traminer.R` says how.

use serde_json::Value;

use crate::Folder;

const PANEL: &str = "panel.csv --id id --weight weight --states";
const WORK: &str = "panel.csv --id id --weight weight --states work1..work11";

fn set_up() -> (Folder, Value) {
    let folder = Folder::new();
    folder.write("panel.csv", include_str!("../outside/panel.csv"));
    folder.write("costs.csv", include_str!("../outside/costs.csv"));
    (folder, serde_json::from_str(include_str!("../outside/traminer.json")).unwrap())
}

/// All the numbers in `value`, in order.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap_or_else(|| panic!("{number} is no number"))],
    }
}

/// One field of each of some objects.
fn each(objects: &Value, field: &str) -> Vec<f64> {
    objects.as_array().unwrap().iter().flat_map(|object| numbers(&object[field])).collect()
}

#[track_caller]
fn assert_close(ours: &[f64], theirs: &Value, what: &str) {
    let theirs = numbers(theirs);
    assert_eq!(ours.len(), theirs.len(), "{what}");
    for (place, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        let is_close = (ours - theirs).abs() <= 1e-6 * theirs.abs().max(1.0);
        assert!(is_close, "{what}, at {place}: {ours} is not {theirs}");
    }
}

/// For each row, the first that has its label, which is the same under any numbering.
fn firsts(labels: &Value) -> Vec<usize> {
    let labels = labels.as_array().unwrap();
    labels.iter().map(|label| labels.iter().position(|other| other == label).unwrap()).collect()
}

#[test]
fn descriptions_are_traminers() {
    let (folder, r) = set_up();
    let ours = folder.json(&format!("describe {WORK}"));
    let weights = numbers(&r["weights"]);
    for name in ["transitions", "entropy", "turbulence", "complexity"] {
        assert_close(&each(&ours["indicators"], name), &r[name], name);
        let sum: f64 = numbers(&r[name]).iter().zip(&weights).map(|(x, weight)| x * weight).sum();
        assert_close(&[sum / weights.len() as f64], &ours["means"][name], name);
    }
    for name in ["mean_time", "transition_rates"] {
        assert_close(&numbers(&ours[name]), &r[name], name);
    }
    assert_close(&each(&ours["distribution"], "shares"), &r["shares"], "shares");
    assert_close(&each(&ours["distribution"], "entropy"), &r["entropies"], "entropies");
}

#[test]
fn distances_and_learned_costs_are_traminers() {
    let (folder, r) = set_up();
    for (flags, expected) in r["distances"].as_object().unwrap() {
        let table = folder.run(&format!("distance {PANEL} {flags} -o -"));
        let line = |line: &str| line.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
        let square: Vec<Vec<f64>> = table.lines().skip(1).map(line).collect();
        let mut digest = Vec::from_iter((1..square.len()).map(|row| square[row - 1][row]));
        digest.push(square.iter().flatten().sum::<f64>() / 2.0);
        assert_close(&digest, expected, flags);
    }
    let ours = folder.json(&format!("distance {WORK} --measure om -o d.npy"));
    assert_eq!(ours["costs"]["states"][0], "(gap)");
    // R lists the gap last.
    let cost = |cell: usize| ours["costs"]["costs"][(cell / 5 + 1) % 5][(cell + 1) % 5].as_f64();
    assert_close(&Vec::from_iter((0..25).filter_map(cost)), &r["costs"], "costs");
}

#[test]
fn discrepancy_analyses_are_traminers() {
    let (folder, r) = set_up();
    let ours = folder.json(&format!("relate {WORK} --measure om --by sex region school"));
    for test in ours["tests"].as_array().unwrap() {
        let column = test["column"].as_str().unwrap();
        let theirs = &r["alone"][column];
        assert_close(&numbers(&test["pseudo_f"]), &theirs["f"], column);
        assert_close(&numbers(&test["pseudo_r2"]), &theirs["r2"], column);
        let all = [each(&test["groups"], "discrepancy"), numbers(&test["discrepancy"])].concat();
        assert_close(&all, &theirs["discrepancy"], column);
        // Both p-values are estimates, from 1,000 and 5,000 permutations.
        let (p, expected) = (test["p_value"].as_f64().unwrap(), theirs["p"].as_f64().unwrap());
        assert!((p - expected).abs() < 0.002 + 4.0 * (expected / 800.0).sqrt(), "{column}: {p}");
    }

    let limits = "--tree --min-share 10% --max-depth 3 --max-p 1 --permutations 9";
    let ours = folder.json(&format!("relate {WORK} --measure om --by sex,region,year {limits}"));
    for (field, name) in [("pseudo_f", "f"), ("pseudo_r2", "r2")] {
        let joint = &ours["together"];
        let all = [each(&joint["effects"], field), numbers(&joint["total"][field])].concat();
        assert_close(&all, &r["together"][name], field);
    }
    assert_eq!(firsts(&ours["tree"]["leaves"]), firsts(&r["tree"]["leaves"]));
    assert_close(&numbers(&ours["tree"]["pseudo_r2"]), &r["tree"]["r2"], "the tree");
}

#[test]
fn members_give_the_cuts_of_hclust_with_weightedclusters_indices() {
    let (folder, r) = set_up();
    for method in ["ward", "ward.D"] {
        let flags = format!("--measure chi2 --method {method} --members -k 2..6");
        let ours = folder.json(&format!("cluster {WORK} {flags}"));
        for place in 0..5 {
            let clusters = &ours["partitions"][place]["clusters"];
            assert_eq!(firsts(clusters), firsts(&r["cuts"][method][place]), "{method}");
            if method == "ward.D" {
                let indices =
                    ["pbc", "hg", "hc", "r2"].map(|name| numbers(&ours["by_k"][place][name]));
                assert_close(&indices.concat(), &r["quality"][place], "quality");
            }
        }
    }
}

#[test]
fn clusters_have_rs_representatives_modal_sequences_and_cross_tables() {
    let (folder, r) = set_up();
    let flags = "--measure chi2 --method ward.D --members -k 3 --by region";
    let ours = folder.json(&format!("cluster {WORK} {flags}"));
    let table = &ours["cross_tables"][0];
    let (mut percentages, mut rows) = (Vec::new(), firsts(&r["clusters"]));
    rows.sort_unstable();
    rows.dedup();
    for (row, theirs) in rows.into_iter().zip(r["typical"].as_array().unwrap()) {
        let cluster = ours["clusters"][row].as_u64().unwrap() as usize - 1;
        percentages.extend(numbers(&table["percentages"][cluster]));
        let description = &ours["descriptions"][cluster];
        let found = each(&description["representatives"], "row");
        let expected = numbers(&theirs["representatives"]);
        assert_eq!(
            Vec::from_iter(found.iter().map(|row| row + 1.0)),
            expected[..expected.len().min(5)]
        );

        let states = theirs["modal"].as_array().unwrap().iter().filter_map(Value::as_str);
        let (alphabet, modal) = seqlore::Sequences::from_tokens([states]);
        assert_eq!(description["modal"], alphabet.runs(&modal[0]));
    }
    assert_close(&percentages, &r["cross_table"]["percentages"], "percentages");
    assert_close(&numbers(&table["chi_squared"]), &r["cross_table"]["chi_squared"], "chi-squared");
    assert_close(&numbers(&table["p_value"]), &r["cross_table"]["p"], "p");
    let v = (r["cross_table"]["chi_squared"].as_f64().unwrap() / (80.0 * 2.0)).sqrt();
    assert_close(&[v], &table["cramers_v"], "Cramér's V");
}

//! Durations, waits, variants and maps of event logs.

use serde_json::{Value, json};

use crate::Folder;
use crate::running::{COLUMNS, tickets};

fn assert_close(ours: &Value, theirs: &Value) {
    assert!(
        (ours.as_f64().unwrap() - theirs.as_f64().unwrap()).abs() < 1e-6,
        "{ours} is not {theirs}"
    );
}

/// `tests/logs/expected.py` wrote the logs and pandas's figures.
#[test]
fn logs_with_ties_zones_and_lifecycle_events_give_what_pandas_does() {
    let expected: Value = serde_json::from_str(include_str!("../logs/expected.json")).unwrap();
    for (name, log) in [
        ("ties.csv", include_str!("../logs/ties.csv")),
        ("zones.csv", include_str!("../logs/zones.csv")),
        ("lifecycle.csv", include_str!("../logs/lifecycle.csv")),
    ] {
        let (folder, expected) = (Folder::new(), &expected[name]);
        folder.write(name, log);
        let found = folder.json(&format!("describe {name} {COLUMNS} -o cases.csv"));
        assert_close(&found["duration"]["median"], &expected["duration"][0]);
        assert_close(&found["duration"]["mean"], &expected["duration"][1]);
        for cells in
            folder.read("cases.csv").lines().skip(1).map(|line| Vec::from_iter(line.split(',')))
        {
            assert_close(
                &cells[cells.len() - 1].parse().unwrap(),
                &expected["durations"][cells[0]],
            );
        }

        let words = |tokens: &[Value]| {
            Vec::from_iter(tokens.iter().map(|it| it.as_str().unwrap())).join(" ")
        };
        let steps = found["steps"].as_array().unwrap();
        assert_eq!(steps.len(), expected["steps"].as_object().unwrap().len(), "{name}");
        for step in steps {
            let theirs = &expected["steps"][words(&[step["from"].clone(), step["to"].clone()])];
            assert_eq!(step["count"], theirs[0], "{name}: {step}");
            assert_close(&step["median_wait"], &theirs[1]);
        }
        let variants = found["variants"].as_array().unwrap().iter();
        let variants =
            variants.map(|it| (words(it["tokens"].as_array().unwrap()), it["count"].clone()));
        assert_eq!(Value::Object(variants.collect()), expected["variants"], "{name}");
    }
}

#[test]
fn clusters_and_groups_say_how_long_their_cases_take() {
    let folder = tickets();
    let found =
        folder.json(&format!("cluster log.csv {COLUMNS} -k 2 --method pam -o clusters.csv"));
    let table = folder.read("clusters.csv");
    assert!(table.starts_with("id,cluster,silhouette,start,end,duration\n"));
    for cluster in found["descriptions"].as_array().unwrap() {
        let rows = table.lines().map(|line| Vec::from_iter(line.split(',')));
        let own = rows.filter(|cells| cells[1].parse().ok() == cluster["cluster"].as_u64());
        let total: f64 = own.map(|cells| cells[5].parse::<f64>().unwrap()).sum();
        assert_close(
            &cluster["duration"]["mean"],
            &json!(total / cluster["size"].as_f64().unwrap()),
        );
    }

    let found =
        folder.json(&format!("describe log.csv {COLUMNS} --label-slower-than 2d --by label"));
    let [fast, slow] = [0, 1].map(|group| &found["groups"][group]["duration"]);
    assert!(
        fast["max"].as_f64().unwrap() <= 172_800.0 && slow["min"].as_f64().unwrap() > 172_800.0
    );
}

#[test]
fn a_log_gets_maps_in_place_of_state_plots() {
    let folder = tickets();
    for (command, map) in [
        ("describe", "process-map.svg"),
        ("cluster -k 2 --method pam", "cluster-2-process-map.svg"),
        ("train --label-slower-than 2d --method tree", "class-2-process-map.svg"),
        ("evaluate --label-slower-than 2d --method tree --first 3", "class-1-process-map.svg"),
    ] {
        let plots = &command[..5];
        folder.run(&format!("{command} log.csv {COLUMNS} --plots {plots} --report page.html"));
        assert!(folder.read(&format!("{plots}/{map}")).contains(">triage</text>"));
        let names =
            std::fs::read_dir(folder.path(plots)).unwrap().map(|file| file.unwrap().file_name());
        assert!(!format!("{:?}", Vec::from_iter(names)).contains("index"), "{command}");
        assert!(folder.read("page.html").contains(">Variant</th>"));
    }
}

#[test]
fn the_map_in_dot_keeps_names_as_text() {
    let folder = Folder::new();
    let name = r#""a ""b"" \N &amp;""#;
    folder.write("log.csv", &format!("case,activity,time\n1,{name},1\n1,c,4\n2,{name},2\n2,c,9\n"));
    folder.run(&format!("describe log.csv {COLUMNS} --dot map.dot"));
    let dot = folder.read("map.dot");
    assert!(dot.contains(r#"label = "a \"b\" \\N &amp;amp; (2)""#), "{dot}");
    assert!(dot.contains(r#"0 -> 1 [ label = "2, 5""#), "{dot}");
    assert!(folder.refusal("describe motifs.txt --dot map.dot").contains("event log"));
}

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::Folder;

#[test]
fn every_method_gives_the_promised_fields_and_a_model_that_agrees() {
    let folder = Folder::new();
    for method in [
        "auto",
        "tree",
        "ntreeclus",
        "isct",
        "ward",
        "ward.D",
        "average",
        "complete",
        "single",
        "pam",
    ] {
        let found = folder.json(&format!("cluster motifs.txt -k 3 --method {method} --save m.slm"));
        assert_eq!((&found["k"], &found["ids"][89]), (&json!(3), &json!("90")), "{method}");
        for score in ["silhouette", "ari", "nmi", "purity", "pair_f1"] {
            assert!(found["scores"][score].is_number(), "{method} {score}");
        }
        assert_eq!(
            folder.json("predict m.slm motifs.txt")["predictions"],
            found["clusters"],
            "{method}"
        );
    }
}

#[test]
fn the_default_explains_the_bundled_careers() {
    let summary = Folder::new().run("cluster careers.txt");
    for expected in
        ["4 clusters of 240 sequences", "← chosen", "There are separate groups", "university×"]
    {
        assert!(summary.contains(expected), "{summary}");
    }
}

#[test]
fn ids_and_other_columns_travel_to_the_table() {
    let folder = Folder::new();
    folder.write("t.csv", "id,cluster,path\nx,old,a b a\nx,old,a b a a\n,new,c d\n");
    let table = folder.run("cluster t.csv --id id --sequence path -k 2 --method ward -o -");
    let cells: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(cells[0], ["id", "cluster", "silhouette", "input_cluster"]);
    assert_eq!(
        cells[1..].iter().map(|row| [row[0], row[1], row[3]]).collect::<Vec<_>>(),
        [["x", "1", "old"], ["x", "1", "old"], ["", "2", "new"]]
    );
}

#[test]
fn trees_are_exported() {
    let folder = Folder::new();
    folder.run("cluster motifs.txt -k 3 --method ward --newick t.nwk");
    assert_eq!(folder.read("t.nwk").matches(',').count(), 89);
    folder.run("cluster motifs.txt -k 3 --method tree --dot t.dot");
    assert_eq!(folder.read("t.dot").matches(" -> ").count(), 4);
}

#[test]
fn prediction_splits_as_training_did_and_flags_unknown_rows() {
    let folder = Folder::new();
    folder.write("train.txt", "x\tup up\nx\tup up up\ny\tdown down\ny\tdown\n");
    folder.run("train train.txt --method reference --save m.slm");
    folder.write("new.txt", "down\nsideways\n");
    let found = folder.json("predict m.slm new.txt");
    assert_eq!((&found["predictions"][0], &found["unknown"]), (&json!("y"), &json!([1])));
}

#[test]
fn predictions_flow_through_a_pipe_before_it_closes() {
    let folder = Folder::new();
    folder.run("train careers.txt --save m.slm");
    let mut child = folder
        .command("predict m.slm - -o -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "school school jobless jobless jobless jobless jobless").unwrap();
    let (send, receive) = std::sync::mpsc::channel();
    let output = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || send.send(output.lines().nth(1)));
    let line = receive.recv_timeout(std::time::Duration::from_secs(120));
    drop(input);
    assert!(child.wait().unwrap().success());
    assert!(line.unwrap().unwrap().unwrap().starts_with("1,excluded,"));
}

#[test]
fn new_states_match_in_any_letter_case() {
    let folder = Folder::new();
    folder.write("train.csv", "t1,t2\nschool,school\nschool,home\nwork,work\n");
    folder.write("new.csv", "t1,t2\nWORK,WORK\nSchool,School\n");
    let fitted =
        folder.json("cluster train.csv -k 2 --method ward --save m.slm")["clusters"].take();
    let found = folder.json("predict m.slm new.csv");
    assert_eq!(
        (&found["predictions"], &found["unknown"]),
        (&json!([fitted[2], fitted[0]]), &json!([]))
    );
}

#[test]
fn a_range_limits_k_and_one_population_is_called_a_continuum() {
    let folder = Folder::new();
    for method in ["auto", "tree", "ntreeclus", "isct", "ward", "pam"] {
        let k = folder.json(&format!("cluster careers.txt -k 5..7 --method {method}"))["k"].take();
        assert!((5..=7).contains(&k.as_u64().unwrap()), "{method}: {k}");
    }
    let row = |switch| format!("{}{}\n", "school ".repeat(switch), "work ".repeat(100 - switch));
    folder.write("any-time.txt", &String::from_iter((1..100).map(row)));
    let summary = folder.run("cluster any-time.txt");
    assert!(summary.lines().nth(1).unwrap().contains("only divide a continuum"), "{summary}");
}

#[test]
fn a_dendrogram_that_lacks_rows_says_so() {
    let folder = Folder::new();
    folder.write("t.csv", "path,w\na b,1\na b b,1\nc d,1\nc d d,0\n");
    let notes =
        folder.notes("cluster t.csv --sequence path --weight w -k 2 --method ward --newick t.nwk");
    assert!(notes.contains("holds 3 of the 4 rows"), "{notes}");
}

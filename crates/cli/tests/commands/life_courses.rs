//! `describe`, `relate`, and what `cluster` adds for a study.

use serde_json::{Value, json};

use crate::Folder;

const WORK: &str = "panel.csv --id id --states work1..work11";

fn panel() -> Folder {
    let folder = Folder::new();
    folder.write("panel.csv", include_str!("../outside/panel.csv"));
    folder
}

#[test]
fn a_description_lists_variants_groups_and_each_rows_indicators() {
    let folder = Folder::new();
    folder.write("a.txt", "x\tgo go stop\ny\tgo stop\nx\tgo go stop\n");
    let found = folder.json("describe a.txt --by label");
    assert_eq!(found["variants"][0]["tokens"], json!(["go", "go", "stop"]));
    assert_eq!(found["variants"][0]["count"], 2);
    assert_eq!(found["transition_rates"]["go"], json!({"go": 0.4, "stop": 0.6}));
    assert_eq!(found["groups"][1]["value"], "y");
    assert_eq!(found["groups"][1]["mean_time"], json!({"go": 1.0, "stop": 1.0}));
    assert_eq!(found["groups"][1]["variants"][0]["row"], 1);
    let table = folder.run("describe a.txt -o -");
    assert!(table.starts_with("id,transitions,entropy,turbulence,complexity,label\n"), "{table}");
    assert!(table.contains("\n2,1,1,2,1,y\n"), "{table}");
}

#[test]
fn each_channel_is_described_and_drawn_apart() {
    let folder = panel();
    let both = "panel.csv --states work1..work6 --states home1..home6";
    let found = folder.json(&format!("describe {both} --plots plots"));
    let alone = folder.json("describe panel.csv --states home1..home6");
    assert_eq!(found["channels"][1]["transition_rates"], alone["transition_rates"]);
    let svg = folder.read("plots/states-channel-2.svg");
    assert!(svg.contains(">x</text>") && !svg.contains(">a</text>"));
}

#[test]
fn tests_depend_on_neither_row_order_nor_threads() {
    let folder = panel();
    let text = folder.read("panel.csv");
    let mut lines = Vec::from_iter(text.lines());
    lines[1..].reverse();
    folder.write("reversed.csv", &lines.join("\n"));
    let flags = "--states work1..work11 --weight weight --by school year --permutations 200";
    let one = folder.json(&format!("relate panel.csv {flags} --threads 1"));
    let other = folder.json(&format!("relate reversed.csv {flags} --threads 3"));
    assert_eq!((&one["tests"], &one["together"]), (&other["tests"], &other["together"]));
    assert_eq!(one["tests"][0]["rows"], 77);
}

#[test]
fn groups_that_are_uniform_or_single_have_no_pseudo_f() {
    let folder = Folder::new();
    let rows = ["go stop,x,z\n", "stop go,y,z\n"].map(|row| row.repeat(12)).concat();
    folder.write("a.csv", &format!("steps,exact,constant\n{rows}"));
    let found = folder.json("relate a.csv --sequence steps --by exact constant --tree");
    let figures =
        |test: &Value| json!([test["pseudo_f"], test["p_value"].as_f64().unwrap() < 0.01]);
    assert_eq!(figures(&found["tests"][0]), json!([null, true]));
    assert_eq!(figures(&found["tests"][1]), json!([null, false]));
    assert_eq!(found["tree"]["pseudo_r2"], 1.0);
}

#[test]
fn relate_samples_many_rows_and_says_so() {
    let folder = Folder::new();
    let rows = ["go stop,x\n", "stop go,y\n", "go go,y\n"].map(|row| row.repeat(34_000)).concat();
    folder.write("a.csv", &format!("steps,group\n{rows}"));
    let command = "relate a.csv --sequence steps --by group --permutations 1";
    let found = folder.json(command);
    assert_eq!((&found["sequences"], &found["estimated"]), (&json!(100_000), &json!(true)));
    assert!(found["notes"].to_string().contains("sample of 100000 of the 102000 rows"));
    assert_eq!(folder.json(&format!("{command} --exact"))["sequences"], 102_000);
}

#[test]
fn a_given_matrix_clusters_as_its_measure_does() {
    let folder = panel();
    folder.run(&format!("distance {WORK} --measure chi2 -o d.npy"));
    folder.run(&format!("distance {WORK} --measure chi2 -o d.csv"));
    let text = folder.read("panel.csv");
    let mut lines = Vec::from_iter(text.lines());
    lines[1..].reverse();
    folder.write("reversed.csv", &lines.join("\n"));
    for method in ["ward", "pam"] {
        let run = |input: &str| folder.json(&format!("cluster {input} --method {method} -k 4"));
        let direct = run(&format!("{WORK} --measure chi2"));
        assert_eq!(run(&format!("{WORK} --distances d.npy"))["clusters"], direct["clusters"]);
        let by_id = run("reversed.csv --id id --states work1..work11 --distances d.csv");
        assert!(
            by_id["clusters"]
                .as_array()
                .unwrap()
                .iter()
                .rev()
                .eq(direct["clusters"].as_array().unwrap())
        );
        if method == "ward" {
            let alone = run("--distances d.csv --report page.html");
            let silhouette = |found: &Value| found["scores"]["silhouette"].as_f64().unwrap();
            assert!((silhouette(&alone) - silhouette(&direct)).abs() < 1e-9);
            assert_eq!(alone["ids"], direct["ids"]);
        }
    }
}

#[test]
fn each_partition_of_a_range_is_what_its_k_alone_gives() {
    let folder = panel();
    for method in ["--measure om", "--method pam", "--method ntreeclus"] {
        let range = folder.json(&format!("cluster {WORK} {method} -k 2..4 -o all.csv"));
        for (place, k) in (2..=4).enumerate() {
            let alone = folder.json(&format!("cluster {WORK} {method} -k {k}"));
            assert_eq!(range["partitions"][place]["clusters"], alone["clusters"], "{method}");
        }
        assert!(folder.read("all.csv").starts_with("id,cluster,silhouette,k2,k3,k4,"));
    }
}

#[test]
fn a_model_adds_up_the_costs_of_a_combination_that_it_never_saw() {
    let folder = Folder::new();
    folder.write("a.csv", "w1,w2,h1,h2\na,a,x,x\nb,b,y,z\nc,c,z,y\n");
    folder.write("new.csv", "w1,w2,h1,h2\nc,c,y,z\n");
    folder.write("costs.csv", &{
        let states = ["a", "b", "c", "x", "y", "z"];
        let cost = |a: &str, b: &str| {
            if a == b {
                "0"
            } else if a > "x" && b > "x" {
                "0.1"
            } else {
                "1"
            }
        };
        let lines = states.map(|a| states.map(|b| cost(a, b)).join(","));
        format!("{}\n{}", states.join(","), lines.join("\n"))
    });
    let flags = "--states w1..w2 --states h1..h2 --measure om --costs costs.csv";
    let found = folder.json(&format!("cluster a.csv {flags} -k 3 --save model.slm"));
    assert_eq!(folder.json("predict model.slm new.csv")["predictions"][0], found["clusters"][2]);
}

#[test]
fn names_and_a_legend_reach_the_table_and_the_figures() {
    let folder = panel();
    folder.write("legend.csv", "state,label,color\nd,Done,#123456\na,<Ask>,red\n");
    let flags = "--names Early,Late --legend legend.csv --time-title Year --sort year --every-row";
    let table = folder.run(&format!("cluster {WORK} --measure om -k 2 {flags} --plots plots -o -"));
    assert!(table.starts_with("id,cluster,silhouette,name,") && table.contains(",Late,"));
    let svg = folder.read("plots/overview-index.svg");
    for part in [">Early<", ">Done<", ">&lt;Ask&gt;<", ">Year<", "#123456", "#ff0000"] {
        assert!(svg.contains(part), "{part}");
    }
}

#[test]
fn options_that_are_wrong_or_idle_are_refused() {
    let folder = panel();
    folder.run(&format!("distance {WORK} -o d.csv"));
    folder.write("odd.csv", "state,colour\na,blurple\n");
    folder.write("other.csv", "state,label\nq,Quiet\n");
    let refusals = [
        ("relate", "", "--by COL"),
        ("relate", "--by sex --max-depth 2", "without --tree"),
        ("relate", "--by sex --tree --permutations 50", "it takes 99"),
        ("relate", "--by sex --permutations 0", "from 1 to"),
        ("relate", "--by sex sex", "given twice"),
        ("describe", "--by nothing", "needs a column"),
        ("describe", "--every-row", "without --report"),
        ("describe", "--plots p --legend odd.csv", "is no colour"),
        ("describe", "--plots p --legend other.csv", "none of its states"),
        ("describe", "--report odd.csv --legend odd.csv", "also an input"),
        ("cluster", "-k 3 --names a,b", "give 3 names"),
        ("cluster", "--measure om --members", "without weights"),
        ("cluster", "--method pam --members --weight weight", "needs Ward's linkage"),
        ("cluster", "--distances d.csv --measure om", "--measure cannot be used"),
        ("cluster", "--distances d.csv --method auto", "works on distances"),
        ("cluster", "--distances d.csv --save m.slm", "--save cannot be used"),
        ("cluster", "--distances d.csv -o d.csv", "also an input"),
        ("cluster", "--measure dhd --step 2", "no such parameter"),
    ];
    for (command, flags, expected) in refusals {
        let message = folder.refusal(&format!("{command} {WORK} {flags}"));
        assert!(message.contains(expected), "{command} {flags}: {message}");
    }
    assert!(folder.refusal("cluster careers.txt --distances d.csv").contains("has 80 rows"));
    assert!(folder.refusal("cluster --distances d.csv --weight w").contains("need an INPUT"));
}

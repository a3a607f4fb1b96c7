use serde_json::{Value, json};

use crate::Folder;

const METHODS: [&str; 4] = ["auto", "reference", "tree", "fsp"];

/// Ten rows in two classes that share no token.
const PLAIN: &str = "x\ta b\nx\ta b b\nx\ta a b\nx\tb a b\nx\ta b a\n\
                     y\tc d\ny\tc d d\ny\tc c d\ny\td c d\ny\tc d c\n";

fn column(table: &str, name: &str) -> Vec<String> {
    let mut lines = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let place = lines.next().unwrap().iter().position(|head| *head == name).unwrap();
    lines.map(|cells| cells[place].to_owned()).collect()
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_trained_model_explains_itself_and_predicts() {
    let folder = Folder::new();
    folder.write("plain.txt", PLAIN);
    folder.write("new.txt", "d c d d\nq r\na b q\n");
    for method in METHODS {
        let trained = folder.json(&format!("train plain.txt --method {method} --save m.slm"));
        assert_eq!((&trained["method"], &trained["classes"]), (&json!(method), &json!(["x", "y"])));
        assert_eq!(length(&trained["explanation"]["classes"]), 2, "{method}");

        let found = folder.json("predict m.slm new.txt");
        assert_eq!((&found["ids"], &found["unknown"]), (&json!(["1", "2", "3"]), &json!([1])));
        assert_eq!([&found["predictions"][0], &found["predictions"][2]], ["y", "x"], "{method}");
    }
}

#[test]
fn the_scores_are_those_of_the_table() {
    let folder = Folder::new();
    let scores = folder.json("evaluate motifs.txt --method fsp --folds 3 -o out.csv");
    let table = folder.read("out.csv");
    let pairs = column(&table, "label").into_iter().zip(column(&table, "prediction"));
    let right = pairs.filter(|(label, prediction)| label == prediction).count();
    assert_eq!(scores["accuracy"], right as f64 / 90.0);
    assert_eq!(
        (&scores["accuracy_unseen"], &scores["unseen_share"]),
        (&scores["accuracy"], &json!(1.0))
    );
    assert!(scores["macro_f1"].is_number() && scores["majority_share"].is_number());
    assert_eq!(
        (&scores["folds"][2]["repeat"], &scores["folds"][2]["fold"]),
        (&json!(1), &json!(3))
    );
    for field in ["classes", "per_class", "confusion", "folds"] {
        assert_eq!(length(&scores[field]), 3, "{field}");
    }
    assert_eq!(length(&folder.json("evaluate motifs.txt --method tree --repeats 2")["folds"]), 10);
}

#[test]
fn copies_in_training_leave_no_unseen_accuracy() {
    let folder = Folder::new();
    folder.write("copies.txt", &PLAIN.repeat(10));
    assert_eq!(folder.json("evaluate copies.txt")["accuracy_unseen"], Value::Null);
    assert_eq!(folder.json("evaluate copies.txt --group-duplicates")["unseen_share"], 1.0);
}

#[test]
fn awkward_rows_all_get_a_prediction() {
    let folder = Folder::new();
    for (name, text) in [
        ("an empty sequence", format!("{PLAIN}x\t\n")),
        ("a class smaller than the fold count", format!("{PLAIN}z\te f\n")),
        ("all rows equal", "x\ta b\ny\ta b\n".repeat(5)),
    ] {
        folder.write("rows.txt", &text);
        for method in METHODS {
            let scores = folder.json(&format!("evaluate rows.txt --method {method} -o out.csv"));
            assert!(scores["accuracy"].is_number(), "{name}, {method}");
            let table = folder.read("out.csv");
            assert_eq!(
                column(&table, "prediction").len(),
                text.lines().count(),
                "{name}, {method}"
            );
            assert!(!table.contains("NaN"), "{name}, {method}");
        }
    }
}

#[test]
fn rows_that_teach_nothing_are_refused() {
    let folder = Folder::new();
    for (text, cause) in [
        ("", "empty"),
        ("x\ta b\n", "class"),
        ("x\ta b\nx\tb c\n", "class"),
        ("a b\nb c\n", "label"),
    ] {
        folder.write("rows.txt", text);
        for command in ["train rows.txt --save m.slm", "evaluate rows.txt"] {
            for method in METHODS {
                let message = folder.refusal(&format!("{command} --method {method}"));
                assert!(message.contains(cause), "{command} {method} on {text:?}: {message}");
            }
        }
    }
    assert!(!folder.path("m.slm").exists());
}

#[test]
fn a_flag_applies_or_is_refused() {
    let folder = Folder::new();
    folder.write("plain.txt", PLAIN);
    for flags in ["--method emerging --tolerance 0.5", "--measure window-match --tolerance 0.5"] {
        folder.run(&format!("train plain.txt {flags} --save m.slm"));
        assert!(folder.run("inspect m.slm").contains("tolerance"), "{flags}");
    }
    for (flags, cause) in [
        ("--folds 1", "folds"),
        ("--method tree --balanced", "--balanced"),
        ("--method fsp --tolerance 0.5", "tolerance"),
        ("--method auto --measure lcs", "measure"),
    ] {
        let message = folder.refusal(&format!("evaluate plain.txt {flags}"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

#[test]
fn a_test_file_is_scored_whatever_its_classes_and_tokens() {
    let folder = Folder::new();
    folder
        .write("train.txt", &"y\tup up\ny\tup up up\nz\tdown down\nz\tdown down down\n".repeat(3));
    folder.write("test.txt", "y\tup up aside\nz\tdown down\nz\tup up\na\taside aside\n");
    let found = folder.json("evaluate train.txt --test test.txt --report r.html -o p.csv");
    assert_eq!(found["classes"], serde_json::json!(["a", "y", "z"]));
    assert_eq!(
        [&found["sequences"], &found["accuracy"], &found["balanced_accuracy"]]
            .map(|it| it.as_f64()),
        [4.0, 0.5, 0.5].map(Some)
    );
    assert!(found["auc"].is_number() && folder.read("r.html").contains("On the test set"));
    assert_eq!(folder.read("p.csv").lines().count(), 5);
    assert!(
        folder.refusal("evaluate train.txt --test test.txt --folds 3").contains("--folds cannot")
    );
}

#[test]
fn a_measurement_is_no_label() {
    let folder = Folder::new();
    folder.write(
        "days.txt",
        &String::from_iter((0..60).map(|row| format!("{row}.25\ta b s{}\n", row % 7))),
    );
    assert!(folder.refusal("train days.txt").contains("looks like a measurement"));
    assert_eq!(
        folder.json("train days.txt --numeric-classes")["classes"].as_array().unwrap().len(),
        60
    );
}

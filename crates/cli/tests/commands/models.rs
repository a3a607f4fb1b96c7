//! What a saved model knows of its training data.

use serde_json::json;

use crate::Folder;

#[test]
fn tokens_of_rows_that_took_no_part_are_not_known() {
    let folder = Folder::new();
    folder
        .write("t.csv", "path,group,w\na b,x,1\na b b,x,1\nc d,y,1\nc d d,y,1\nq r,,1\ns t,x,0\n");
    folder.write("new.txt", "a q\nq r\ns t\n");
    for (command, unknown) in [("train", json!([1, 2])), ("cluster -k 2", json!([2]))] {
        folder
            .run(&format!("{command} t.csv --sequence path --label group --weight w --save m.slm"));
        assert_eq!(folder.json("predict m.slm new.txt")["unknown"], unknown, "{command}");
    }
}

#[test]
fn costs_hold_for_states_that_only_new_rows_have() {
    let folder = Folder::new();
    folder.write("train.txt", "x\thome home\ny\twork work\n");
    folder.write("new.txt", "army army\nsick sick\n");
    let costs = ",work,army,home,sick\n\
                 work,0,0.1,2,2\narmy,0.1,0,2,2\nhome,2,2,0,0.1\nsick,2,2,0.1,0\n";
    folder.write("costs.csv", costs);
    for command in ["train --classifier knn", "cluster -k 2"] {
        folder.run(&format!("{command} train.txt --measure om --costs costs.csv --save m.slm"));
        let [old, new] =
            ["train", "new"].map(|name| folder.json(&format!("predict m.slm {name}.txt")));
        assert_ne!(old["predictions"][0], old["predictions"][1]);
        let swapped = json!([old["predictions"][1], old["predictions"][0]]);
        assert_eq!((&new["predictions"], &new["unknown"]), (&swapped, &json!([])), "{command}");
    }
}

#[test]
fn a_model_records_its_whole_request() {
    let folder = Folder::new();
    folder.run("cluster motifs.txt -k 3 --method isct --score gini --guide ntreeclus --trees 4 --save m.slm");
    let described = folder.json("inspect m.slm");
    let expected = json!({"method": "isct", "score": "gini", "guide": "ntreeclus", "trees": 4, "compare": "cosine", "k": 3});
    assert_eq!(described["request"], expected);
    assert_eq!(
        [&described["parameters"]["score"], &described["parameters"]["trees"]],
        ["gini", "4"]
    );
}

#[test]
fn every_model_flags_rows_unlike_its_own_and_gives_them_no_confident_score() {
    let folder = Folder::new();
    let familiar = folder.read("careers.txt").lines().next().unwrap().to_owned();
    folder.write(
        "new.txt",
        &format!("{familiar}\nother\t{}\n", "work school jobless university ".repeat(12)),
    );
    for command in [
        "train",
        "train --method reference",
        "train --method tree",
        "cluster",
        "cluster -k 3 --method pam",
    ] {
        folder.run(&format!("{command} careers.txt --save m.slm"));
        let found = folder.json("predict m.slm new.txt");
        assert_eq!(
            (&found["unfamiliar"], &found["unknown"]),
            (&json!([1]), &json!([])),
            "{command}"
        );
        assert!(found["novelty"][0].as_f64() < found["novelty"][1].as_f64(), "{command}");
        assert!(folder.run("predict m.slm new.txt").contains("unfamiliar: 1 row"), "{command}");
        assert!(
            folder.run("predict m.slm new.txt -o -").contains(",unfamiliar,novelty"),
            "{command}"
        );
        if command.starts_with("train") {
            assert!(
                found["scores"][0].as_f64() > Some(0.7) && found["scores"][1].as_f64() < Some(0.6),
                "{found}"
            );
            assert_eq!(found["accuracy"], 0.5, "{command}");
        }
    }
}

#[test]
fn probabilities_add_up_to_one_and_agree_with_the_prediction() {
    let folder = Folder::new();
    for method in ["auto", "reference", "tree", "scip-ma"] {
        folder.run(&format!("train motifs.txt --method {method} --save m.slm"));
        let found = folder.json("predict m.slm motifs.txt --probabilities");
        assert_eq!(found["scores"], folder.json("predict m.slm motifs.txt")["scores"], "{method}");
        let rows: Vec<Vec<f64>> = serde_json::from_value(found["probabilities"].clone()).unwrap();
        for (row, shares) in rows.iter().enumerate() {
            assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-3, "{method}");
            assert_eq!(
                found["classes"][seqlore::labels::argmax(shares)],
                found["predictions"][row]
            );
        }
    }
    folder.run("cluster motifs.txt -k 2 --save m.slm");
    assert!(
        folder
            .refusal("predict m.slm motifs.txt --probabilities --json")
            .contains("needs a classifier")
    );
}

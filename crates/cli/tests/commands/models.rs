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

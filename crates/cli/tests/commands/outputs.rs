//! What reaches the tables, reports and notes.

use crate::Folder;

const WIDE: &str = "--id id --label group --weight share --states m1..m4";

/// Twelve weighted rows in two groups.
fn with_wide_table() -> Folder {
    let row = |row: usize| {
        let (group, early, late) = [("x", "home", "school"), ("y", "work", "away")][row % 2];
        let states = (0..4).map(|at| if at <= row / 2 % 4 { early } else { late });
        format!("p{row},{group},{}.5,Bern,{}\n", row % 3, Vec::from_iter(states).join(","))
    };
    let (folder, rows) = (Folder::new(), String::from_iter((0..12).map(row)));
    folder.write("w.csv", &format!("id,group,share,city,m1,m2,m3,m4\n{rows}"));
    folder
}

#[test]
fn a_closed_pipe_loses_no_file() {
    let folder = Folder::new();
    for (args, files) in [
        ("cluster motifs.txt -k 2 --save c.slm --report c.html", &["c.slm", "c.html"][..]),
        ("train motifs.txt --method tree --save t.slm --report t.html", &["t.slm", "t.html"]),
        ("evaluate motifs.txt --method tree --report e.html", &["e.html"]),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert!(folder.command(&format!("{args} -o -")).stdout(writer).status().unwrap().success());
        assert!(files.iter().all(|name| folder.path(name).exists()), "{args}");
    }
}

#[test]
fn tables_keep_the_columns_of_labels_and_weights() {
    let folder = with_wide_table();
    for command in ["inspect", "cluster -k 2 --save m.slm", "evaluate --method tree"] {
        let table = folder.run(&format!("{command} w.csv {WIDE} -o -"));
        let lines: Vec<&str> = table.lines().collect();
        assert!(lines[0].ends_with(",group,share,city"), "{table}");
        assert!(lines[2].ends_with(",y,1.5,Bern"), "{table}");
    }
    assert!(folder.run("predict m.slm w.csv -o -").contains(",group,share,city\n"));
}

#[test]
fn a_report_names_the_columns_and_repeats_the_verdict() {
    let folder = with_wide_table();
    let summary = folder.run(&format!("cluster w.csv {WIDE} --report r.html"));
    let page = folder.read("r.html");
    let verdict = summary.lines().nth(1).unwrap();
    assert!(verdict.contains("separate groups"), "{summary}");
    for text in [verdict, ">m1</text>", ">m4</text>", ">group</text>"] {
        assert!(page.contains(text), "{text}");
    }
    for flag in ["--collapse", "--gaps drop"] {
        folder.run(&format!("cluster w.csv {WIDE} {flag} -k 2 --report r.html"));
        assert!(!folder.read("r.html").contains(">m1</text>"), "{flag}");
    }
}

#[test]
fn labels_without_weight_give_no_agreement() {
    let folder = Folder::new();
    folder.write("t.csv", "path,group,w\na b,x,0\nc d,y,0\na b,,1\na b b,,1\nc d,,1\nc d d,,1\n");
    let found =
        folder.json("cluster t.csv --sequence path --label group --weight w -k 2 --indices");
    assert!(found["k"] == 2 && found["scores"]["ari"].is_null(), "{found}");
}

#[test]
fn features_chosen_by_label_come_with_a_note() {
    let folder = Folder::new();
    assert!(folder.notes("embed motifs.txt --select mht -o f.csv").contains("labels"));
    assert_eq!(folder.notes("embed motifs.txt --select gahc -o f.csv"), "");
}

#[test]
fn columns_that_come_too_late_for_the_header_are_named() {
    let folder = Folder::new();
    folder.write("plain.txt", "a b\n");
    folder.write("labelled.txt", "x\ta b\ny\tc d\n");
    folder.run("train labelled.txt --method reference --save m.slm");
    let notes = folder.notes("predict m.slm plain.txt labelled.txt -o p.csv");
    assert!(notes.contains("leaves out: label"), "{notes}");
    assert!(!folder.notes("predict m.slm labelled.txt plain.txt -o p.csv").contains("leaves out"));
}

#[test]
fn text_is_guarded_with_a_note_or_written_raw() {
    let folder = Folder::new();
    folder.write("t.csv", "id,path\n=a,x y\nb,x y y\n");
    let command = "inspect t.csv --id id --sequence path -o out.csv";
    assert!(
        folder.notes(command).contains("--raw-text") && folder.read("out.csv").contains("\n'=a,")
    );
    assert!(
        folder.notes(&format!("{command} --raw-text")).is_empty()
            && folder.read("out.csv").contains("\n=a,")
    );
}

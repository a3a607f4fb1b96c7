//! Predictions for running cases, and patterns in logs.

use serde_json::{Value, json};

use crate::{Folder, fixture};

pub(crate) const COLUMNS: &str = "--case case --event activity --time time";

/// A folder with the bundled log as `log.csv`.
pub(crate) fn tickets() -> Folder {
    let folder = Folder::new();
    std::fs::copy(fixture("tickets.csv"), folder.path("log.csv")).unwrap();
    folder
}

/// Writes `log.csv` again as `name`, with a label that `edit` can change as it can each activity.
/// It is given an event's cells and its number in its case, from 1.
fn rewrite(folder: &Folder, name: &str, edit: impl Fn(&mut [String; 4], usize)) {
    let log = folder.read("log.csv");
    let events: Vec<Vec<&str>> =
        log.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let mut text = "case,activity,time,outcome\n".to_owned();
    for case in events.chunk_by(|a, b| a[0] == b[0]) {
        let outcome = if case.iter().any(|event| event[1] == "refund") { "refund" } else { "none" };
        for (number, event) in (1..).zip(case) {
            let mut cells = [event[0], event[1], event[2], outcome].map(String::from);
            edit(&mut cells, number);
            text += &(cells.join(",") + "\n");
        }
    }
    folder.write(name, &text);
}

/// The ids, predictions and scores that `-o` gives.
fn predictions(folder: &Folder, args: &str) -> Vec<String> {
    let table = folder.run(&format!("{args} -o -"));
    let names: Vec<&str> = table.lines().next().unwrap().split(',').collect();
    let is_wanted =
        |name: &str| ["id", "prediction", "score", "score_none", "score_fix"].contains(&name);
    let line = |line: &str| {
        let cells = line.split(',').zip(&names).filter(|(_, name)| is_wanted(name));
        Vec::from_iter(cells.map(|cell| cell.0)).join(",")
    };
    table.lines().map(line).collect()
}

#[test]
fn a_late_event_that_gives_the_label_away_is_named_first() {
    let folder = tickets();
    for command in ["train", "evaluate"] {
        let args = format!("{command} log.csv {COLUMNS} --label-holding refund --method tree");
        let first_line = folder.run(&args).lines().next().unwrap().to_owned();
        assert!(
            first_line.contains("\"refund\"") && first_line.contains("--first"),
            "{first_line}"
        );
        assert_eq!(folder.json(&args)["giveaway"]["class"], "with refund");
        assert_eq!(folder.json(&format!("{args} --first 3"))["giveaway"], Value::Null);
    }
    for file in ["motifs.txt", "careers.txt"] {
        assert_eq!(folder.json(&format!("train {file} --method tree"))["giveaway"], Value::Null);
    }
}

#[test]
fn no_event_after_a_prefix_changes_a_prediction() {
    let folder = tickets();
    rewrite(&folder, "plain.csv", |_, _| {});
    rewrite(&folder, "changed.csv", |cells, number| {
        if number > 3 {
            // A new token that sorts first, and a long wait before it.
            cells[1] = format!("aaa {}", cells[3]);
            cells[2].replace_range(..4, "2032");
        }
    });
    let flags = format!("{COLUMNS} --label outcome --long-waits 4h --first 3");
    let [plain, changed] = ["plain.csv", "changed.csv"].map(|file| {
        folder.run(&format!("train {file} {flags} --save model.slm"));
        [format!("evaluate {file} {flags} --folds 2"), format!("predict model.slm {file}")]
            .map(|args| predictions(&folder, &args))
    });
    assert_eq!(plain, changed);
    assert_eq!([plain[0].len(), plain[1].len()], [301; 2]);
}

#[test]
fn scores_come_by_the_length_of_the_prefix() {
    let folder = tickets();
    let args =
        format!("evaluate log.csv {COLUMNS} --label-holding escalate --first 3 --method tree");
    let found = folder.json(&args);
    let column = |name: &str| {
        Vec::from_iter(found["by_length"].as_array().unwrap().iter().map(|it| &it[name]))
    };
    assert_eq!(json!([column("length"), column("rows")]), json!([[1, 2, 3], [300, 300, 300]]));
    assert!(column("accuracy")[1].as_f64().unwrap() < 0.85);
    assert_eq!([&found["accuracy"], column("accuracy")[2]], [1.0; 2]);
    assert_eq!(found["sequences"], 300);
}

#[test]
fn no_event_after_the_time_split_changes_a_prediction() {
    let folder = tickets();
    rewrite(&folder, "plain.csv", |_, _| {});
    let args =
        |file: &str, task: &str| format!("evaluate {file} {COLUMNS} --split-by-time 25% {task}");
    let split = folder.json(&args("plain.csv", "--target next"))["split"].clone();
    assert_eq!(split["test_cases"], 75);
    assert!(split["running_cases"].as_u64().unwrap() > 0);

    // The earlier cases that run past the cutoff get other events there, and another label.
    let (cutoff, log) = (split["cutoff"].as_str().unwrap(), folder.read("log.csv"));
    let is_late = |line: &&str| line.rsplit(',').next().unwrap() >= cutoff;
    rewrite(&folder, "changed.csv", |cells, _| {
        let own = format!("{},", cells[0]);
        let events = Vec::from_iter(log.lines().filter(|line| line.starts_with(&own)));
        if !is_late(&events[0]) && events.iter().any(is_late) {
            cells[3] = "another".into();
            if cells[2].as_str() >= cutoff {
                cells[1] = "aaa".into();
            }
        }
    });
    assert!(folder.read("changed.csv").contains(",aaa,"));
    for task in
        ["--label outcome", "--label outcome --first 4", "--target next", "--target next-or-end"]
    {
        let [plain, changed] =
            ["plain.csv", "changed.csv"].map(|file| predictions(&folder, &args(file, task)));
        assert_eq!(plain, changed, "{task}");
    }
}

#[test]
fn the_next_event_is_predicted_from_the_whole_past_with_each_case_in_one_fold() {
    let folder = tickets();
    let args = format!("evaluate log.csv {COLUMNS} --target next");
    let found = folder.json(&args);
    assert!(
        found["accuracy"].as_f64().unwrap() > found["last_event_accuracy"].as_f64().unwrap() + 0.03
    );
    let table = folder.run(&format!("{args} -o -"));
    let rows: Vec<Vec<&str>> =
        table.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(found["sequences"], rows.len());
    assert!(
        rows.chunk_by(|a, b| a[0] == b[0]).all(|case| case.iter().all(|row| row[2] == case[0][2]))
    );

    let log = folder.read("log.csv");
    let reversed = ["case,activity,time"]
        .into_iter()
        .chain(log.lines().skip(1).collect::<Vec<_>>().into_iter().rev());
    folder.write("reversed.csv", &Vec::from_iter(reversed).join("\n"));
    assert_eq!(folder.json(&args.replace("log.csv", "reversed.csv"))["folds"], found["folds"]);

    folder.run(&format!("train log.csv {COLUMNS} --target next-or-end --save next.slm"));
    folder.write(
        "new.txt",
        "email triage escalate ask reply fix\ncall triage fix\ncall triage fix close\n",
    );
    assert_eq!(
        folder.json("predict next.slm new.txt")["predictions"],
        json!(["refund", "close", "(end)"])
    );
}

#[test]
fn a_model_reads_waits_as_its_training_log_was_read() {
    let folder = tickets();
    folder.run(&format!(
        "train log.csv {COLUMNS} --label-slower-than 2d --long-waits 2d --save model.slm"
    ));
    let case = |id: u8, day: u8| {
        format!(
            "{id},call,2025-01-01T09:00:00\n{id},triage,2025-01-01T09:10:00\n{id},fix,2025-01-0{day}T10:00:00\n{id},close,2025-01-0{day}T11:00:00\n"
        )
    };
    folder.write("new.csv", &format!("case,activity,time\n{}{}", case(1, 1), case(2, 9)));
    let found = folder.json("predict model.slm new.csv");
    assert_eq!(
        (&found["predictions"], &found["accuracy"]),
        (&json!(["fast", "slow"]), &Value::Null)
    );
}

#[test]
fn mine_reports_each_finding_once() {
    let folder = tickets();
    for flags in ["", "--telling"] {
        let found = folder.json(&format!("mine log.csv {COLUMNS} --label-slower-than 3d {flags}"));
        let findings = found["findings"].as_array().unwrap();
        let texts =
            Vec::from_iter(findings.iter().map(|finding| finding["text"].as_str().unwrap()));
        assert_eq!(texts[0], "escalate", "{flags}");
        assert_eq!(texts.iter().filter(|text| text.contains("escalate")).count(), 1, "{texts:?}");
        let repeats =
            found["patterns"].as_array().unwrap().iter().filter(|it| it["repeats"] == "escalate");
        assert_eq!(repeats.count() > 8, flags.is_empty());
    }
}

#[test]
fn mine_fixes_ends_and_limits_waits() {
    let folder = Folder::new();
    folder.write("log.csv", "case,activity,time\nx,a,1\nx,b,2\nx,a,10\nx,c,12\ny,a,1\ny,c,9\n");
    let args = format!("mine log.csv {COLUMNS} --starts-with a --ends-with c --max-length 2");
    assert_eq!(
        folder.json(&args)["patterns"],
        json!([{"tokens": ["a", "c"], "text": "a … c", "support": 2}])
    );
    let soon = folder.json(&format!("{args} --max-wait 2 --matches"));
    assert_eq!(soon["patterns"][0]["matches"], json!([{"id": "x", "positions": [3, 4]}]));
}

#[test]
fn what_cannot_work_is_refused() {
    let folder = Folder::new();
    for (args, cause) in [
        ("train motifs.txt --first 0", "--first"),
        ("train motifs.txt --target next --balanced", "--balanced"),
        ("evaluate motifs.txt --split-by-time 0.2", "--time"),
        ("evaluate motifs.txt --split-by-time 1", "below 1"),
        ("evaluate motifs.txt --split-by-time 0.2 --folds 3", "--folds"),
        ("evaluate motifs.txt --split-by-time 0.2 --test motifs.txt", "--test"),
        ("evaluate motifs.txt --first 3 --group-duplicates", "--first"),
        ("mine motifs.txt --max-wait 2d", "--time"),
        ("mine motifs.txt --ends-with nothing", "nothing"),
        ("mine motifs.txt --telling --closed", "--closed"),
    ] {
        let message = folder.refusal(args);
        assert!(message.contains(cause), "{args}: {message}");
    }
}

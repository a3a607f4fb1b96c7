//! Streams, batches and columns in memory read as a whole file does.

use std::io::Cursor;

use seqlore_io::model::{from_bytes, to_bytes};
use seqlore_io::{Data, ExtraColumn, Input, Layout, Options, Reader, Result, read_from};

use crate::layouts::FILES;
use crate::{fixture, options, rows};

fn batches(text: String, flags: &str) -> Result<Vec<Data>> {
    Reader::from_inputs([Input::stream("a.csv", Cursor::new(text))], &options(flags))?.collect()
}

#[test]
fn streams_and_columns_give_the_files_data() {
    for (name, flags) in FILES {
        let (path, options) = (fixture(name), options(flags));
        let mut inputs = vec![Input::stream(name, std::fs::File::open(&path).unwrap())];
        if name.ends_with(".csv") && !flags.is_empty() {
            let table: Vec<_> = csv::ReaderBuilder::new()
                .has_headers(false)
                .from_path(&path)
                .unwrap()
                .into_records()
                .flatten()
                .collect();
            let column = |place: usize| ExtraColumn {
                name: table[0][place].to_owned(),
                values: table[1..].iter().map(|row| &row[place]).collect(),
            };
            inputs.push(Input::columns(name, (0..table[0].len()).map(column).collect()));
        }
        let file = seqlore_io::read(&path, &options).unwrap();
        for input in inputs {
            let data = read_from([input], &options).unwrap();
            assert_eq!(
                (rows(&data), &data.ids, &data.labels),
                (rows(&file), &file.ids, &file.labels)
            );
            assert_eq!(
                (&data.weights, data.layout.settings()),
                (&file.weights, file.layout.settings())
            );
        }
    }
}

#[test]
fn columns_keep_their_empty_rows_and_must_be_equally_long() {
    let column = |name: &str, cells: &[&str]| ExtraColumn {
        name: name.into(),
        values: cells.iter().collect(),
    };
    let read = |columns| read_from([Input::columns("frame", columns)], &Options::default());
    assert_eq!(
        rows(&read(vec![column("t1", &["a", ""]), column("t2", &["b", ""])]).unwrap()),
        ["a|b", ""]
    );
    assert!(read(vec![column("t1", &["a"]), column("t2", &[])]).is_err());
    assert!(read(Vec::new()).is_err());
}

#[test]
fn look_alikes_in_different_batches_are_merged_or_asked_about() {
    let text = format!("t1,t2\n{}part time,rest\n", "Part-time,rest\n".repeat(100_000));
    assert!(batches(text.clone(), "").unwrap_err().is_question());
    let merged = batches(text, "letter-case=merge").unwrap();
    assert!(merged.iter().flat_map(rows).all(|row| row == "part time|rest"));
}

#[test]
fn a_layout_of_version_1_ignores_what_it_ignored_then() {
    let settings =
        [("format", "events"), ("case", "c"), ("event", "e"), ("time", "t"), ("itemsets", "join")];
    let mut bytes = to_bytes(&settings.to_vec()).unwrap();
    for (version, expected) in [(2, "a+b"), (1, "b|a")] {
        bytes[8] = version;
        let like = Some(from_bytes::<Layout>(&bytes).unwrap());
        let log = Input::stream("a.csv", "c,e,t\n1,b,1\n1,a,1\n".as_bytes());
        assert_eq!(
            rows(&read_from([log], &Options { like, ..Options::default() }).unwrap()),
            [expected]
        );
    }
}

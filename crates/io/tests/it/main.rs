//! Reading and writing through the public API.

mod clean;
mod damage;
mod events;
mod exports;
mod layouts;
mod streaming;
mod tables;
mod text;
mod untidy;
mod writing;

use std::path::{Path, PathBuf};

use seqlore_io::{Data, Options, Result};

/// Options from flags written as `name=value`, with spaces between them.
fn options(flags: &str) -> Options {
    let mut options = Options::default();
    for flag in flags.split_whitespace() {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let text = Some(value.to_owned());
        match name {
            "id" => options.id = text,
            "label" => options.label = text,
            "weight" => options.weight = text,
            "sequence" => options.sequence = text,
            "states" => options.states = text,
            "case" => options.case = text,
            "event" => options.event = text,
            "time" => options.time = text,
            "lifecycle" => options.lifecycle = text,
            "begin" => options.begin = text,
            "end" => options.end = text,
            "from" => options.from = text,
            "until" => options.until = text,
            "zones" => options.zones = text,
            "ties" => options.ties = Some(value.parse().unwrap()),
            "unit" => options.unit = Some(value.parse().unwrap()),
            "mixed-dates" => options.mixed_dates = Some(value.parse().unwrap()),
            "first-year" => options.first_year = Some(value.parse().unwrap()),
            "encoding" => options.encoding = text,
            "missing" => options.missing.extend(text),
            "format" => options.format = Some(value.parse().unwrap()),
            "split" => options.split = Some(value.parse().unwrap()),
            "gaps" => options.gaps = Some(value.parse().unwrap()),
            "dates" => options.dates = Some(value.parse().unwrap()),
            "decimal" => options.decimal = Some(value.parse().unwrap()),
            "itemsets" => options.itemsets = Some(value.parse().unwrap()),
            "header" => options.header = Some(value.parse().unwrap()),
            "runs" => options.runs = Some(value.parse().unwrap()),
            "skip" => options.skip = value.parse().unwrap(),
            "letter-case" => options.letter_case = Some(value.parse().unwrap()),
            "cases" => options.cases = Some(value.parse().unwrap()),
            "stray-rows" => options.stray_rows = Some(value.parse().unwrap()),
            "keep-na" => options.keep_na = true,
            "collapse" => options.collapse = true,
            "all-events" => options.all_events = true,
            other => panic!("no flag {other}"),
        }
    }
    options
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/layouts").join(name)
}

/// Runs `work` on a temporary file.
fn with_file<T>(name: &str, bytes: impl AsRef<[u8]>, work: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    work(&path)
}

fn read(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Result<Data> {
    with_file(name, bytes, |path| seqlore_io::read(&[path], &options(flags)))
}

/// Each row's tokens, with `|` between them.
fn rows(data: &Data) -> Vec<String> {
    data.sequences.iter().map(|row| data.alphabet.join(row, "|")).collect()
}

#[track_caller]
fn assert_rows(name: &str, bytes: impl AsRef<[u8]>, flags: &str, expected: &[&str]) -> Data {
    let data = read(name, bytes, flags).map_err(|error| error.to_string()).unwrap();
    assert_eq!(rows(&data), expected);
    data
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, flags: &str, words: &[&str]) {
    let message = read(name, bytes, flags).map(|data| rows(&data)).unwrap_err().to_string();
    assert!(words.iter().chain([&name]).all(|word| message.contains(word)), "{message}");
}

//! Reading and writing through the public API.

mod channels;
mod clean;
mod damage;
mod derived;
mod events;
mod exports;
mod fit;
mod inputs;
mod layouts;
mod nucleotides;
mod round_trip;
mod streaming;
mod tables;
mod text;
mod untidy;
mod writing;

use std::path::{Path, PathBuf};

use seqlore_core::SettingValue;
use seqlore_io::{Data, Error, Options, Result};
use serde_json::{Value, json};

/// Options from flags written as `name=value`, with spaces between them. `␣` stands for a space.
fn options(flags: &str) -> Options {
    let mut fields = json!({});
    for flag in flags.split_whitespace() {
        let (name, value) = flag.split_once('=').unwrap_or((flag, "true"));
        fields[name.replace('-', "_")] = match name {
            "missing" | "channels" => json!([value]),
            "keep-times" => json!(true),
            "header" | "runs" | "skip" | "first-year" | "keep-na" | "collapse" | "all-events" => {
                value.parse::<Value>().unwrap()
            }
            _ => json!(value.replace('␣', " ")),
        };
    }
    serde_json::from_value(fields).unwrap()
}

/// The error with its options as flags.
fn worded(error: Error) -> String {
    error.message().spelled(|setting| {
        let name = setting.name.replace('_', "-");
        match &setting.value {
            SettingValue::Text(value) => format!("--{name} {value}"),
            SettingValue::Switch(false) => format!("--no-{name}"),
            _ => format!("--{name}"),
        }
    })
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
    let data = read(name, bytes, flags).map_err(worded).unwrap();
    assert_eq!(rows(&data), expected);
    data
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, flags: &str, words: &[&str]) {
    let message = worded(read(name, bytes, flags).map(|data| rows(&data)).unwrap_err());
    assert!(words.iter().chain([&name]).all(|word| message.contains(word)), "{message}");
}

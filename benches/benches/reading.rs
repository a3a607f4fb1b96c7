//! Reading speed, in bytes a second, of each layout that large inputs come in.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use seqlore::io::{Options, read};

const ROWS: usize = 40_000;
const LENGTH: usize = 50;

/// A number below `bound` that looks random.
fn scrambled(number: usize, bound: usize) -> usize {
    let mixed = (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize % bound
}

fn rows(header: &str, line: impl Fn(usize) -> String) -> String {
    (0..ROWS).fold(header.to_owned(), |text, row| text + &line(row) + "\n")
}

fn tokens(row: usize, alphabet: usize, separator: &str) -> String {
    let token = |place| format!("s{}", scrambled(row * LENGTH + place, alphabet));
    (0..LENGTH).map(token).collect::<Vec<_>>().join(separator)
}

fn letters(row: usize) -> String {
    (0..4 * LENGTH)
        .map(|place| ['A', 'C', 'G', 'T'][scrambled(row * 4 * LENGTH + place, 4)])
        .collect()
}

/// Cases are interleaved and times are out of order, which is the slowest arrangement.
fn event_log() -> String {
    let mut text = String::from("case,activity,time\n");
    for event in 0..10 * ROWS {
        let [case, activity, day, minute] =
            [ROWS, 20, 28, 60].map(|bound| scrambled(event + bound, bound));
        writeln!(text, "case-{case},Activity {activity},2024-03-{:02} 10:{minute:02}:00", day + 1)
            .unwrap();
    }
    text
}

fn layouts(criterion: &mut Criterion) {
    let name = |name: &str| Some(name.to_owned());
    let column = Options { sequence: name("sequence"), ..Options::default() };
    let log = Options {
        case: name("case"),
        event: name("activity"),
        time: name("time"),
        ..Options::default()
    };
    let inputs = [
        (
            "lines.txt",
            rows("", |row| format!("{}\t{}", row % 6, tokens(row, 20, " "))),
            Options::default(),
        ),
        ("vocabulary.txt", rows("", |row| tokens(row, 100_000, " ")), Options::default()),
        ("records.fasta", rows("", |row| format!(">r{row}\n{}", letters(row))), Options::default()),
        (
            "column.csv",
            rows("id,sequence\n", |row| format!("{row},{}", tokens(row, 20, "-"))),
            column,
        ),
        ("wide.csv", rows("", |row| tokens(row, 20, ",")), Options::default()),
        ("events.csv", event_log(), log),
    ];
    let mut group = criterion.benchmark_group("reading");
    group.sample_size(10);
    for (name, text, options) in inputs {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(&path, &text).unwrap();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| black_box(read(&[&path], &options).unwrap()))
        });
    }
    group.finish();
}

criterion_group!(benches, layouts);
criterion_main!(benches);

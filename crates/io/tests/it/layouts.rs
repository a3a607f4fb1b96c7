//! One data set gives one result in every layout, however the file was saved.

use seqlore_io::Data;

use crate::{fixture, options, read};

const STATES: [&str; 8] =
    ["SSWWWWWW", "SWWWHWW", "SSSSTTWW", "TWWWWW", "SSSTTTHW", "SSSSSTW", "SSWWWWWW", "HHSSSTTW"];
const IDS: [&str; 8] = ["ada", "ben", "cleo", "dev", "eli", "fay", "gus", "zoë"];
const GROUPS: [usize; 8] = [0, 0, 1, 0, 1, 1, 0, 1];
const WEIGHTS: [f64; 8] = [1.5, 0.25, 2.0, 1.0, 1250.75, 0.5, 3.0, 1.0];

pub(crate) const FILES: [(&str, &str); 15] = [
    ("lines.txt", ""),
    ("lines.txt.gz", ""),
    ("letters.txt", ""),
    ("records.fasta", "label=word2"),
    ("items.spmf", ""),
    ("bare.csv", ""),
    ("column.csv", "id=id label=group weight=weight sequence=months"),
    ("runs.tsv", "id=id label=group weight=weight sequence=months"),
    ("wide.csv", "id=id label=group weight=weight states=m1..m8"),
    ("wide.xlsx", "id=id label=group weight=weight"),
    ("merged.xlsx", "id=id label=group weight=weight"),
    ("spells.csv", "id=id label=group weight=weight begin=begin end=end event=state"),
    ("events.csv", "case=id label=group weight=weight event=activity time=time"),
    ("events.xlsx", "case=id label=group weight=weight event=activity time=time"),
    ("log.xes", "label=group weight=weight"),
];

fn check(data: seqlore_io::Result<Data>, name: &str, flags: &str, how: &str) {
    let data = data.unwrap_or_else(|error| panic!("{how}: {error}"));
    let states: Vec<String> =
        data.sequences.iter().map(|row| data.alphabet.join(row, "")).collect();
    assert_eq!(states, STATES, "{name}, {how}");
    assert_eq!(data.alphabet.tokens(), ["H", "S", "T", "W"], "{name}, {how}");
    let ids = if flags.is_empty() { ["1", "2", "3", "4", "5", "6", "7", "8"] } else { IDS };
    assert!(data.ids.iter().eq(ids), "{name}, {how}");
    let groups = (!matches!(name, "items.spmf" | "bare.csv")).then_some(GROUPS.to_vec());
    assert_eq!(data.labels.map(|labels| labels.known().1), groups, "{name}, {how}");
    assert_eq!(data.weights, flags.contains("weight").then_some(WEIGHTS.to_vec()), "{name}, {how}");
}

fn text(name: &str) -> Option<String> {
    std::fs::read_to_string(fixture(name)).ok()
}

#[test]
fn every_layout_gives_the_same_data() {
    for (name, flags) in FILES {
        check(seqlore_io::read(&[fixture(name)], &options(flags)), name, flags, "as it is");
        let bytes = std::fs::read(fixture(name)).unwrap();
        check(read(&name.to_uppercase(), &bytes, flags), name, flags, "name in capitals");
        check(read("stream", &bytes, flags), name, flags, "no extension");
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for (name, flags) in FILES {
        let Some(text) = text(name) else { continue };
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
        };
        let saved: [(&str, Vec<u8>); 8] = [
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("CR", text.replace('\n', "\r").into()),
            ("BOM", format!("\u{feff}{text}").into()),
            ("UTF-16LE", utf16(u16::to_le_bytes)),
            ("UTF-16BE", utf16(u16::to_be_bytes)),
            ("blank lines", format!("\n{}", text.replace('\n', "\n\n")).into()),
            ("spaces at line ends", text.replace('\n', "  \n").into()),
            ("no last line end", text.trim_end().into()),
        ];
        saved
            .into_iter()
            .for_each(|(how, bytes)| check(read(name, bytes, flags), name, flags, how));
    }
}

#[test]
fn spreadsheet_habits_change_nothing() {
    for (name, flags) in
        FILES.into_iter().filter(|(name, flags)| name.ends_with(".csv") && !flags.is_empty())
    {
        let text = text(name).unwrap();
        let (header, body) = text.split_once('\n').unwrap();
        let saved = [
            ("semicolons and decimal commas", text.replace(',', ";").replace('.', ",")),
            ("tabs", text.replace(',', "\t")),
            ("bars", text.replace(',', "|")),
            ("sep line", format!("sep=;\n{}", text.replace(',', ";"))),
            ("title", format!("Careers, first wave\n\nExported today\n{text}")),
            ("padded cells", text.replace(',', " , ")),
            (
                "quotes after padding",
                format!("\"{}\"", text.trim_end().replace(',', "\", \"").replace('\n', "\"\n\"")),
            ),
            ("trailing separators", text.replace('\n', ",,\n")),
            ("empty rows", text.replace('\n', "\n,,,\n")),
            ("empty first column", format!(",{}", text.replace('\n', "\n,"))),
            ("header in capitals", format!("{}\n{body}", header.to_uppercase())),
            (
                "repeated header",
                format!("{header}\n{}", body.replacen('\n', &format!("\n{header}\n"), 1)),
            ),
            ("thousands", text.replace("1250.75", "\"1,250.75\"")),
        ];
        saved.into_iter().for_each(|(how, text)| check(read(name, text, flags), name, flags, how));
    }
}

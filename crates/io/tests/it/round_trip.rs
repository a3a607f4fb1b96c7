//! Random data, written in any layout and style, gives the same rows back or a question.

use std::io::Cursor;

use jiff::ToSpan;
use jiff::civil::date;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use seqlore_core::{Context, Rng};
use seqlore_io::{Input, read_from};

use crate::{options, rows, worded};

const ROUNDS: u64 = 1000;

const VOCABULARIES: [&str; 9] = [
    "home,search,cart,pay,help,exit",
    "at home,part-time work,full time,school,sick leave",
    "дом,поиск,корзина,оплата,выход",
    "αρχή,αναζήτηση,καλάθι,πληρωμή",
    "首页,搜索,购物车,付款,退出",
    "घर,खोज,टोकरी,भुगतान,प्रस्थान",
    "a,c,g,t",
    "1,2,3,10,11,205",
    "s1,s2,s3,p_1,p_2",
];

const SEPARATORS: [&str; 20] = [
    " ", ",", ", ", ";", "|", ">", " > ", "->", " -> ", " → ", "-", " - ", "/", " / ", "::", "+",
    "~", "、", "•", "||",
];

const DAYS: [&str; 12] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%-m/%-d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%y/%m/%d",
    "%d-%b-%y",
    "%B %-d, %Y",
    "%Y%m%d",
    "%d%m%Y",
];
const CLOCKS: [&str; 6] =
    [" %H:%M", "T%H:%M:%SZ", " %H:%M:%S%.3f", " %-I:%M %p", " %H.%M", " %H:%M:%S +0100"];
const PERIODS: [(&str, i64); 5] =
    [("%Y-%m", 1), ("%b %Y", 1), ("%m/%Y", 1), ("%YQ%q", 3), ("%Y-%m-%d", 1)];

/// Random rows, and the random choices of one writer.
struct Writer {
    rng: Rng,
    rows: Vec<Vec<String>>,
    delimiter: &'static str,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut rng = Context::seeded(seed).rng();
        let vocabulary = VOCABULARIES.choose(&mut rng).unwrap();
        let vocabulary =
            if rng.random() { vocabulary.to_uppercase() } else { vocabulary.to_string() };
        let names: Vec<&str> = vocabulary.split(',').collect();
        let (count, longest) = (rng.random_range(6..40), rng.random_range(3..12));
        let mut row = |_| {
            let length = rng.random_range(1..=longest);
            (0..length).map(|_| names.choose(&mut rng).unwrap().to_string()).collect()
        };
        let rows = (0..count).map(&mut row).collect();
        Self { delimiter: [",", ";", "\t"].choose(&mut rng).unwrap(), rng, rows }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    /// Each row's tokens, joined by a separator that none of them holds.
    fn cells(&mut self) -> Vec<String> {
        let is_free = |mark: &&str| !self.rows.iter().flatten().any(|name| name.contains(*mark));
        let mut marks: Vec<&str> = SEPARATORS.into_iter().filter(is_free).collect();
        if self.rows.iter().flatten().all(|name| name.len() == 1) {
            marks.extend([""; 5]);
        }
        let mark = self.pick(&marks);
        self.rows.iter().map(|row| row.join(mark)).collect()
    }

    fn table(&self, header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
        let quoted = |cell: &String| {
            if cell.contains(self.delimiter) { format!("\"{cell}\"") } else { cell.clone() }
        };
        let line =
            |row: Vec<String>| Vec::from_iter(row.iter().map(quoted)).join(self.delimiter) + "\n";
        header.replace(',', self.delimiter) + "\n" + &rows.into_iter().map(line).collect::<String>()
    }

    /// A time for each position of each row, rising along the row.
    fn times(&mut self) -> Vec<Vec<String>> {
        let clock = if self.rng.random() { self.pick(&CLOCKS) } else { "" };
        let format = self.pick(&DAYS).to_owned() + clock;
        let (least, most) =
            if clock.is_empty() { (1440, 1440 * 40) } else { (1, self.pick(&[90, 30_000])) };
        let start = date(self.rng.random_range(2005..2025), 1, 1).at(0, 0, 0, 0);
        let mut times = Vec::new();
        for row in &self.rows {
            let mut minutes = self.rng.random_range(0..500_000_i64);
            let mut next = |_| {
                minutes += self.rng.random_range(least..=most);
                (start + minutes.minutes()).strftime(&format).to_string()
            };
            times.push(row.iter().map(&mut next).collect());
        }
        times
    }

    fn log(&mut self) -> String {
        let (times, mut lines) = (self.times(), Vec::new());
        for (case, (row, times)) in self.rows.iter().zip(times).enumerate() {
            let first = lines.len();
            lines.extend(
                row.iter()
                    .zip(times)
                    .map(|(name, time)| vec![format!("c{case}"), name.clone(), time]),
            );
            lines[first..].shuffle(&mut self.rng);
        }
        self.table("c,e,t", lines)
    }

    fn spells(&mut self) -> String {
        let (format, months) = self.pick(&PERIODS);
        let time = |step: usize| {
            (date(2019, 10, 1) + (months * step as i64).months()).strftime(format).to_string()
        };
        let mut lines = Vec::new();
        for (case, row) in self.rows.iter().enumerate() {
            let mut step = 0;
            for run in row.chunk_by(|a, b| a == b) {
                lines.push(vec![
                    case.to_string(),
                    time(step),
                    time(step + run.len() - 1),
                    run[0].clone(),
                ]);
                step += run.len();
            }
        }
        self.table("id,b,e,s", lines)
    }

    /// The file's name, its text, and the flags that name its columns.
    fn write(&mut self, layout: u64) -> (&'static str, String, &'static str) {
        let numbered = |row: usize, cells: &[String]| [&[format!("p{row}")], cells].concat();
        let each = |rows: &[Vec<String>], text: &dyn Fn(&[String]) -> String| {
            String::from_iter(rows.iter().map(|row| text(row)))
        };
        match layout {
            0 | 1 => (
                "a.txt",
                self.cells()
                    .iter()
                    .map(|cell| format!("{}{cell}\n", ["", "x\t"][layout as usize]))
                    .collect(),
                "",
            ),
            2 | 3 => {
                let cells = self.cells();
                let rows = cells.chunks(1).enumerate().map(|(row, cell)| numbered(row, cell));
                ("a.csv", self.table("id,s", rows), "id=id sequence=s")
            }
            4 => {
                let width = self.rows.iter().map(Vec::len).max().unwrap();
                let header = String::from_iter((1..=width).map(|time| format!(",t{time}")));
                let rows = self.rows.iter().enumerate().map(|(row, cells)| numbered(row, cells));
                ("a.csv", self.table(&format!("id{header}"), rows), "id=id")
            }
            5 | 6 => ("a.csv", self.log(), "case=c event=e time=t"),
            7 => ("a.csv", self.spells(), "id=id begin=b end=e event=s"),
            8 if self
                .rows
                .iter()
                .flatten()
                .all(|name| matches!(name.as_bytes(), [b'A'..=b'Z'])) =>
            {
                ("a", each(&self.rows, &|row| format!(">r\n{}\n", row.concat())), "")
            }
            8 if self.rows.iter().flatten().all(|name| !name.contains(' ')) => {
                ("a", each(&self.rows, &|row| row.join(" -1 ") + " -1 -2\n"), "")
            }
            _ => {
                let event = |name: &String| {
                    format!("<event><string key='concept:name' value='{name}'/></event>")
                };
                let trace = |row: &[String]| {
                    format!("<trace>{}</trace>", String::from_iter(row.iter().map(event)))
                };
                ("a", format!("<log>{}</log>", each(&self.rows, &trace)), "")
            }
        }
    }
}

#[test]
fn any_layout_gives_the_same_rows_or_a_question() {
    let (mut questions, mut faults) = (0, Vec::new());
    for seed in 0..ROUNDS {
        let mut writer = Writer::new(seed);
        let (name, text, flags) = writer.write(seed % 10);
        let expected: Vec<String> = writer.rows.iter().map(|row| row.join("|")).collect();
        match read_from([Input::stream(name, Cursor::new(text.clone()))], &options(flags)) {
            Ok(data) if rows(&data) == expected => {}
            Ok(data) => faults.push(format!(
                "seed {seed}: {:?} from {:?}",
                data.description,
                text.lines().nth(1)
            )),
            Err(error) if error.is_question() => questions += 1,
            Err(error) => faults.push(format!("seed {seed}: {}", worded(error))),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    // A reader that always asked would pass otherwise.
    assert!(questions < ROUNDS / 5, "{questions} questions");
}

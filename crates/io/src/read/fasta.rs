//! FASTA, PIR and FASTQ. The header's first word is the id, and the rest travels as `description`.

use std::mem::take;

use super::collector::Collector;
use crate::cell::trimmed;
use crate::error::quoted;
use crate::plan::Dialect;
use crate::source::Text;
use crate::{Options, Result};

pub(super) struct Fasta {
    text: Text,
    dialect: Dialect,
    label: Option<Part>,
    record: Option<Record>,
}

/// A record that may go on.
struct Record {
    header: String,
    letters: String,
    /// In PIR the description has a line of its own.
    lacks_description: bool,
    /// In FASTQ, the qualities that are yet to come once the letters have ended.
    qualities: Option<usize>,
}

/// A word of the header or a field between bars, by its place from 0.
#[derive(Clone, Copy)]
struct Part {
    is_field: bool,
    place: usize,
}

impl Part {
    fn named(name: &str) -> Result<Self> {
        let number = name.trim_start_matches("field").trim_start_matches("word");
        let Ok(number @ 1..) = number.parse::<usize>() else {
            bail!("FASTA has no column {name:?}"; to("label", "word2") => "for a header's word",
                to("label", "field2") => "for a field between |", to("label", "file"));
        };
        Ok(Self { is_field: name.starts_with("field"), place: number - 1 })
    }

    fn of(self, header: &str) -> Option<&str> {
        let field = || header.split('|').nth(self.place).map(str::trim);
        if self.is_field { field() } else { header.split_whitespace().nth(self.place) }
    }
}

impl Fasta {
    pub(super) fn new(text: Text, dialect: Dialect, options: &Options) -> Result<Self> {
        let label = options.label_column().map(Part::named).transpose()?;
        Ok(Self { text, dialect, label, record: None })
    }

    pub(super) fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let (block, mut records) = (self.text.next_block()?, Vec::new());
        let (is_pir, is_fastq) = (self.dialect == Dialect::Pir, self.dialect == Dialect::Fastq);
        for (number, line) in block.iter().flat_map(|block| block.lines()) {
            let line = trimmed(line);
            // Qualities may begin with any sign, so only their number shows where they end.
            if let Some(record) =
                self.record.as_mut().filter(|it| is_fastq && it.qualities != Some(0))
            {
                record.push_fastq(line).map_err(|error| error.at(number))?;
            } else if let Some(header) = line.strip_prefix(if is_fastq { '@' } else { '>' }) {
                let kind = header.find(';').filter(|_| is_pir).map_or(0, |end| end + 1);
                let (header, letters) = (header[kind..].trim().to_owned(), String::new());
                let record = Record { header, letters, lacks_description: is_pir, qualities: None };
                records.extend(self.record.replace(record));
            } else if let Some(record) = self.record.as_mut().filter(|_| !is_fastq) {
                record.push(line).map_err(|error| error.at(number))?;
            } else if !line.is_empty() && !line.starts_with([';', '#']) {
                bail!(at number, "a record starts with a header line, such as >name in FASTA";
                    to("skip", number), to("format", "lines"));
            }
        }
        if let Some(last) = self.record.take_if(|_| block.is_none()) {
            if is_fastq && last.qualities != Some(0) {
                bail!("the record {} is cut short; copy the file again", quoted(&last.header));
            }
            records.push(last);
        }
        for Record { header, letters, .. } in &mut records {
            let (id, description) = header.split_once(char::is_whitespace).unwrap_or((header, ""));
            if !description.is_empty() {
                out.set("description", description.trim());
            }
            out.row(Some(id), self.label.and_then(|part| part.of(header)).unwrap_or(""));
            letters.make_ascii_uppercase();
            letters.truncate(letters.len() - usize::from(is_pir && letters.ends_with('*')));
        }
        let bytes = records.iter().map(|record| record.letters.len()).sum();
        out.tokens.extend(&records, bytes, |tokens, record| {
            tokens.push_chars(&record.letters);
            Ok(())
        })?;
        Ok(block.is_some())
    }
}

impl Record {
    fn push_fastq(&mut self, line: &str) -> Result<()> {
        self.qualities = match self.qualities {
            None if line.starts_with('+') => Some(self.letters.len()),
            None if !line.starts_with('@') => return self.push(line),
            Some(left) if line.len() <= left => Some(left - line.len()),
            _ => bail!("{} does not have a quality for each letter", quoted(&self.header);
                to("format", "lines") => "if this is not FASTQ"),
        };
        Ok(())
    }

    fn push(&mut self, line: &str) -> Result<()> {
        let is_letter = |byte: u8| byte.is_ascii() & (byte != b'>') & (byte != b' ');
        if take(&mut self.lacks_description) {
            self.header.extend([" ", line]);
        } else if !line.starts_with([';', '#']) {
            if !line.bytes().fold(true, |all, byte| all & is_letter(byte)) {
                check_blocks(line)?;
                self.letters.extend(line.split(' '));
                return Ok(());
            }
            self.letters.push_str(line);
        }
        Ok(())
    }
}

/// Refuses a line that is not letters in blocks of one length.
fn check_blocks(line: &str) -> Result<()> {
    let blocks: Vec<usize> = line.split_whitespace().map(str::len).collect();
    let are_even = blocks.windows(2).all(|pair| pair[0] == blocks[0] && pair[1] <= pair[0]);
    let advice = match line.chars().find(|&odd| odd == '>' || !odd.is_ascii()) {
        Some('>') => "a header must start its own line",
        None if line.starts_with(|it: char| it.is_ascii_digit()) => "it is numbered, or numbers",
        None if are_even => return Ok(()),
        _ => "use token lines for words and other alphabets",
    };
    bail!("{} is not a line of letters; {advice}", quoted(line))
}

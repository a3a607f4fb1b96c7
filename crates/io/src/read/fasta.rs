//! FASTA records. The header's first word is the id, and the rest travels as `description`.

use super::collector::Collector;
use crate::cell::trimmed;
use crate::error::{error, quoted};
use crate::source::Text;
use crate::{Format, Options, Result};

pub(super) struct Fasta {
    text: Text,
    is_pir: bool,
    label: Option<Part>,
    /// The header and letters of a record that may go on.
    header: Option<String>,
    letters: String,
    /// In PIR the description has a line of its own, which comes next.
    awaits_description: bool,
}

/// A part of the header, by its place from 0.
#[derive(Clone, Copy)]
enum Part {
    Word(usize),
    Field(usize),
}

impl Part {
    fn named(name: &str) -> Result<Self> {
        let place = |digits: &str| digits.parse::<usize>().ok()?.checked_sub(1);
        let field = name.strip_prefix("field").and_then(place).map(Self::Field);
        field.or_else(|| place(name.trim_start_matches("word")).map(Self::Word)).ok_or_else(|| {
            error!("FASTA has no column {}", quoted(name))
                .offer("label", "word2", "for a word of the header")
                .offer("label", "field2", "for a field between |")
                .offer("label", "file", "for the file's name")
        })
    }

    fn of(self, header: &str) -> Option<&str> {
        match self {
            Self::Word(place) => header.split_whitespace().nth(place),
            Self::Field(place) => header.split('|').nth(place).map(str::trim),
        }
    }
}

impl Fasta {
    pub(super) fn new(text: Text, is_pir: bool, options: &Options) -> Result<Self> {
        let label = options.label_column().map(Part::named).transpose()?;
        Ok(Self {
            text,
            is_pir,
            label,
            header: None,
            letters: String::new(),
            awaits_description: false,
        })
    }

    pub(super) fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let block = self.text.next_block()?;
        let mut records = Vec::new();
        for (number, line) in block.iter().flat_map(|block| block.lines()) {
            let line = trimmed(line);
            match (line.strip_prefix('>'), &mut self.header) {
                (Some(header), _) => {
                    records.extend(self.close(out));
                    let header = header
                        .split_once(';')
                        .filter(|_| self.is_pir)
                        .map_or(header, |parts| parts.1);
                    (self.header, self.awaits_description) =
                        (Some(header.trim().into()), self.is_pir);
                }
                (None, Some(header)) if std::mem::take(&mut self.awaits_description) => {
                    header.extend([" ", line])
                }
                _ if line.is_empty() || line.starts_with([';', '#']) => {}
                (None, None) => {
                    let question =
                        error!("FASTA starts with a header line such as >name").at(number);
                    return Err(question.offer("skip", number, "").offer(
                        "format",
                        Format::Lines,
                        "",
                    ));
                }
                (None, Some(_)) => {
                    check_letters(line).map_err(|error| error.at(number))?;
                    self.letters.push_str(line);
                }
            }
        }
        if block.is_none() {
            records.extend(self.close(out));
        }
        out.tokens.extend(&records, records.iter().map(String::len).sum(), |tokens, letters| {
            tokens.push_chars(letters);
            tokens.end_row();
            Ok(())
        })?;
        Ok(block.is_some())
    }

    /// Ends the open record, and gives its letters.
    fn close(&mut self, out: &mut Collector) -> Option<String> {
        let header = self.header.take()?;
        let (id, description) = header.split_once(char::is_whitespace).unwrap_or((&header, ""));
        if !description.is_empty() {
            out.set("description", description.trim());
        }
        out.row(Some(id), self.label.and_then(|part| part.of(&header)).unwrap_or(""));
        self.letters.make_ascii_uppercase();
        self.letters
            .truncate(self.letters.len() - usize::from(self.is_pir && self.letters.ends_with('*')));
        Some(std::mem::take(&mut self.letters))
    }
}

/// Refuses a line that is not plainly letters, with at most blocks of one length.
fn check_letters(line: &str) -> Result<()> {
    let is_letter = |byte: u8| byte.is_ascii() & (byte != b'>') & (byte != b' ');
    if line.bytes().fold(true, |all, byte| all & is_letter(byte)) {
        return Ok(());
    }
    let blocks: Vec<&str> = line.split_whitespace().collect();
    let are_even = blocks.split_last().is_some_and(|(last, full)| {
        full.iter().all(|block| block.len() == blocks[0].len() && block.len() >= last.len())
    });
    let advice = match line.chars().find(|&odd| odd == '>' || !odd.is_ascii()) {
        Some('>') => "a header must start its own line",
        Some(_) => "use token lines for other alphabets",
        None if blocks[0].starts_with(|first: char| first.is_ascii_digit()) => {
            "it is numbered, or holds numbers"
        }
        None if are_even => return Ok(()),
        None => "use token lines for words",
    };
    Err(error!("{} is not a line of letters; {advice}", quoted(line)))
}

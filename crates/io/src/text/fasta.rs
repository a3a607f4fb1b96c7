use crate::collector::Collector;
use crate::error::quoted;
use crate::reader::Parser;
use crate::source::Text;
use crate::tokens::trimmed;
use crate::{Error, Result, Splitter};

/// FASTA records. The header's first word is the id, and the rest travels as `description`.
pub(crate) struct Fasta {
    text: Text,
    label: Option<Part>,
    /// The header and letters of a record that may go on.
    header: Option<String>,
    letters: String,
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
            Error::new(format!(
                "FASTA has no column {}; --label takes file, file-prefix (up to _), folder, a \
                 header word such as word2, or a field between | such as field2",
                quoted(name)
            ))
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
    pub(crate) fn new(text: Text, out: &mut Collector) -> Result<Self> {
        out.describe("FASTA, with letters in upper case");
        (out.options.split, out.options.runs) = (Some(Splitter::Chars), Some(false));
        let label = out.options.label.as_deref().filter(|_| !out.labels_by_file());
        Ok(Self {
            text,
            label: label.map(Part::named).transpose()?,
            header: None,
            letters: String::new(),
        })
    }

    /// Ends the open record, and adds its letters to `records`.
    fn close(&mut self, records: &mut Vec<(u64, String)>, out: &mut Collector) {
        let Some(header) = self.header.take() else { return };
        let (id, description) = header.split_once(char::is_whitespace).unwrap_or((&header, ""));
        if !description.is_empty() {
            out.set("description", description.trim());
        }
        out.row(Some(id), self.label.and_then(|part| part.of(&header)).unwrap_or(""));
        self.letters.make_ascii_uppercase();
        records.push((0, std::mem::take(&mut self.letters)));
    }
}

impl Parser for Fasta {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let block = self.text.next_block()?;
        let mut records = Vec::new();
        for (number, line) in block.iter().flat_map(|block| block.lines()) {
            let line = trimmed(line);
            if let Some(header) = line.strip_prefix('>') {
                self.close(&mut records, out);
                self.header = Some(header.trim().to_owned());
            } else if line.is_empty() || line.starts_with([';', '#']) {
                continue;
            } else if self.header.is_none() {
                return Err(Error::at(
                    number,
                    format!(
                        "FASTA starts with a header line such as >name; add one, or use --skip \
                     {number} or --format lines"
                    ),
                ));
            } else if is_numbered(line) {
                return Err(Error::at(
                    number,
                    "the letters are numbered as in GenBank; remove the numbers",
                ));
            } else if !line.bytes().fold(true, |all, byte| all & is_letter(byte)) {
                let odd = line.chars().find(|&odd| !u8::try_from(odd).is_ok_and(is_letter));
                let advice = match odd {
                    Some('>') => "a header must start its own line",
                    _ => "remove it, or use token lines for other alphabets",
                };
                let odd = odd.unwrap_or_default();
                return Err(Error::at(
                    number,
                    format!("{odd:?} is not a letter of a sequence; {advice}"),
                ));
            } else {
                self.letters.push_str(line);
            }
        }
        if block.is_none() {
            self.close(&mut records, out);
        }
        out.cells(
            &records.iter().map(|(line, letters)| (*line, letters.as_str())).collect::<Vec<_>>(),
        )?;
        Ok(block.is_some())
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii() & (byte != b'>')
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|digit: char| digit.is_ascii_digit()).strip_prefix(' ');
    rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

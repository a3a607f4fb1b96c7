//! Decoded text in blocks of whole lines.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr2};

use crate::cell::trimmed;
use crate::{Options, Result, limits};

const BLOCK_BYTES: usize = 1 << 20;
pub(super) const PIPE_BYTES: usize = 1 << 16;

pub(super) type Bytes = Box<dyn Read + Send>;

/// Whole lines, each ended by `\n` alone.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) text: String,
    pub(crate) first_line: u64,
}

impl Block {
    /// Each line with its number.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        let mut start = 0;
        let lines = memchr_iter(b'\n', self.text.as_bytes())
            .map(move |end| &self.text[std::mem::replace(&mut start, end + 1)..end]);
        (self.first_line..).zip(lines)
    }

    /// Each line that is not blank, taken as `label TAB tokens` or as tokens alone.
    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let records = self.lines().map(|(number, line)| match memchr(b'\t', line.as_bytes()) {
            Some(tab) => (number, unquoted(&line[..tab]), unquoted(&line[tab + 1..])),
            None => (number, "", unquoted(line)),
        });
        records.filter(|(_, label, cell)| !label.is_empty() || !cell.is_empty())
    }
}

/// A line's number, label and tokens.
pub(crate) type Record<'a> = (u64, &'a str, &'a str);

/// The text without the one pair of quotes that a spreadsheet or R puts round all of it.
fn unquoted(text: &str) -> &str {
    let text = trimmed(text);
    let inside = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).map_or(text, trimmed)
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

/// Decoded text, block by block.
pub(crate) struct Text {
    bytes: Bytes,
    encoding: Option<&'static Encoding>,
    /// The encoding is a model's or the file's own claim, and the user has not confirmed it.
    is_presumed: bool,
    /// Whether lines are handed on as they come, and not when a block is full.
    pub(crate) flowing: bool,
    fill: bool,
    skip: u64,
    line: u64,
    rest: Vec<u8>,
    after_return: bool,
    returned: Option<Block>,
}

impl Text {
    /// Decodes `bytes`, which begin with `start`.
    pub(super) fn new(bytes: Bytes, start: &[u8], options: &Options, flows: bool) -> Result<Self> {
        let by_name = |name: &String| Encoding::for_label_no_replacement(name.as_bytes());
        let named = options.encoding.as_ref().map(|name| {
            by_name(name).ok_or_else(|| error!("{name:?} is not an encoding; try windows-1252"))
        });
        let sure = Encoding::for_bom(start).map(|(marked, _)| marked).or(named.transpose()?);
        let earlier = options.earlier().and_then(|earlier| by_name(earlier.encoding.as_ref()?));
        // UTF-16 would make nonsense of any other text, and names itself by its mark.
        let presumed = [declared_encoding(start).filter(|&declared| declared != UTF_8), earlier];
        let presumed = presumed.into_iter().flatten().find(|found| found.is_ascii_compatible());
        let encoding = sure.or(presumed).filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        let bytes = decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self {
            bytes: Box::new(bytes),
            encoding,
            is_presumed: sure.is_none(),
            flowing: flows,
            // Without an earlier layout, the first block must be full enough to show the layout.
            fill: options.like.is_none(),
            skip: options.skip,
            line: 1,
            rest: Vec::new(),
            after_return: false,
            returned: None,
        })
    }

    /// The next block that holds more than white space, which stays the next one.
    pub(crate) fn peek(&mut self) -> Result<&mut Block> {
        loop {
            let block = self.next_block()?.ok_or_else(|| error!("the file is empty"))?;
            if !block.text.trim_start().is_empty() {
                return Ok(self.returned.insert(block));
            }
        }
    }

    pub(crate) fn next_block(&mut self) -> Result<Option<Block>> {
        if let Some(block) = self.returned.take() {
            return Ok(Some(block));
        }
        let mut bytes = self.whole_lines()?;
        if bytes.is_empty() {
            return Ok(None);
        }
        self.unify_line_ends(&mut bytes);
        if self.skip >= self.line {
            let skipped = memchr_iter(b'\n', &bytes).take((self.skip - self.line + 1) as usize);
            let (lines, end) = skipped.fold((0, 0), |(lines, _), end| (lines + 1, end + 1));
            bytes.drain(..end);
            self.line += lines;
        }
        let first_line = self.line;
        self.line += count_lines(&bytes);
        Ok(Some(Block { text: self.checked(bytes, first_line)?, first_line }))
    }

    fn whole_lines(&mut self) -> Result<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.rest);
        let fill = std::mem::take(&mut self.fill) || !self.flowing;
        loop {
            let start = bytes.len();
            if fill {
                bytes.reserve(BLOCK_BYTES);
                (&mut self.bytes).take(BLOCK_BYTES as u64).read_to_end(&mut bytes)?;
            } else {
                bytes.resize(start + PIPE_BYTES, 0);
                let read = self.bytes.read(&mut bytes[start..])?;
                bytes.truncate(start + read);
            }
            if bytes.len() == start || fill && bytes.len() < start + BLOCK_BYTES {
                // A terminal would wait for input again after its end.
                self.bytes = Box::new(io::empty());
                if !matches!(bytes.last(), None | Some(b'\n' | b'\r')) {
                    bytes.push(b'\n');
                }
                return Ok(bytes);
            } else if let Some(end) = memrchr2(b'\n', b'\r', &bytes[start..]) {
                self.rest = bytes.split_off(start + end + 1);
                return Ok(bytes);
            } else if memchr(0, &bytes[start..]).is_some() {
                return Ok(bytes);
            } else if bytes.len() >= limits::LINE_BYTES {
                let limit = limits::LINE_BYTES >> 20;
                bail!(at self.line, "the line is over the limit of {limit} MiB");
            }
        }
    }

    fn unify_line_ends(&mut self, bytes: &mut Vec<u8>) {
        let ends_in_return = bytes.ends_with(b"\r");
        if std::mem::replace(&mut self.after_return, ends_in_return) && bytes.starts_with(b"\n") {
            bytes.remove(0);
        }
        let (mut read, mut kept) = (0, 0);
        while let Some(length) = memchr(b'\r', &bytes[read..]) {
            bytes.copy_within(read..read + length, kept);
            (read, kept) = (read + length + 1, kept + length);
            if bytes.get(read) != Some(&b'\n') {
                bytes[kept] = b'\n';
                kept += 1;
            }
        }
        bytes.drain(kept..read);
    }

    /// Refuses bytes that are not text: replacing them would merge distinct tokens.
    fn checked(&self, bytes: Vec<u8>, first_line: u64) -> Result<String> {
        let line_after = |before: &[u8]| first_line + count_lines(before);
        if let Some(place) = memchr(0, &bytes) {
            bail!(at line_after(&bytes[..place]), "a zero byte shows that this is not plain text";
                to("encoding", "utf-16le") => "if it is UTF-16", to("encoding", "utf-16be"));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            error!(at line_after(valid), "the text is not UTF-8";
                to("encoding", "windows-1252") => "or whichever encoding it has")
        })?;
        if let Some(encoding) = self.encoding.filter(|_| !text.is_ascii()) {
            let name = encoding.name();
            if let Some(place) = text.find(char::REPLACEMENT_CHARACTER) {
                let line = line_after(&text.as_bytes()[..place]);
                bail!(at line, "the text is not valid {name}; save it as UTF-8");
            } else if self.is_presumed && str::from_utf8(&encoding.encode(&text).0).is_ok() {
                bail!("the text should be {name}, but looks like UTF-8";
                    to("encoding", "utf-8"), to("encoding", name));
            }
        }
        // Files that were joined end to end have a byte-order mark at each seam.
        Ok(if text.is_ascii() { text } else { text.replace('\u{feff}', "") })
    }
}

/// The encoding in an XML declaration.
fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(start);
    let declaration = start.trim_start().strip_prefix("<?xml")?.split_once("?>")?.0;
    let name = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label_no_replacement(name.as_bytes())
}

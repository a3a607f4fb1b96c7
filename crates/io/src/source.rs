//! From a path to blocks of whole lines: folders, gzip, encodings and line ends.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Take};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use memchr::{memchr, memchr_iter, memrchr2};

use crate::error::about;
use crate::{Error, Options, Result, limits, model};

const BLOCK_BYTES: usize = 1 << 20;
const PIPE_BYTES: usize = 1 << 16;

type Bytes = Box<dyn Read + Send>;

/// The files that `paths` stand for: a folder gives its visible files, sorted by name.
pub(crate) fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let first = files.len();
        about(path, || {
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                if !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_file()
                {
                    files.push(entry.path());
                }
            }
            if files.len() == first {
                Err(Error::new("this folder holds no files"))
            } else {
                Ok(())
            }
        })?;
        files[first..].sort();
    }
    Ok(files)
}

/// The extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The path without a final `.gz`.
pub(crate) fn unpacked_name(path: &Path) -> PathBuf {
    if extension(path) == "gz" { path.with_extension("") } else { path.to_owned() }
}

/// An opened file.
pub(crate) enum Source {
    Text(Text),
    Workbook(Vec<u8>),
}

impl Source {
    /// With `flowing`, a pipe's lines are handed on as they come, not when a block is full.
    pub(crate) fn open(path: &Path, options: &Options, flowing: bool) -> Result<Self> {
        let file: Bytes =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let (mut start, mut bytes) = peek(file)?;
        if start.starts_with(b"\x1f\x8b") {
            let packed = BufReader::with_capacity(PIPE_BYTES, bytes).take(u64::MAX);
            (start, bytes) =
                peek(Box::new(Gzip { decoder: MultiGzDecoder::new(packed), count: 0 }))?;
        }
        if start.starts_with(b"PK\x03\x04") {
            let mut workbook = Vec::new();
            bytes.read_to_end(&mut workbook)?;
            return Ok(Self::Workbook(workbook));
        }
        if extension(path) == "xlsx" && b"PK\x03".starts_with(&start) {
            return Err(Error::new("the workbook is empty or cut short; copy it again"));
        }
        if matches!(&*extension(path), "dta" | "sav" | "sas7bdat" | "rds" | "rda" | "rdata") {
            return Err(Error::new("this is a statistics package's own format; export it as CSV"));
        }
        refuse_other_files(&start)?;
        let named = options.encoding.as_ref().map(|name| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                Error::new(format!("{name:?} is not an encoding; try windows-1252 or utf-16le"))
            })
        });
        // UTF-16 would make nonsense of any other text, and names itself by its mark.
        let earlier = (options.earlier().and_then(|earlier| earlier.encoding.as_ref()))
            .and_then(|name| Encoding::for_label_no_replacement(name.as_bytes()))
            .filter(|encoding| named.is_none() && encoding.is_ascii_compatible());
        let encoding = named.transpose()?.or(earlier);
        let marked = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let mut decoder = DecodeReaderBytesBuilder::new();
        let encoding = marked.or(encoding).filter(|&encoding| encoding != encoding_rs::UTF_8);
        let bytes = decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self::Text(Text {
            bytes: Box::new(bytes),
            encoding,
            is_inherited: earlier.is_some() && marked.is_none(),
            flowing: flowing && (path == "-" || !path.is_file()),
            // Without an earlier layout, the first block must be full enough to show the layout.
            fill: options.like.is_none(),
            skip: options.skip,
            line: 1,
            rest: Vec::new(),
            after_return: false,
            returned: None,
        }))
    }
}

/// The first bytes, as far as the first line reaches, and the whole stream.
fn peek(mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let (mut start, mut piece) = (Vec::new(), [0; 4096]);
    while start.len() < 8 && !start.contains(&b'\n') {
        match bytes.read(&mut piece)? {
            0 => break,
            read => start.extend_from_slice(&piece[..read]),
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

fn refuse_other_files(start: &[u8]) -> Result<()> {
    let known: [(&[u8], &str); 6] = [
        (&model::MAGIC, "this is a model, not data; `predict` takes the model first"),
        (b"\xd0\xcf\x11\xe0", "this is an old or encrypted Excel file; save it as xlsx or CSV"),
        (b"BZh91AY", "this is compressed with bzip2; unpack it, or use gzip"),
        (b"\xfd7zXZ", "this is compressed with xz; unpack it, or use gzip"),
        (b"\x28\xb5\x2f\xfd", "this is compressed with zstd; unpack it, or use gzip"),
        (b"PAR1\x15", "this is a Parquet file; export it as CSV"),
    ];
    let found = known.iter().find(|(magic, _)| start.starts_with(magic));
    found.map_or(Ok(()), |(_, message)| Err(Error::new(*message)))
}

struct Gzip {
    /// What `Take` has counted down is the packed size so far.
    decoder: MultiGzDecoder<Take<BufReader<Bytes>>>,
    count: u64,
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(format!(
                "the gzip data is damaged or cut short ({error}); copy it again"
            ))
        })?;
        self.count += read as u64;
        if limits::unpacks_too_far(u64::MAX - self.decoder.get_ref().limit(), self.count) {
            return Err(io::Error::other(format!(
                "the gzip data unpacks to more than the limit of {} times its size; if that is \
                 right, unpack it first",
                limits::UNPACKED_RATIO
            )));
        }
        Ok(read)
    }
}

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
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

/// Decoded text, block by block.
pub(crate) struct Text {
    bytes: Bytes,
    encoding: Option<&'static Encoding>,
    /// The encoding is that of a model's data, and nobody has said that it is this file's.
    is_inherited: bool,
    flowing: bool,
    fill: bool,
    skip: u64,
    line: u64,
    rest: Vec<u8>,
    after_return: bool,
    returned: Option<Block>,
}

impl Text {
    /// Makes `block` the next one again.
    pub(crate) fn put_back(&mut self, block: Block) {
        self.returned = Some(block);
    }

    /// The next block that holds more than white space.
    pub(crate) fn first_block(&mut self) -> Result<Option<Block>> {
        loop {
            match self.next_block()? {
                Some(block) if block.text.trim_start().is_empty() => {}
                block => return Ok(block),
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
                let message = format!("the line is over the limit of {limit} MiB; break it up");
                return Err(Error::at(self.line, message));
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
        let refuse =
            |before: &[u8], message: &str| Error::at(first_line + count_lines(before), message);
        if let Some(place) = memchr(0, &bytes) {
            let message = "a zero byte shows that this is not plain text; if it is UTF-16, add \
                           --encoding utf-16le or utf-16be";
            return Err(refuse(&bytes[..place], message));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let message = "the text is not UTF-8; save it as UTF-8, or name its encoding, such as \
                           --encoding windows-1252";
            refuse(&error.as_bytes()[..error.utf8_error().valid_up_to()], message)
        })?;
        if let Some(encoding) = self.encoding
            && let Some(place) = text.find(char::REPLACEMENT_CHARACTER)
        {
            let message = format!("the text is not valid {}; save it as UTF-8", encoding.name());
            return Err(refuse(&text.as_bytes()[..place], &message));
        }
        if let Some(encoding) = self.encoding.filter(|_| self.is_inherited && !text.is_ascii())
            && str::from_utf8(&encoding.encode(&text).0).is_ok()
        {
            return Err(Error::new(format!(
                "the model's data was {}, but this text looks like UTF-8; add --encoding utf-8",
                encoding.name()
            )));
        }
        // Files that were joined end to end have a byte-order mark at each seam.
        Ok(if text.is_ascii() { text } else { text.replace('\u{feff}', "") })
    }
}

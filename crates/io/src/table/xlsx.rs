//! The cells of a workbook as text.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Dimensions, Reader, SheetVisible, Style, Xlsx};

use super::Rows;
use super::names::same_name;
use crate::{Error, Options, Result, Texts, limits};

const BATCH_BYTES: usize = 1 << 22;

/// The most digits that a number is padded to.
const MOST_DIGITS: usize = 255;

/// The number of 31 December 9999, which calamine would give for all later ones too.
const LAST_DAY: f64 = 2_958_465.0;

/// A cell's line and column, and the number of its text.
type Place = (u64, u32, usize);

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn unreadable(cause: impl Display) -> Error {
    Error::new(format!(
        "this is not a readable xlsx workbook ({cause}); unpack it, or save it as xlsx or CSV"
    ))
}

/// The name and rows of the chosen worksheet, or of the only one that fits.
pub(super) fn sheet(bytes: Vec<u8>, options: &Options) -> Result<(String, Vec<Rows>)> {
    check_size(&bytes)?;
    let mut workbook: Workbook = Xlsx::new(Cursor::new(&bytes[..])).map_err(unreadable)?;
    let names = workbook.sheet_names();
    let choose =
        |problem: &str| Error::new(format!("{problem}; add --sheet with one of {names:?}"));
    if let Some(wanted) = &options.sheet {
        let name = names.iter().find(|name| same_name(name, wanted));
        let name = name.ok_or_else(|| choose(&format!("there is no worksheet {wanted:?}")))?;
        return Sheet::read(&mut workbook, name.clone(), options.skip)?.checked(&mut workbook);
    }
    let visible = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet
    });
    let mut sheets = Vec::new();
    for name in visible.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let sheet = Sheet::read(&mut workbook, name, options.skip)?;
        sheets.extend((!sheet.rows.is_empty()).then_some(sheet));
    }
    let filled = options.filled_in(crate::Format::Table);
    let columns = filled.column_names();
    let has = |rows: &Rows, column: &str| {
        rows.iter()
            .take(super::header::TITLE_ROWS)
            .any(|row| row.iter().any(|cell| same_name(cell, column)))
    };
    if sheets.len() > 1 {
        sheets.retain(|sheet| columns.iter().all(|column| has(&sheet.rows[0], column)));
        if sheets.len() != 1 {
            return Err(choose("several worksheets hold data"));
        }
    }
    sheets.pop().ok_or_else(|| Error::new("the workbook is empty"))?.checked(&mut workbook)
}

struct Sheet {
    name: String,
    rows: Vec<Rows>,
    /// Whether a cell is stored without a value.
    has_blanks: bool,
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: String, skip: u64) -> Result<Self> {
        let (rows, has_blanks) = rows(workbook, &name, skip)?;
        Ok(Self { name, rows, has_blanks })
    }

    /// A program may save formulas without their results, which calamine gives as empty cells.
    /// One in a column is taken for a total.
    fn checked(self, workbook: &mut Workbook) -> Result<(String, Vec<Rows>)> {
        let mut reader = workbook.worksheet_cells_reader(&self.name).map_err(unreadable)?;
        let mut columns = HashSet::new();
        while self.has_blanks
            && let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)?
        {
            if cell.formula.is_some() && cell.value == DataRef::Empty && !columns.insert(cell.pos.1)
            {
                let message = "formulas were saved without their results; open the workbook in a \
                               spreadsheet and save it again";
                return Err(Error::at(u64::from(cell.pos.0) + 1, message));
            }
        }
        Ok((self.name, self.rows))
    }
}

/// Measures the parts by unpacking them, since the sizes that an archive states can be false.
fn check_size(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = limits::UNPACKED_BYTES.max(bytes.len() as u64 * limits::UNPACKED_RATIO);
    for part in 0..archive.len() {
        let mut part = archive.by_index(part).map_err(unreadable)?;
        let too_far = limits::unpacks_too_far(part.compressed_size(), part.size());
        if !too_far {
            room -= io::copy(&mut (&mut part).take(room), &mut io::sink()).map_err(unreadable)?;
        }
        if too_far || room == 0 {
            return Err(Error::new(format!(
                "the workbook unpacks to more than the limit of {} times its size; save it as CSV",
                limits::UNPACKED_RATIO
            )));
        }
    }
    Ok(())
}

fn rows(workbook: &mut Workbook, name: &str, skip: u64) -> Result<(Vec<Rows>, bool)> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut places, mut texts, mut size) = (Vec::new(), Texts::default(), 0);
    let mut has_blanks = false;
    let digits: Vec<usize> = reader.styles().iter().map(shown_digits).collect();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        let line = u64::from(row) + 1;
        has_blanks |= *cell.get_value() == DataRef::Empty;
        if line > skip && *cell.get_value() != DataRef::Empty {
            push_text(cell.get_value(), digits.get(style).copied().unwrap_or(0), &mut texts);
            // Empty cells before it, and shared strings, take no room in the file.
            let before =
                places.last().filter(|(last, _, _)| *last == line).map_or(0, |last| last.1);
            size += u64::from(column.saturating_sub(before)) + texts[places.len()].len() as u64;
            check_cells(size, line)?;
            places.push((line, column, places.len()));
        }
    }
    drop(reader);
    places.sort_unstable();
    let merged = workbook.merge_cells_by_sheet_name(name).map_err(unreadable)?;
    fill_merged(&mut places, &merged, &texts, size)?;
    places.dedup_by_key(|place| (place.0, place.1));
    let left = places.iter().map(|place| place.1).min().unwrap_or(0);
    let width = places.iter().map(|place| (place.1 - left) as usize + 1).max().unwrap_or(0);
    let mut batches = vec![Rows::default()];
    for row in places.chunk_by(|a, b| a.0 == b.0) {
        let mut lengths = vec![0; (row[row.len() - 1].1 - left) as usize + 1];
        row.iter()
            .for_each(|&(_, column, text)| lengths[(column - left) as usize] = texts[text].len());
        let text: String = row.iter().map(|place| &texts[place.2]).collect();
        match batches.last_mut().filter(|rows| rows.bytes() < BATCH_BYTES) {
            Some(rows) => rows,
            None => batches.push_mut(Rows::default()),
        }
        .push_padded(row[0].0, &text, lengths.into_iter(), width);
    }
    batches.retain(|rows| rows.len() > 0);
    Ok((batches, has_blanks))
}

fn check_cells(size: u64, line: u64) -> Result<()> {
    if size > limits::EXPANDED_TOKENS {
        return Err(Error::at(line, "the worksheet is over the limit of its size; save it as CSV"));
    }
    Ok(())
}

/// Gives merged cells the value that only their first one stores. Titles and the headings of
/// groups are left alone: they come before the first row of several cells that merges none.
fn fill_merged(
    places: &mut Vec<Place>,
    merged: &[Dimensions],
    texts: &Texts,
    mut size: u64,
) -> Result<()> {
    let line_of = |row: u32| u64::from(row) + 1;
    let merging: HashSet<u64> = merged.iter().map(|range| line_of(range.start.0)).collect();
    let mut rows = places.chunk_by(|a, b| a.0 == b.0);
    let Some(plain) = rows.find(|row| row.len() > 1 && !merging.contains(&row[0].0)) else {
        return Ok(());
    };
    let mut sources = Vec::new();
    for range in merged.iter().filter(|range| line_of(range.start.0) > plain[0].0) {
        let first = (line_of(range.start.0), range.start.1);
        let Ok(found) = places.binary_search_by_key(&first, |place| (place.0, place.1)) else {
            continue;
        };
        let (lines, columns) = (first.0..=line_of(range.end.0), first.1..=range.end.1);
        let cells = (lines.size_hint().0 as u64).saturating_mul(columns.size_hint().0 as u64);
        let bytes = size_of::<Place>() + texts[places[found].2].len();
        size = size.saturating_add(cells.saturating_mul(bytes as u64));
        check_cells(size, first.0)?;
        sources.push((lines, columns, places[found].2));
    }
    for (lines, columns, text) in sources {
        places
            .extend(lines.flat_map(|line| columns.clone().map(move |column| (line, column, text))));
    }
    places.sort_unstable();
    Ok(())
}

/// The digits to which a format such as `00000` pads a whole number.
fn shown_digits(style: &Style) -> usize {
    let code = style.number_format.as_ref().and_then(|format| format.format_code.split(';').next());
    code.filter(|code| code.bytes().all(|byte| byte == b'0'))
        .map_or(0, |code| code.len().min(MOST_DIGITS))
}

fn push_text(value: &DataRef, digits: usize, texts: &mut Texts) {
    match value {
        DataRef::Float(number) if digits > 1 && *number >= 0.0 && number.fract() == 0.0 => {
            texts.push_shown(format_args!("{number:0digits$}"));
        }
        DataRef::Int(number) => texts.push_shown(number),
        DataRef::Float(number) => texts.push_shown(number),
        DataRef::Bool(truth) => texts.push(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::SharedString(text) => texts.push(&text.replace('\0', "")),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            texts.push(&text.replace('\0', ""));
        }
        DataRef::DateTime(time)
            if time.is_duration() || !(0.0..LAST_DAY + 1.0).contains(&time.as_f64()) =>
        {
            texts.push_shown(time.as_f64());
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            let clock = if milli > 0 { format!("{clock}.{milli:03}") } else { clock };
            texts.push(&match clock.as_str() {
                // calamine gives a time of day the date from which days are counted.
                _ if time.as_f64() < 1.0 => clock,
                "00:00:00" => date,
                _ => format!("{date} {clock}"),
            });
        }
        DataRef::Error(error) => texts.push_shown(error),
        DataRef::Empty => texts.push(""),
    }
}

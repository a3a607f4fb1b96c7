//! The cells of a workbook as text.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{Cursor, Read};

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Style, Xlsx};
use memchr::memmem;

use super::grid::BATCH_BYTES;
use super::rows::{Row, Rows, TITLE_ROWS};
use crate::cell::names::same_name;
use crate::{Error, Format, Options, Result, Texts, limits};

/// The most digits that a number is padded to.
const MOST_DIGITS: usize = 255;

/// Floats hold every whole number up to this.
const EXACT_NUMBERS: f64 = (1_u64 << 53) as f64;

/// The number of 31 December 9999, which calamine would give for all later ones too.
const LAST_DAY: f64 = 2_958_465.0;

/// A cell's line and column, and the number of its text.
type Place = (u64, u32, usize);

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn unreadable(cause: impl Display) -> Error {
    error!("this is not a readable xlsx workbook ({cause}); unpack it, or save it as xlsx or CSV")
}

/// The name and rows of the chosen worksheet, or of the only one that fits.
pub(super) fn sheet(bytes: &[u8], options: &Options) -> Result<(String, Vec<Rows>)> {
    let [has_formulas, is_stale] = survey(bytes, ["</f>", "fullCalcOnLoad=\"1\""])?;
    let mut workbook: Workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let all = workbook.sheets_metadata().to_vec();
    let ask = |it: Error| it.offer_each("sheet", all.iter().map(|sheet| sheet.name.clone()));
    let mut sheets = Vec::new();
    for sheet in &all {
        let is_wanted = match &options.sheet {
            Some(wanted) => same_name(&sheet.name, wanted) && sheets.is_empty(),
            None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
        };
        if is_wanted {
            let rows = rows(&mut workbook, &sheet.name, options.skip)?;
            sheets.extend((!rows.is_empty()).then_some((&sheet.name, rows)));
        }
    }
    if sheets.len() > 1 {
        let filled = options.filled_in(Format::Table);
        let has = |rows: &Rows, name: &str| {
            rows.iter().take(TITLE_ROWS).any(|row| row.iter().any(|cell| same_name(cell, name)))
        };
        sheets.retain(|(_, rows)| filled.column_names().iter().all(|name| has(&rows[0], name)));
        if sheets.len() != 1 {
            return Err(ask(error!("several worksheets hold data")));
        }
    }
    let (name, rows) = sheets.pop().ok_or_else(|| match &options.sheet {
        Some(wanted) => ask(error!("there is no worksheet {wanted:?} with data")),
        None => error!("the workbook is empty"),
    })?;
    if has_formulas {
        check_formulas(&mut workbook, name, &rows, is_stale)?;
    }
    Ok((name.clone(), rows))
}

/// A program may save formulas with empty results, or with zeros if it marks them `stale`. Only
/// a row of totals, which holds nothing else but its caption, can do without its results.
fn check_formulas(workbook: &mut Workbook, name: &str, rows: &[Rows], stale: bool) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut lost, mut zeros, mut are_computed) = (Vec::new(), Vec::new(), !stale);
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
        match cell.value {
            _ if cell.formula.is_none() => {}
            DataRef::Empty => lost.push(u64::from(cell.pos.0) + 1),
            DataRef::Float(0.0) | DataRef::Int(0) => zeros.push(u64::from(cell.pos.0) + 1),
            _ => are_computed = true,
        }
    }
    lost.extend(zeros.into_iter().filter(|_| !are_computed));
    lost.sort_unstable();
    let has_values = |row: &Row| row.iter().skip(1).any(|cell| !matches!(cell, "" | "0"));
    let mut full = rows.iter().flat_map(Rows::iter).filter(has_values);
    if lost.first() != lost.last() || full.any(|row| Some(&row.line) == lost.first()) {
        bail!(at lost[0], "formulas were saved without their results; save it from a spreadsheet");
    }
    Ok(())
}

/// Whether the parts hold each of `marks`. It also measures them by unpacking them, since the sizes
/// that an archive states can be false.
fn survey(bytes: &[u8], marks: [&str; 2]) -> Result<[bool; 2]> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut unpacked, mut found, mut window) = (0, [false; 2], Vec::new());
    for part in 0..archive.len() {
        let mut part = archive.by_index(part).map_err(unreadable)?;
        while let read @ 1.. =
            (&mut part).take(1 << 16).read_to_end(&mut window).map_err(unreadable)?
        {
            unpacked += read as u64;
            if limits::unpacks_too_far(bytes.len() as u64, unpacked) {
                bail!("the workbook unpacks to over the limit; save it as CSV");
            }
            found = [0, 1]
                .map(|one| found[one] || memmem::find(&window, marks[one].as_bytes()).is_some());
            // A mark may lie across two windows.
            window.drain(..window.len().saturating_sub(32));
        }
    }
    Ok(found)
}

fn rows(workbook: &mut Workbook, name: &str, skip: u64) -> Result<Vec<Rows>> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut places, mut texts, mut size) = (Vec::new(), Texts::default(), 0);
    let digits: Vec<usize> = reader.styles().iter().map(shown_digits).collect();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        let line = u64::from(row) + 1;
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
    let mut batches: Vec<Rows> = Vec::new();
    for row in places.chunk_by(|a, b| a.0 == b.0) {
        let mut cells = vec![""; (row[row.len() - 1].1 - left) as usize + 1];
        row.iter().for_each(|&(_, column, text)| cells[(column - left) as usize] = &texts[text]);
        if cells.iter().any(|cell| !cell.trim().is_empty()) {
            match batches.last_mut().filter(|rows| rows.bytes() < BATCH_BYTES) {
                Some(rows) => rows.push_whole(row[0].0, &cells, width),
                None => batches.push_mut(Rows::default()).push_whole(row[0].0, &cells, width),
            }
        }
    }
    Ok(batches)
}

fn check_cells(size: u64, line: u64) -> Result<()> {
    if size > limits::EXPANDED_TOKENS {
        bail!(at line, "the worksheet is over the limit of its size; save it as CSV");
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
        // Such a number has lost its last digits, which this form does not hide.
        DataRef::Float(number) if *number >= EXACT_NUMBERS => {
            texts.push(&format!("{number:E}").replace('E', "E+"))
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

//! Square tables of costs or distances, and condensed `.npy` vectors.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use seqlore_core::ndarray::Array2;
use seqlore_core::{Condensed, Context};

use crate::cell::guard::unguarded;
use crate::cell::number::{Numbers, is_number};
use crate::error::{about, quoted};
use crate::source::{Row, Source};
use crate::write::{NPY_MAGIC, NpyWriter};
use crate::{Input, Options, Result, sniff};

/// How far the two halves of a distance table may differ, relative to their size.
const ROUNDING: f64 = 1e-5;

/// A square table of numbers that are finite and not negative.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Square {
    /// The names of the rows and columns, if the table has them.
    pub names: Option<Vec<String>>,
    /// The values, with rows and columns both in the order of `names`.
    pub values: Array2<f64>,
}

/// Reads a square table, such as substitution costs, from CSV, TSV or xlsx.
///
/// Names may stand above the columns, before the rows or both, and rows are matched to columns
/// by name. The `->` that TraMineR puts after a state is dropped.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("costs.csv");
/// std::fs::write(&path, ",rest,work\nwork,1.5,0\nrest,0,1.5\n")?;
/// let costs = seqlore_io::read_square(&path)?;
/// assert_eq!(costs.names.unwrap(), ["rest", "work"]);
/// assert_eq!(costs.values[[0, 1]], 1.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_square(path: impl AsRef<Path>) -> Result<Square> {
    read_whole(path.as_ref(), square)
}

/// Reads the cells of a small table, row by row, from CSV, TSV or xlsx.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("legend.csv");
/// std::fs::write(&path, "state;label\nFE;Further education\n")?;
/// assert_eq!(seqlore_io::read_cells(&path)?[1], ["FE", "Further education"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_cells(path: impl AsRef<Path>) -> Result<Vec<Vec<String>>> {
    let cells = |row: &Row| row.iter().map(|cell| unguarded(cell).to_owned()).collect();
    read_whole(path.as_ref(), |rows, _| Ok(rows.iter().map(cells).collect()))
}

/// What `parse` makes of all the rows of a table.
fn read_whole<T>(path: &Path, parse: impl FnOnce(&[Row], &Options) -> Result<T>) -> Result<T> {
    about(path, || {
        let mut options = Options::default();
        let mut grid = match Input::file(path).open(&options, false)? {
            Source::Text(text) => sniff::grid(text, &options)?,
            Source::Grid(grid) => grid,
        };
        options.delimiter = grid.form.delimiter;
        let batches =
            std::iter::from_fn(|| grid.next_rows().transpose()).collect::<Result<Vec<_>>>()?;
        parse(&batches.iter().flat_map(|rows| rows.iter()).collect::<Vec<_>>(), &options)
    })
}

fn square(rows: &[Row], options: &Options) -> Result<Square> {
    let (&first, &last) =
        rows.first().zip(rows.last()).ok_or_else(|| error!("the table is empty"))?;
    // Numbers can be names too, but then the corner is no number or the diagonal is not 0.
    let is_zero = |cell: &str| cell.replace(',', ".").parse() == Ok(0.0);
    let bare = rows.len() == last.len() && first.iter().all(is_number) && is_zero(first.get(0));
    let has_header = !bare && rows.len() >= last.len() && rows.len() > 1;
    let body = &rows[usize::from(has_header)..];
    let (size, margin) = (body.len(), usize::from(last.len() > body.len()));
    let not_square = |row: Row| {
        error!("a square of {size} rows was expected, but this row has {} cells", row.len())
            .at(row.line)
    };
    if let Some(&row) = body.iter().find(|row| row.len() != size + margin) {
        return Err(not_square(row));
    } else if has_header && !(size..=size + margin).contains(&first.len()) {
        return Err(not_square(first));
    }
    let name = |cell: &str| unguarded(cell).trim_end_matches("->").trim_end().to_owned();
    let above = has_header
        .then(|| first.iter().skip(first.len().saturating_sub(size)).map(name).collect::<Vec<_>>());
    let before = (margin == 1).then(|| body.iter().map(|row| name(row.get(0))).collect::<Vec<_>>());
    let mut body = body.to_vec();
    if let (Some(above), Some(before)) = (&above, &before)
        && above != before
    {
        let mut left: Vec<_> = before.iter().zip(body.drain(..)).collect();
        for name in above {
            let place = left.iter().position(|(other, _)| *other == name);
            let place =
                place.ok_or_else(|| error!("no row is called {}", quoted(name)).at(first.line))?;
            body.push(left.remove(place).1);
        }
    }
    let mut numbers = Numbers::new(options);
    numbers.learn(body.iter().flat_map(|row| row.iter().skip(margin)));
    let mut values = Array2::zeros((size, size));
    for (row, values) in body.iter().zip(values.rows_mut()) {
        for (cell, value) in row.iter().skip(margin).zip(values) {
            *value =
                numbers.amount(cell, "cost or distance").map_err(|error| error.at(row.line))?;
        }
    }
    Ok(Square { names: above.or(before), values })
}

/// Reads distances, and the rows' names if the file has them.
///
/// The file is a `.npy` array of floats, condensed as by SciPy or square, or a table as for
/// [`read_square`]. A square must be symmetric, with zeros on its diagonal.
pub fn read_distances(
    path: impl AsRef<Path>,
    context: &Context,
) -> Result<(Option<Vec<String>>, Condensed)> {
    let path = path.as_ref();
    about(path, || {
        if NpyWriter::suits(path) {
            return Ok((None, read_npy(path, context)?));
        }
        let Square { names, values } = read_square(path)?;
        Ok((names, condense(values.nrows(), |i, j| values[[i, j]])?))
    })
}

fn condense(size: usize, value: impl Fn(usize, usize) -> f64) -> Result<Condensed> {
    let is_odd = |&(i, j): &(usize, usize)| {
        let mirror = if i == j { 0.0 } else { value(j, i) };
        (value(i, j) - mirror).abs() > ROUNDING * mirror.max(1.0)
    };
    if let Some((i, j)) = (0..size).flat_map(|i| (i..size).map(move |j| (i, j))).find(is_odd) {
        let place = format!("row {}, column {}", i + 1, j + 1);
        bail!("distances are symmetric with zeros on the diagonal, but not at {place}");
    }
    Ok(Condensed::from_fn(size, |i, j| value(i, j) as f32)?)
}

fn read_npy(path: &Path, context: &Context) -> Result<Condensed> {
    let wrong = |cause: &str| error!("{cause}; save float32 or float64 distances with numpy.save");
    let mut file = BufReader::new(File::open(path)?);
    let (width, shape) =
        npy_header(&mut file).ok_or_else(|| wrong("this is not an .npy array of floats"))?;
    let (size, count) = match shape[..] {
        [rows, columns] if rows == columns => (rows, rows.saturating_mul(rows)),
        [pairs] => (pairs.saturating_mul(2).isqrt() + 1, pairs),
        _ => return Err(wrong("the array is neither a condensed vector nor square")),
    };
    context.check_memory::<f32>(count, "the array", "use fewer rows, or raise the limit")?;
    let (mut values, mut bytes) = (Vec::new(), Vec::new());
    while values.len() <= count && (&mut file).take(1 << 20).read_to_end(&mut bytes)? > 0 {
        match width {
            4 => values.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))),
            _ => values
                .extend(bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32)),
        }
        bytes.clear();
    }
    match shape.len() {
        _ if values.len() != count => Err(wrong("the array's length is not the one in its header")),
        1 => Ok(Condensed::from_vec(size, values)?),
        _ => condense(size, |i, j| values[i * size + j].into()),
    }
}

/// The bytes in each float, and the shape.
fn npy_header(file: &mut impl Read) -> Option<(usize, Vec<usize>)> {
    let (mut start, mut length, mut fields) = ([0; 8], [0; 4], String::new());
    file.read_exact(&mut start).ok().filter(|()| start.starts_with(NPY_MAGIC))?;
    file.read_exact(&mut length[..if start[6] == 1 { 2 } else { 4 }]).ok()?;
    file.take(u32::from_le_bytes(length).min(1 << 16).into()).read_to_string(&mut fields).ok()?;
    let width = [4, 8].into_iter().find(|width| fields.contains(&format!("'<f{width}'")))?;
    let shape = fields.split_once("'shape':")?.1.split_once('(')?.1.split_once(')')?.0;
    let sides = shape.split(',').map(str::trim).filter(|side| !side.is_empty());
    Some((width, sides.map(|side| side.parse().ok()).collect::<Option<_>>()?))
}

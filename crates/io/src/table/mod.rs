//! Tables: delimited text and workbooks, in their four layouts.

mod grid;
mod header;
mod names;
mod plan;
mod rows;
mod series;
mod states;
mod strays;
mod suggest;
mod timing;
mod xlsx;

use std::collections::HashMap;
use std::path::Path;

pub(crate) use self::grid::Grid;
use self::header::Head;
pub(crate) use self::header::is_lone_header;
pub(crate) use self::names::{is_usual_name, month, name_two_columns};
pub(crate) use self::plan::Roles;
pub(crate) use self::plan::Shape;
pub(crate) use self::rows::{Row, Rows};
use self::strays::Strays;
use crate::collector::Collector;
use crate::error::quoted;
use crate::events::{Log, Spells};
use crate::numbers::{Numbers, whole_number};
use crate::reader::Parser;
use crate::write::unguarded;
use crate::{Error, Format, Options, Result};

const SAMPLE_ROWS: usize = 1000;

/// Turns the rows under the header into sequences.
pub(crate) trait Body: Send {
    fn take(&mut self, rows: &[Row], bytes: usize, out: &mut Collector) -> Result<()>;

    /// Ends a file whose cases may go on in the next one.
    fn pause(&mut self, _out: &mut Collector) -> Result<()> {
        Ok(())
    }

    /// Goes on with the columns of the next file.
    fn resume(&mut self, _shape: &Shape, _roles: &Roles) {}

    fn finish(&mut self, _out: &mut Collector) -> Result<()> {
        Ok(())
    }
}

struct Table {
    grid: Grid,
    /// Rows that were parsed ahead.
    ahead: Option<Rows>,
    flowing: bool,
    frame: Frame,
    body: Option<Box<dyn Body>>,
}

/// What each row must fit.
struct Frame {
    header: Vec<String>,
    shape: Shape,
    strays: Strays,
    fewest_cells: usize,
    most_cells: usize,
}

pub(crate) fn open(
    path: &Path,
    mut grid: Grid,
    given: &Options,
    flowing: bool,
    out: &mut Collector,
) -> Result<Box<dyn Parser>> {
    let mut first = grid.next_rows()?.ok_or_else(|| Error::new("the table is empty"))?;
    let sample: Vec<Row> = first.iter().take(SAMPLE_ROWS).collect();
    let mut options = given.filled_in(Format::Table);
    let earlier = given
        .earlier()
        .into_iter()
        .flat_map(|earlier| [&earlier.id, &earlier.label, &earlier.weight]);
    let columns = given.like.iter().flat_map(|like| [like.columns.first(), like.columns.last()]);
    let hoped: Vec<&str> = earlier
        .flatten()
        .chain(columns.flatten())
        .map(String::as_str)
        .filter(|name| !Collector::is_file_label(name))
        .collect();
    let head = Head::find(&sample, &options, &hoped)?;
    let (shape, roles) = plan::plan(&head, given, &mut options)?;

    let (format, header) = (Some(shape.format()), Some(head.header.is_some()));
    out.begin_file(path, Options { format, header, delimiter: grid.delimiter(), ..options })?;
    out.describe(shape.description(&head));
    out.describe(grid.description());
    out.describe(
        head.header
            .map_or("no header".into(), |header| format!("a header on line {}", header.line)),
    );
    for (role, place) in [("ids", roles.id), ("weights", roles.weight)] {
        match place {
            Some(0) if head.has_row_names() => out.describe(format!("{role} from the row names")),
            Some(place) => out.describe(format!("{role} from {}", quoted(&head.name(place)))),
            None => {}
        }
    }
    if let Shape::Wide(states) = &shape {
        states.notes.iter().for_each(|note| out.note(note));
        out.name_state_columns(states.names(&head));
    }
    let name = |place: Option<usize>| {
        Some(head.header?.get(place?).to_owned()).filter(|name| !name.is_empty())
    };
    (out.label_column, out.weight_column) = (name(roles.label), name(roles.weight));
    if roles.label.is_some() {
        out.label_is_a_column();
    }
    let above = sample.len() - head.body.len();
    out.count("rows above the header that were passed over", above.saturating_sub(1) as u64);
    let is_ragged = head.header.is_none() && matches!(shape, Shape::Wide(_));
    let frame = Frame {
        header: head.header.iter().flat_map(|header| header.iter()).map(str::to_owned).collect(),
        shape: shape.clone(),
        strays: Strays::learn(&head, &shape, &roles, &out.options),
        fewest_cells: shape.columns().into_iter().max().map_or(0, |last| last + 1),
        most_cells: if is_ragged { usize::MAX } else { head.width },
    };
    let earlier = out.earlier_body()?;
    let body: Box<dyn Body> = match shape {
        _ if let Some(mut body) = earlier => {
            body.resume(&shape, &roles);
            body
        }
        Shape::Events { event, time, lifecycle } => {
            Box::new(Log::new(roles, event, time, lifecycle, out))
        }
        Shape::Spells { state, begin, end } => {
            Box::new(Spells::new(roles, [state, begin, end], out))
        }
        Shape::Column(_) | Shape::Wide(_) => {
            let carried = carry(roles.others.iter().map(|other| other.1.as_str()), out);
            Box::new(Records {
                shape,
                width: head.width,
                roles,
                carried,
                weights: Numbers::new(&out.options),
            })
        }
    };
    first.drop_first(above);
    Ok(Box::new(Table { grid, ahead: Some(first), flowing, frame, body: Some(body) }))
}

/// The places in the output of the unused columns with these names.
pub(crate) fn carry<'a>(names: impl Iterator<Item = &'a str>, out: &mut Collector) -> Vec<usize> {
    let mut repeats = HashMap::new();
    names
        .map(|name| {
            out.column(name, *repeats.entry(name).and_modify(|seen| *seen += 1).or_insert(0))
        })
        .collect()
}

impl Frame {
    fn check<'a>(&self, rows: &'a Rows, out: &mut Collector) -> Result<Vec<Row<'a>>> {
        let mut checked = Vec::with_capacity(rows.len());
        for row in rows.iter() {
            if row.len() == 0 && self.most_cells > 1 {
                continue;
            } else if row.len() == self.header.len()
                && row.iter().eq(&self.header)
                && !self.could_be_data()
            {
                out.count("repeats of the header that were passed over", 1);
            } else if let Some(what) = self.strays.passes_over(row, &self.shape)? {
                out.count(what, 1);
            } else if row.len() > self.most_cells {
                return Err(Error::at(
                    row.line,
                    format!(
                        "the row has {} cells and the table has {} columns; put a cell that \
                         holds the separator in quotes, or name every column, row names too",
                        row.len(),
                        self.most_cells
                    ),
                ));
            } else if row.written < self.fewest_cells {
                return Err(Error::at(
                    row.line,
                    format!(
                        "the row ends after {} of the {} cells that are needed; complete it or remove it",
                        row.written, self.fewest_cells
                    ),
                ));
            } else {
                checked.push(row);
            }
        }
        Ok(checked)
    }

    /// Columns that are only numbered can equal a row of numbered states.
    fn could_be_data(&self) -> bool {
        self.header.iter().all(|name| name.parse::<i64>().is_ok())
    }
}

impl Parser for Table {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Self { grid, ahead, flowing, frame, body } = self;
        let rows = ahead.take().map_or_else(|| grid.next_rows(), |rows| Ok(Some(rows)))?;
        let (Some(rows), Some(body)) = (rows, body.as_mut()) else {
            body.take().map_or(Ok(()), |body| out.end_body(body))?;
            return Ok(false);
        };
        let mut take = || body.take(&frame.check(&rows, out)?, rows.bytes(), out);
        // Reading ahead would hold back the rows that a pipe has already given.
        if *flowing || rows.len() < SAMPLE_ROWS {
            take()?;
        } else {
            let (taken, next) = rayon::join(take, || grid.next_rows());
            taken?;
            *ahead = next?;
        }
        Ok(true)
    }
}

/// The layouts with one row for each sequence.
struct Records {
    shape: Shape,
    width: usize,
    roles: Roles,
    carried: Vec<usize>,
    weights: Numbers,
}

impl Body for Records {
    fn take(&mut self, rows: &[Row], bytes: usize, out: &mut Collector) -> Result<()> {
        let roles = &self.roles;
        if let Some(place) = roles.weight {
            self.weights.learn(rows.iter().map(|row| row.get(place)));
            for row in rows {
                let weight = self.weights.amount(row.get(place), "weight");
                out.weights.push(weight.map_err(|error| error.on_line(row.line))?);
            }
        }
        for row in rows {
            out.row(
                roles.id.map(|place| row.get(place)),
                roles.label.map_or("", |place| row.get(place)),
            );
            for ((place, _), &column) in roles.others.iter().zip(&self.carried) {
                out.columns[column].values.push(unguarded(row.get(*place)));
            }
        }
        match &self.shape {
            Shape::Wide(states) => out.tokens.extend(rows, bytes, |tokens, row| {
                for state in states.of(*row, self.width) {
                    let pushed = tokens.push_state(whole_number(state), 1, &out.options);
                    pushed.map_err(|error| error.on_line(row.line))?;
                }
                tokens.end_row();
                Ok(())
            }),
            shape => {
                let place = shape.columns()[0];
                let cells = rows.iter().map(|row| (row.line, out.present(row.get(place))));
                let cells: Vec<_> = cells.collect();
                out.cells(&cells)
            }
        }
    }
}

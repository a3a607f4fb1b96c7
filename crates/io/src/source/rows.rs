//! Rows of trimmed cells in one buffer.

use crate::cell::trimmed;

/// The rows that show what a table holds.
pub(crate) const SAMPLE_ROWS: usize = 1000;

/// How far down a table's header may be.
pub(crate) const TITLE_ROWS: usize = 50;

#[derive(Clone, Default)]
pub(crate) struct Rows {
    text: String,
    cells: Vec<[u32; 2]>,
    rows: Vec<Span>,
}

#[derive(Clone)]
struct Span {
    line: u64,
    first: usize,
    filled: usize,
    written: usize,
}

/// One row. Cells past its end are empty.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    text: &'a str,
    cells: &'a [[u32; 2]],
    pub(crate) line: u64,
    /// The number of cells in the file, empty ones at the end included.
    pub(crate) written: usize,
}

impl Rows {
    pub(super) fn with_room(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// Adds a row whose cells have these lengths and lie in `text`, `spacing` bytes apart.
    /// A row with nothing in it is left out.
    #[inline]
    pub(super) fn push(
        &mut self,
        line: u64,
        text: &str,
        lengths: impl Iterator<Item = usize>,
        spacing: usize,
    ) {
        let (base, first) = (self.text.len(), self.cells.len());
        let (mut start, mut filled) = (0, 0);
        for length in lengths {
            let raw = &text[start..start + length];
            let mut cell = trimmed(raw);
            // After padding, the parser takes quotes for text.
            if cell.len() < length && raw.starts_with(' ') {
                let inside = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
                cell = inside.map_or(cell, trimmed);
            }
            let from = base + (cell.as_ptr().addr() - text.as_ptr().addr());
            self.cells.push([from as u32, (from + cell.len()) as u32]);
            if !cell.is_empty() {
                filled = self.cells.len() - first;
            }
            start += length + spacing;
        }
        let written = self.cells.len() - first;
        self.cells.truncate(first + filled);
        if filled > 0 {
            self.text.push_str(text);
            self.rows.push(Span { line, first, filled, written });
        }
    }

    /// Adds a row that has all `width` cells, of which these are the first, even if it is empty.
    pub(super) fn push_whole(&mut self, line: u64, cells: &[&str], width: usize) {
        let empty = Span { line, first: self.cells.len(), filled: 0, written: width };
        let place = self.len();
        self.push(line, &cells.concat(), cells.iter().map(|cell| cell.len()), 0);
        self.rows.resize(place + 1, empty);
        self.rows[place].written = width;
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + self.cells.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|span| Row {
            text: &self.text,
            cells: &self.cells[span.first..span.first + span.filled],
            line: span.line,
            written: span.written,
        })
    }
}

impl<'a> Row<'a> {
    /// The number of cells up to the last one that is not empty.
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(crate) fn get(self, place: usize) -> &'a str {
        self.cells.get(place).map_or("", |&[from, to]| &self.text[from as usize..to as usize])
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.len()).map(move |place| self.get(place))
    }

    /// The cells that are not empty, with their places.
    pub(crate) fn filled(self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        self.iter().enumerate().filter(|(_, cell)| !cell.is_empty())
    }
}

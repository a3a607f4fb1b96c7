use crate::tokens::trimmed;

/// Rows of trimmed cells in one buffer. Rows with nothing in them are left out.
#[derive(Default)]
pub(crate) struct Rows {
    text: String,
    cells: Vec<[u32; 2]>,
    rows: Vec<Span>,
}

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
    /// Adds a row whose cells lie end to end in `text`, with the given lengths.
    #[inline]
    pub(crate) fn push(&mut self, line: u64, text: &str, lengths: impl Iterator<Item = usize>) {
        let (base, first) = (self.text.len(), self.cells.len());
        let (mut start, mut filled) = (0, 0);
        for length in lengths {
            let raw = &text[start..start + length];
            let mut cell = trimmed(raw);
            // After padding, the parser takes quotes for text.
            if cell.len() < length && raw.starts_with(' ') {
                cell = cell
                    .strip_prefix('"')
                    .and_then(|cell| cell.strip_suffix('"'))
                    .map_or(cell, trimmed);
            }
            let from = base + (cell.as_ptr().addr() - text.as_ptr().addr());
            self.cells.push([from as u32, (from + cell.len()) as u32]);
            if !cell.is_empty() {
                filled = self.cells.len() - first;
            }
            start += length;
        }
        let written = self.cells.len() - first;
        self.cells.truncate(first + filled);
        if filled > 0 {
            self.text.push_str(text);
            self.rows.push(Span { line, first, filled, written });
        }
    }

    /// Adds a lone `""`, which is how a table of one column writes an empty sequence.
    pub(crate) fn push_empty_cell(&mut self, line: u64) {
        self.rows.push(Span { line, first: self.cells.len(), filled: 0, written: 1 });
    }

    /// Adds a row of a worksheet, in which every row has all `width` cells.
    pub(crate) fn push_padded(
        &mut self,
        line: u64,
        text: &str,
        lengths: impl Iterator<Item = usize>,
        width: usize,
    ) {
        self.push(line, text, lengths);
        self.rows.last_mut().into_iter().for_each(|span| span.written = width);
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

    pub(crate) fn drop_first(&mut self, rows: usize) {
        self.rows.drain(..rows);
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

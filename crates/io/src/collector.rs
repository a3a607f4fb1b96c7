//! Gathers the rows that any parser finds, and turns them into [`Data`].

use std::collections::HashMap;
use std::mem::take;
use std::path::Path;

use seqlore_core::{Alphabet, Sequences};

use crate::error::quoted;
use crate::source::unpacked_name;
use crate::spelling::{self, Markers};
use crate::table::Body;
use crate::tokens::Tokens;
use crate::write::unguarded;
use crate::{
    Cases, Column, Data, Error, Format, GAP, InnerGaps, Labels, Layout, Options, Result, Split,
    Texts,
};
use crate::{limits, split};

const SAMPLE_CELLS: usize = 2000;

/// Among more classes than this, `a` and `A` are letters to tell apart.
const FEW_CLASSES: usize = 20;

#[derive(Default)]
pub(crate) struct Collector {
    /// The current file's options, with what has been worked out.
    pub(crate) options: Options,
    pub(crate) tokens: Tokens,
    /// Cells that wait until it is known how to split them.
    held: Texts,
    ids: Texts,
    classes: Alphabet,
    labels: Vec<Option<usize>>,
    pub(crate) weights: Vec<f64>,
    pub(crate) columns: Vec<Column>,
    column_places: HashMap<(String, usize), usize>,
    /// The markers that stood for a label, and for a whole sequence.
    label_markers: Markers,
    cell_markers: Markers,
    many_files: bool,
    /// Cases that may go on in the next file, with the label that their files' names give.
    unfinished: Option<(Box<dyn Body>, Option<String>)>,
    /// The label that the file's name gives to all of its rows.
    file_label: Option<String>,
    rows: u64,
    rows_before_file: u64,
    labelled: u64,
    gaps: u64,
    expanded: u64,
    description: Vec<String>,
    notes: Vec<(String, Option<u64>)>,
}

impl Collector {
    pub(crate) fn new(many_files: bool) -> Self {
        Self { many_files, ..Self::default() }
    }

    pub(crate) fn is_file_label(label: &str) -> bool {
        matches!(label, "file" | "file-prefix" | "folder")
    }

    pub(crate) fn begin_file(&mut self, path: &Path, mut options: Options) -> Result<()> {
        if let (Some(before), Some(now)) = (self.options.format, options.format) {
            if before != now {
                return Err(Error::new(format!(
                    "this file is laid out as {now} and the one before as {before}; give files of \
                     one layout"
                )));
            }
            (options.split, options.runs) = (self.options.split.take(), self.options.runs);
        }
        let stem =
            unpacked_name(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.file_label = match options.label.as_deref() {
            Some("file") => Some(stem),
            Some("file-prefix") => stem.split('_').next().map(str::to_owned),
            Some("folder") => (std::path::absolute(path)?.parent().and_then(Path::file_name))
                .map(|name| name.to_string_lossy().into_owned()),
            _ => None,
        };
        (self.options, self.rows_before_file, self.expanded) = (options, self.rows, 0);
        Ok(())
    }

    /// A column has the name that would otherwise stand for the file's.
    pub(crate) fn label_is_a_column(&mut self) {
        self.file_label = None;
    }

    pub(crate) fn labels_by_file(&self) -> bool {
        self.file_label.is_some()
    }

    /// Finishes `body`, unless its cases may go on in another file.
    pub(crate) fn end_body(&mut self, mut body: Box<dyn Body>) -> Result<()> {
        let has_cases = matches!(self.options.format, Some(Format::Events | Format::Spells));
        if has_cases && self.many_files && self.options.cases != Some(Cases::Apart) {
            body.pause(self)?;
            self.unfinished = Some((body, self.file_label.clone()));
            return Ok(());
        }
        body.finish(self)
    }

    /// The cases of the files before, if this file's name gives the same label as theirs.
    pub(crate) fn earlier_body(&mut self) -> Result<Option<Box<dyn Body>>> {
        let same = self.unfinished.take_if(|(_, label)| *label == self.file_label);
        self.finish_body()?;
        Ok(same.map(|(body, _)| body))
    }

    fn finish_body(&mut self) -> Result<()> {
        let Some((mut body, label)) = self.unfinished.take() else { return Ok(()) };
        let current = std::mem::replace(&mut self.file_label, label);
        body.finish(self).map_err(|error| error.in_file(Path::new("one of the files")))?;
        self.file_label = current;
        self.pad_columns();
        Ok(())
    }

    pub(crate) fn end_file(&mut self) -> Result<()> {
        self.pad_columns();
        if self.rows == self.rows_before_file && self.unfinished.is_none() {
            return Err(Error::new("the file holds no sequences"));
        }
        Ok(())
    }

    /// Ends the input: cells in which no separator ever showed are split into characters.
    pub(crate) fn end(&mut self) -> Result<()> {
        self.finish_body()?;
        if self.held.is_empty() {
            return Ok(());
        }
        self.options.split = Some(Split::Chars);
        self.release()
    }

    fn pad_columns(&mut self) {
        self.columns.iter_mut().for_each(|column| column.values.pad(self.ids.len()));
    }

    /// The place of the unused column `name`, which is filled up to the current row.
    /// A file's second column of that name is number 1 of `repeat`.
    pub(crate) fn column(&mut self, name: &str, repeat: usize) -> usize {
        let place =
            *self.column_places.entry((name.to_owned(), repeat)).or_insert(self.columns.len());
        if place == self.columns.len() {
            self.columns.push(Column { name: name.to_owned(), values: Texts::default() });
        }
        self.columns[place].values.pad(self.ids.len());
        place
    }

    /// Gives the next row a value in the unused column `name`, unless it has one.
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        let column = self.column(name, 0);
        if self.columns[column].values.len() == self.ids.len() {
            self.columns[column].values.push(value);
        }
    }

    /// Begins a row, whose tokens may come now or later.
    #[inline]
    pub(crate) fn row(&mut self, id: Option<&str>, label: &str) {
        self.rows += 1;
        match id {
            Some(id) => self.ids.push(unguarded(id)),
            None => self.ids.push_shown(self.rows),
        }
        // Nothing fills the names of files or FASTA headers with markers.
        let is_cell = self.file_label.is_none() && self.options.format != Some(Format::Fasta);
        let marker = Markers::of(label, &self.options).filter(|_| is_cell);
        self.label_markers.add(marker.unwrap_or_default());
        let label = self.file_label.as_deref().unwrap_or(label);
        let label = (marker.is_none() && !self.options.is_missing(label))
            .then(|| self.classes.intern(label) as usize);
        self.labelled += u64::from(label.is_some());
        self.labels.push(label);
    }

    /// The cell of a whole sequence, or nothing if it marks a missing one.
    pub(crate) fn present<'a>(&mut self, cell: &'a str) -> &'a str {
        let marker = Markers::of(cell, &self.options);
        self.cell_markers.add(marker.unwrap_or_default());
        if marker.is_some() || self.options.is_missing(cell) { "" } else { cell }
    }

    /// Adds the tokens of rows that are whole lines or cells, each with its line number.
    pub(crate) fn cells(&mut self, cells: &[(u64, &str)]) -> Result<()> {
        if self.options.runs.is_some() && self.options.split.is_some() {
            return self.tokenise(cells);
        }
        let texts = cells.iter().map(|cell| cell.1);
        if self.options.split.is_none() {
            if texts.clone().any(split::has_separator) {
                let (cut, whole): (Vec<&str>, Vec<&str>) = self
                    .held
                    .iter()
                    .chain(texts.clone())
                    .partition(|cell| split::has_separator(cell));
                // A sample that keeps their proportions, and at least one separator.
                let step = (cut.len() + whole.len()).div_ceil(SAMPLE_CELLS);
                let sample: Vec<&str> = cut.into_iter().chain(whole).step_by(step).collect();
                let lines = self.options.format == Some(Format::Lines);
                self.options.split = Some(split::separator(&sample, lines)?);
            } else if self.options.like.is_some() {
                self.options.split = Some(Split::Spaces);
            } else {
                self.held.extend(texts);
                return Ok(());
            }
        }
        self.settle_runs(&cells.iter().map(|cell| cell.1).take(SAMPLE_CELLS).collect::<Vec<_>>());
        self.release()?;
        self.tokenise(cells)
    }

    fn settle_runs(&mut self, sample: &[&str]) {
        let Some(split) = self.options.split.clone().filter(|_| self.options.runs.is_none()) else {
            return;
        };
        if sample.iter().all(|cell| cell.is_empty()) {
            return;
        }
        let runs = !matches!(split, Split::Chars | Split::List) && split::has_runs(sample, &split);
        if runs {
            self.note(
                "the numbers in the tokens were read as run lengths; --no-runs keeps them as text",
            );
        } else if split::all_marked(sample, &split, &['/', ':', '^']) {
            self.note("every token ends in a number; if those are run lengths, add --runs");
        }
        self.options.runs = Some(runs);
    }

    fn release(&mut self) -> Result<()> {
        let held = take(&mut self.held);
        self.tokenise(&held.iter().map(|cell| (0, cell)).collect::<Vec<_>>())
    }

    fn tokenise(&mut self, cells: &[(u64, &str)]) -> Result<()> {
        let Self { tokens, options, expanded, .. } = self;
        let split = options.split.as_ref().unwrap_or(&Split::Spaces);
        let on = |line: u64| move |error: Error| if line > 0 { error.on_line(line) } else { error };
        if options.runs != Some(true) {
            let bytes = cells.iter().map(|cell| cell.1.len()).sum();
            return tokens.extend(cells, bytes, |tokens, &(line, cell)| {
                tokens.push_cell(cell, split, options).map_err(on(line))
            });
        }
        let rows: Vec<_> =
            cells.iter().map(|&(line, cell)| (line, split::runs(cell, split))).collect();
        for (line, runs) in &rows {
            runs.iter().try_for_each(|run| limits::expand(expanded, run.1)).map_err(on(*line))?;
        }
        for (line, runs) in rows {
            for (state, length) in runs.into_iter().filter(|run| run.1 > 0) {
                tokens.push_state(state, length as usize, options).map_err(on(line))?;
            }
            tokens.end_row();
        }
        Ok(())
    }

    pub(crate) fn describe(&mut self, phrase: impl Into<String>) {
        let phrase = phrase.into();
        if !self.description.contains(&phrase) {
            self.description.push(phrase);
        }
    }

    pub(crate) fn note(&mut self, text: &str) {
        if !self.notes.iter().any(|note| note.0 == text) {
            self.notes.push((text.to_owned(), None));
        }
    }

    /// Adds to the number that ends the note about `what`.
    pub(crate) fn count(&mut self, what: &str, more: u64) {
        match self.notes.iter_mut().find(|note| note.0 == what) {
            Some((_, count)) => *count = Some(count.unwrap_or(0) + more),
            None if more > 0 => self.notes.push((what.to_owned(), Some(more))),
            None => {}
        }
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let shown = |(text, count): &(String, Option<u64>)| {
            count.map_or_else(|| text.clone(), |count| format!("{text}: {count}"))
        };
        let mut notes: Vec<String> = self.notes.iter().map(shown).collect();
        if self.labelled < self.rows && (self.labelled > 0 || self.options.label.is_some()) {
            notes.push(format!("rows without a label: {}", self.rows - self.labelled));
        }
        if self.gaps > 0 && self.options.gaps.is_none() {
            let gaps = self.gaps;
            notes.push(format!(
                "gaps kept as the token {GAP} (--gaps drop leaves them out): {gaps}"
            ));
        }
        notes
    }

    /// Whether there are rows, and all of them are whole.
    pub(crate) fn is_ready(&self) -> bool {
        !self.ids.is_empty() && self.ids.len() == self.tokens.rows()
    }

    /// The rows since the last call.
    pub(crate) fn take(&mut self) -> Result<Data> {
        self.pad_columns();
        self.gaps += self.tokens.gaps;
        let Tokens { mut markers, inner_markers, .. } = self.tokens;
        let (alphabet, sequences) = take(&mut self.tokens).finish(&self.options)?;
        self.count("empty sequences", sequences.iter().filter(|row| row.is_empty()).count() as u64);
        let labels = self.take_labels();
        // New data for a model is read as the old was, whatever one batch looks like.
        if self.options.like.is_none() {
            let classes = labels.as_ref().map_or(&[][..], |labels| &labels.classes);
            self.refuse_doubtful_tokens(&alphabet, &sequences, inner_markers)?;
            self.refuse_doubtful_classes(classes)?;
        }
        markers.add(self.label_markers);
        markers.add(self.cell_markers);
        for marker in markers.iter() {
            self.note(&format!("{marker:?} is read as an empty cell; --keep-na makes it a name"));
        }
        let columns = (self.columns.iter_mut())
            .map(|column| Column { name: column.name.clone(), values: take(&mut column.values) })
            .collect();
        // A weight column that only some of the files have is of no use.
        let weights =
            Some(take(&mut self.weights)).filter(|weights| weights.len() == self.ids.len());
        Ok(Data {
            alphabet,
            sequences,
            ids: take(&mut self.ids),
            labels,
            weights,
            columns,
            layout: Layout(Box::new(Options { like: None, ..self.options.clone() })),
            description: self.description(),
            notes: self.notes(),
        })
    }

    fn take_labels(&mut self) -> Option<Labels> {
        let (met, mut of_row) = (take(&mut self.classes), take(&mut self.labels));
        let (met, merged) = spelling::tidied(&met, self.options.letter_case);
        let mut classes = met.tokens().to_vec();
        classes.sort_unstable();
        let places: Vec<usize> =
            met.tokens().iter().map(|name| classes.partition_point(|other| other < name)).collect();
        of_row.iter_mut().flatten().for_each(|label| *label = places[merged[*label] as usize]);
        (!classes.is_empty()).then_some(Labels { classes, of_row })
    }

    fn refuse_doubtful_tokens(
        &self,
        alphabet: &Alphabet,
        rows: &Sequences,
        in_gaps: Markers,
    ) -> Result<()> {
        in_gaps.refuse_among("state", alphabet.tokens())?;
        if self.options.has_named_states() {
            return spelling::refuse_slips("state", alphabet.tokens(), 2, &self.options);
        } else if self.options.split == Some(Split::Spaces) {
            return spelling::refuse_padding(alphabet, rows, &self.options);
        }
        let is_spelled = |marker: &&str| {
            marker.matches(|_| true).all(|letter| alphabet.symbol(letter).is_some())
        };
        let marker = self.cell_markers.iter().find(is_spelled);
        marker.map_or(Ok(()), |marker| Err(spelling::missing_or("sequence", marker)))
    }

    fn refuse_doubtful_classes(&self, classes: &[String]) -> Result<()> {
        self.label_markers.refuse_among("class", classes)?;
        let letters = if classes.len() > FEW_CLASSES { 2 } else { 1 };
        spelling::refuse_slips("class", classes, letters, &self.options)
    }

    fn description(&self) -> Vec<String> {
        let Options { format, split, runs, gaps, collapse, label, .. } = &self.options;
        let has_gaps = matches!(format, Some(Format::Wide | Format::Spells)) || self.gaps > 0;
        let gaps = match gaps.unwrap_or(InnerGaps::Keep) {
            InnerGaps::Keep => format!("a gap is the token {GAP}"),
            InnerGaps::Drop => "gaps are left out".into(),
            InnerGaps::Refuse => "gaps are refused".into(),
        };
        let more = [
            split.as_ref().map(Split::to_string),
            (*runs == Some(true)).then(|| "run lengths are expanded".into()),
            has_gaps.then_some(gaps),
            collapse.then(|| "repeats are collapsed".into()),
            label.as_ref().map(|label| format!("labels from {}", quoted(label))),
        ];
        self.description.iter().cloned().chain(more.into_iter().flatten()).collect()
    }
}

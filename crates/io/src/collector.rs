//! Gathers the rows that any parser finds, and turns them into [`Data`].

use std::collections::HashMap;
use std::mem::take;
use std::path::Path;

use seqlore_core::Alphabet;
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;
use crate::source::unpacked_name;
use crate::tokens::{Tokens, composed};
use crate::write::unguarded;
use crate::{
    Column, Data, Error, Format, GAP, Gaps, Labels, Layout, Options, Result, Split, Texts,
};
use crate::{limits, split};

const SAMPLE_CELLS: usize = 2000;

/// States that often stand for a missing value, but not always.
const SUSPECT_STATES: [&str; 7] = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"];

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
    many_files: bool,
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

    pub(crate) fn has_many_files(&self) -> bool {
        self.many_files
    }

    pub(crate) fn end_file(&mut self) -> Result<()> {
        self.pad_columns();
        if self.rows == self.rows_before_file {
            return Err(Error::new("the file holds no sequences"));
        }
        Ok(())
    }

    /// Ends the input: cells in which no separator ever showed are split into characters.
    pub(crate) fn end(&mut self) -> Result<()> {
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
        let label = self.file_label.as_deref().unwrap_or(label);
        let label = (!self.options.is_missing(label))
            .then(|| self.classes.intern(&composed(label)) as usize);
        self.labelled += u64::from(label.is_some());
        self.labels.push(label);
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
        let runs = split != Split::Chars && split::has_runs(sample, &split);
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
        let (alphabet, sequences) = take(&mut self.tokens).finish(self.options.collapse)?;
        self.count("empty sequences", sequences.iter().filter(|row| row.is_empty()).count() as u64);
        let labels = self.take_labels();
        self.remark_on(&alphabet, labels.as_ref());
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
        let mut classes = met.tokens().to_vec();
        classes.sort_unstable();
        let places: Vec<usize> =
            met.tokens().iter().map(|name| classes.partition_point(|other| other < name)).collect();
        of_row.iter_mut().flatten().for_each(|label| *label = places[*label]);
        (!classes.is_empty()).then_some(Labels { classes, of_row })
    }

    /// Notes names that are read as written but may not be meant so.
    fn remark_on(&mut self, alphabet: &Alphabet, labels: Option<&Labels>) {
        let classes = labels.map_or(&[][..], |labels| &labels.classes);
        for (kind, names) in [("state", alphabet.tokens()), ("class", classes)] {
            // In a large vocabulary these are ordinary words.
            if names.len() > 100 {
                continue;
            }
            if let Some(name) = names.iter().find(|name| SUSPECT_STATES.contains(&name.as_str())) {
                self.note(&format!(
                    "{name} is read as a {kind}; if it marks a missing value, add --missing {name}"
                ));
            }
            let fold =
                |name: &str| name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
            let mut folded = HashMap::new();
            let twin = names.iter().find_map(|name| Some((folded.insert(fold(name), name)?, name)));
            if let Some((one, other)) = twin {
                let (one, other) = (quoted(one), quoted(other));
                self.note(&format!("{one} and {other} look alike, but are kept apart"));
            }
        }
    }

    fn description(&self) -> Vec<String> {
        let Options { format, split, runs, gaps, collapse, label, .. } = &self.options;
        let has_gaps = matches!(format, Some(Format::Wide | Format::Spells)) || self.gaps > 0;
        let gaps = match gaps.unwrap_or(Gaps::Keep) {
            Gaps::Keep => format!("a gap is the token {GAP}"),
            Gaps::Drop => "gaps are left out".into(),
            Gaps::Refuse => "gaps are refused".into(),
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

//! Gathers the rows that any parser finds, and turns them into [`Data`].

mod cells;
mod notes;

use std::collections::HashMap;
use std::mem::take;
use std::path::Path;

use seqlore_core::{Alphabet, Sequences};

use crate::numbers::whole_number;
use crate::source::unpacked_name;
use crate::spelling::{self, Markers};
use crate::table::Body;
use crate::tokens::Tokens;
use crate::write::unguarded;
use crate::{
    Cases, Data, Error, ExtraColumn, Format, InnerGaps, Labels, Layout, Options, Result, Splitter,
    Texts,
};

/// Among more classes than this, `a` and `A` are letters to tell apart.
const FEW_CLASSES: usize = 20;

#[derive(Default)]
pub(crate) struct Collector {
    /// The current file's options, with what has been worked out.
    pub(crate) options: Options,
    pub(crate) tokens: Tokens,
    /// The names of a wide table's state columns, in order of time.
    state_columns: Vec<String>,
    /// Whether an earlier file had other state columns.
    state_columns_vary: bool,
    pub(crate) label_column: Option<String>,
    pub(crate) weight_column: Option<String>,
    /// Cells that wait until it is known how to split them.
    held: Texts,
    ids: Texts,
    classes: Alphabet,
    labels: Vec<Option<usize>>,
    pub(crate) weights: Vec<f64>,
    pub(crate) columns: Vec<ExtraColumn>,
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

    pub(crate) fn name_state_columns(&mut self, names: Vec<String>) {
        self.state_columns_vary |= self.rows > 0 && names != self.state_columns;
        self.state_columns = names;
    }

    /// The state columns, unless they differ between files or tokens have left their places.
    fn positions(&self) -> Vec<String> {
        let Options { collapse, gaps, .. } = self.options;
        let have_moved = collapse || gaps == Some(InnerGaps::Drop);
        if have_moved || self.state_columns_vary { Vec::new() } else { self.state_columns.clone() }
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

    /// Ends the input.
    pub(crate) fn end(&mut self) -> Result<()> {
        self.finish_body()?;
        self.split_held()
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
            self.columns.push(ExtraColumn { name: name.to_owned(), values: Texts::default() });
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
        let label = unguarded(label);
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
        let odd_names = self.refuse_placeholders(&alphabet, &sequences)?;
        markers.add(self.label_markers);
        markers.add(self.cell_markers);
        for marker in markers.iter() {
            self.note(&format!("{marker:?} is read as an empty cell; --keep-na makes it a name"));
        }
        let columns = (self.columns.iter_mut())
            .map(|column| ExtraColumn {
                name: column.name.clone(),
                values: take(&mut column.values),
            })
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
            label_column: self.label_column.clone(),
            weight_column: self.weight_column.clone(),
            positions: self.positions(),
            layout: Layout {
                options: Box::new(Options { like: None, ..self.options.clone() }),
                columns: self.state_columns.clone(),
                odd_names,
            },
            description: self.description(),
            notes: self.notes(),
        })
    }

    fn take_labels(&mut self) -> Option<Labels> {
        let (met, mut of_row) = (take(&mut self.classes), take(&mut self.labels));
        let (met, merged) = spelling::tidied(&met, self.options.letter_case);
        // A tool that meets an empty label writes the whole numbers of that file as floats.
        let names = met.tokens().iter().map(|name| {
            Some(whole_number(name)).filter(|whole| met.symbol(whole).is_some()).unwrap_or(name)
        });
        let mut classes: Vec<String> = names.clone().map(str::to_owned).collect();
        classes.sort_unstable();
        classes.dedup();
        let places: Vec<usize> =
            names.map(|name| classes.partition_point(|other| other.as_str() < name)).collect();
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
        } else if self.options.split == Some(Splitter::Spaces) {
            return spelling::refuse_padding(alphabet, rows, &self.options);
        }
        let is_spelled = |marker: &&str| {
            marker.matches(|_| true).all(|letter| alphabet.symbol(letter).is_some())
        };
        let marker = self.cell_markers.iter().find(is_spelled);
        marker.map_or(Ok(()), |marker| Err(spelling::missing_or("sequence", marker)))
    }

    /// Refuses states such as `-` that may mark a missing one, unless a model knows them as names.
    /// Gives those that are spelled so and are names.
    fn refuse_placeholders(&self, alphabet: &Alphabet, rows: &Sequences) -> Result<Vec<String>> {
        if !self.options.has_named_states() {
            return Ok(Vec::new());
        }
        let known = self.options.like.as_ref().map_or(&[][..], |layout| &layout.odd_names);
        let mut marks = spelling::placeholders(alphabet.tokens(), &self.options);
        marks.retain(|mark| !known.contains(mark));
        // Among single letters, a sign inside a row is the gap of an alignment.
        let is_letter = |name: &String| name.len() == 1 && !name.as_bytes()[0].is_ascii_digit();
        if alphabet.tokens().iter().all(is_letter) {
            let pads = |symbol| spelling::only_ends_rows(symbol, rows);
            marks.retain(|mark| alphabet.symbol(mark).is_some_and(pads));
        }
        spelling::refuse_marks("state", &marks)?;
        Ok(alphabet
            .tokens()
            .iter()
            .filter(|name| spelling::is_placeholder(name))
            .cloned()
            .collect())
    }

    fn refuse_doubtful_classes(&self, classes: &[String]) -> Result<()> {
        spelling::refuse_marks("class", &spelling::placeholders(classes, &self.options))?;
        self.label_markers.refuse_among("class", classes)?;
        let letters = if classes.len() > FEW_CLASSES { 2 } else { 1 };
        spelling::refuse_slips("class", classes, letters, &self.options)
    }
}

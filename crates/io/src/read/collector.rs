//! Gathers the rows that any parser finds, and turns them into [`Data`].

use std::collections::HashMap;
use std::mem::take;
use std::path::Path;

use seqlore_core::{Alphabet, Base, Setting, Symbol, TimeScale, Times, are_nucleotides};

use super::names;
use super::tokens::Tokens;
use crate::cell::guard::unguarded;
use crate::cell::spelling::is_placeholder;
use crate::error::quoted;
use crate::lint::Lint;
use crate::paths::unpacked_name;
use crate::plan::{ColumnName, States};
use crate::report::{Report, or_else};
use crate::{Data, ExtraColumn, Format, GAP, InnerGaps, LetterCase, Options, Result, Texts};

#[derive(Default)]
pub(crate) struct Collector {
    /// The current file's options, with what has been worked out.
    pub(super) options: Options,
    pub(crate) report: Report,
    pub(super) lint: Lint,
    pub(super) tokens: Tokens,
    /// The time of each token, while times are wanted and none has been lacking.
    pub(super) times: Option<Times>,
    lacks_times: bool,
    has_nucleotides: bool,
    ids: Texts,
    /// The labels as they are written, and each row's.
    classes: Alphabet,
    labels: Vec<Symbol>,
    /// The label that the file's name gives to all of its rows.
    pub(super) file_label: Option<String>,
    pub(super) weights: Vec<f64>,
    pub(super) columns: Vec<ExtraColumn>,
    column_places: HashMap<ColumnName, usize>,
    pub(super) label_column: Option<String>,
    pub(super) weight_column: Option<String>,
    /// A wide table's state columns, and whether an earlier file named them otherwise.
    states: States,
    state_columns_vary: bool,
    rows: usize,
    rows_before_file: usize,
    unlabelled: usize,
    has_labels: bool,
    /// The tokens that the file's runs have stood for.
    pub(super) expanded: u64,
}

/// The label that the options take from `path`, if they do.
pub(super) fn file_label(path: &Path, options: &Options) -> Result<Option<String>> {
    let stem = unpacked_name(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(match options.label.as_deref() {
        Some("file") => Some(stem),
        Some("file-prefix") => stem.split('_').next().map(str::to_owned),
        Some("folder") => (std::path::absolute(path)?.parent().and_then(Path::file_name))
            .map(|name| name.to_string_lossy().into_owned()),
        _ => None,
    })
}

/// Whether FASTA or FASTQ shows that its letters are nucleotides, or the options declare it.
fn has_nucleotides(data: &Data, options: &Options) -> Result<bool> {
    let is_known = options.like.as_ref().is_some_and(|like| like.has_nucleotides);
    let is_shown = || are_nucleotides(&data.alphabet, &data.sequences);
    let bases = Vec::from_iter(data.alphabet.tokens().iter().map(|token| Base::from_token(token)));
    let are_codes = !bases.contains(&None);
    // Primers may hold too many ambiguity codes to show it themselves.
    let has_all = [Base::A, Base::C, Base::G, Base::T].iter().all(|&it| bases.contains(&Some(it)));
    match options.strand {
        _ if is_known => Ok(are_codes || is_shown()),
        None => Ok(options.format == Some(Format::Fasta) && is_shown()),
        Some(_) if are_codes && has_all || is_shown() => Ok(true),
        Some(_) => {
            Err(error!("the tokens are no nucleotides, so they have no use for ").naming("strand"))
        }
    }
}

impl Collector {
    pub(super) fn begin_file(&mut self, label: Option<String>, options: Options) {
        self.file_label = label;
        self.options = options;
        self.rows_before_file = self.rows;
        self.expanded = 0;
    }

    pub(super) fn end_file(&mut self) -> Result<()> {
        self.columns.iter_mut().for_each(|column| column.values.pad(self.ids.len()));
        match self.rows == self.rows_before_file {
            true => Err(error!("the file holds no sequences")),
            false => Ok(()),
        }
    }

    pub(super) fn name_state_columns(&mut self, states: &States) {
        self.state_columns_vary |= self.rows > 0 && states.names != self.states.names;
        self.states = states.clone();
    }

    /// Says what the times of the next events count, or why they have none.
    pub(super) fn time_events(&mut self, scale: Result<TimeScale, &str>) {
        if !self.options.keep_times || self.lacks_times {
            return;
        }
        let reason = match scale {
            Ok(scale) if self.times.get_or_insert(Times::new(scale)).scale == scale => return,
            Ok(_) => "the files have different kinds",
            Err(reason) => reason,
        };
        self.report.note(format!("no times are known, since {reason}"));
        (self.times, self.lacks_times) = (None, true);
    }

    /// The values of an unused column, filled up to the current row.
    pub(super) fn column(&mut self, name: &ColumnName) -> &mut Texts {
        let place = *self.column_places.entry(name.clone()).or_insert(self.columns.len());
        if place == self.columns.len() {
            self.columns.push(ExtraColumn { name: name.0.clone(), values: Texts::default() });
        }
        self.columns[place].values.pad(self.ids.len());
        &mut self.columns[place].values
    }

    /// Gives the next row a value in the unused column `name`, unless it has one.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        let (rows, values) = (self.ids.len(), self.column(&(name.to_owned(), 0)));
        if values.len() == rows {
            values.push(value);
        }
    }

    /// Begins a row, whose tokens follow before the next batch is taken.
    #[inline]
    pub(super) fn row(&mut self, id: Option<&str>, label: &str) {
        self.rows += 1;
        match id {
            Some(id) => self.ids.push(unguarded(id)),
            None => self.ids.push_shown(self.rows),
        }
        self.labels
            .push(self.classes.intern(self.file_label.as_deref().unwrap_or(unguarded(label))));
    }

    pub(crate) fn has_rows(&self) -> bool {
        !self.ids.is_empty()
    }

    /// Whether only the whole input shows which spelling look-alikes get, since no model does.
    pub(crate) fn needs_whole_input(&self) -> bool {
        self.options.letter_case == Some(LetterCase::Merge)
            && !(self.options.like.is_some() && self.options.has_named_states())
    }

    /// The rows since the last call.
    pub(crate) fn take(&mut self) -> Result<Data> {
        let options = &self.options;
        let have_moved = options.collapse || options.gaps == Some(InnerGaps::Drop);
        let has_positions = !have_moved && !self.state_columns_vary;
        let mut data = Data {
            // A weight column that only some of the files have is of no use.
            weights: Some(take(&mut self.weights)).filter(|all| all.len() == self.ids.len()),
            ids: take(&mut self.ids),
            times: self.times.take(),
            label_column: self.label_column.clone(),
            weight_column: self.weight_column.clone(),
            positions: if has_positions { self.states.positions.clone() } else { Vec::new() },
            ..Data::default()
        };
        for ExtraColumn { name, values } in &mut self.columns {
            values.pad(data.ids.len());
            data.columns.push(ExtraColumn { name: name.clone(), values: take(values) });
        }
        *data.layout.options = Options { like: None, ..options.clone() };
        data.layout.columns.clone_from(&self.states.names);
        data.layout.channel_names.clone_from(&self.states.channels);
        let gaps = names::states(take(&mut self.tokens), &mut data, &mut self.lint)?;
        if options.has_named_states() {
            data.layout.odd_names =
                data.states().iter().filter(|it| is_placeholder(it)).cloned().collect();
        }
        self.has_nucleotides = self.has_nucleotides || has_nucleotides(&data, options)?;
        data.layout.has_nucleotides = self.has_nucleotides;
        // Nothing fills the names of files or FASTA headers with markers.
        let are_cells = self.file_label.is_none() && options.format != Some(Format::Fasta);
        let lint = are_cells.then_some(&mut self.lint);
        let labels =
            names::labels(&take(&mut self.classes), &take(&mut self.labels), options, lint);
        self.unlabelled += labels.of_row.iter().filter(|label| label.is_none()).count();
        self.has_labels |= !labels.classes.is_empty();
        data.labels = Some(labels).filter(|labels| !labels.classes.is_empty());
        self.lint.check(&data, options)?;
        self.report_on(data.sequences.iter().filter(|row| row.is_empty()).count(), gaps);
        Ok(Data {
            description: self.report.description.clone(),
            notes: self.report.notes(),
            ..data
        })
    }

    fn report_on(&mut self, empty_rows: usize, gaps: usize) {
        let (options, report) = (&self.options, &mut self.report);
        report.count("empty sequences", empty_rows);
        for (marker, _) in &self.lint.markers {
            let what = format!("{marker:?} is read as an empty cell");
            report.note(or_else(&what, Setting::on("keep_na"), "makes it a name"));
        }
        if self.has_labels || options.label.is_some() {
            report.count("rows without a label", take(&mut self.unlabelled));
        }
        if options.gaps.is_none() {
            let what = format!("gaps kept as the token {GAP}");
            report.count(or_else(&what, Setting::to("gaps", "drop"), "leaves them out"), gaps);
        }
        let has_gaps = gaps > 0 || matches!(options.format, Some(Format::Wide | Format::Spells));
        let phrases = [
            self.has_nucleotides.then(|| "the letters are nucleotides (DNA or RNA)".into()),
            options.split.as_ref().map(ToString::to_string),
            (options.runs == Some(true)).then(|| "run lengths are expanded".into()),
            options.itemsets.map(|how| format!("simultaneous items: {how}")),
            has_gaps.then(|| match options.gaps.unwrap_or(InnerGaps::Keep) {
                InnerGaps::Keep => format!("a gap is the token {GAP}"),
                InnerGaps::Drop => "gaps are left out".into(),
                InnerGaps::Refuse => "gaps are refused".into(),
            }),
            options.collapse.then(|| "repeats are collapsed".into()),
            options.label.as_ref().map(|label| format!("labels from {}", quoted(label))),
        ];
        phrases.into_iter().flatten().for_each(|phrase| report.describe(phrase));
    }
}

//! The rows that a classifier is fitted on or scored on, with the cases that they come from.

use std::borrow::Cow;
use std::collections::BTreeSet;

use seqlore::events::Prefix;
use seqlore::io::{Data, ExtraColumn, Labels};
use seqlore::{Alphabet, Sequences, labels};

/// One row in the making.
pub(super) struct Piece<'a> {
    pub(super) case: usize,
    pub(super) prefix: Prefix,
    pub(super) class: Option<&'a str>,
}

/// Whole cases or their prefixes. Those of one case stand together, the shortest first.
#[derive(Debug)]
pub(crate) struct Part<'a> {
    pub(crate) data: Cow<'a, Data>,
    /// Each row's case and its number of events. They are empty if the rows are the input's own.
    pub(crate) cases: Vec<usize>,
    pub(crate) events: Vec<usize>,
}

impl<'a> Part<'a> {
    pub(super) fn whole(data: &'a Data) -> Self {
        Self { data: Cow::Borrowed(data), cases: Vec::new(), events: Vec::new() }
    }

    /// The `pieces` as data of their own, which knows only the tokens and classes that they have.
    /// Only cases that `are_whole` keep their times.
    pub(super) fn cut(whole: &Data, pieces: &[Piece], are_whole: bool) -> Self {
        let cases: Vec<usize> = pieces.iter().map(|piece| piece.case).collect();
        let mut data = beside(whole, &cases);
        let tokens = |piece: &Piece| &whole.sequences[piece.case][piece.prefix.tokens.clone()];
        data.sequences = pieces.iter().map(tokens).collect();
        data.alphabet = narrowed(&whole.alphabet, &mut data.sequences);
        let times = whole.times.as_ref().filter(|_| are_whole);
        data.times = times.map(|times| times.select(&whole.sequences, &cases));

        let names =
            Vec::from_iter(BTreeSet::from_iter(pieces.iter().filter_map(|piece| piece.class)));
        let of_row = pieces.iter().map(|piece| names.binary_search(&piece.class?).ok()).collect();
        let classes: Vec<String> = names.into_iter().map(String::from).collect();
        data.labels = (!classes.is_empty()).then_some(Labels { classes, of_row });
        let events = pieces.iter().map(|piece| piece.prefix.events).collect();
        Self { data: Cow::Owned(data), cases, events }
    }

    /// Writes `test` in this part's tokens and classes. Those that only it has come last, so that
    /// they change the number of none that a fit sees.
    pub(crate) fn adopt(&mut self, test: &mut Self) {
        let (ours, theirs) = (self.data.to_mut(), test.data.to_mut());
        theirs.alphabet.tokens().iter().for_each(|token| _ = ours.alphabet.intern(token));
        ours.alphabet.adopt(&theirs.alphabet, &mut theirs.sequences);
        theirs.alphabet = ours.alphabet.clone();
        if let (Some(ours), Some(theirs)) = (&mut ours.labels, &mut theirs.labels) {
            let mut classes = Alphabet::from(ours.classes.clone());
            for class in theirs.of_row.iter_mut().flatten() {
                *class = classes.intern(&theirs.classes[*class]) as usize;
            }
            ours.classes = classes.into();
            theirs.classes.clone_from(&ours.classes);
        }
    }

    /// Whether `row` is the longest of its case.
    pub(crate) fn is_longest(&self, row: usize) -> bool {
        self.cases.is_empty() || self.cases.get(row + 1) != Some(&self.cases[row])
    }

    /// The longest row of each case.
    pub(crate) fn longest(&self) -> Data {
        self.select(&Vec::from_iter((0..self.cases.len()).filter(|&row| self.is_longest(row))))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Data {
        let whole = &*self.data;
        let mut data = beside(whole, rows);
        data.alphabet = whole.alphabet.clone();
        data.sequences = whole.sequences.select(rows);
        data.labels = whole.labels.as_ref().map(|all| Labels {
            classes: all.classes.clone(),
            of_row: labels::select(&all.of_row, rows),
        });
        data
    }

    /// A number for each row's case. It follows from the case's rows and not from its place in the
    /// input, so that the folds do too.
    pub(crate) fn case_numbers(&self) -> Vec<usize> {
        let Data { sequences, labels, weights, .. } = &*self.data;
        let content = |&row: &usize| {
            let label = labels.as_ref().map(|labels| labels.of_row[row]);
            (&sequences[row], label, weights.as_ref().map(|weights| weights[row].to_bits()))
        };
        let rows = Vec::from_iter(0..self.cases.len());
        let mut cases: Vec<&[usize]> =
            rows.chunk_by(|&a, &b| self.cases[a] == self.cases[b]).collect();
        cases.sort_by(|a, b| a.iter().map(content).cmp(b.iter().map(content)));
        let mut numbers = vec![0; rows.len()];
        for (number, rows) in cases.into_iter().enumerate() {
            rows.iter().for_each(|&row| numbers[row] = number);
        }
        numbers
    }
}

/// All that travels beside the sequences and labels of some `rows`, which may repeat.
fn beside(whole: &Data, rows: &[usize]) -> Data {
    let column = |ExtraColumn { name, values }: &ExtraColumn| ExtraColumn {
        name: name.clone(),
        values: rows.iter().map(|&row| &values[row]).collect(),
    };
    let mut data = Data::default();
    data.ids = rows.iter().map(|&row| &whole.ids[row]).collect();
    data.weights = whole.weights.as_ref().map(|weights| labels::select(weights, rows));
    data.columns = whole.columns.iter().map(column).collect();
    data.label_column.clone_from(&whole.label_column);
    data.weight_column.clone_from(&whole.weight_column);
    data.layout.clone_from(&whole.layout);
    data.description.clone_from(&whole.description);
    data.notes.clone_from(&whole.notes);
    data
}

/// The tokens of `alphabet` that occur in `rows`, which are renumbered to match.
fn narrowed(alphabet: &Alphabet, rows: &mut Sequences) -> Alphabet {
    let mut occurs = vec![false; alphabet.len()];
    rows.symbols().iter().for_each(|&symbol| occurs[symbol as usize] = true);
    let tokens = alphabet.tokens().iter().zip(occurs).filter(|it| it.1).map(|it| it.0.clone());
    let narrow = Alphabet::from(Vec::from_iter(tokens));
    narrow.adopt(alphabet, rows);
    narrow
}

//! `seqlore predict`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use seqlore::io::{Data, Texts};
use seqlore::{Labeller, Model};
use serde::{Serialize, Serializer};

use crate::input::InputArgs;
use crate::session::Session;
use crate::table::ResultTable;
use crate::terminal::{self, count, heading, percent};

const EXAMPLES: &str = "\
Examples:
  seqlore predict model.slm new.txt -o predictions.csv
  cat new.txt | seqlore predict model.slm - -o -        rows flow through as they come";
const ROWS_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file from train --save or cluster --save
    model: PathBuf,
    #[command(flatten)]
    input: InputArgs,
}

/// What is kept of the batches: totals, and the rows that will be printed.
#[derive(Default)]
struct Tally {
    sizes: Vec<usize>,
    unknown: usize,
    ids: Texts,
    labels: Vec<usize>,
    unknown_rows: Vec<usize>,
}

#[derive(Serialize)]
struct Fields<'a> {
    ids: &'a Texts,
    predictions: Named<'a>,
    /// The places, from 0, of the rows in which the model knows no token.
    unknown: &'a [usize],
}

/// Classes as strings, or clusters as numbers from 1.
struct Named<'a>(&'a [usize], Option<&'a [String]>);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            Some(classes) => serializer.collect_seq(self.0.iter().map(|&class| &classes[class])),
            None => serializer.collect_seq(self.0.iter().map(|cluster| cluster + 1)),
        }
    }
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    session.check_outputs([], &args.input, [args.model.as_path()])?;
    let model = session.reading(|| Model::load(&args.model))?;
    let (names, classes) = (model.fitted.label_names(), model.fitted.classes());
    let columns: &[&str] = match classes {
        Some(_) => &["prediction", "score", "no_known_token"],
        None => &["cluster", "no_known_token"],
    };
    let mut table = session.output().map(ResultTable::create).transpose()?;
    let mut tally = Tally { sizes: vec![0; names.len()], ..Tally::default() };
    let kept = if session.wants_json() { usize::MAX } else { ROWS_SHOWN };
    let mut near_matches = BTreeSet::new();

    let predict = |mut data: Data| {
        let rows = std::mem::take(&mut data.sequences);
        Ok((model.predict(&data.alphabet, rows, session.context())?, data))
    };
    args.input.map_batches(session, model.layout.as_ref(), predict, |(found, data)| {
        if let Some(layout) = &model.layout {
            near_matches.extend(layout.near_matches(&data.alphabet, &model.alphabet));
        }
        for (row, id) in data.ids.iter().enumerate() {
            tally.sizes[found.labels[row]] += 1;
            tally.unknown += usize::from(found.unknown[row]);
            if tally.labels.len() < kept {
                tally.unknown_rows.extend(found.unknown[row].then_some(tally.labels.len()));
                tally.ids.push(id);
                tally.labels.push(found.labels[row]);
            }
        }
        let Some(table) = &mut table else { return Ok(()) };
        session.writing(|| {
            table.append(&data, columns, |writer, row| {
                writer.text(&names[found.labels[row]])?;
                found.scores.iter().try_for_each(|scores| writer.number(scores[row]))?;
                writer.number(u8::from(found.unknown[row]))
            })
        })
    })?;
    near_matches.into_iter().take(ROWS_SHOWN).for_each(|note| session.note(note.to_string()));
    table.iter().filter_map(ResultTable::note).for_each(|note| session.note(note));
    session.writing(|| table.map(ResultTable::finish).transpose())?;

    if tally.unknown > 0 {
        let rows = count(tally.unknown, "row");
        session.note(format!("the model knows no token of {rows}; such rows are flagged, and their labels are guesses"));
    }
    let predictions = Named(&tally.labels, classes);
    let fields = || Fields { ids: &tally.ids, predictions, unknown: &tally.unknown_rows };
    session.finish(fields, || summary(&tally, &names, columns[0], session.output().is_some()))
}

fn summary(tally: &Tally, names: &[String], column: &str, is_written: bool) -> String {
    let rows: usize = tally.sizes.iter().sum();
    let sizes =
        (names.iter().zip(&tally.sizes).filter(|(_, size)| **size > 0)).map(|(name, &size)| {
            vec![name.clone(), size.to_string(), percent(size as f64 / rows as f64)]
        });
    let mut parts =
        vec![heading(&count(rows, "sequence")), terminal::table(&[column, "rows", "share"], sizes)];
    if !is_written {
        let first = tally.ids.iter().zip(&tally.labels).enumerate().map(|(row, (id, &label))| {
            let flag = if tally.unknown_rows.contains(&row) { "no known token" } else { "" };
            vec![id.to_owned(), names[label].clone(), flag.to_owned()]
        });
        let more = if rows > ROWS_SHOWN { "… -o FILE writes every row." } else { "" };
        parts.push(terminal::table(&["id", column, ""], first) + more);
    }
    parts.join("\n")
}

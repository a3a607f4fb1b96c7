//! `seqlore train`: fits a classifier, saves it, and shows what it relies on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqlore::{Explanation, Note, Topic};
use seqlore_tasks::running::Giveaway;
use seqlore_tasks::train::{Outcome, Request};

use crate::input::InputArgs;
use crate::report::ReportArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::terminal::{fit, heading, read_as, safe, table};

const EXAMPLES: &str = "\
Examples:
  seqlore train labelled.txt --save model.slm
  seqlore train visits.csv --label outcome --method tree --save rules.slm
  seqlore train log.xes --target next --save next.slm
  seqlore train labelled.txt --method reference --select gahc --save model.slm -o references.csv";

/// The summary shares this many lines among the classes.
const SHOWN: usize = 30;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Save the model, for predict
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let request = &args.request.0;
    request.check()?;
    let outputs = args.save.as_deref().into_iter().chain(args.report.outputs()?);
    session.check_outputs(outputs, &args.input, request.classifier.measure.costs_file())?;
    let data = args.input.with_times(args.report.is_wanted()).read(session)?;
    if args.save.is_none() {
        let text = "the model will be described and not kept; --save MODEL keeps it";
        session.notes([&Note::new(Topic::Output, text)]);
    }
    let outcome = request.run(&data, session.context())?;
    session.notes(&outcome.notes);

    args.report.write(&outcome.shown(), &args.input, outcome.method, session, |on| {
        on.with_caution(outcome.giveaway.as_ref().and(outcome.notes.first()))
            .classifier(Some(&outcome.fitted), None)
    })?;
    if let Some(path) = &args.save {
        let model = outcome.model(session.context());
        session.writing(|| model.save(path))?;
    }
    if let Some(path) = session.output() {
        session.writing(|| write_evidence(path, &outcome, session))?;
    }
    session.finish(&outcome, || summary(&outcome, &read_as(&data)))
}

fn summary(outcome: &Outcome, read_as: &str) -> String {
    let Outcome { method, sequences, classes, explanation, .. } = outcome;
    let prefixes = outcome.prefixes.map_or(String::new(), |count| format!(" as {count} prefixes"));
    let title = format!("{method}: {sequences} sequences{prefixes}, {} classes", classes.len());
    let title = caution(outcome.giveaway.as_ref()) + &heading(&title);
    let choices = explanation.choices.iter().map(|(name, value)| safe(&format!("{name}: {value}")));
    let body = match &outcome.rules {
        Some(rules) => {
            rules.lines().map(|line| fit(line, 0) + "\n").collect::<String>()
                + seqlore::mining::LEGEND
        }
        None => evidence_table(explanation, classes),
    };
    format!("{title}\n{read_as}\n{}\n\n{body}", choices.collect::<Vec<_>>().join("\n"))
}

/// The line that opens a summary if a late event gives the label away. A note has the details.
pub(crate) fn caution(giveaway: Option<&Giveaway>) -> String {
    giveaway.map_or(String::new(), |Giveaway { event, .. }| {
        heading(&format!("Caution: the late event {event:?} gives the label away; see --first."))
            + "\n\n"
    })
}

fn evidence_table(explanation: &Explanation, classes: &[String]) -> String {
    let each = (SHOWN / classes.len()).clamp(1, 5);
    let lines =
        classes.iter().zip(&explanation.classes).take(SHOWN).flat_map(|(class, features)| {
            let features = features.iter().take(each);
            features.map(|one| vec![class.clone(), weight(one.weight), one.feature.clone()])
        });
    let more = if classes.len() > SHOWN { "More classes: -o FILE lists them all.\n" } else { "" };
    let table = table(&["class", "weight", "feature"], lines);
    format!("{table}{more}\nThese are {}", safe(&explanation.legend))
}

/// Some weights are counts.
fn weight(weight: f64) -> String {
    if weight.fract() == 0.0 { weight.to_string() } else { format!("{weight:.3}") }
}

fn write_evidence(path: &Path, outcome: &Outcome, session: &Session) -> Result<()> {
    let mut out = session.create_csv(path)?;
    out.row(["class", "weight", "feature"])?;
    for (class, features) in outcome.classes.iter().zip(&outcome.explanation.classes) {
        for evidence in features {
            out.text(class)?;
            out.number(evidence.weight as f32)?;
            out.row([&evidence.feature])?;
        }
    }
    session.finish_csv(out)
}

//! `seqlore train`: fits a classifier, saves it, and shows what it relies on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqlore::classification::{Explanation, MethodModel};
use seqlore::io::{CsvWriter, Labelled};
use seqlore::{Classes, Classifier, Fitted, Model};
use serde::Serialize;

use crate::classifier::ClassifierArgs;
use crate::input::{InputArgs, labelled};
use crate::report::ReportArgs;
use crate::session::Session;
use crate::terminal::{fit, heading, read_as, safe, table};

const EXAMPLES: &str = "\
Examples:
  seqlore train labelled.txt --save model.slm
  seqlore train visits.csv --label outcome --method tree --save rules.slm
  seqlore train labelled.txt --method reference --select gahc --save model.slm -o references.csv";

/// The features of each class in the JSON and in the table of `-o`.
const LISTED: usize = 20;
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
    classifier: ClassifierArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
struct Fields<'a> {
    method: &'a str,
    sequences: usize,
    classes: &'a [String],
    explanation: &'a Explanation,
    notes: &'a [String],
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let save = args.save.as_deref();
    let outputs = save.into_iter().chain(args.report.outputs()?);
    session.check_outputs(outputs, &args.input, args.classifier.costs())?;
    let data = args.input.read(session)?;
    let mut alphabet = data.alphabet.clone();
    let (method, context) =
        (args.classifier.method(&mut alphabet)?, &args.classifier.context(session));
    let Labelled { classes, rows, labels, weights, .. } = labelled(&data, session)?;
    if save.is_none() {
        session.note("the model will be described and not kept; --save MODEL keeps it");
    }
    let model = method.fit(&rows, &labels, weights.as_deref(), context)?;

    let (name, notes) = (model.name(), model.notes());
    let notes = Vec::from_iter(notes.iter().map(|note| crate::spelling::with_flags(&note.message)));
    notes.iter().for_each(|note| session.note(note));
    let explanation = model.explain(&data.alphabet, LISTED);
    let body = match &model {
        MethodModel::Tree(tree) => {
            let rules = tree.rules(&data.alphabet, |class| classes[class].clone());
            rules.lines().map(|line| fit(line, 0) + "\n").collect::<String>()
                + seqlore::mining::LEGEND
        }
        _ => evidence_table(&explanation, classes),
    };

    args.report
        .write((&data, &args.input), name, session, |on| on.classifier(Some(&model), None))?;
    if let Some(path) = save {
        let mut parameters = args.classifier.parameters(&method);
        parameters.retain(|(flag, _)| explanation.choices.iter().all(|(name, _)| name != flag));
        parameters.extend(explanation.choices.iter().cloned());
        let mut model = Model::of(Fitted::Classifier(Classes::new(model, classes)), &data, context);
        (model.parameters, model.alphabet) = (parameters, alphabet);
        session.writing(|| model.save(path))?;
    }
    if let Some(path) = session.output() {
        session.writing(|| write_evidence(path, &explanation, classes))?;
    }

    let sequences = labels.len();
    let fields =
        || Fields { method: name, sequences, classes, explanation: &explanation, notes: &notes };
    session.finish(fields, || {
        let title = heading(&format!("{name}: {sequences} sequences, {} classes", classes.len()));
        let choices =
            explanation.choices.iter().map(|(name, value)| safe(&format!("{name}: {value}")));
        format!("{title}\n{}\n{}\n\n{body}", read_as(&data), choices.collect::<Vec<_>>().join("\n"))
    })
}

fn evidence_table(explanation: &Explanation, classes: &[String]) -> String {
    let each = (SHOWN / classes.len()).clamp(1, 5);
    let lines =
        classes.iter().zip(&explanation.classes).take(SHOWN).flat_map(|(class, features)| {
            let features = features.iter().take(each);
            features
                .map(|one| vec![class.clone(), format!("{:.3}", one.weight), one.feature.clone()])
        });
    let more = if classes.len() > SHOWN { "More classes: -o FILE lists them all.\n" } else { "" };
    let table = table(&["class", "weight", "feature"], lines);
    format!("{table}{more}\nThese are {}", safe(&explanation.legend))
}

fn write_evidence(path: &Path, explanation: &Explanation, classes: &[String]) -> Result<()> {
    let mut out = CsvWriter::create(path)?;
    out.row(["class", "weight", "feature"])?;
    for (class, features) in classes.iter().zip(&explanation.classes) {
        for evidence in features {
            out.text(class)?;
            out.number(evidence.weight as f32)?;
            out.row([&evidence.feature])?;
        }
    }
    Ok(out.finish()?)
}

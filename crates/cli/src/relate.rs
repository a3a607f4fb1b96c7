//! `seqlore relate`.

use std::path::Path;

use anyhow::Result;
use seqlore::io::Data;
use seqlore::relate::{Effect, Tree};
use seqlore::report::p_value;
use seqlore_tasks::relate::{Outcome, Request};

use crate::costs;
use crate::input::InputArgs;
use crate::report::ReportArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::terminal::{self, count, fit, heading};

const EXAMPLES: &str = "\
Examples:
  seqlore relate wide.csv --states m1..m72 --measure om --by sex            one covariate
  seqlore relate wide.csv --states m1..m72 --measure om --by sex region     alone and together
  seqlore relate wide.csv --states m1..m72 --by sex region --tree --report tree.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("by", |by| by.num_args(1..)))]
pub(crate) struct Args {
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
    let inputs = args.report.inputs().chain(request.measure.costs_file());
    session.check_outputs(args.report.outputs()?, &args.input, inputs)?;
    let data = args.input.read(session)?;
    // On a thread of the pool, no parallel step waits for a sleeping caller to wake.
    let outcome = rayon::scope(|_| request.run(&data, session.context()))?;
    session.notes(&outcome.notes);
    let method = format!("{} permutations, on {}", outcome.permutations, outcome.measure);
    args.report.write(&data, &args.input, &method, session, |on| outcome.report(&on))?;
    if let Some(path) = session.output() {
        session.writing(|| write_table(path, &outcome, session))?;
    }
    session.finish(&outcome, || summary(&outcome, &data))
}

fn write_table(path: &Path, outcome: &Outcome, session: &Session) -> Result<()> {
    let mut table = session.create_csv(path)?;
    table.row([
        "column",
        "test",
        "rows",
        "degrees_of_freedom",
        "pseudo_f",
        "pseudo_r2",
        "p_value",
    ])?;
    let mut lines =
        Vec::from_iter(outcome.tests.iter().map(|one| ("alone", one.rows, &one.effect)));
    if let Some(joint) = &outcome.together {
        lines.extend(joint.effects.iter().map(|effect| ("added", joint.rows, effect)));
        lines.push(("together", joint.rows, &joint.total));
    }
    for (test, rows, effect) in lines {
        table.text(&effect.column)?;
        table.text(test)?;
        table.number(rows)?;
        table.number(effect.degrees_of_freedom)?;
        match effect.pseudo_f {
            Some(pseudo_f) => table.number(pseudo_f)?,
            None => table.text("")?,
        }
        table.number(effect.pseudo_r2)?;
        table.number(effect.p_value)?;
        table.end_row()?;
    }
    session.finish_csv(table)
}

fn summary(outcome: &Outcome, data: &Data) -> String {
    let alone = Vec::from_iter(outcome.tests.iter().map(|test| &test.effect));
    let mut lines = Vec::new();
    if let Some(best) = alone.iter().max_by(|a, b| a.pseudo_r2.total_cmp(&b.pseudo_r2)) {
        lines.push(heading(&format!(
            "{} explains{} {:.1}% of the discrepancy between {}, with a p-value of {}",
            best.column,
            if alone.len() > 1 { " most:" } else { "" },
            100.0 * best.pseudo_r2,
            count(outcome.sequences, "sequence"),
            p_value(best.p_value)
        )));
    }
    let permutations = count(outcome.permutations, "permutation");
    lines.push(format!("Distance: {}; {permutations}", outcome.measure));
    lines.push(terminal::read_as(data) + "\n");
    lines.push(effects("on its own", alone.iter().map(|effect| (&effect.column[..], *effect))));
    if let [only] = &outcome.tests[..] {
        let groups = only.groups.iter().map(|group| {
            vec![group.value.clone(), group.rows.to_string(), format!("{:.3}", group.discrepancy)]
        });
        lines.push(terminal::table(&[&only.effect.column, "rows", "discrepancy"], groups));
    }
    if let Some(joint) = &outcome.together {
        let added = joint.effects.iter().map(|effect| (&effect.column[..], effect));
        lines.push(effects("added to the others", added.chain([("(all together)", &joint.total)])));
    }
    lines.extend(outcome.tree.iter().flat_map(tree));
    lines.extend(costs::learned(&outcome.costs));
    lines.join("\n")
}

fn effects<'a>(title: &str, effects: impl Iterator<Item = (&'a str, &'a Effect)>) -> String {
    let line = |(name, effect): (&str, &Effect)| {
        let pseudo_f = effect.pseudo_f.map_or("-".into(), |value| format!("{value:.2}"));
        vec![name.into(), pseudo_f, format!("{:.4}", effect.pseudo_r2), p_value(effect.p_value)]
    };
    terminal::table(&[title, "pseudo F", "pseudo R²", "p"], effects.map(line))
}

fn tree(tree: &Tree) -> Vec<String> {
    let leaves = tree.nodes.iter().filter(|node| node.split.is_none()).count();
    let mut lines = vec![heading(&match leaves {
        1 => "The tree found no split that passes its limits".into(),
        _ => format!("A tree of {leaves} leaves explains {:.1}%", 100.0 * tree.pseudo_r2),
    })];
    for node in &tree.nodes {
        let name = node.branch.as_ref().map_or("all".into(), ToString::to_string);
        let mut facts = format!("{}, discrepancy {:.2}", count(node.rows, "row"), node.discrepancy);
        facts.extend(node.split.as_ref().map(|split| format!("; split R² {:.3}", split.pseudo_r2)));
        let indent = "  ".repeat(node.depth);
        lines.push(format!("{indent}{}  ({facts})", fit(&name, indent.len() + facts.len() + 4)));
    }
    lines.push(String::new());
    lines
}

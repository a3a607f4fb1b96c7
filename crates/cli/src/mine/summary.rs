//! What `mine` prints for a person.

use seqlore::mining::{Gaps, Keep, LEGEND};
use seqlore_tasks::mine::{ClassEvidence, Outcome, Pattern};

use crate::terminal;

/// With more classes, the summary shows only the leading one beside the rest.
const CLASS_COLUMNS: usize = 5;

/// The first `shown` findings in so many `rows`; or patterns, if there are none or `all` are wanted.
pub(super) fn text(outcome: &Outcome, rows: usize, shown: usize, all: bool) -> String {
    let (count, classes) = (outcome.patterns().len(), outcome.classes());
    match count {
        0 if outcome.is_telling => {
            return "No pattern tells the classes apart by more than chance.".into();
        }
        0 if outcome.truncated => {
            return "The search was cut short before any pattern; set or lower --max-length."
                .into();
        }
        0 => return "No pattern meets these limits; lower --min-support or --min-length.".into(),
        _ => {}
    }
    let findings = outcome.findings().count();
    let shows_findings = findings > 0 && !all;
    let (title, table, listed) = match shows_findings {
        true => (
            findings_title(outcome, rows),
            table(outcome, outcome.findings().take(shown)),
            findings,
        ),
        false => (title(outcome, rows), table(outcome, outcome.patterns().take(shown)), count),
    };
    let mut text = format!("{}\n\n{table}\n", terminal::heading(&title));
    text += match outcome.gaps {
        Gaps { max: Some(0), .. } | Gaps { min: 0, max: None, .. } => LEGEND,
        _ => "a …1-3… b: b comes after a, with 1 to 3 tokens between them.",
    };
    if let Some(limit) = outcome.max_wait {
        text += &format!("\nEach event of a pattern comes within {limit} of the one before.");
    }
    if !classes.is_empty() {
        text += "\nA class's figure is the share of its rows. ";
        text += match outcome.is_telling {
            true => "p allows for every pattern that the search could have found.",
            false => "p is from a chi-squared test; q allows for the number of patterns.",
        };
    }
    if let Some(hidden @ 1..) = listed.checked_sub(shown) {
        text += &format!("\n{hidden} more: see them with --show N, -o FILE or --json.");
    }
    if shows_findings && findings < count {
        text += "\nPatterns that repeat a finding, or have q above 0.05, are left out: see them with --show-all.";
    }
    // The labels reorder the patterns, but do not choose them.
    if !classes.is_empty() && outcome.is_top {
        text += "\nRarer patterns were not tested, and may tell the classes apart better: try --telling.";
    }
    text
}

fn table<'a>(outcome: &Outcome, patterns: impl Iterator<Item = Pattern<'a>>) -> String {
    let classes = outcome.classes();
    let mut header = vec!["pattern", "support", "share"];
    match classes.len() {
        0 => {}
        1..=CLASS_COLUMNS => header.extend(classes.iter().map(String::as_str).chain(["p"])),
        _ => header.extend(["class", "in class", "in rest", "p"]),
    }
    header.extend((!classes.is_empty() && !outcome.is_telling).then_some("q"));
    let lines = patterns.map(|pattern| {
        let support = ((pattern.support * 10.0).round() / 10.0).to_string();
        let mut cells =
            vec![pattern.text(), support, percent(pattern.support, outcome.total_weight)];
        cells.extend(
            pattern.evidence.into_iter().flat_map(|evidence| class_cells(evidence, outcome)),
        );
        cells
    });
    terminal::table(&header, lines)
}

fn findings_title(outcome: &Outcome, rows: usize) -> String {
    let findings = terminal::count(outcome.findings().count(), "finding");
    match outcome.is_telling {
        true => format!("{findings} on the classes in {rows} sequences"),
        false => format!(
            "{findings} on the classes, among {}",
            mined(outcome, rows).replacen("The", "the", 1)
        ),
    }
}

fn title(outcome: &Outcome, rows: usize) -> String {
    let order =
        if outcome.classes().is_empty() { "" } else { ", by how well they tell the classes apart" };
    mined(outcome, rows) + order
}

fn mined(outcome: &Outcome, rows: usize) -> String {
    let count = outcome.patterns().len();
    let kind = match outcome.keep {
        Keep::Closed => "closed ",
        Keep::Maximal => "maximal ",
        _ => "",
    };
    let noun = if count == 1 { "pattern" } else { "patterns" };
    let mut title = match outcome.is_top {
        true => format!("The {count} most frequent {kind}{noun} in {rows} sequences"),
        false => format!("{count} {kind}{noun} in {rows} sequences"),
    };
    if outcome.truncated {
        title += " (cut short)";
    }
    title
}

fn class_cells(evidence: ClassEvidence, outcome: &Outcome) -> Vec<String> {
    let ClassEvidence { supports, class, p, q, .. } = evidence;
    let sizes = outcome.class_sizes();
    let mut cells: Vec<String> =
        supports.iter().zip(sizes).map(|(&hits, &size)| percent(hits, size)).collect();
    if sizes.len() > CLASS_COLUMNS {
        let rest =
            percent(supports.sum() - supports[class], sizes.iter().sum::<f64>() - sizes[class]);
        cells = vec![outcome.classes()[class].clone(), cells.swap_remove(class), rest];
    }
    cells.extend([Some(p), q].into_iter().flatten().map(|value| match value {
        0.001.. => format!("{value:.3}"),
        1e-300.. => format!("{value:.0e}"),
        _ => "<1e-300".to_owned(),
    }));
    cells
}

fn percent(part: f64, whole: f64) -> String {
    terminal::percent(part / whole.max(f64::MIN_POSITIVE))
}

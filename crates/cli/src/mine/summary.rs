//! What `mine` prints for a person.

use seqlore::mining::{Gaps, Keep, LEGEND};
use seqlore_tasks::mine::{ClassEvidence, Outcome};

use crate::terminal;

/// With more classes, the summary shows only the leading one beside the rest.
const CLASS_COLUMNS: usize = 5;

/// The first `shown` patterns of those in so many `rows`.
pub(super) fn text(outcome: &Outcome, rows: usize, shown: usize) -> String {
    let (count, classes) = (outcome.patterns().len(), outcome.classes());
    match count {
        0 if outcome.truncated => {
            return "The search was cut short before any pattern; set or lower --max-length."
                .into();
        }
        0 => return "No pattern meets these limits; lower --min-support or --min-length.".into(),
        _ => {}
    }
    let mut header = vec!["pattern", "support", "share"];
    match classes.len() {
        0 => {}
        1..=CLASS_COLUMNS => header.extend(classes.iter().map(String::as_str).chain(["p", "q"])),
        _ => header.extend(["class", "in class", "in rest", "p", "q"]),
    }
    let lines = outcome.patterns().take(shown).map(|pattern| {
        let support = ((pattern.support * 10.0).round() / 10.0).to_string();
        let mut cells =
            vec![pattern.text(), support, percent(pattern.support, outcome.total_weight)];
        cells.extend(
            pattern.evidence.into_iter().flat_map(|evidence| class_cells(evidence, outcome)),
        );
        cells
    });
    let mut text = format!(
        "{}\n\n{}\n",
        terminal::heading(&title(outcome, rows)),
        terminal::table(&header, lines)
    );
    text += match outcome.gaps {
        Gaps { max: Some(0), .. } | Gaps { min: 0, max: None, .. } => LEGEND,
        _ => "a …1-3… b: b comes after a, with 1 to 3 tokens between them.",
    };
    if !classes.is_empty() {
        text += "\nA class's figure is the share of its rows. p is from a chi-squared test; q \
                 allows for the number of patterns.";
    }
    if let Some(hidden @ 1..) = count.checked_sub(shown) {
        text += &format!("\n{hidden} more: see them with --show N, -o FILE or --json.");
    }
    // The labels reorder the patterns, but do not choose them.
    if !classes.is_empty() && outcome.is_top {
        text += "\nRarer patterns were not tested, and may tell the classes apart better: try a \
                 larger --top with --show 20.";
    }
    text
}

fn title(outcome: &Outcome, rows: usize) -> String {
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
    if !outcome.classes().is_empty() {
        title += ", by how well they tell the classes apart";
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
    cells.extend([p, q].map(|value| match value {
        0.001.. => format!("{value:.3}"),
        1e-300.. => format!("{value:.0e}"),
        _ => "<1e-300".to_owned(),
    }));
    cells
}

fn percent(part: f64, whole: f64) -> String {
    terminal::percent(part / whole.max(f64::MIN_POSITIVE))
}

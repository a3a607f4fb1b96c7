//! Markdown tables of our figures beside the papers'.

use std::fmt::Display;

pub(super) const LEGEND: &str = "A cell with two figures reads ours / the paper's (difference), and \
    is bold if they differ by over 0.05.";
const NOTABLE: f64 = 0.05;

pub(super) struct Markdown {
    title: String,
    header: Vec<String>,
    rows: Vec<String>,
}

impl Markdown {
    pub(super) fn new(title: impl Display, header: impl IntoIterator<Item = impl Display>) -> Self {
        Self { title: title.to_string(), header: Vec::new(), rows: Vec::new() }.and(header)
    }

    /// Adds columns.
    pub(super) fn and(mut self, header: impl IntoIterator<Item = impl Display>) -> Self {
        self.header.extend(header.into_iter().map(|name| name.to_string()));
        self
    }

    pub(super) fn row(&mut self, name: impl Display, cells: impl IntoIterator<Item = String>) {
        let cells = Vec::from_iter(cells);
        if !cells.is_empty() {
            self.rows.push(format!("| {name} | {} |", cells.join(" | ")));
        }
    }

    /// Prints the table, unless the choice of methods left it empty.
    pub(super) fn print(self) {
        if !self.rows.is_empty() {
            let rule = "--:|".repeat(self.header.len() - 1);
            println!("\n### {}\n\n| {} |\n|---|{rule}", self.title, self.header.join(" | "));
            println!("{}", self.rows.join("\n"));
        }
    }
}

/// The mean, which is NaN for no values.
pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    sum / count
}

pub(super) fn figure(value: f64) -> String {
    if value.is_nan() { "n/a".into() } else { format!("{value:.3}") }
}

pub(super) fn beside(ours: f64, paper: Option<f64>) -> String {
    let Some(paper) = paper else { return figure(ours) };
    // Of the figures as printed; adding 0 drops the sign of a negative zero.
    let difference = ((ours * 1e3).round() - (paper * 1e3).round()) / 1e3 + 0.0;
    let pair = format!("{} / {}", figure(ours), figure(paper));
    match difference.abs() {
        gap if gap.is_nan() => format!("**{pair}**"),
        gap if gap > NOTABLE => format!("**{pair} ({difference:+.3})**"),
        _ => format!("{pair} ({difference:+.3})"),
    }
}

/// The numbers of repeats behind some cells: one number, or their range.
pub(super) fn repeats(counts: impl IntoIterator<Item = usize>) -> String {
    let counts = Vec::from_iter(counts);
    match (counts.iter().min(), counts.iter().max()) {
        (Some(least), Some(most)) if least < most => format!("{least}–{most}"),
        (least, _) => least.unwrap_or(&0).to_string(),
    }
}

#[test]
fn large_differences_are_marked() {
    assert_eq!(beside(0.9554, Some(0.969)), "0.955 / 0.969 (-0.014)");
    assert_eq!(beside(0.5, Some(0.449)), "**0.500 / 0.449 (+0.051)**");
    assert_eq!(beside(f64::NAN, Some(0.5)), "**n/a / 0.500**");
    assert_eq!(beside(0.5, None), "0.500");
}

//! Shaded tables.

use std::collections::BTreeSet;

use seqlore_core::{Error, Result, labels, weights};
use seqlore_metrics::Confusion;
use seqlore_relate::{Covariate, CrossTable};

use super::{Plot, noise_last};
use crate::markup::{Markup, markup};
use crate::palette::{INK, MUTED, largest};
use crate::text::{amount, cut, fit, percent, width};

const MOST_LINES: usize = 24;
const LINE: f64 = 24.0;
const WIDEST_LABEL: f64 = 150.0;
/// What one cell shows, and the share, from 0 to 1, by which it is shaded. The default is blank.
#[derive(Default)]
pub(super) struct Cell {
    text: String,
    shade: f64,
    tip: Option<String>,
}

impl Cell {
    pub(super) fn new(text: String, shade: f64) -> Self {
        Self { text, shade, tip: None }
    }

    /// A `count` that is part of a `total`.
    fn count(count: f64, total: f64) -> Self {
        if count <= 0.0 {
            return Self::default();
        }
        Self { text: amount(count), shade: count / total, tip: Some(percent(count / total)) }
    }
}

/// The rows or the columns of a table: those that are shown, then one for all the rest.
struct Side {
    names: Vec<String>,
    /// The line of each of the original things.
    line_of: Vec<usize>,
}

impl Side {
    /// Shows all the things, or the 24 of greatest `interest`.
    fn new(interest: &[f64], name: impl Fn(usize) -> String) -> Self {
        Self::ordered(interest, name, |thing| thing)
    }

    /// As [`new`](Self::new), with a selection put in the order of `key`.
    fn ordered(
        interest: &[f64],
        name: impl Fn(usize) -> String,
        key: impl Fn(usize) -> usize,
    ) -> Self {
        let mut shown: Vec<usize> = (0..interest.len()).collect();
        if shown.len() > MOST_LINES + 1 {
            shown = largest(interest, MOST_LINES);
            shown.sort_by_cached_key(|&thing| (key(thing), thing));
        }
        let mut line_of = vec![shown.len(); interest.len()];
        shown.iter().enumerate().for_each(|(line, &thing)| line_of[thing] = line);
        let rest = interest.len() - shown.len();
        let rest = (rest > 0).then(|| format!("{rest} others"));
        Self { names: shown.into_iter().map(name).chain(rest).collect(), line_of }
    }
}

/// True classes against predicted ones, shaded by the share of each true class. The counts are
/// divided by `repeats`. Of many classes, it shows the 24 that take part in most mistakes.
pub fn confusion(confusion: &Confusion, classes: &[String], repeats: usize) -> Result<Plot> {
    let counts = confusion.counts();
    if counts.len() > classes.len() {
        return Err(Error::data("the confusion matrix has more classes than there are names"));
    }
    let errors = confusion.per_class().into_iter().enumerate().map(|(class, of)| {
        (of.support + of.predicted - 2.0 * counts[class][class]).max(f64::MIN_POSITIVE)
    });
    let side = Side::new(&errors.collect::<Vec<_>>(), |class| classes[class].clone());
    let mut cells = vec![vec![0.0; side.names.len()]; side.names.len()];
    for (counts, &row) in counts.iter().zip(&side.line_of) {
        for (count, &column) in counts.iter().zip(&side.line_of) {
            cells[row][column] += count / repeats.max(1) as f64;
        }
    }
    let cell = |row: usize, column: usize| Cell::count(cells[row][column], cells[row].iter().sum());
    Ok(table("Confusion matrix", [("true", &side.names), ("predicted", &side.names)], cell))
}

/// The percentage of each of the first 24 `clusters` at each of the 24 commonest values.
pub fn percentages(cross: &CrossTable, clusters: &[String]) -> Plot {
    let totals = (0..cross.values.len()).map(|at| cross.counts.iter().map(|line| line[at]).sum());
    let mut shown = largest(&Vec::from_iter(totals), MOST_LINES);
    shown.sort_unstable();
    let values = labels::select(&cross.values, &shown);
    let clusters = &clusters[..clusters.len().min(cross.counts.len()).min(MOST_LINES)];
    let cell = |row: usize, column: usize| match cross.percentages[row][shown[column]] / 100.0 {
        0.0 => Cell::default(),
        share => Cell::new(percent(share), share),
    };
    let title = format!("{} in each cluster", cross.column);
    table(&title, [("cluster", clusters), (&cross.column, &values)], cell)
}

/// The substitution `costs` between the first 24 of some `states`, the dearest darkest.
pub fn costs(states: &[String], costs: &[Vec<f64>]) -> Plot {
    let states = &states[..states.len().min(MOST_LINES)];
    let paid = || costs.iter().flatten().copied().filter(|&cost| cost > 0.0);
    let (least, most) = (paid().fold(f64::INFINITY, f64::min), paid().fold(0.0, f64::max));
    let cell = |row: usize, column: usize| match costs.get(row).and_then(|line| line.get(column)) {
        Some(&cost) if row != column => {
            let shade = (cost - least) / (most - least).max(f64::MIN_POSITIVE);
            Cell::new(format!("{cost:.3}"), 0.6 * shade.clamp(0.0, 1.0))
        }
        _ => Cell::default(),
    };
    table("Substitution costs", [("", states), ("", states)], cell)
}

/// A column's `values` against the `clusters` of the same rows, shaded by the share of each
/// cluster. Many numbers are cut into ranges. Of many clusters, it shows the 24 largest, and of
/// many values, the 24 commonest in those.
pub fn cross_table(
    name: &str,
    values: &[&str],
    clusters: &[usize],
    weights: Option<&[f64]>,
) -> Result<Plot> {
    Error::check_len("values", values.len(), clusters.len())?;
    let weights = weights::or_ones(weights, clusters.len())?;
    let (names, codes) = categories(values);
    let k = labels::count_clusters(clusters);
    let clusters = &noise_last(clusters);
    let column_name = |at: usize| if at < k { (at + 1).to_string() } else { "none".to_owned() };
    let columns = Side::new(&labels::sizes(clusters, &weights), column_name);
    let mut interest = vec![0.0; names.len()];
    for row in (0..codes.len()).filter(|&row| columns.line_of[clusters[row]] < MOST_LINES) {
        interest[codes[row]] += weights[row];
    }
    let main_column = |code: usize| {
        let own = (0..codes.len()).filter(|&row| codes[row] == code);
        let (lines, weights): (Vec<_>, Vec<_>) =
            own.map(|row| (columns.line_of[clusters[row]], weights[row])).unzip();
        labels::argmax(labels::sizes(&lines, &weights))
    };
    let rows = Side::ordered(&interest, |at| names[at].clone(), main_column);
    let mut cells = vec![vec![0.0; columns.names.len()]; rows.names.len()];
    for ((&code, &cluster), weight) in codes.iter().zip(clusters).zip(weights.iter()) {
        cells[rows.line_of[code]][columns.line_of[cluster]] += weight;
    }
    let cell = |row: usize, column: usize| {
        Cell::count(cells[row][column], cells.iter().map(|line| line[column]).sum())
    };
    let sides = [(name, &rows.names[..]), ("cluster", &columns.names)];
    Ok(table(&format!("Clusters by {name}"), sides, cell))
}

/// The names of a column's categories, in order, and each row's. Marks of missing values come last.
fn categories(values: &[&str]) -> (Vec<String>, Vec<usize>) {
    let covariate = Covariate::new("", values.iter().copied()).categories();
    let rows = || values.iter().map(|value| value.trim()).zip(covariate.codes());
    let marks = rows().filter(|(_, code)| code.is_none()).map(|(mark, _)| (mark.is_empty(), mark));
    let marks = Vec::from_iter(BTreeSet::from_iter(marks));
    let mut names = covariate.levels().to_vec();
    let of_mark = |mark: &str| marks.partition_point(|&other| other < (mark.is_empty(), mark));
    let codes = rows().map(|(mark, code)| code.unwrap_or_else(|| names.len() + of_mark(mark)));
    let codes = codes.collect();
    for (is_empty, mark) in &marks {
        names.push(if *is_empty { Covariate::MISSING } else { mark }.to_owned());
    }
    (names, codes)
}

/// A table whose rows and columns each have a title and names.
pub(super) fn table(
    title: &str,
    [(row_name, rows), (column_name, columns)]: [(&str, &[String]); 2],
    cell: impl Fn(usize, usize) -> Cell,
) -> Plot {
    let line = |row: usize| Vec::from_iter((0..columns.len()).map(|column| cell(row, column)));
    let cells = Vec::from_iter((0..rows.len()).map(line));
    let widest = |names: &[String]| names.iter().map(|name| width(name)).fold(0.0, f64::max);
    let left = widest(rows).max(width(row_name) * 1.1).min(WIDEST_LABEL) + 12.0;
    let least = if columns.len() > 8 { 30.0 } else { 42.0 };
    let digits = |column: usize| cells.iter().map(move |line| width(&line[column].text) + 10.0);
    let tight: Vec<f64> = (0..columns.len()).map(|at| digits(at).fold(least, f64::max)).collect();
    let heads = columns.iter().map(|name| width(name).min(WIDEST_LABEL) + 8.0);
    let roomy: Vec<f64> = heads.zip(&tight).map(|(head, tight)| head.max(*tight)).collect();
    let is_upright = roomy.iter().sum::<f64>() <= (tight.iter().sum::<f64>() * 1.25).max(240.0);
    let widths = if is_upright { roomy } else { tight };
    let x_of = |column: usize| left + widths[..column].iter().sum::<f64>();
    let top = 30.0 + if is_upright { 10.0 } else { widest(columns).min(WIDEST_LABEL) };

    let mut body = markup!(
        r#"<g fill="{}" font-style="italic"><text x="{}" y="13">{}</text><text x="{}" y="{}" text-anchor="end">{}</text></g>"#,
        MUTED,
        left,
        fit(column_name, 2.0 * WIDEST_LABEL),
        left - 8.0,
        top - 7.0,
        fit(row_name, WIDEST_LABEL)
    );
    for (column, name) in columns.iter().enumerate() {
        let (x, y) = (x_of(column) + widths[column] / 2.0, top - 7.0);
        body += if is_upright {
            label(markup!(r#"x="{}" y="{}" text-anchor="middle""#, x, y), name)
        } else {
            label(markup!(r#"transform="translate({} {}) rotate(-90)""#, x + 4.0, y), name)
        };
    }
    for (row, name) in rows.iter().enumerate() {
        let y = top + LINE * row as f64;
        body += label(markup!(r#"x="{}" y="{}" text-anchor="end""#, left - 8.0, y + 16.0), name);
        for (column, cell) in cells[row].iter().enumerate() {
            body += shaded(x_of(column), y, widths[column], cell);
        }
    }
    let across = widths.iter().sum::<f64>().max(width(column_name).min(2.0 * WIDEST_LABEL));
    Plot::fixed(title, [left + across + 2.0, top + LINE * rows.len() as f64], body)
}

fn label(place: Markup, name: &str) -> Markup {
    let shown = fit(name, WIDEST_LABEL);
    let tip = (shown != name).then(|| markup!("<title>{}</title>", cut(name, 400)));
    markup!("<text {}>{}{}</text>", place, shown, tip)
}

fn shaded(x: f64, y: f64, across: f64, cell: &Cell) -> Markup {
    let depth = if cell.text.is_empty() { 0.0 } else { 0.06 + 0.94 * cell.shade };
    let [red, green, blue] = [(246.0, 23.0), (248.0, 79.0), (250.0, 124.0)]
        .map(|(light, dark): (f64, f64)| (light + (dark - light) * depth) as u8);
    let fill = format!("#{red:02x}{green:02x}{blue:02x}");
    let (width, height) = (across - 1.0, LINE - 1.0);
    let rect = markup!(
        r#"<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>"#,
        x,
        y,
        width,
        height,
        fill
    );
    if cell.text.is_empty() {
        return rect;
    }
    markup!(
        r#"<g>{}{}<text x="{}" y="{}" text-anchor="middle" fill="{}">{}</text></g>"#,
        cell.tip.as_ref().map(|tip| markup!("<title>{}</title>", tip)),
        rect,
        x + across / 2.0,
        y + 16.0,
        if depth > 0.65 { "#fff" } else { INK },
        cell.text
    )
}

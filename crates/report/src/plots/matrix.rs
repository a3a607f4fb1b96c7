//! Shaded tables of counts.

use std::collections::BTreeMap;

use seqlore_core::{Error, Result, labels, weights};
use seqlore_metrics::Confusion;

use super::{Plot, noise_last};
use crate::markup::{Markup, markup};
use crate::palette::{INK, MUTED, largest};
use crate::text::{amount, cut, fit, percent, width};

const MOST_LINES: usize = 24;
const LINE: f64 = 24.0;
const WIDEST_LABEL: f64 = 150.0;
/// A column of numbers with more values than this is cut into ranges.
const MOST_NUMBERS: usize = 12;
const RANGES: usize = 6;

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
    let share = |row: usize, column: usize| cells[row][column] / cells[row].iter().sum::<f64>();
    Ok(table("Confusion matrix", [("true", &side), ("predicted", &side)], &cells, share))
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
    let share = |row: usize, column: usize| {
        cells[row][column] / cells.iter().map(|line| line[column]).sum::<f64>()
    };
    Ok(table(&format!("Clusters by {name}"), [(name, &rows), ("cluster", &columns)], &cells, share))
}

/// The names of a column's categories, in order, and each row's.
fn categories(values: &[&str]) -> (Vec<String>, Vec<usize>) {
    let name = |text: &str| if text.is_empty() { "(none)".to_owned() } else { text.to_owned() };
    let mut code_of: BTreeMap<&str, usize> = BTreeMap::new();
    values.iter().for_each(|value| *code_of.entry(value).or_default() += 1);
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let mut numbers: Vec<_> =
        code_of.keys().filter_map(|&text| Some((number(text)?, text))).collect();
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Among numbers, a few other texts mark missing values, in whatever spelling.
    let mut others: Vec<&str> =
        code_of.keys().copied().filter(|text| number(text).is_none()).collect();
    others.sort_by_key(|text| text.is_empty());

    let is_cut = numbers.len() > MOST_NUMBERS.max(others.len());
    let given: usize = numbers.iter().map(|(_, text)| code_of[text]).sum();
    let least = if is_cut { given.div_ceil(RANGES) } else { 0 };
    let (mut groups, mut filled) = (Vec::<Vec<&str>>::new(), 0);
    for (_, text) in numbers {
        match groups.last_mut() {
            Some(group) if filled < least => group.push(text),
            _ => {
                filled = 0;
                groups.push(vec![text]);
            }
        }
        filled += code_of[text];
    }
    groups.extend(others.into_iter().map(|text| vec![text]));
    for (code, group) in groups.iter().enumerate() {
        code_of.extend(group.iter().map(|&text| (text, code)));
    }
    let names = groups.iter().map(|group| match group[..] {
        [first, .., last] => format!("{first} to {last}"),
        _ => name(group[0]),
    });
    (names.collect(), values.iter().map(|value| code_of[value]).collect())
}

fn table(
    title: &str,
    [(row_name, rows), (column_name, columns)]: [(&str, &Side); 2],
    cells: &[Vec<f64>],
    share: impl Fn(usize, usize) -> f64,
) -> Plot {
    let widest = |names: &[String]| names.iter().map(|name| width(name)).fold(0.0, f64::max);
    let left = widest(&rows.names).max(width(row_name) * 1.1).min(WIDEST_LABEL) + 12.0;
    let least = if columns.names.len() > 8 { 30.0 } else { 42.0 };
    let digits = |column: usize| cells.iter().map(move |line| width(&amount(line[column])) + 10.0);
    let tight: Vec<f64> =
        (0..columns.names.len()).map(|at| digits(at).fold(least, f64::max)).collect();
    let heads = columns.names.iter().map(|name| width(name).min(WIDEST_LABEL) + 8.0);
    let roomy: Vec<f64> = heads.zip(&tight).map(|(head, tight)| head.max(*tight)).collect();
    let is_upright = roomy.iter().sum::<f64>() <= (tight.iter().sum::<f64>() * 1.25).max(240.0);
    let widths = if is_upright { roomy } else { tight };
    let x_of = |column: usize| left + widths[..column].iter().sum::<f64>();
    let top = 30.0 + if is_upright { 10.0 } else { widest(&columns.names).min(WIDEST_LABEL) };

    let mut body = markup!(
        r#"<g fill="{}" font-style="italic"><text x="{}" y="13">{}</text><text x="{}" y="{}" text-anchor="end">{}</text></g>"#,
        MUTED,
        left,
        column_name,
        left - 8.0,
        top - 7.0,
        fit(row_name, WIDEST_LABEL)
    );
    for (column, name) in columns.names.iter().enumerate() {
        let (x, y) = (x_of(column) + widths[column] / 2.0, top - 7.0);
        body += if is_upright {
            label(markup!(r#"x="{}" y="{}" text-anchor="middle""#, x, y), name)
        } else {
            label(markup!(r#"transform="translate({} {}) rotate(-90)""#, x + 4.0, y), name)
        };
    }
    for (row, name) in rows.names.iter().enumerate() {
        let y = top + LINE * row as f64;
        body += label(markup!(r#"x="{}" y="{}" text-anchor="end""#, left - 8.0, y + 16.0), name);
        for (column, &count) in cells[row].iter().enumerate() {
            let share = if count > 0.0 { share(row, column) } else { 0.0 };
            body += shaded(x_of(column), y, widths[column], count, share);
        }
    }
    let across = widths.iter().sum::<f64>().max(width(column_name));
    Plot::fixed(title, [left + across + 2.0, top + LINE * rows.names.len() as f64], body)
}

fn label(place: Markup, name: &str) -> Markup {
    let shown = fit(name, WIDEST_LABEL);
    let tip = (shown != name).then(|| markup!("<title>{}</title>", cut(name, 400)));
    markup!("<text {}>{}{}</text>", place, shown, tip)
}

fn shaded(x: f64, y: f64, across: f64, count: f64, share: f64) -> Markup {
    let depth = if count > 0.0 { 0.06 + 0.94 * share } else { 0.0 };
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
    if count <= 0.0 {
        return rect;
    }
    markup!(
        r#"<g><title>{}</title>{}<text x="{}" y="{}" text-anchor="middle" fill="{}">{}</text></g>"#,
        percent(share),
        rect,
        x + across / 2.0,
        y + 16.0,
        if depth > 0.65 { "#fff" } else { INK },
        amount(count)
    )
}

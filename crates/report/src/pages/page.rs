//! The frame of a page, and the parts that every page uses.

use seqlore_mining::LEGEND;

use crate::markup::{Markup, markup};
use crate::palette::{Legend, swatch};
use crate::plots::Plot;
use crate::text::{cut, typed};

/// One offline HTML page, and its plots.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The page. It has no script, and makes no request.
    pub html: String,
    /// Each plot with a name such as `cluster-2-index`, which holds none of the data's text and
    /// so is safe as a file name.
    pub plots: Vec<(String, Plot)>,
}

/// A report in the making.
#[derive(Default)]
pub(super) struct Page {
    sections: Vec<(&'static str, Markup)>,
    plots: Vec<(String, Plot)>,
}

/// The top of a page.
pub(super) struct Lead {
    pub(super) kind: &'static str,
    pub(super) title: String,
    pub(super) findings: Vec<Markup>,
    /// Headline figures, each with what it is.
    pub(super) tiles: Vec<(String, &'static str)>,
}

impl Page {
    pub(super) fn section(&mut self, heading: &'static str, body: Markup) {
        self.sections.push((heading, body));
    }

    /// Keeps `plot` under `name`, to be saved.
    pub(super) fn keep(&mut self, name: impl Into<String>, plot: Plot) {
        self.plots.push((name.into(), plot));
    }

    /// The plot that was kept under `name`.
    pub(super) fn kept(&self, name: &str) -> Option<&Plot> {
        self.plots.iter().find(|(kept, _)| kept == name).map(|(_, plot)| plot)
    }

    /// Keeps `plot`, and gives it with its title and, unless that is empty, how to read it.
    pub(super) fn figure(&mut self, name: impl Into<String>, plot: Plot, reading: &str) -> Markup {
        let shown = figure(&plot, reading);
        self.keep(name, plot);
        shown
    }

    pub(super) fn finish(self, lead: Lead, notes: &[String]) -> Report {
        let findings: Markup = lead.findings.iter().map(|one| markup!("{} ", one)).collect();
        let tiles =
            lead.tiles.iter().map(|(value, name)| markup!("<div><b>{}</b>{}</div>", value, name));
        let notes =
            notes.iter().map(|note| markup!("<p class=\"note\">Note: {}</p>", cut(note, 600)));
        let (mut links, mut sections) = (Markup::default(), Markup::default());
        for (heading, body) in &self.sections {
            let id = heading.to_lowercase().replace(' ', "-");
            links += markup!("<a href=\"#{}\">{}</a>", id, heading);
            sections +=
                markup!("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, heading, body);
        }
        let html = markup!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>{0}</title>
<style>{1}</style></head>
<body><main><header><p class="kicker">seqlore · {2}</p><h1>{0}</h1>
<p class="lead">{3}</p><div class="tiles">{4}</div>{5}<nav>{6}</nav></header>
{7}</main></body></html>
"#,
            lead.title,
            Markup::trusted(include_str!("style.css")),
            lead.kind,
            findings,
            tiles.collect::<Markup>(),
            notes.collect::<Markup>(),
            links,
            sections
        );
        Report { html: html.into_string(), plots: self.plots }
    }
}

pub(super) fn figure(plot: &Plot, reading: &str) -> Markup {
    let caption = (!reading.is_empty()).then(|| markup!("<figcaption>{}</figcaption>", reading));
    markup!("<figure><h4>{}</h4>{}{}</figure>\n", cut(&plot.title, 80), plot.inline(), caption)
}

/// `entries` on a line that a `heading` may open.
pub(super) fn legend(heading: Option<Markup>, entries: &Legend) -> Markup {
    let entry = |(name, colour): &(String, String)| {
        markup!("<span>{}{}</span>", swatch(colour), typed(&cut(name, 60)))
    };
    markup!(r#"<p class="legend">{}{}</p>"#, heading, entries.iter().map(entry).collect::<Markup>())
}

/// `parts` laid out by the style sheet's `class`.
pub(super) fn layout(class: &str, parts: impl IntoIterator<Item = Markup>) -> Markup {
    markup!(r#"<div class="{}">{}</div>"#, class, parts.into_iter().collect::<Markup>())
}

/// A sentence in small print.
pub(super) fn aside(text: &str) -> Markup {
    markup!(r#"<p class="aside">{}</p>"#, text)
}

/// The text of a tree or a map for Graphviz, folded away.
pub(super) fn dot_listing(noun: &str, dot: &str) -> Markup {
    const LONGEST: usize = 200_000;
    if dot.len() > LONGEST {
        return aside(&format!("The {noun} is too large to list here in Graphviz's DOT language."));
    }
    markup!(
        "<details><summary>The {} in Graphviz's DOT language</summary><pre>{}</pre></details>",
        noun,
        dot
    )
}

/// How patterns are written.
pub(super) fn notation() -> Markup {
    let rules = LEGEND.split("  ").chain(["a×3: a three times running."]);
    let rules: Markup = rules.map(|rule| markup!(r#"<span class="run">{}</span>"#, rule)).collect();
    markup!(r#"<p class="aside notation">{}</p>"#, rules)
}

/// A heading, and the style sheet's class for the column under it.
pub(super) type Heading<'a> = (&'a str, &'a str);

pub(super) fn table(
    headings: &[Heading],
    rows: impl IntoIterator<Item = impl AsRef<[Markup]>>,
) -> Markup {
    let head =
        headings.iter().map(|(name, class)| markup!(r#"<th class="{}">{}</th>"#, class, name));
    let row = |cells: &[Markup]| {
        let cells = cells.iter().zip(headings);
        let cells =
            cells.map(|(cell, (_, class))| markup!(r#"<td class="{}">{}</td>"#, class, cell));
        markup!("<tr>{}</tr>\n", cells.collect::<Markup>())
    };
    let rows: Markup = rows.into_iter().map(|cells| row(cells.as_ref())).collect();
    markup!(
        "<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>",
        head.collect::<Markup>(),
        rows
    )
}

/// `table`, which a narrow screen scrolls sideways.
pub(super) fn wide(table: Markup) -> Markup {
    markup!(r#"<div class="scroll wide" tabindex="0">{}</div>"#, table)
}

/// A bar filled to `share`, then `label`, for a cell of numbers.
pub(super) fn meter(share: f64, label: String) -> Markup {
    let filled = 100.0 * share.clamp(0.0, 1.0);
    markup!(
        r#"<span class="meter"><i style="width:{}%"></i></span><span class="value">{}</span>"#,
        filled,
        label
    )
}

pub(super) fn plain(text: String) -> Markup {
    markup!("{}", text)
}

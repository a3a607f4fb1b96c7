//! A drawing, and its two forms: inside a page, and as a file.

use crate::markup::{Markup, markup};
use crate::palette::{INK, Legend, square};
use crate::text::{fit, width};

const FONT: &str = "Helvetica,Arial,'Liberation Sans',sans-serif";
const PADDING: f64 = 16.0;
const TITLE_HEIGHT: f64 = 26.0;
const LEGEND_LINE: f64 = 20.0;
const NARROWEST_FILE: f64 = 320.0;
const WIDEST_TITLE: f64 = 420.0;

/// A finished plot. [`to_svg`](Self::to_svg) gives it as a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) legend: Legend,
    body: Markup,
    /// The pixels of the area that `body` refers to.
    size: [f64; 2],
    /// The room for labels around it: top, right, bottom and left.
    margin: [f64; 4],
    /// Whether `body` places things across in percentages. A page then stretches the marks to its
    /// own width, and the text keeps its size.
    is_fluid: bool,
}

impl Plot {
    pub(crate) fn fluid(title: &str, size: [f64; 2], margin: [f64; 4], body: Markup) -> Self {
        Self { title: title.into(), legend: Vec::new(), body, size, margin, is_fluid: true }
    }

    pub(crate) fn fixed(title: &str, size: [f64; 2], body: Markup) -> Self {
        Self { is_fluid: false, ..Self::fluid(title, size, [0.0; 4], body) }
    }

    pub(crate) fn with_legend(self, legend: Legend) -> Self {
        Self { legend, ..self }
    }

    pub(super) fn resized(self, size: [f64; 2]) -> Self {
        Self { size, ..self }
    }

    /// The same plot under another title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// `panels` in rows of `columns`, each under its own title, with the first one's legend.
    pub fn grid(title: &str, panels: &[Self], columns: usize) -> Self {
        let columns = columns.clamp(1, panels.len().max(1));
        let most = |axis: usize| panels.iter().map(|one| one.extent()[axis]).fold(0.0, f64::max);
        let (across, down) = (most(0) + 8.0, most(1) + TITLE_HEIGHT);
        let body = panels.iter().enumerate().map(|(place, panel)| {
            let (x, y) = ((place % columns) as f64 * across, (place / columns) as f64 * down);
            let (left, title) = (x + panel.margin[3], fit(&panel.title, panel.size[0] * 0.9));
            let area = panel.area(x, y + 20.0);
            markup!(
                r#"<text x="{}" y="{}" font-weight="bold">{}</text>{}"#,
                left,
                y + 14.0,
                title,
                area
            )
        });
        let size = [columns as f64 * across, panels.len().div_ceil(columns) as f64 * down];
        let legend = panels.first().map(|first| first.legend.clone()).unwrap_or_default();
        Self::fixed(title, size, body.collect()).with_legend(legend)
    }

    /// An SVG document with the title and legend. It has its own white ground, so it can be read
    /// on any background.
    pub fn to_svg(&self) -> String {
        let [across, down] = self.extent();
        // Bold letters of 14 pixels are about a quarter wider than plain ones.
        let across = across.max(NARROWEST_FILE).max(1.3 * width(&self.title).min(WIDEST_TITLE));
        let (mut x, mut y) = (f64::INFINITY, PADDING + TITLE_HEIGHT + down - 6.0);
        let mut legend = Markup::default();
        for (name, colour) in &self.legend {
            let name = fit(name, 240.0);
            let room = width(&name) + 30.0;
            if x + room > PADDING + across {
                (x, y) = (PADDING, y + LEGEND_LINE);
            }
            legend += square(x, y, colour);
            legend += markup!(r#"<text x="{}" y="{}">{}</text>"#, x + 15.0, y + 4.0, name);
            x += room;
        }
        let (full_width, full_height) = (across + 2.0 * PADDING, y + 6.0 + PADDING);
        let document = markup!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" {2}>
<title>{3}</title><rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="{4}" y="{5}" font-size="14" font-weight="bold">{3}</text>
{6}
{7}</svg>
"##,
            full_width,
            full_height,
            lettering(),
            fit(&self.title, across * 0.8),
            PADDING,
            PADDING + 12.0,
            self.area(PADDING, PADDING + TITLE_HEIGHT),
            legend,
        );
        document.into_string()
    }

    /// For a page, which shows the title and the legend itself.
    pub(crate) fn inline(&self) -> Markup {
        let ([across, down], [top, right, bottom, left]) = (self.size, self.margin);
        let (holder, across) = if self.is_fluid {
            let padding = markup!("{}px {}px {}px {}px", top, right, bottom, left);
            (markup!(r#"class="plot" style="padding:{}""#, padding), markup!("100%"))
        } else {
            (markup!(r#"class="scroll" tabindex="0""#), markup!("{}", across))
        };
        markup!(
            r#"<div {}><svg width="{}" height="{}" role="img" aria-label="{}" {}>{}</svg></div>"#,
            holder,
            across,
            down,
            fit(&self.title, 800.0),
            lettering(),
            self.body
        )
    }

    fn extent(&self) -> [f64; 2] {
        let [top, right, bottom, left] = self.margin;
        [left + self.size[0] + right, top + self.size[1] + bottom]
    }

    fn area(&self, x: f64, y: f64) -> Markup {
        markup!(
            r#"<svg x="{}" y="{}" width="{}" height="{}" overflow="visible">{}</svg>"#,
            x + self.margin[3],
            y + self.margin[0],
            self.size[0],
            self.size[1],
            self.body
        )
    }
}

fn lettering() -> Markup {
    markup!(r#"font-family="{}" font-size="12" fill="{}""#, FONT, INK)
}

/// `marks`, drawn on a grid of this many units, stretched over a plot's area.
pub(super) fn stretched(across: usize, down: usize, marks: Markup) -> Markup {
    markup!(
        r#"<svg viewBox="0 0 {} {}" width="100%" height="100%" preserveAspectRatio="none" shape-rendering="crispEdges">{}</svg>"#,
        across,
        down,
        marks
    )
}

/// The outline of columns of these `heights`, from the column `first`, that stand on `ground`.
pub(super) fn steps(first: usize, heights: &[f64], ground: f64, colour: &str) -> Markup {
    let runs = heights.chunk_by(|a, b| a == b).map(|run| markup!("V{}h{}", run[0], run.len()));
    let runs: Markup = runs.collect();
    markup!(r#"<path d="M{0} {1}{2}V{1}z" fill="{3}"/>"#, first, ground, runs, colour)
}

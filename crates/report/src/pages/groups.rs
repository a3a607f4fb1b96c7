//! What the pages of clusters and of classes share: a card for each group, and the tree.

use seqlore_core::{Result, labels, weights};
use seqlore_mining::PatternTree;

use super::Source;
use super::page::{Page, aside, figure, layout, legend};
use crate::markup::{Markup, markup};
use crate::palette::{Palette, largest, swatch};
use crate::plots::{self, Plot, States, noise_last};
use crate::text::{count, cut, grouped, percent, typed};

/// The largest groups get plots.
const PLOTTED: usize = 20;
/// Up to this many are described in words.
const DESCRIBED: usize = 500;

const RUNS_SHOWN: usize = 14;
const CHARACTERS_SHOWN: usize = 160;
const LONGEST_DOT: usize = 200_000;

/// The rows of a report, in clusters or classes.
pub(super) struct Groups<'a> {
    source: Source<'a>,
    /// `cluster` or `class`.
    noun: &'static str,
    states: States,
    shows_positions: bool,
    rows: Vec<usize>,
    pub(super) weights: Vec<f64>,
    pub(super) palette: Palette,
    /// The groups that have plots, in order.
    pub(super) featured: Vec<usize>,
}

impl<'a> Groups<'a> {
    /// Without `classes`, the groups are clusters, and any noise is one more after them.
    pub(super) fn new(
        source: Source<'a>,
        labels: &[usize],
        classes: Option<&[String]>,
    ) -> Result<Self> {
        source.check()?;
        let k = labels::count_clusters(labels);
        let labels = &noise_last(labels);
        let states = States::new(source.alphabet, source.rows, labels, source.weights)?
            .with_positions(source.positions);
        let weights = labels::sizes(labels, &weights::or_ones(source.weights, labels.len())?);
        let (noun, palette) = match classes {
            Some(classes) => ("class", Palette::of_classes(classes, &weights)),
            None if weights.len() > k => {
                ("cluster", Palette::of_clusters(&weights[..k]).with_noise())
            }
            None => ("cluster", Palette::of_clusters(&weights)),
        };
        let mut featured = largest(&weights, PLOTTED);
        featured.sort_unstable();
        let rows = labels::members(labels).iter().map(Vec::len).collect();
        let shows_positions = states.suits_positions();
        Ok(Self { source, noun, states, shows_positions, rows, weights, palette, featured })
    }

    pub(super) fn share(&self, group: usize) -> f64 {
        self.weights[group] / self.weights.iter().sum::<f64>()
    }

    /// A group's colour and name.
    pub(super) fn badge(&self, group: usize) -> Markup {
        markup!(
            "{}{}",
            swatch(self.palette.colour(group)),
            typed(&cut(self.palette.name(group), 80))
        )
    }

    /// The start of a row: as runs of states, or as text where states mean little.
    pub(super) fn excerpt(&self, row: usize) -> Markup {
        let (alphabet, tokens) = (self.source.alphabet, &self.source.rows[row]);
        let length =
            markup!(r#" <span class="aside run">({})</span>"#, count(tokens.len(), "token"));
        if !self.shows_positions {
            let start = &tokens[..tokens.len().min(CHARACTERS_SHOWN + 1)];
            let is_letter = |token: &String| token.chars().nth(1).is_none();
            let separator = if alphabet.tokens().iter().all(is_letter) { "" } else { " " };
            return markup!(
                "{}{}",
                typed(&cut(&alphabet.join(start, separator), CHARACTERS_SHOWN)),
                length
            );
        }
        let mut shown = Markup::default();
        for (place, run) in tokens.chunk_by(|a, b| a == b).enumerate().take(RUNS_SHOWN + 1) {
            let arrow = (place > 0).then(|| markup!(r#" <span class="aside">→</span> "#));
            let colour = swatch(self.states.palette().colour(run[0] as usize));
            let times =
                (run.len() > 1).then(|| markup!(r#"<span class="aside">×{}</span>"#, run.len()));
            let token = typed(&cut(alphabet.token(run[0]), 40));
            shown += match place {
                RUNS_SHOWN => markup!("{}…", arrow),
                _ => markup!(r#"{}<span class="run">{}{}{}</span>"#, arrow, colour, token, times),
            };
        }
        markup!("{}{}", shown, length)
    }

    /// The featured groups' states over time, side by side, if that suits the data.
    pub(super) fn overview(&self, page: &mut Page) -> Option<Markup> {
        let panel = |&group: &usize| {
            let title = format!("{} ({})", self.palette.name(group), percent(self.share(group)));
            self.states.distribution(group).titled(title)
        };
        let panels: Vec<Plot> =
            self.shows_positions.then(|| self.featured.iter().map(panel).collect())?;
        let title = format!("States over time, by {}", self.noun);
        page.keep("overview", Plot::grid(&title, &panels, if panels.len() == 4 { 2 } else { 3 }));
        let class = if panels.len() > 3 { "panels many" } else { "panels" };
        Some(markup!(
            "{}{}{}",
            legend(&self.states.palette().legend()),
            layout(class, panels.iter().map(|panel| figure(panel, ""))),
            aside(&format!(
                "Each panel shows the share of a {} in each state, position by position.",
                self.noun
            ))
        ))
    }

    /// A card for each group. `describe` gives the facts after its size, and its body.
    pub(super) fn cards(
        &self,
        page: &mut Page,
        describe: impl Fn(usize) -> (String, Markup),
    ) -> Result<Markup> {
        let card = |group: usize, plots: Markup| {
            let (facts, body) = describe(group);
            markup!(
                r#"<article class="card" id="{}-{}"><header><h3>{}</h3><span class="aside">{} · {}{}{}</span></header>{}{}</article>"#,
                self.noun,
                group + 1,
                self.badge(group),
                count(self.rows[group], "sequence"),
                percent(self.share(group)),
                self.source.weights.map(|_| " by weight"),
                facts,
                body,
                plots
            )
        };
        let mut cards = Markup::default();
        for &group in &self.featured {
            cards += card(group, self.plots(group, page)?);
        }

        let is_rest = |group: &usize| self.rows[*group] > 0 && !self.featured.contains(group);
        let rest: Vec<usize> = (0..self.rows.len()).filter(is_rest).collect();
        if !rest.is_empty() {
            let shown = rest.iter().take(DESCRIBED).map(|&group| card(group, Markup::default()));
            let limit = (rest.len() > DESCRIBED).then(|| format!(": the first {DESCRIBED}"));
            let summary = count(rest.len(), &format!("smaller {}", self.noun));
            let shown: Markup = shown.collect();
            cards += markup!("<details><summary>{}{}</summary>{}</details>", summary, limit, shown);
        }
        Ok(cards)
    }

    fn plots(&self, group: usize, page: &mut Page) -> Result<Markup> {
        let mut panels = Vec::new();
        if self.shows_positions {
            let cut =
                self.states.cut_at().map(|end| format!(" A few go on past {}.", grouped(end)));
            let lines = format!(
                "Up to 150 sequences, one a line, with like ones together.{}",
                cut.unwrap_or_default()
            );
            panels.push(("index", self.states.index(group)?, lines));
            let shares = "The share in each state; blank where sequences have ended.";
            panels.push(("states", self.states.distribution(group), shares.into()));
        }
        if self.states.suits_transitions() {
            let changes = "How often, on average, a sequence makes each change.";
            panels.push(("transitions", self.states.transitions(group), changes.into()));
        }
        if panels.is_empty() {
            return Ok(Markup::default());
        }
        let figures = panels.into_iter().map(|(name, plot, reading)| {
            let shown = figure(&plot, &reading);
            let title =
                format!("{}: {}", cut(self.palette.name(group), 20), plot.title.to_lowercase());
            page.keep(format!("{}-{}-{name}", self.noun, group + 1), plot.titled(title));
            shown
        });
        let key = self.shows_positions.then(|| legend(&self.states.palette().legend()));
        Ok(markup!("{}{}", layout("panels", figures), key))
    }

    /// Adds the section on a pattern tree, which `remark` may open.
    pub(super) fn tree(&self, tree: &PatternTree, remark: Option<String>, page: &mut Page) {
        let alphabet = self.source.alphabet;
        let reading = format!(
            "Start at the top left. A sequence that holds a box's pattern goes right, and any other goes down, until it reaches its {}.",
            self.noun
        );
        let drawn =
            page.figure("tree", plots::pattern_tree(tree, alphabet, &self.palette), &reading);
        let dot = tree.to_dot(alphabet, |group| self.palette.name(group).to_owned());
        let dot = match dot.len() {
            ..=LONGEST_DOT => markup!(
                "<details><summary>The tree in Graphviz's DOT language</summary><pre>{}</pre></details>",
                dot
            ),
            _ => aside("The tree is too large to list here in Graphviz's DOT language."),
        };
        let remark = remark.map(|remark| markup!("<p>{}</p>", remark));
        page.section("Rules", markup!("{}{}{}", remark, drawn, dot));
    }
}

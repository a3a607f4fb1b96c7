//! What the pages of clusters, classes and other groups share: a card for each, and the tree.

use seqlore_core::{Error, Result, labels, weights};
use seqlore_mining::PatternTree;

use super::Source;
use super::page::{Page, aside, dot_listing, figure, layout};
use super::process::Process;
use super::track::Track;
use crate::markup::{Markup, markup};
use crate::palette::{Palette, largest, swatch};
use crate::plots::{self, Plot, noise_last};
use crate::text::{count, cut, percent, typed};

/// The largest groups get plots.
const PLOTTED: usize = 20;
/// Up to this many are described in words.
const DESCRIBED: usize = 500;

/// What the groups of a page are.
#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    /// Any noise is one more group after them.
    Clusters,
    Classes(&'a [String]),
    /// The rows that share a value of a column.
    Values(&'a [String]),
}

/// The rows of a report, in groups.
pub(super) struct Groups<'a> {
    source: Source<'a>,
    /// `cluster`, `class` or `group`.
    noun: &'static str,
    pub(super) tracks: Vec<Track<'a>>,
    /// Each group's, if the rows are a log.
    pub(super) processes: Vec<Process<'a>>,
    rows: Vec<usize>,
    pub(super) weights: Vec<f64>,
    pub(super) palette: Palette,
    /// The groups that have plots, in order.
    pub(super) featured: Vec<usize>,
}

impl<'a> Groups<'a> {
    pub(super) fn new(source: Source<'a>, labels: &[usize], kind: Kind) -> Result<Self> {
        source.check()?;
        let k = labels::count_clusters(labels);
        let labels = &noise_last(labels);
        let mut tracks = Track::all(source, labels)?;
        let processes = Process::of_groups(source, labels)?;
        if source.is_log && !seqlore_events::are_states(source.rows) {
            tracks.iter_mut().for_each(Track::show_as_events);
        }
        let weights = labels::sizes(labels, &weights::or_ones(source.weights, labels.len())?);
        let (noun, palette) = match kind {
            Kind::Classes(names) => ("class", Palette::of_classes(names, &weights)),
            Kind::Values(names) => ("group", Palette::of_classes(names, &weights)),
            Kind::Clusters => {
                let palette = match &source.style.cluster_names[..] {
                    [] => Palette::of_clusters(&weights[..k]),
                    names if names.len() == k => Palette::of_classes(names, &weights[..k]),
                    _ => return Err(Error::data(format!("{k} clusters need {k} names"))),
                };
                ("cluster", if weights.len() > k { palette.with_noise() } else { palette })
            }
        };
        let mut featured = largest(&weights, PLOTTED);
        featured.sort_unstable();
        let rows = labels::members(labels).iter().map(Vec::len).collect();
        Ok(Self { source, noun, tracks, processes, rows, weights, palette, featured })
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

    /// The start of a row, on a line for each channel.
    pub(super) fn excerpt(&self, row: usize) -> Markup {
        let lines = self.tracks.iter().enumerate().map(|(place, track)| {
            markup!("{}{}", (place > 0).then(|| markup!("<br>")), track.excerpt(&track.rows[row]))
        });
        lines.collect()
    }

    /// The featured groups' states over time, side by side, if that suits the data; and a log's
    /// durations.
    pub(super) fn overview(&self, page: &mut Page) -> Option<Markup> {
        self.overview_as("overview", self.noun, page)
    }

    /// The [`overview`](Self::overview), kept as `file` under a title that says `by` what.
    pub(super) fn overview_as(&self, file: &str, by: &str, page: &mut Page) -> Option<Markup> {
        let mut shown = Vec::new();
        for track in self.tracks.iter().filter(|track| track.shows_positions) {
            let titled = |group: usize, plot: Plot| {
                let name = cut(self.palette.name(group), 30);
                plot.titled(format!("{name} ({})", percent(self.share(group))))
            };
            let panel = |&group: &usize| titled(group, track.states.distribution(group));
            let panels = Vec::from_iter(self.featured.iter().map(panel));
            let title = track.title(&format!("States over time, by {by}"));
            page.keep(track.file(file), grid(&title, &panels));
            let class = if panels.len() > 3 { "panels many" } else { "panels" };
            let figures = layout(class, panels.iter().map(|panel| figure(panel, "")));
            shown.push(markup!("{}{}", track.legend(), figures));
        }
        let reading = format!(
            "Each panel shows the share of a {} in each state, position by position.",
            self.noun
        );
        shown.extend((!shown.is_empty()).then(|| aside(&reading)));
        shown.extend(self.durations());
        (!shown.is_empty()).then(|| shown.into_iter().collect())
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
        self.keep_index_grid(page);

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
        let mut shown = Markup::default();
        for track in &self.tracks {
            let mut figures = Vec::new();
            for (name, plot, reading) in track.panels(group)? {
                let file = format!("{}-{}-{name}", self.noun, group + 1);
                let of_group = cut(self.palette.name(group), 30);
                let title = track.title(&format!("{of_group}: {}", plot.title.to_lowercase()));
                figures.push(figure(&plot, &reading));
                page.keep(track.file(&file), plot.titled(title));
            }
            if !figures.is_empty() {
                let key = track.shows_positions.then(|| track.legend());
                shown += markup!("{}{}", layout("panels", figures), key);
            }
        }
        if let Some(process) = self.processes.get(group) {
            let file = format!("{}-{}-process-map", self.noun, group + 1);
            shown += process.card(file, self.palette.name(group), page)?;
        }
        Ok(shown)
    }

    /// Keeps the featured groups' index plots side by side, as a paper shows them.
    fn keep_index_grid(&self, page: &mut Page) {
        for track in self.tracks.iter().filter(|track| track.shows_positions) {
            let mut panels = Vec::new();
            for &group in &self.featured {
                let kept = page.kept(&track.file(&format!("{}-{}-index", self.noun, group + 1)));
                panels.extend(kept.map(|plot| plot.clone().titled(self.palette.name(group))));
            }
            let title = track.title(&format!("Sequences, by {}", self.noun));
            page.keep(track.file("overview-index"), grid(&title, &panels));
        }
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
        let dot = dot_listing("tree", &dot);
        let remark = remark.map(|remark| markup!("<p>{}</p>", remark));
        page.section("Rules", markup!("{}{}{}", remark, drawn, dot));
    }
}

/// `panels` as one figure, of two or three columns.
pub(super) fn grid(title: &str, panels: &[Plot]) -> Plot {
    Plot::grid(title, panels, if panels.len() == 4 { 2 } else { 3 })
}

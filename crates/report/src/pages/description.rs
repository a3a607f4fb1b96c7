//! The page that describes sequences.

use seqlore_core::{Error, Result, weights};
use seqlore_describe::{Description, Indicators, Summary};

use super::groups::{Groups, Kind, grid};
use super::page::{Lead, Page, aside, figure, layout, legend, plain, table, wide};
use super::track::Track;
use super::{Report, Run, Source};
use crate::markup::{Markup, markup};
use crate::plots::{Plot, bars};
use crate::text::{count, cut, grouped, percent, score, significant, typed};

const VARIANTS_SHOWN: usize = 10;
const INDICATOR_TITLES: [&str; 4] = ["Transitions", "Entropy", "Turbulence", "Complexity"];

/// All that the page of a description shows.
#[derive(Clone, Debug)]
pub struct DescriptionReport<'a> {
    /// The rows.
    pub source: Source<'a>,
    /// How they were described.
    pub run: Run,
    /// Their description.
    pub description: &'a Description,
    /// That of each of the source's channels.
    pub channels: &'a [Description],
    /// The indicators of each row.
    pub indicators: &'a [Indicators],
    /// The name of each of the description's groups, if it has any.
    pub group_names: &'a [String],
    /// Each row's group, if there are any.
    pub groups: &'a [usize],
}

impl<'a> DescriptionReport<'a> {
    /// The page on rows without channels or groups.
    pub fn new(
        source: Source<'a>,
        description: &'a Description,
        indicators: &'a [Indicators],
    ) -> Self {
        let run = Run::default();
        Self { source, run, description, channels: &[], indicators, group_names: &[], groups: &[] }
    }

    /// Draws the page. Past sorting the rows, the time is linear in their tokens.
    pub fn render(&self) -> Result<Report> {
        self.check()?;
        let in_one = vec![0; self.source.rows.len()];
        let all = Groups::new(self.source, &in_one, Kind::Values(&["All".into()]))?;
        let mut page = Page::default();
        let process = all.processes.first();
        let are_events = all.tracks[0].are_events;
        if !are_events {
            self.over_time(&all, &mut page)?;
            self.states(&all, &mut page);
            self.variants(&all, &mut page);
            self.within_sequences(&mut page)?;
        }
        process.map(|process| process.sections(&mut page)).transpose()?;
        if !self.groups.is_empty() {
            self.by_group(&mut page)?;
        }
        self.source.describe(&self.run, &mut page);
        let lead = match process.filter(|_| are_events) {
            Some(process) => process.lead(self.description.whole.variants.len()),
            None => self.lead(),
        };
        Ok(page.finish(lead, &self.run.notes))
    }

    fn check(&self) -> Result<()> {
        let rows = self.source.rows.len();
        Error::check_len("indicators", self.indicators.len(), rows)?;
        let is_alike = |description: &Description| {
            description.whole.rows == rows && description.groups.len() == self.group_names.len()
        };
        if self.channels.iter().chain([self.description]).all(is_alike)
            && self.channels.len() == self.source.channels.len()
            && self.groups.iter().all(|&group| group < self.group_names.len())
        {
            return Ok(());
        }
        Err(Error::data("the description is not of these sequences"))
    }

    /// Each track of `groups` with its description.
    fn tracks<'g>(
        &self,
        groups: &'g Groups,
    ) -> impl Iterator<Item = (&'g Track<'g>, &Description)> {
        let whole = std::slice::from_ref(self.description);
        groups.tracks.iter().zip(if self.channels.is_empty() { whole } else { self.channels })
    }

    fn lead(&self) -> Lead {
        let Description { space, whole, .. } = self.description;
        let mut findings = Vec::new();
        if let [state] = whole.commonest_states(1)[..] {
            let share = whole.mean_time[state as usize] / whole.mean_time.iter().sum::<f64>();
            let name = typed(&cut(self.source.style.label(self.source.alphabet.token(state)), 60));
            findings.push(markup!(
                "The commonest state is “{}”, at {} of all positions.",
                name,
                percent(share)
            ));
        }
        findings.push(plain(format!(
            "A sequence changes state {} times on average, and the commonest sequence makes up {} of the data.",
            significant(whole.means.transitions),
            percent(whole.variants[0].weight / whole.weight)
        )));
        Lead {
            kind: "description",
            title: format!(
                "{} in {}",
                count(whole.rows, "sequence"),
                count(space.states(), "state")
            ),
            findings,
            tiles: vec![
                (grouped(whole.variants.len()), "distinct sequences"),
                (score(whole.means.entropy), "mean entropy"),
                (significant(whole.means.turbulence), "mean turbulence"),
                (score(whole.means.complexity), "mean complexity"),
            ],
        }
    }

    fn over_time(&self, all: &Groups, page: &mut Page) -> Result<()> {
        let mut shown = Vec::new();
        for (track, description) in self.tracks(all).filter(|(track, _)| track.shows_positions) {
            let mut panels = track.panels(0)?;
            let reading = "0 where all sequences are in one state, and 1 where they are spread evenly over all.";
            let entropy = track.states.entropy(&[(0, &description.whole)], &all.palette);
            panels.insert(2, ("entropy", entropy, reading.into()));
            let figures = panels.into_iter().map(|(name, plot, reading)| {
                let title = track.title(&plot.title);
                page.figure(track.file(name), plot.titled(title), &reading)
            });
            shown.push(markup!("{}{}", track.legend(), layout("panels pair", figures)));
        }
        if !shown.is_empty() {
            page.section("Over time", shown.into_iter().collect());
        }
        Ok(())
    }

    fn states(&self, all: &Groups, page: &mut Page) {
        let mut shown = Markup::default();
        for (track, Description { whole, .. }) in self.tracks(all) {
            let plots = [
                (
                    "mean-time",
                    track.states.mean_time(whole, whole, longest_time([whole])),
                    "The positions that a sequence spends in each state, on average.",
                ),
                (
                    "transition-rates",
                    track.states.transition_rates(whole),
                    "The share of the steps from one state that go to another, or stay.",
                ),
            ];
            let figures = plots.into_iter().map(|(name, plot, reading)| {
                let title = track.title(&plot.title);
                page.figure(track.file(name), plot.titled(title), reading)
            });
            shown += layout("panels pair", figures);
        }
        page.section("States", shown);
    }

    fn variants(&self, all: &Groups, page: &mut Page) {
        let whole = &self.description.whole;
        let variants = &whole.variants[..whole.variants.len().min(VARIANTS_SHOWN)];
        let share =
            |weight: f64| format!("{:.1}%", 100.0 * weight / whole.weight).replace("100.0", "100");
        let mut figures = Vec::new();
        for track in all.tracks.iter().filter(|track| track.shows_positions) {
            let rows = variants.iter().map(|one| (share(one.weight), &track.rows[one.row]));
            let title = track.title("Commonest sequences");
            let plot = track.states.strips(&title, &Vec::from_iter(rows));
            figures.push(page.figure(track.file("commonest"), plot, ""));
        }
        let rows = variants.iter().map(|variant| {
            [all.excerpt(variant.row), plain(grouped(variant.count)), plain(share(variant.weight))]
        });
        let list = table(&[("Sequence", ""), ("Rows", "number"), ("Share", "number")], rows);
        page.section("Commonest sequences", markup!("{}{}", layout("panels pair", figures), list));
    }

    fn within_sequences(&self, page: &mut Page) -> Result<()> {
        let weights = weights::or_ones(self.source.weights, self.indicators.len())?;
        let mut figures = Vec::new();
        for (place, title) in INDICATOR_TITLES.into_iter().enumerate() {
            let values = Vec::from_iter(self.indicators.iter().map(|row| row.values()[place]));
            let plot = bars::histogram(title, &values, &weights);
            figures.push(page.figure(format!("within-{}", Indicators::NAMES[place]), plot, ""));
        }
        let reading = "The share of the sequences at each value. Entropy says how evenly a sequence's time is spread over the states. Turbulence and complexity also grow with its changes of state.";
        page.section(
            "Within sequences",
            markup!("{}{}", layout("panels small", figures), aside(reading)),
        );
        Ok(())
    }

    fn by_group(&self, page: &mut Page) -> Result<()> {
        let groups = Groups::new(self.source, self.groups, Kind::Values(self.group_names))?;
        let featured = |description| summaries(description, &groups.featured);
        let mut body = groups.overview(page).unwrap_or_default();

        let mut headings = vec![("Group", "name"), ("Rows", "number")];
        headings.extend(INDICATOR_TITLES.map(|title| (title, "number")));
        let rows = featured(self.description).into_iter().map(|(group, summary)| {
            let means = summary.means.values().map(|mean| plain(significant(mean)));
            Vec::from_iter(
                [groups.badge(group), plain(grouped(summary.rows))].into_iter().chain(means),
            )
        });
        if !groups.tracks[0].are_events {
            body += wide(table(&headings, rows));
        }

        for (track, description) in self.tracks(&groups).filter(|(track, _)| !track.are_events) {
            let summaries = featured(description);
            if track.shows_positions {
                let title = track.title("Entropy over time, by group");
                let plot = track.states.entropy(&summaries, &groups.palette).titled(title);
                let shown = page.figure(track.file("entropy-by-group"), plot, "");
                body += layout("panels pair", [shown]);
                body += legend(None, &groups.palette.legend());
            }
            let longest = longest_time(summaries.iter().map(|&(_, summary)| summary));
            let panel = |&(group, summary): &(usize, &Summary)| {
                let plot = track.states.mean_time(summary, &description.whole, longest);
                plot.titled(groups.palette.name(group))
            };
            let panels: Vec<Plot> = summaries.iter().map(panel).collect();
            let title = track.title("Mean time in each state");
            body += markup!("<h3>{}</h3>", title);
            body += layout("panels many", panels.iter().map(|panel| figure(panel, "")));
            page.keep(track.file("mean-time-by-group"), grid(&title, &panels));
        }
        body += groups.cards(page, |_| Default::default())?;
        page.section("Groups", body);
        Ok(())
    }
}

/// Those of `groups` that have a summary, each with it.
fn summaries<'d>(description: &'d Description, groups: &[usize]) -> Vec<(usize, &'d Summary)> {
    groups.iter().filter_map(|&group| Some((group, description.groups[group].as_ref()?))).collect()
}

fn longest_time<'s>(summaries: impl IntoIterator<Item = &'s Summary>) -> f64 {
    summaries.into_iter().flat_map(|summary| &summary.mean_time).copied().fold(0.0, f64::max)
}

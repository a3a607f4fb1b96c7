//! What a page shows of an event log: maps, waits and variants.

use seqlore_core::{Distinct, Result, labels};
use seqlore_events::{Log, ProcessMap, Step, Summary, span_text};

use super::Source;
use super::groups::Groups;
use super::page::{Lead, Page, aside, dot_listing, figure, layout, meter, plain, table};
use crate::markup::{Markup, markup};
use crate::palette::largest;
use crate::plots::Selection;
use crate::text::{amount, count, cut, grouped, percent, typed};

/// The activities, the variants and the waits that are shown of one group, and of a whole log.
const OF_GROUP: [usize; 3] = [12, 5, 3];
const OF_LOG: [usize; 3] = [Selection::MOST_ACTIVITIES, 15, 10];
const EVENTS_SHOWN: usize = 30;

/// Some cases of a log.
pub(super) struct Process<'a> {
    source: Source<'a>,
    cases: Vec<usize>,
    pub(super) map: ProcessMap,
}

impl<'a> Process<'a> {
    /// One for each group, or none unless the `source` is a log.
    pub(super) fn of_groups(source: Source<'a>, groups: &[usize]) -> Result<Vec<Self>> {
        if !source.is_log {
            return Ok(Vec::new());
        }
        let maps = ProcessMap::of_groups(source.rows, source.times, groups, source.weights)?;
        let members = labels::members(groups).into_iter();
        Ok(members.zip(maps).map(|(cases, map)| Self { source, cases, map }).collect())
    }

    fn time(&self, length: Option<f64>) -> String {
        length.zip(self.map.scale).map_or("–".into(), |(length, scale)| span_text(length, scale))
    }

    fn median(&self, summary: Option<Summary>) -> String {
        self.time(summary.map(|summary| summary.median))
    }

    fn step(&self, step: &Step) -> Markup {
        let [from, to] =
            [step.from, step.to].map(|it| typed(&cut(self.source.alphabet.token(it), 60)));
        markup!("{} → {}", from, to)
    }

    /// The top of the page that describes a whole log.
    pub(super) fn lead(&self, variants: usize) -> Lead {
        let duration = self.map.duration;
        let mut findings = Vec::new();
        let mut tiles = vec![
            (grouped(self.source.rows.token_count()), "events"),
            (grouped(variants), "variants"),
        ];
        if let Some(Summary { mean, max, .. }) = duration {
            let median = self.median(duration);
            findings.push(markup!(
                "Half of the cases end within {}, and the longest takes {}.",
                median,
                self.time(Some(max))
            ));
            tiles.extend([(median, "median duration"), (self.time(Some(mean)), "mean duration")]);
        }
        if let Some((step, share)) = self.map.bottlenecks().first() {
            findings.push(markup!(
                "The step “{}” has the most waiting, {} of it all.",
                self.step(step),
                percent(*share)
            ));
        }
        let activities = match self.map.activities.len() {
            1 => "1 activity".into(),
            activities => format!("{} activities", grouped(activities)),
        };
        let title = format!("{} with {activities}", count(self.cases.len(), "case"));
        Lead { kind: "event log", title, findings, tiles }
    }

    /// Adds the sections on a whole log.
    pub(super) fn sections(&self, page: &mut Page) -> Result<()> {
        let [activities, variants, waits] = OF_LOG;
        let selection = Selection::new(&self.map, activities);
        let reading = format!(
            "A box has an activity's events, and the shares of cases that start and end there. {}",
            self.caption(&selection)
        );
        let drawn = page.figure("process-map", selection.plot(self.source.alphabet), "");
        let waits = self.waits(waits).map(|waits| {
            let reading = "A wait runs from the end of one event to the start of the next.";
            markup!("<div><h4>Where cases wait most</h4>{}{}</div>", waits, aside(reading))
        });
        let dot = dot_listing("map", &self.map.to_dot(self.source.alphabet));
        let shown = layout("flow", waits.into_iter().chain([drawn]));
        page.section("Process map", markup!("{}{}{}", aside(&reading), shown, dot));
        let reading = aside("A variant is a sequence of activities that some cases share.");
        page.section("Variants", markup!("{}{}", reading, self.variants(variants)?));
        Ok(())
    }

    /// The map, the waits and the variants of a group. The map is kept as `file`.
    pub(super) fn card(&self, file: String, name: &str, page: &mut Page) -> Result<Markup> {
        let [activities, variants, waits] = OF_GROUP;
        let selection = Selection::new(&self.map, activities);
        let plot = selection.plot(self.source.alphabet);
        let drawn = figure(&plot, &self.caption(&selection));
        page.keep(file, plot.titled(format!("{}: process map", cut(name, 30))));
        let tables = markup!("<div>{}{}</div>", self.variants(variants)?, self.waits(waits));
        Ok(layout("halves log", [drawn, tables]))
    }

    /// What the arrows of a map say, and what it leaves out.
    fn caption(&self, selection: &Selection) -> String {
        let mut text = String::from(match self.map.scale {
            Some(_) => {
                "Arrows have counts and median waits; an orange one has at least 15% of all waiting."
            }
            None => "Arrows have counts.",
        });
        let (drawn, all) = (selection.activities.len(), self.map.activities.len());
        if drawn < all {
            text += &format!(" These are the commonest {drawn} of {} activities.", grouped(all));
        }
        let (drawn, all) = (selection.steps.len(), self.map.steps.len());
        if drawn < all {
            let (all, share) = (count(all, "step"), percent(selection.coverage()));
            text += &format!(" The map has {drawn} of {all}, with {share} of the traffic.");
        }
        text
    }

    fn waits(&self, most: usize) -> Option<Markup> {
        let steps = self.map.bottlenecks();
        let rows = steps.iter().take(most).map(|(step, share)| {
            [
                self.step(step),
                plain(amount(step.count)),
                plain(self.median(step.wait)),
                meter(*share, percent(*share)),
            ]
        });
        let headings =
            [("Step", ""), ("Count", "number"), ("Median wait", "number"), ("Waiting", "number")];
        (!steps.is_empty()).then(|| table(&headings, rows))
    }

    fn variants(&self, most: usize) -> Result<Markup> {
        let Source { alphabet, rows, weights, times, .. } = self.source;
        if self.map.activities.is_empty() {
            return Ok(Markup::default());
        }
        let own_weights = weights.map(|all| labels::select(all, &self.cases));
        let distinct = Distinct::new(&rows.select(&self.cases), own_weights.as_deref())?;
        let members = labels::members(&distinct.of_input);
        let log = times.map(|times| Log::new(rows, times)).transpose()?;
        let total: f64 = distinct.weights.iter().sum();

        let mut lines = Vec::new();
        for variant in largest(&distinct.weights, most) {
            let events = &distinct.rows[variant];
            let more = (events.len() > EVENTS_SHOWN)
                .then(|| format!(" … ({})", count(events.len(), "event")));
            let start = cut(&alphabet.runs(&events[..events.len().min(EVENTS_SHOWN)]), 600);
            let cases = labels::select(&self.cases, &members[variant]);
            let mut cells = vec![
                markup!("<bdi>{}</bdi>{}", start, more),
                plain(grouped(cases.len())),
                plain(percent(distinct.weights[variant] / total)),
            ];
            cells.extend(log.map(|log| plain(self.median(log.durations(&cases, weights)))));
            lines.push(cells);
        }
        let mut headings = vec![("Variant", ""), ("Cases", "number"), ("Share", "number")];
        headings.extend(log.map(|_| ("Median", "number")));
        Ok(table(&headings, lines))
    }
}

impl Groups<'_> {
    /// How long the featured groups of a log take, and where they wait most.
    pub(super) fn durations(&self) -> Option<Markup> {
        self.processes.first()?.map.scale?;
        let row = |&group: &usize| {
            let process = &self.processes[group];
            let duration = process.map.duration;
            let longest = process.map.bottlenecks().first().map(|(step, share)| {
                markup!(
                    r#"{} <span class="aside">({})</span>"#,
                    process.step(step),
                    percent(*share)
                )
            });
            let times = [process.median(duration), process.time(duration.map(|it| it.mean))];
            let [median, mean] = times.map(plain);
            [self.badge(group), median, mean, longest.unwrap_or_default()]
        };
        let headings =
            [("Duration", "name"), ("Median", "number"), ("Mean", "number"), ("Most waiting", "")];
        Some(table(&headings, self.featured.iter().map(row)))
    }

    /// A sentence on the slowest and the quickest of the featured groups, if they differ.
    pub(super) fn duration_finding(&self) -> Option<String> {
        let median =
            |&group: &usize| Some((self.processes.get(group)?.map.duration?.median, group));
        let medians = self.featured.iter().filter_map(median);
        let slowest = medians.clone().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let quickest = medians.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let [slow, quick] = [slowest, quickest].map(|it| self.processes[0].time(Some(it.0)));
        let [slowest, quickest] = [slowest, quickest].map(|it| cut(self.palette.name(it.1), 60));
        (slow != quick).then(|| {
            format!("The median case takes {slow} in “{slowest}”, and {quick} in “{quickest}”.")
        })
    }
}

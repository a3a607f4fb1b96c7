//! The page of a clustering.

use seqlore_cluster::Dendrogram;
use seqlore_core::{Context, Error, Result, labels};
use seqlore_metrics::{Agreement, Indices};
use seqlore_mining::{Contrast, PatternTree};

use super::groups::{Groups, Kind};
use super::page::{Lead, Page, aside, layout, legend, meter, notation, plain, table};
use super::{Report, Run, Source, Study, study};
use crate::markup::{Markup, markup};
use crate::plots::{self, Compared};
use crate::text::{count, grouped, percent, score, typed};

/// More panels than this would push the table of clusters far down a phone.
const PANELS_BEFORE_TABLE: usize = 8;

/// One cluster in figures.
#[derive(Clone, Copy, Debug)]
pub struct ClusterSummary<'a> {
    /// Its most central row.
    pub medoid: usize,
    /// The mean silhouette of its rows.
    pub silhouette: Option<f64>,
    /// Its overlap with the clusters of bootstrap samples.
    pub stability: Option<f64>,
    /// What sets it apart, strongest first.
    pub patterns: &'a [Contrast],
}

/// A named value for each row, to set against the clusters.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its values.
    pub values: Vec<&'a str>,
}

/// All that the page of a clustering shows. What is empty or `None` is left out.
#[derive(Clone, Debug)]
pub struct ClusteringReport<'a> {
    /// The rows.
    pub source: Source<'a>,
    /// How they were clustered.
    pub run: Run,
    /// The cluster of each row, from 0, or [`NOISE`](labels::NOISE).
    pub labels: &'a [usize],
    /// Each cluster.
    pub clusters: Vec<ClusterSummary<'a>>,
    /// The mean silhouette.
    pub silhouette: Option<f64>,
    /// The name of the distance on which it was measured.
    pub distance: &'a str,
    /// The rows that were compared in pairs. There may be none.
    pub compared: Compared<'a>,
    /// For each of those, its place in `source`.
    pub compared_rows: &'a [usize],
    /// Sentences with which the lead opens.
    pub findings: Vec<String>,
    /// The indices for each k that was tried.
    pub by_k: &'a [Indices],
    /// If the silhouette did not choose k, the name of what did and its value for each of `by_k`.
    pub criterion: Option<(&'a str, &'a [f64])>,
    /// The merges of the compared rows.
    pub dendrogram: Option<&'a Dendrogram>,
    /// The rules that give the clusters.
    pub tree: Option<&'a PatternTree>,
    /// The share of rows on which they agree with the clustering that they were fitted to.
    pub fidelity: Option<f64>,
    /// The agreement with known labels.
    pub agreement: Option<Agreement>,
    /// The columns to make cross-tables of.
    pub columns: Vec<Column<'a>>,
}

impl ClusteringReport<'_> {
    /// Draws the page. Past sorting the rows, the time is linear in their tokens.
    pub fn render(&self, context: &Context) -> Result<Report> {
        self.render_with(&Study::default(), context)
    }

    /// Draws the page with the further findings of a `study`.
    pub fn render_with(&self, study: &Study, context: &Context) -> Result<Report> {
        self.check()?;
        study.check(&self.source)?;
        let groups = Groups::new(self.source, self.labels, Kind::Clusters)?;
        let mut page = Page::default();
        let overview = groups.overview(&mut page);
        if groups.weights.len() > 1 {
            let mut parts = [overview.unwrap_or_default(), self.glance(&groups)];
            if self.clusters.len() > PANELS_BEFORE_TABLE {
                parts.reverse();
            }
            page.section("At a glance", parts.into_iter().collect());
        }
        let has_medoids = !self.compared_rows.is_empty() && !study.has_representatives;
        let role = match has_medoids {
            true => "Medoid",
            false if study.has_representatives => "Representative",
            false => "Commonest",
        };
        let cards = groups.cards(&mut page, |cluster| self.describe(cluster, role, &groups))?;
        let key = has_medoids.then(|| aside("A medoid is its cluster's most central sequence."));
        page.section("Clusters", markup!("{}{}{}", key, notation(), cards));
        study.typical(&self.source, &groups, &mut page);
        if let Some(tree) = self.tree {
            let faithful = |share| {
                format!(
                    "These rules agree on {} of the sequences with the clustering that they were fitted to.",
                    percent(share)
                )
            };
            groups.tree(tree, self.fidelity.map(faithful), &mut page);
        }
        self.cross_tables(study.percentages(&groups, &mut page), &mut page)?;
        self.separation(&groups, &mut page, context)?;
        self.choice_of_k(study, &mut page);
        study::costs(&self.source, study.costs, &mut page);
        self.source.describe(&self.run, &mut page);
        Ok(page.finish(self.lead(&groups), &self.run.notes))
    }

    fn check(&self) -> Result<()> {
        Error::check_len("compared rows", self.compared_rows.len(), self.compared.labels.len())?;
        let medoids = self.clusters.iter().map(|cluster| &cluster.medoid);
        let are_rows = medoids.chain(self.compared_rows).all(|&row| row < self.source.rows.len());
        if are_rows && self.clusters.len() == labels::count_clusters(self.labels) {
            return Ok(());
        }
        Err(Error::data("the clustering is not of these sequences"))
    }

    fn lead(&self, groups: &Groups) -> Lead {
        let (rows, k) = (self.labels.len(), self.clusters.len());
        let shares = (0..k).map(|cluster| groups.share(cluster));
        let (least, most) = (shares.clone().fold(1.0, f64::min), shares.fold(0.0, f64::max));
        let noise = self.labels.iter().filter(|&&label| label == labels::NOISE).count();
        let mut findings = self.findings.clone();
        findings.push(match (k, percent(least) == percent(most)) {
            (0, _) => "The method found no cluster.".into(),
            (1, _) if noise == 0 => {
                "There is a single cluster, so this page describes the data as a whole.".into()
            }
            (_, true) => format!("Each cluster holds {} of the data.", percent(most)),
            _ => format!(
                "The largest cluster holds {} of the data, and the smallest {}.",
                percent(most),
                percent(least)
            ),
        });
        findings.extend(groups.duration_finding());
        if noise > 0 {
            findings.push(format!("The method leaves {} in no cluster.", count(noise, "sequence")));
        }
        let silhouettes = || self.clusters.iter().map(|cluster| cluster.silhouette);
        let best = labels::argmax(silhouettes());
        let worst = labels::argmax(silhouettes().map(|value| value.map(|value| -value)));
        let [high, low] = [best, worst].map(|cluster| score(silhouettes().nth(cluster).flatten()));
        if high != low {
            findings.push(format!(
                "Cluster {} stands apart most clearly, with a silhouette of {high}, and cluster {} least, with {low}.",
                best + 1,
                worst + 1
            ));
        }
        let mut tiles = vec![
            (grouped(rows), if rows == 1 { "sequence" } else { "sequences" }),
            (grouped(k), if k == 1 { "cluster" } else { "clusters" }),
        ];
        tiles.extend(self.silhouette.map(|value| (score(value), "mean silhouette")));
        if let Some(agreement) = &self.agreement {
            let purity = percent(agreement.purity);
            findings.push(format!(
                "Of the labelled sequences, {purity} carry their cluster's commonest label."
            ));
            tiles.push((score(agreement.ari), "ARI with the labels"));
        }
        let title = format!("{} in {}", count(k, "cluster"), count(rows, "sequence"));
        Lead {
            kind: "clustering",
            title,
            findings: findings.into_iter().map(plain).collect(),
            tiles,
        }
    }

    fn pattern(&self, found: &Contrast) -> Markup {
        let verb = if found.inside > found.outside { "has" } else { "lacks" };
        markup!(
            r#"<span class="aside">{}</span> {}"#,
            verb,
            typed(&found.test.describe(self.source.alphabet))
        )
    }

    fn glance(&self, groups: &Groups) -> Markup {
        let most = groups.featured.iter().map(|&cluster| groups.share(cluster)).fold(0.0, f64::max);
        let rows = groups.featured.iter().map(|&cluster| {
            let (summary, share) = (self.clusters.get(cluster), groups.share(cluster));
            let pattern = summary.and_then(|summary| summary.patterns.first());
            [
                markup!("<a href=\"#cluster-{}\">{}</a>", cluster + 1, groups.badge(cluster)),
                pattern.map_or(markup!("–"), |found| self.pattern(found)),
                meter(share / most, percent(share)),
                plain(score(summary.and_then(|summary| summary.silhouette))),
            ]
        });
        let headings = [
            ("Cluster", "name"),
            ("What sets it apart", ""),
            ("Share", "number"),
            ("Silhouette", "number"),
        ];
        let k = self.clusters.len();
        let shown = groups.featured.iter().filter(|&&group| group < k).count();
        let limit = (shown < k).then(|| {
            aside(&format!("These are the {shown} largest of the {}.", count(k, "cluster")))
        });
        markup!("{}{}", table(&headings, rows), limit)
    }

    fn describe(&self, cluster: usize, role: &str, groups: &Groups) -> (String, Markup) {
        let Some(&ClusterSummary { medoid, silhouette, stability, patterns }) =
            self.clusters.get(cluster)
        else {
            return (
                String::new(),
                aside("These sequences belong to no cluster, and need not resemble each other."),
            );
        };
        let facts = [("silhouette", silhouette), ("stability", stability)].into_iter();
        let facts = facts.filter_map(|(name, value)| Some(format!(" · {name} {}", score(value?))));
        let medoid = markup!(
            r#"<div><h4>{} <span class="aside">id {}</span></h4><p>{}</p></div>"#,
            role,
            typed(&self.source.id(medoid)),
            groups.excerpt(medoid)
        );
        let rows = patterns.iter().map(|found| {
            [self.pattern(found), plain(percent(found.inside)), plain(percent(found.outside))]
        });
        let headings =
            [("Distinguishing patterns", ""), ("Found here", "number"), ("Elsewhere", "number")];
        let patterns = (!patterns.is_empty()).then(|| table(&headings, rows));
        let is_named = !self.source.style.cluster_names.is_empty();
        let number = is_named.then(|| format!(" · cluster {}", cluster + 1));
        (facts.chain(number).collect(), layout("halves", [medoid].into_iter().chain(patterns)))
    }

    fn cross_tables(&self, percentages: Vec<Markup>, page: &mut Page) -> Result<()> {
        if self.columns.is_empty() && percentages.is_empty() {
            return Ok(());
        }
        let mut figures = Vec::new();
        for (place, Column { name, values }) in self.columns.iter().enumerate() {
            let plot = plots::cross_table(name, values, self.labels, self.source.weights)?;
            figures.push(page.figure(format!("cross-table-{}", place + 1), plot, ""));
        }
        let by_weight = if self.source.weights.is_some() { " by weight" } else { "" };
        let reading = format!(
            "Cells count sequences{by_weight}. The darker a cell, the more of its cluster has that value."
        );
        let scores = self.agreement.as_ref().map(|of| {
            let [ari, nmi, purity, f1] = [of.ari, of.nmi, of.purity, of.pair_f1].map(score);
            aside(&format!("Against the labels: adjusted Rand index (ARI) {ari}, NMI {nmi}, purity {purity}, pair F1 {f1}. Each is 1 for a perfect match, and ARI is 0 for chance. The labels took no part in the clustering."))
        });
        page.section(
            "Cross-tables",
            markup!(
                "{}{}{}{}",
                layout("flow", percentages),
                layout("flow", figures),
                aside(&reading),
                scores
            ),
        );
        Ok(())
    }

    fn separation(&self, groups: &Groups, page: &mut Page, context: &Context) -> Result<()> {
        let (compared, palette) = (&self.compared, &groups.palette);
        if compared.labels.len() < 2 {
            return Ok(());
        }
        let reading = "Sequences that are alike lie close, as far as two dimensions allow, so clusters that overlap here may still differ. A larger dot stands for more sequences; at most 1,000 dots are drawn.";
        let mut figures =
            vec![page.figure("map", plots::map(compared, palette, context)?, reading)];
        if self.silhouette.is_some() {
            let reading = "Near 1, a sequence is far closer to its own cluster than to the next; below 0, it is closer to another. The dashed line is the mean.";
            figures.push(page.figure(
                "silhouettes",
                plots::silhouettes(compared, palette)?,
                reading,
            ));
        }
        let mut body = markup!("<p class=\"aside\">Distance: {}.</p>", typed(self.distance));
        body += legend(None, &palette.legend());
        body += layout("panels", figures);
        if let Some(tree) = self.dendrogram {
            let name = |leaf: usize| self.source.id(self.compared_rows[leaf]);
            let reading = "Branches that join further left are less alike. The tree is cut at 40 branches; each shows its cluster in bold, if it lies in one, then its size or its sequence's id.";
            body += page.figure(
                "dendrogram",
                plots::dendrogram(tree, compared, name, palette)?,
                reading,
            );
        }
        page.section("Separation", body);
        Ok(())
    }

    fn choice_of_k(&self, study: &Study, page: &mut Page) {
        let series = |value: &dyn Fn(usize) -> Option<f64>| -> Vec<(usize, f64)> {
            self.by_k.iter().enumerate().filter_map(|(at, of)| Some((of.k, value(at)?))).collect()
        };
        let (decider, values) = self.criterion.unwrap_or(("silhouette", &[]));
        let mut letters = decider.chars();
        let heading: String =
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let all = [
            ("criterion", heading.as_str(), series(&|at| values.get(at).copied())),
            ("silhouette", "Silhouette", series(&|at| self.by_k[at].silhouette)),
            (
                "calinski-harabasz",
                "Calinski-Harabasz",
                series(&|at| self.by_k[at].calinski_harabasz),
            ),
            ("dunn", "Dunn", series(&|at| self.by_k[at].dunn)),
        ];
        let (k, more) = (self.clusters.len(), study.series());
        let figures = all.iter().chain(&more).filter(|(.., values)| values.len() > 1).map(
            |(name, title, values)| {
                page.figure(format!("k-{name}"), plots::by_k(title, values, k), "")
            },
        );
        let figures: Vec<Markup> = figures.collect();
        if !figures.is_empty() {
            let reading = format!(
                "Higher is better, unless the title says otherwise. The ring marks {}, chosen by {decider}; another number that scores about as well is as defensible.",
                count(k, "cluster")
            );
            page.section(
                "Number of clusters",
                markup!("{}{}", layout("panels small", figures), aside(&reading)),
            );
        }
    }
}

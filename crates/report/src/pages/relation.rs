//! The page that relates sequences to covariates.

use seqlore_core::{Error, Result, labels};
use seqlore_relate::{Covariate, Effect, JointTest, Test, Tree};

use super::groups::{Groups, Kind};
use super::page::{Lead, Page, aside, layout, plain, table, wide};
use super::track::Track;
use super::{Report, Run, Source, study};
use crate::markup::{Markup, markup};
use crate::palette::ACCENT;
use crate::plots::{self, bars};
use crate::text::{count, cut, grouped, p_value, score, significant, typed};

/// The strongest covariates have plots of their groups.
const PLOTTED: usize = 12;

/// All that the page of a discrepancy analysis shows.
#[derive(Clone, Debug)]
pub struct RelationReport<'a> {
    /// The rows.
    pub source: Source<'a>,
    /// How they were compared.
    pub run: Run,
    /// The covariates, each with its own test.
    pub tests: Vec<(&'a Covariate, &'a Test)>,
    /// The test of all of them together.
    pub together: Option<&'a JointTest>,
    /// The regression tree.
    pub tree: Option<&'a Tree>,
    /// The states, and the substitution costs that were learned between them.
    pub costs: Option<(&'a [String], &'a [Vec<f64>])>,
}

impl RelationReport<'_> {
    /// Draws the page. It sorts the rows once for each covariate that it plots.
    pub fn render(&self) -> Result<Report> {
        self.source.check()?;
        let strength = |place: &usize| self.tests[*place].1.effect.pseudo_r2;
        let mut order = Vec::from_iter(0..self.tests.len());
        order.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        let strongest = order.first().ok_or_else(|| Error::data("there is no test to report"))?;

        let mut page = Page::default();
        self.effects(&labels::select(&self.tests, &order), &mut page);
        if let Some(tree) = self.tree {
            self.tree(tree, &mut page)?;
        }
        let mut cards = Markup::default();
        for &place in order.iter().take(PLOTTED) {
            cards += self.groups(place, &mut page)?;
        }
        page.section("Groups", cards);
        study::costs(&self.source, self.costs, &mut page);
        self.source.describe(&self.run, &mut page);
        Ok(page.finish(self.lead(self.tests[*strongest].1), &self.run.notes))
    }

    fn lead(&self, strongest: &Test) -> Lead {
        let Effect { column, pseudo_r2, p_value: p, .. } = &strongest.effect;
        let most = if self.tests.len() > 1 { " most:" } else { "" };
        let mut findings = vec![markup!(
            "“{}” explains{} {} of the discrepancy between the sequences, with a p-value of {}.",
            typed(&cut(column, 60)),
            most,
            share(*pseudo_r2),
            p_value(*p)
        )];
        let mut tiles = vec![
            (grouped(self.source.rows.len()), "sequences"),
            (significant(strongest.discrepancy), "discrepancy"),
        ];
        if let Some(JointTest { total, .. }) = self.together {
            let explained = share(total.pseudo_r2);
            findings.push(markup!("Together the covariates explain {}.", explained));
            tiles.push((explained, "explained together"));
        }
        tiles.extend(self.tree.map(|tree| (share(tree.pseudo_r2), "explained by the tree")));
        let title = format!("Sequences and {}", count(self.tests.len(), "covariate"));
        Lead { kind: "discrepancy analysis", title, findings, tiles }
    }

    fn effects(&self, tests: &[(&Covariate, &Test)], page: &mut Page) {
        let alone = Vec::from_iter(tests.iter().map(|(_, test)| &test.effect));
        let bars = alone.iter().take(2 * PLOTTED).map(|effect| bars::Bar {
            name: &effect.column,
            value: 100.0 * effect.pseudo_r2.max(0.0),
            colour: ACCENT,
        });
        let bars = Vec::from_iter(bars);
        let plot = bars::labelled("Discrepancy explained, %", &bars, bars[0].value);
        let parts = [effects_table(&alone, None), page.figure("explained", plot, "")];
        let reading = "Each covariate is tested on its own. Pseudo R² is the share of the discrepancy that lies between its groups, and p is the share of random permutations that explain as much.";
        page.section("Each covariate", markup!("{}{}", layout("halves", parts), aside(reading)));

        if let Some(JointTest { rows, effects, total, .. }) = self.together {
            let reading = format!(
                "Each line is what a covariate adds to all the others, among the {} with every value.",
                count(*rows, "sequence")
            );
            let list = effects_table(&Vec::from_iter(effects), Some(total));
            page.section("Together", markup!("{}{}", list, aside(&reading)));
        }
    }

    fn tree(&self, tree: &Tree, page: &mut Page) -> Result<()> {
        // A group after all the nodes keeps the rows without a leaf out of every panel.
        let groups =
            Vec::from_iter(tree.leaves.iter().map(|leaf| leaf.unwrap_or(tree.nodes.len())));
        let mut body = Markup::default();
        for (place, track) in Track::all(self.source, &groups)?.iter().enumerate() {
            let states = track.shows_positions.then_some(&track.states);
            if states.is_some() || place == 0 {
                let plot = plots::regression_tree(tree, states);
                let title = track.title(&plot.title);
                body += page.figure(track.file("regression-tree"), plot.titled(title), "");
                body += states.map(|_| track.legend()).unwrap_or_default();
            }
        }
        body += aside(
            "Each node is split on the covariate that explains most of its discrepancy, and R² is the share that it explains. Any panel shows the node's states over time.",
        );
        page.section("Tree", body);
        Ok(())
    }

    fn groups(&self, place: usize, page: &mut Page) -> Result<Markup> {
        let (covariate, test) = self.tests[place];
        let (names, labels) = covariate.groups();
        let groups = Groups::new(self.source, &labels, Kind::Values(&names))?;
        let (file, title) = (format!("covariate-{}", place + 1), cut(covariate.name(), 40));
        let overview = groups.overview_as(&file, &title, page);
        let rows = test.groups.iter().map(|group| {
            [typed(&group.value), plain(grouped(group.rows)), plain(significant(group.discrepancy))]
        });
        Ok(markup!(
            r#"<article class="card"><header><h3>{}</h3></header>{}{}</article>"#,
            typed(covariate.name()),
            table(&[("Value", ""), ("Rows", "number"), ("Discrepancy", "number")], rows),
            overview
        ))
    }
}

fn share(pseudo_r2: f64) -> String {
    format!("{:.1}%", 100.0 * pseudo_r2)
}

fn effects_table(effects: &[&Effect], total: Option<&Effect>) -> Markup {
    let line = |name: &str, effect: &Effect| {
        let [f, r2] = [score(effect.pseudo_f), format!("{:.3}", effect.pseudo_r2)];
        [typed(name), plain(f), plain(r2), plain(p_value(effect.p_value))]
    };
    let lines = effects.iter().map(|effect| line(&effect.column, effect));
    let headings =
        [("Covariate", ""), ("Pseudo F", "number"), ("Pseudo R²", "number"), ("p", "number")];
    wide(table(&headings, lines.chain(total.map(|total| line("All together", total)))))
}

//! The page of a classifier.

use seqlore_classify::Evaluation;
use seqlore_core::{Error, Result, labels};
use seqlore_mining::{LEGEND, PatternTree};

use super::groups::{Groups, Kind};
use super::page::{Lead, Page, aside, layout, meter, notation, plain, table};
use super::{Report, Run, Source};
use crate::markup::{Markup, markup};
use crate::plots;
use crate::text::{amount, count, cut, grouped, percent, score, typed};

const CLASSES_SCORED: usize = 30;
const MISTAKES_SHOWN: usize = 12;

/// All that the page of a classifier shows. What is empty or `None` is left out.
#[derive(Clone, Debug)]
pub struct ClassifierReport<'a> {
    /// The labelled rows.
    pub source: Source<'a>,
    /// How the classifier was made.
    pub run: Run,
    /// The names of the classes.
    pub classes: &'a [String],
    /// The class of each row.
    pub labels: &'a [usize],
    /// A cross-validation on these rows, or a test on them.
    pub evaluation: Option<&'a Evaluation>,
    /// For each class, the features that speak for it and their weights, strongest first.
    pub evidence: Vec<Vec<(&'a str, f64)>>,
    /// What those features are, to follow "These are".
    pub evidence_legend: &'a str,
    /// The classifier, if it is a tree.
    pub tree: Option<&'a PatternTree>,
}

impl ClassifierReport<'_> {
    /// Draws the page. Past sorting the rows, the time is linear in their tokens.
    pub fn render(&self) -> Result<Report> {
        self.check()?;
        let groups = Groups::new(self.source, self.labels, Kind::Classes(self.classes))?;
        let mut page = Page::default();
        if let Some(evaluation) = self.evaluation {
            self.scores(evaluation, &groups, &mut page)?;
        }
        let overview = groups.overview(&mut page);
        let cards = groups.cards(&mut page, |class| (String::new(), self.evidence_for(class)))?;
        let key = (!self.evidence.is_empty()).then(|| {
            let legend = self.evidence_legend.trim_end_matches(LEGEND).trim_end_matches(['.', ' ']);
            aside(&format!("From a fit on all the training sequences, these are {legend}."))
        });
        page.section("Classes", markup!("{}{}{}{}", overview, key, notation(), cards));
        if let Some(tree) = self.tree {
            groups.tree(tree, None, &mut page);
        }
        if let Some(evaluation) = self.evaluation {
            self.mistakes(evaluation, &groups, &mut page);
        }
        self.source.describe(&self.run, &mut page);
        Ok(page.finish(self.lead(&groups), &self.run.notes))
    }

    fn check(&self) -> Result<()> {
        let classes = labels::count(self.labels);
        let fits = |of: &Evaluation| {
            let needed = classes.max(labels::count(&of.predictions));
            let rows = [of.predictions.len(), of.scores.nrows()];
            rows == [self.labels.len(); 2] && of.scores.ncols() >= needed
        };
        if classes <= self.classes.len() && self.evaluation.is_none_or(fits) {
            return Ok(());
        }
        Err(Error::data("the classes or the evaluation are not of these sequences"))
    }

    fn lead(&self, groups: &Groups) -> Lead {
        let (rows, classes) = (self.labels.len(), self.classes.len());
        let title =
            format!("Telling {} apart in {}", count(classes, "class"), count(rows, "sequence"));
        let name = |class: usize| markup!("“{}”", typed(&cut(groups.palette.name(class), 60)));
        let Some(found) = self.evaluation else {
            let largest = labels::argmax(&groups.weights);
            let findings = vec![markup!(
                "This page shows what the fitted classifier relies on. The largest class, {}, holds {} of the data. How well new sequences are predicted takes cross-validation, which <code>seqlore evaluate</code> does.",
                name(largest),
                percent(groups.share(largest))
            )];
            let tiles = vec![(grouped(rows), "sequences"), (grouped(classes), "classes")];
            return Lead { kind: "classifier", title, findings, tiles };
        };

        let exact = |share: f64| format!("{:.1}%", 100.0 * share);
        let mut findings = vec![markup!(
            "{}, {} of the predictions are right; always naming the largest class would give {}.",
            if is_test_set(found) { "On the test set" } else { "In cross-validation" },
            exact(found.accuracy),
            exact(found.majority_share)
        )];
        if found.unseen_share < 1.0 - 1e-9 {
            findings.push(match found.accuracy_unseen {
                Some(accuracy) => markup!(
                    "On the {} of sequences with no copy or near copy in training, {} are right.",
                    percent(found.unseen_share),
                    exact(accuracy)
                ),
                None => markup!(
                    "Nearly every sequence had a copy or near copy in training, so this says nothing of new ones."
                ),
            });
        }
        let cells = found.confusion.counts().iter().enumerate().flat_map(|(truth, counts)| {
            counts.iter().enumerate().map(move |(predicted, &weight)| (truth, predicted, weight))
        });
        let wrong = cells.filter(|cell| cell.0 != cell.1 && cell.2 > 0.0);
        findings.extend(wrong.min_by(|a, b| b.2.total_cmp(&a.2)).map(|(truth, predicted, _)| {
            markup!("The commonest mistake is to take {} for {}.", name(truth), name(predicted))
        }));
        let mut tiles = vec![
            (exact(found.accuracy), "accuracy"),
            (found.accuracy_unseen.map_or("–".into(), exact), "on unseen sequences"),
            (format!("{:.3}", found.macro_f1), "macro F1"),
            (exact(found.majority_share), "largest class alone"),
        ];
        tiles.extend(found.auc.map(|auc| (format!("{auc:.3}"), "AUC")));
        let kind = if is_test_set(found) { "test" } else { "cross-validation" };
        Lead { kind, title, findings, tiles }
    }

    fn scores(&self, found: &Evaluation, groups: &Groups, page: &mut Page) -> Result<()> {
        let repeats = found.folds.iter().map(|fold| fold.repeat + 1).max().unwrap_or(1);
        let mut body = Markup::default();
        if !is_test_set(found) {
            let folds = ["folds-accuracy", "folds-macro-f1"].into_iter().zip(plots::folds(found));
            body += layout("panels", folds.map(|(name, plot)| page.figure(name, plot, "")));
            body += aside(&format!(
                "Each dot is one held-out fold, and the dashed line pools them all. Accuracy varies by {:.3} between folds (standard deviation).",
                found.accuracy_deviation()
            ));
        }

        let mut scores: Vec<_> = found.confusion.per_class().into_iter().enumerate().collect();
        let mut reading = "Precision is the share of a class's predictions that are right, and recall the share of its sequences that are found; F1 joins the two.".to_owned();
        if scores.len() > CLASSES_SCORED {
            scores.sort_by(|a, b| a.1.f1.total_cmp(&b.1.f1));
            scores.truncate(CLASSES_SCORED);
            reading += &format!(" These are the {CLASSES_SCORED} hardest classes.");
        }
        let rows = scores.iter().map(|(class, of)| {
            let [precision, recall, f1] =
                [of.precision, of.recall, of.f1].map(|share| meter(share, score(share)));
            [
                groups.badge(*class),
                plain(amount(of.support / repeats as f64)),
                precision,
                recall,
                f1,
            ]
        });
        let headings = [
            ("Class", "name"),
            ("Size", "number"),
            ("Precision", "number"),
            ("Recall", "number"),
            ("F1", "number"),
        ];
        body += table(&headings, rows);
        body += aside(&reading);

        let reading = "Each row is a true class, spread over the classes predicted for it and shaded by share. Whatever lies off the diagonal is a mistake. Of many classes, those with fewest mistakes are pooled.";
        body += page.figure(
            "confusion",
            plots::confusion(&found.confusion, self.classes, repeats)?,
            reading,
        );
        page.section("Scores", body);
        Ok(())
    }

    fn evidence_for(&self, class: usize) -> Markup {
        let Some(features @ [(_, most), ..]) = self.evidence.get(class).map(Vec::as_slice) else {
            return Markup::default();
        };
        let are_counts = *most >= 10.0 || features.iter().all(|feature| feature.1.fract() == 0.0);
        let shown = |weight: f64| if are_counts { amount(weight) } else { format!("{weight:.3}") };
        let rows = features
            .iter()
            .map(|&(feature, weight)| [typed(feature), meter(weight / most, shown(weight))]);
        table(&[("What speaks for it", ""), ("Weight", "number")], rows)
    }

    fn mistakes(&self, found: &Evaluation, groups: &Groups, page: &mut Page) {
        let mistakes = found.mistakes(self.labels);
        if mistakes.is_empty() {
            return;
        }
        let cards = mistakes.iter().take(MISTAKES_SHOWN).map(|mistake| {
            markup!(
                r#"<article class="card"><h4>{} taken for {}</h4><p class="aside">id {} · margin {}</p><p>{}</p></article>"#,
                groups.badge(mistake.truth),
                groups.badge(mistake.predicted),
                typed(&self.source.id(mistake.row)),
                score(f64::from(mistake.margin)),
                groups.excerpt(mistake.row)
            )
        });
        let reading = aside(&format!(
            "The most confident of {}. The margin is how far the wrong class's score lay above the true one's; a large one can point to a wrong label.",
            count(mistakes.len(), "mistake")
        ));
        page.section("Worst mistakes", markup!("{}{}", reading, layout("halves", cards)));
    }
}

/// Cross-validation has at least two folds.
fn is_test_set(evaluation: &Evaluation) -> bool {
    evaluation.fold_of_row.iter().all(|&fold| fold == 0)
}

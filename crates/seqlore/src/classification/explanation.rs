//! What a fitted classifier chose and relies on, as plain data for a terminal or a report.

use seqlore_classify::{AnyModel, Explain};
use seqlore_core::ndarray::ArrayView1;
use seqlore_core::{Alphabet, Evidence, Explanation, Note, Similarity, Symbol, ToDistance, Topic};
use seqlore_mining::{LEGEND, PatternTree, Split};

use super::ReferenceModel;

/// The `top` features of largest weight above `floor`; the first wins a tie.
fn strongest(
    weights: ArrayView1<f32>,
    floor: f32,
    top: usize,
    name: impl Fn(usize) -> String,
) -> Vec<Evidence> {
    let mut features: Vec<usize> = (0..weights.len()).filter(|&at| weights[at] > floor).collect();
    features.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let evidence = |&at: &usize| Evidence::new(name(at), weights[at].into());
    features.iter().take(top).map(evidence).collect()
}

/// What the user should know of a fitted classifier of vectors.
pub(super) fn classifier_notes(model: &AnyModel) -> Vec<Note> {
    match model {
        AnyModel::Svm(svm) if svm.cost_divisor() > 1.0 => vec![Note::new(
            Topic::Shortfall,
            format!(
                "the SVM's cost was divided by {}, since its optimum was out of reach otherwise",
                svm.cost_divisor()
            ),
        )],
        _ => Vec::new(),
    }
}

impl<S: Similarity, C: Explain> ReferenceModel<S, C> {
    /// The `top` references for each class: those that a sequence should resemble to be put in it.
    /// `name` writes a reference as text.
    pub fn explain(&self, top: usize, name: impl Fn(&[Symbol]) -> String) -> Explanation {
        let (encoder, classifier) = (&self.pipeline.encoder, &self.pipeline.classifier);
        let mut evidence = classifier.evidence();
        if encoder.similarity().to_distance() == ToDistance::Identity {
            // A low distance is what shows resemblance.
            evidence *= -1.0;
        }
        // Weights this small are what a solver's tolerance leaves of 0.
        let floor = 1e-3 * evidence.fold(0.0f32, |largest, weight| largest.max(weight.abs()));
        let name = |feature: usize| name(&encoder.references()[feature]);
        let classes = evidence.outer_iter().map(|weights| strongest(weights, floor, top, name));
        Explanation::new("references whose likeness speaks most for each class", classes.collect())
            .with_choice("references", encoder.references().len())
            .with_choice("classifier", classifier.summary())
    }
}

/// A reference as a word, or in run-length form.
pub(super) fn spelled(row: &[Symbol], alphabet: &Alphabet) -> String {
    if row.is_empty() { "(empty)".to_owned() } else { alphabet.spell(row) }
}

pub(super) fn of_tree(tree: &PatternTree, alphabet: &Alphabet, top: usize) -> Explanation {
    let nodes = tree.nodes();
    let mut classes = vec![Vec::new(); nodes[0].label_weights.len()];
    // The tests that lead to each node, passed ones first; a parent comes before its children.
    let mut paths = vec![Vec::new(); nodes.len()];
    for (place, node) in nodes.iter().enumerate() {
        let path = std::mem::take(&mut paths[place]);
        if let Some(Split { test, yes, no }) = &node.split {
            let test = test.describe(alphabet);
            paths[*no] = [path.clone(), vec![format!("not [{test}]")]].concat();
            paths[*yes] = [vec![format!("[{test}]")], path].concat();
        } else {
            let feature = if path.is_empty() { "always".to_owned() } else { path.join(" and ") };
            classes[node.label].push(Evidence::new(feature, node.label_weights[node.label]));
        }
    }
    for rules in &mut classes {
        rules.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        rules.truncate(top);
    }
    let legend = format!("each class's largest leaves, with their rows of that class. {LEGEND}");
    Explanation::new(legend, classes).with_choice("leaves", tree.leaves().count())
}

#[cfg(feature = "report")]
mod reported {
    use seqlore_report::reporting::Reportable;

    use super::*;
    use crate::classification::MethodModel;

    impl Reportable for MethodModel {
        fn explanation(&self, alphabet: &Alphabet, top: usize) -> Explanation {
            let mut explanation = self.explain(alphabet, top);
            if let Self::Auto(_) = self {
                explanation.legend += ". In them, ^ and $ mark the start and the end, _ is any one token, and a @3 is a in third place";
            }
            explanation
        }

        fn notes(&self) -> Vec<Note> {
            self.notes()
        }

        fn tree(&self) -> Option<&PatternTree> {
            if let Self::Tree(tree) = self { Some(tree) } else { None }
        }
    }

    impl<S: Similarity, C: Explain> Reportable for ReferenceModel<S, C> {
        fn explanation(&self, alphabet: &Alphabet, top: usize) -> Explanation {
            self.explain(top, |row| spelled(row, alphabet))
        }

        fn notes(&self) -> Vec<Note> {
            self.notes()
        }
    }
}

//! A context tree in words.

use seqlore_core::{Alphabet, Evidence, Explanation, labels};

use super::ContextTreeModel;
use super::question::{NO_TOKEN, Question};

const LEGEND: &str =
    "the commonest situations in which each is predicted, and how often it came next there";

impl ContextTreeModel {
    /// For each class, the `top` leaves that predict it, by the weight of its rows in them.
    pub fn explain(&self, alphabet: &Alphabet, top: usize) -> Explanation {
        let mut arrivals = vec![None; self.nodes.len()];
        let mut leaves = vec![Vec::new(); self.classes];
        for (number, node) in self.nodes.iter().enumerate() {
            for &(answer, child) in &node.children {
                arrivals[child] = node.question.map(|question| (number, question, answer));
            }
            let likeliest = node.counts.get(labels::argmax(node.counts.iter().map(|it| it.1)));
            if let Some(&(class, weight)) = likeliest.filter(|_| node.children.is_empty()) {
                leaves[class].push((number, weight));
            }
        }
        let count: usize = leaves.iter().map(Vec::len).sum();

        let evidence = |&(leaf, weight): &(usize, f64)| {
            let path = std::iter::successors(arrivals[leaf], |arrival| arrivals[arrival.0]);
            let situation =
                situation(path.map(|(_, question, answer)| (question, answer)).collect(), alphabet);
            let share = 100.0 * weight / self.nodes[leaf].weight();
            Evidence::new(format!("{situation} ({share:.0}%)"), weight)
        };
        let mut classes = Vec::new();
        for mut leaves in leaves {
            leaves.sort_by(|a, b| b.1.total_cmp(&a.1));
            classes.push(leaves.iter().take(top).map(evidence).collect());
        }
        Explanation::new(LEGEND, classes).with_choice("contexts", count)
    }
}

/// The `answers` on the way from a leaf to the root, as in `after a → b, with no c so far`.
fn situation(mut answers: Vec<(Question, u32)>, alphabet: &Alphabet) -> String {
    let token = |answer| if answer == NO_TOKEN { "the start" } else { alphabet.token(answer) };
    let mut recent = Vec::new();
    while let Some(place) = answers.iter().position(|it| it.0 == Question::Back(recent.len())) {
        recent.insert(0, token(answers.remove(place).1));
    }
    let mut parts = vec![format!(
        "after {}",
        if recent.is_empty() { "anything".into() } else { recent.join(" → ") }
    )];
    for (question, answer) in answers.into_iter().rev() {
        parts.push(match (question, answer) {
            (Question::Back(places), NO_TOKEN) => format!("within the first {places}"),
            (Question::Back(places), _) => {
                format!("with {} {places} before the last", token(answer))
            }
            (Question::First, _) => format!("begun by {}", token(answer)),
            (Question::Length, _) => format!("at length {answer}"),
            (Question::Holds(symbol, 1), 0) => format!("with no {} so far", token(symbol)),
            (Question::Holds(symbol, 1), _) => format!("with {} so far", token(symbol)),
            (Question::Holds(symbol, times), 0) => {
                format!("with {} under {times} times", token(symbol))
            }
            (Question::Holds(symbol, times), _) => {
                format!("with {} at least {times} times", token(symbol))
            }
        });
    }
    parts.join(", ")
}

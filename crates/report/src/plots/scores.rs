//! Plots of scores: over the number of clusters, and over folds.

use seqlore_classify::Evaluation;

use super::Plot;
use super::axis::{Axis, level};
use crate::markup::{Markup, markup};
use crate::palette::{ACCENT, INK};
use crate::text::rounded;

const MOST_DOTS: usize = 200;
const MARGIN: [f64; 4] = [10.0, 12.0, 38.0, 46.0];

/// An index, given as (k, value) pairs in the order of k, with a ring at the `chosen` k.
pub fn by_k(name: &str, values: &[(usize, f64)], chosen: usize) -> Plot {
    let stride = values.len().div_ceil(MOST_DOTS);
    let shown = values
        .iter()
        .enumerate()
        .filter(|(place, (k, value))| value.is_finite() && (place % stride == 0 || *k == chosen));
    let shown: Vec<(usize, f64)> = shown.map(|(_, &pair)| pair).collect();
    let end = |pair: Option<&(usize, f64)>| pair.map_or(0.0, |pair| pair.0 as f64);
    let across = Axis::whole(end(shown.first()) - 0.5, end(shown.last()) + 0.5);
    let up = Axis::over(shown.iter().map(|pair| pair.1)).to_ticks();
    let place = |(k, value): (usize, f64)| (across.x(k as f64), up.y(value));

    let mut body = markup!("{}{}", up.beside(""), across.below("number of clusters"));
    for pair in shown.windows(2) {
        let ((x1, y1), (x2, y2)) = (place(pair[0]), place(pair[1]));
        body += markup!(
            r#"<line x1="{}%" y1="{}%" x2="{}%" y2="{}%" stroke="{}" stroke-width="1.5"/>"#,
            x1,
            y1,
            x2,
            y2,
            ACCENT
        );
    }
    for &(k, value) in &shown {
        let (x, y) = place((k, value));
        let radius = if shown.len() > 30 { 1.2 } else { 2.5 };
        body += dot(x, y, radius, &format!("k = {k}: {}", rounded(value, 3)));
        if k == chosen {
            body +=
                markup!(r#"<circle cx="{}%" cy="{}%" r="6" fill="none" stroke="{}"/>"#, x, y, INK);
        }
    }
    Plot::fluid(name, [280.0, 130.0], MARGIN, body)
}

/// The accuracy, and the macro F1, of each fold, each with the pooled score as a dashed line.
pub fn folds(evaluation: &Evaluation) -> [Plot; 2] {
    let folds = &evaluation.folds;
    let scores = folds.iter().flat_map(|fold| [fold.accuracy, fold.macro_f1]);
    let lowest = scores.chain([evaluation.macro_f1]).fold(0.95, f64::min);
    let (across, up) =
        (Axis::whole(0.5, folds.len() as f64 + 0.5), Axis::new(lowest, 1.0).to_ticks());
    let plot = |title: &str, pooled: f64, of: &dyn Fn(usize) -> f64| {
        let dots = (0..folds.len()).step_by(folds.len().div_ceil(MOST_DOTS).max(1)).map(|at| {
            let radius = if folds.len() > 30 { 2.0 } else { 4.0 };
            dot(across.x(at as f64 + 1.0), up.y(of(at)), radius, &rounded(of(at), 3))
        });
        let (axes, dots) = ([up.beside(""), across.below("fold")], dots.collect::<Markup>());
        let body = axes.into_iter().chain([level(up.y(pooled)), dots]).collect();
        Plot::fluid(title, [320.0, 140.0], MARGIN, body)
    };
    [
        plot("Accuracy", evaluation.accuracy, &|at| folds[at].accuracy),
        plot("Macro F1", evaluation.macro_f1, &|at| folds[at].macro_f1),
    ]
}

fn dot(x: f64, y: f64, radius: f64, tip: &str) -> Markup {
    markup!(
        r#"<circle cx="{}%" cy="{}%" r="{}" fill="{}"><title>{}</title></circle>"#,
        x,
        y,
        radius,
        ACCENT,
        tip
    )
}

//! Bar charts and histograms.

use super::Plot;
use super::axis::Axis;
use super::plot::{steps, stretched};
use crate::markup::{Markup, markup};
use crate::palette::{ACCENT, MUTED};
use crate::text::{fit, significant};

const LINE: f64 = 27.0;
const BINS: usize = 24;

/// A named value.
pub(crate) struct Bar<'a> {
    pub(crate) name: &'a str,
    pub(crate) value: f64,
    pub(crate) colour: &'a str,
}

/// Each of `bars` under its name and value. The full width stands for `longest`.
pub(crate) fn labelled(title: &str, bars: &[Bar], longest: f64) -> Plot {
    let mut body = Markup::default();
    for (line, Bar { name, value, colour }) in bars.iter().enumerate() {
        let y = 10.0 + LINE * line as f64;
        body += markup!(
            r#"<text y="{0}">{1}</text><text x="100%" y="{0}" text-anchor="end" fill="{2}">{3}</text><rect y="{4}" width="{5}%" height="8" rx="2" fill="{6}"/>"#,
            y,
            fit(name, 170.0),
            MUTED,
            significant(*value),
            y + 4.0,
            (100.0 * value / longest).clamp(0.0, 100.0),
            colour
        );
    }
    Plot::fluid(title, [300.0, LINE * bars.len().max(1) as f64], [6.0, 18.0, 2.0, 2.0], body)
}

/// The share of the `weights` at each of `values`, in bins of equal width.
pub(crate) fn histogram(title: &str, values: &[f64], weights: &[f64]) -> Plot {
    let most = values.iter().copied().fold(0.0, f64::max);
    let are_whole = values.iter().all(|value| value.fract() == 0.0);
    let (low, step) = match are_whole {
        true => (-0.5, ((most + 1.0) / BINS as f64).ceil()),
        false => (0.0, most / BINS as f64),
    };
    let bins = (((most - low) / step).ceil() as usize).clamp(1, BINS);
    let total: f64 = weights.iter().sum();
    let mut shares = vec![0.0; bins];
    for (value, weight) in values.iter().zip(weights) {
        shares[(((value - low) / step) as usize).min(bins - 1)] += 100.0 * weight / total;
    }
    let high = low + step * bins as f64;
    let across = if are_whole { Axis::whole(low, high) } else { Axis::new(low, high) };
    let up = Axis::over(shares.iter().copied().chain([0.0])).to_ticks();
    let heights = Vec::from_iter(shares.iter().map(|&share| up.y(share)));
    let marks = stretched(bins, 100, steps(0, &heights, 100.0, ACCENT));
    let body = [up.beside("%"), marks, across.below(&title.to_lowercase())].into_iter().collect();
    Plot::fluid(title, [240.0, 120.0], [10.0, 14.0, 38.0, 42.0], body)
}

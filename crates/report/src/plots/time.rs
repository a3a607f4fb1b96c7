//! The time axis of the plots of states.

use super::Plot;
use super::axis::{Axis, under};
use crate::markup::{Markup, markup};
use crate::text::{fit, width};

/// The area of a plot over time, in a file.
pub(super) const SIZE: [f64; 2] = [300.0, 150.0];
/// The least width that a page gives that area. Below the full width, it hides every second label.
const NARROWEST: f64 = 170.0;
const RIGHT_MARGIN: f64 = 14.0;
const LEFT_MARGIN: f64 = 42.0;
const WIDEST_NAME: f64 = 76.0;
const BETWEEN_NAMES: f64 = 6.0;

/// The positions from 1 to `span`, with their names if they have any.
#[derive(Clone, Debug)]
pub(super) struct TimeAxis {
    pub(super) span: usize,
    pub(super) names: Vec<String>,
    pub(super) title: Option<String>,
}

impl TimeAxis {
    /// `body` as a plot above this axis.
    pub(super) fn plot(&self, title: &str, mut body: Markup) -> Plot {
        let axis = Axis::whole(0.5, self.span as f64 + 0.5);
        let name = |usual: &str| fit(self.title.as_deref().unwrap_or(usual), NARROWEST + 20.0);
        let widest = self.names.iter().map(|name| width(name)).fold(0.0, f64::max);
        if self.names.is_empty() || widest > WIDEST_NAME {
            body += axis.below(&name("position"));
        } else {
            let step = self.step((widest + BETWEEN_NAMES) * self.span as f64 / SIZE[0]);
            let places = (0..self.span).step_by(step);
            body += axis.baseline(places.clone().map(|place| place as f64 + 1.0), &name("time"));
            for (tick, place) in places.enumerate() {
                let (x, name) = (axis.x(place as f64 + 1.0), &self.names[place]);
                let fits = |area: f64| width(name) / 2.0 <= (1.0 - x / 100.0) * area + RIGHT_MARGIN;
                if tick % 2 == 0 && fits(NARROWEST) {
                    body += under(x, 17.0, name);
                } else if fits(SIZE[0]) {
                    body += markup!(r#"<g class="minor">{}</g>"#, under(x, 17.0, name));
                }
            }
        }
        Plot::fluid(title, SIZE, [8.0, RIGHT_MARGIN, 38.0, LEFT_MARGIN], body)
    }

    /// The positions between two ticks: a round number, or whole years if the names are months.
    fn step(&self, least: f64) -> usize {
        let bases: &[usize] =
            if self.are_months() { &[1, 2, 3, 6, 12, 24, 36, 60] } else { &[1, 2, 3, 5] };
        let scales = std::iter::successors(Some(1usize), |scale| scale.checked_mul(10));
        let mut steps = scales.flat_map(|scale| bases.iter().map(move |base| base * scale));
        steps.find(|&step| step as f64 >= least).unwrap_or(self.span)
    }

    /// Whether the names repeat their letters, or end in the same two digits, every 12 positions.
    fn are_months(&self) -> bool {
        let repeats = |part: fn(&str) -> String| {
            let parts = Vec::from_iter(self.names.iter().take(24).map(|name| part(name)));
            parts.len() > 12 && parts[0] != parts[1] && parts[12..] == parts[..parts.len() - 12]
        };
        repeats(|name| name.chars().filter(|c| c.is_alphabetic()).collect())
            || repeats(|name| name.chars().rev().take(2).collect())
    }
}

//! Scales, ticks and grid lines.

use crate::markup::{Markup, markup};
use crate::palette::{MUTED, OTHER, RULE};
use crate::text::{grouped, rounded};

/// The most steps between ticks; their labels then fit a phone.
const STEPS: f64 = 5.0;
/// A range of values laid along one side of a plot.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    /// From `low` to `high` exactly.
    pub(super) fn new(low: f64, high: f64) -> Self {
        let is_sound = (high - low).is_finite() && high - low > 1e-9 * high.abs().max(1e-3);
        let low = if low.is_finite() { low } else { 0.0 };
        let high = if is_sound { high } else { low + low.abs().max(1.0) };
        let rough = (high - low) / STEPS;
        let unit = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * unit >= rough * 0.999);
        Self { low, high, step: step.unwrap_or(10.0) * unit }
    }

    /// With ticks only at whole numbers.
    pub(super) fn whole(low: f64, high: f64) -> Self {
        let axis = Self::new(low, high);
        Self { step: axis.step.max(1.0), ..axis }
    }

    /// The least range that holds `values`.
    pub(super) fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let range = (f64::INFINITY, f64::NEG_INFINITY);
        let (low, high) =
            values.into_iter().fold(range, |(low, high), value| (low.min(value), high.max(value)));
        Self::new(low, high)
    }

    /// Widened to end on ticks.
    pub(super) fn to_ticks(self) -> Self {
        let Self { low, high, step } = self;
        Self {
            low: (low / step + 1e-9).floor() * step,
            high: (high / step - 1e-9).ceil() * step,
            step,
        }
    }

    /// With ticks at most `step` apart.
    pub(super) fn finer(self, step: f64) -> Self {
        Self { step: self.step.min(step).max(self.step / 5.0), ..self }
    }

    /// Running the other way.
    pub(super) fn reversed(self) -> Self {
        Self { low: self.high, high: self.low, ..self }
    }

    /// The place of `value`, in percent from the left.
    pub(super) fn x(self, value: f64) -> f64 {
        100.0 * (value - self.low) / (self.high - self.low)
    }

    /// The place of `value`, in percent from the top.
    pub(super) fn y(self, value: f64) -> f64 {
        100.0 - self.x(value)
    }

    fn ticks(self) -> impl Iterator<Item = (f64, String)> {
        let (low, high, step) = (self.low.min(self.high), self.low.max(self.high), self.step);
        let places = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        places.map(move |place| place as f64 * step).map(|value| match value {
            1e6.. => (value, format!("{}M", rounded(value / 1e6, 3))),
            1e4.. => (value, format!("{}k", rounded(value / 1e3, 3))),
            1e3.. if value.fract() == 0.0 => (value, grouped(value as usize)),
            _ => (value, rounded(value, 6)),
        })
    }

    /// The axis under a plot; it needs 36 pixels.
    pub(super) fn below(self, name: &str) -> Markup {
        let labels = self.ticks().map(|(value, label)| under(self.x(value), 17.0, &label));
        labels.chain([self.baseline(self.ticks().map(|(value, _)| value), name)]).collect()
    }

    /// The line under a plot, with a tick at each of `values` and its `name`.
    pub(super) fn baseline(self, values: impl Iterator<Item = f64>, name: &str) -> Markup {
        let ticks =
            values.map(|value| markup!(r#"<line x1="{0}%" x2="{0}%" y2="4"/>"#, self.x(value)));
        markup!(
            r#"<svg y="100%" overflow="visible" stroke="{}"><line x2="100%"/>{}</svg>{}"#,
            OTHER,
            ticks.collect::<Markup>(),
            under(50.0, 32.0, name)
        )
    }

    /// The labels left of a plot, each followed by `unit`, and their grid lines.
    pub(super) fn beside(self, unit: &str) -> Markup {
        let lines = self.ticks().map(|(value, label)| {
            markup!(
                r#"<line x2="100%" y1="{0}%" y2="{0}%" stroke="{1}"/><text x="-6" y="{0}%" dy="4" text-anchor="end" fill="{2}">{3}{4}</text>"#,
                self.y(value),
                RULE,
                MUTED,
                label,
                unit
            )
        });
        lines.collect()
    }
}

/// A label centred at `x` percent, this many pixels under a plot.
pub(super) fn under(x: f64, pixels: f64, label: &str) -> Markup {
    markup!(
        r#"<text x="{}%" y="100%" dy="{}" text-anchor="middle" fill="{}">{}</text>"#,
        x,
        pixels,
        MUTED,
        label
    )
}

/// A dashed level across a plot, at `y` percent.
pub(super) fn level(y: f64) -> Markup {
    markup!(
        r#"<line x2="100%" y1="{0}%" y2="{0}%" stroke="{1}" stroke-dasharray="4 3"/>"#,
        y,
        MUTED
    )
}

/// `count` evenly spaced draws along `weights`: the place that each one hits.
pub(super) fn quantiles(weights: &[f64], count: usize) -> Vec<usize> {
    let stride = weights.iter().sum::<f64>() / count as f64;
    let (mut hits, mut passed) = (Vec::with_capacity(count), 0.0);
    for (place, weight) in weights.iter().enumerate() {
        passed += weight;
        while hits.len() < count && (hits.len() as f64 + 0.5) * stride < passed {
            hits.push(place);
        }
    }
    hits
}

//! Generated event logs, as lines of CSV.

use seqlore::events::time_text;
use seqlore::rand::RngExt;
use seqlore::{Context, Rng, TimeScale};

const HEADER: &str = "case,activity,time";
/// The start of 2024.
const FIRST_SECOND: i64 = 1_704_067_200;
const HOUR: f64 = 3600.0;

/// The lines of one case.
struct Case {
    id: usize,
    clock: f64,
    rng: Rng,
    lines: Vec<String>,
}

impl Case {
    /// The case `id` of so many, which begin evenly over a year.
    fn new(id: usize, cases: usize) -> Self {
        let clock = 365.0 * 24.0 * HOUR * id as f64 / cases as f64;
        Self {
            id: id + 1,
            clock,
            rng: Context::default().derive("case", id).rng(),
            lines: Vec::new(),
        }
    }

    /// Adds an event after an exponential wait of this mean.
    fn add(&mut self, activity: &str, mean_hours: f64) {
        self.clock -= mean_hours * HOUR * (1.0 - self.rng.random::<f64>()).ln();
        let time = time_text((FIRST_SECOND + self.clock as i64).into(), TimeScale::Local);
        self.lines.push(format!("{},{activity},{time}", self.id));
    }
}

/// Support tickets. Those that come by phone are seldom escalated, and an escalated one that has
/// needed the customer is often refunded in the end.
pub(crate) fn tickets(cases: usize) -> impl Iterator<Item = String> {
    let ticket = move |id| {
        let mut case = Case::new(id, cases);
        let by_phone = case.rng.random_bool(0.4);
        case.add(if by_phone { "call" } else { "email" }, 6.0);
        case.add("triage", if by_phone { 0.2 } else { 5.0 });
        let is_escalated = case.rng.random_bool(if by_phone { 0.1 } else { 0.65 });
        if is_escalated {
            case.add("escalate", 4.0);
        }
        let mut questions = 0;
        while case.rng.random_bool(0.3) {
            case.add("ask", 8.0);
            case.add("reply", 60.0);
            questions += 1;
        }
        case.add("fix", if is_escalated { 120.0 } else { 6.0 });
        if case.rng.random_bool(if is_escalated && questions > 0 { 0.85 } else { 0.03 }) {
            case.add("refund", 24.0);
        }
        case.add("close", 12.0);
        case.lines
    };
    [HEADER.to_owned()].into_iter().chain((0..cases).flat_map(ticket))
}

/// Cases that pass through some of so many `activities`, with skips and rework. With 50, a case has
/// about 20 events.
pub(crate) fn workflow(cases: usize, activities: usize) -> impl Iterator<Item = String> {
    let run = move |id| {
        let (mut case, mut stage) = (Case::new(id, cases), 0);
        while stage < activities {
            case.add(&format!("step {stage}"), [0.5, 2.0, 30.0][stage % 3]);
            stage = match case.rng.random_range(0..20) {
                0 => stage.saturating_sub(2),
                1..=12 => stage + 3,
                13..=16 => stage + 1 + stage % 2,
                _ => stage + 4,
            };
        }
        case.lines
    };
    [HEADER.to_owned()].into_iter().chain((0..cases).flat_map(run))
}

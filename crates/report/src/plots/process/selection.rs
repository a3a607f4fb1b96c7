//! The part of a process map that can be read in a drawing.

use std::collections::BTreeSet;

use seqlore_core::Symbol;
use seqlore_events::{Activity, ProcessMap, Step};

use crate::palette::largest;

/// Beyond the commonest way into and out of each activity, steps are drawn until there are so many
/// more than activities, or they make up this share of all.
const SPARE_STEPS: usize = 10;
const ENOUGH: f64 = 0.99;
/// A step at which this share of all waiting is spent is a bottleneck, and is drawn however rare.
const BOTTLENECK: f64 = 0.15;

pub(crate) struct Selection<'a> {
    pub(super) map: &'a ProcessMap,
    /// By symbol.
    pub(crate) activities: Vec<&'a Activity>,
    /// The commonest first.
    pub(crate) steps: Vec<&'a Step>,
    pub(super) bottlenecks: Vec<Step>,
}

impl<'a> Selection<'a> {
    pub(crate) const MOST_ACTIVITIES: usize = 60;

    /// The `most` commonest activities, and the main steps between them.
    pub(crate) fn new(map: &'a ProcessMap, most: usize) -> Self {
        let counts = Vec::from_iter(map.activities.iter().map(|activity| activity.count));
        let places = BTreeSet::from_iter(largest(&counts, most));
        let activities = places.iter().map(|&place| &map.activities[place]).collect();
        let is_inside =
            |step: &&Step| [step.from, step.to].iter().all(|&it| places.contains(&map.place(it)));
        let inside: Vec<&Step> = map.steps.iter().filter(is_inside).collect();

        let waits = map.bottlenecks().into_iter();
        let bottlenecks: Vec<Step> = waits.filter(|it| it.1 >= BOTTLENECK).map(|it| it.0).collect();
        let (mut left, mut entered) = (BTreeSet::new(), BTreeSet::new());
        let mut is_drawn = Vec::new();
        for step in &inside {
            // Where more cases start or end, that is the main way in or out.
            let (from, to) =
                (&map.activities[map.place(step.from)], &map.activities[map.place(step.to)]);
            let is_way_out =
                step.from != step.to && left.insert(step.from) && step.count >= from.ends;
            let is_way_in =
                step.from != step.to && entered.insert(step.to) && step.count >= to.starts;
            is_drawn.push(is_way_out || is_way_in || bottlenecks.contains(step));
        }
        let mut selection = Self { map, activities, steps: Vec::new(), bottlenecks };
        let room = places.len() * 3 / 2 + SPARE_STEPS;
        let mut spare = room.saturating_sub(is_drawn.iter().filter(|&&is_drawn| is_drawn).count());
        let mut missing = ENOUGH * map.steps.iter().map(|step| step.count).sum::<f64>();
        for (step, is_drawn) in inside.into_iter().zip(is_drawn) {
            if is_drawn || (spare > 0 && missing > 0.0) {
                spare -= usize::from(!is_drawn);
                missing -= step.count;
                selection.steps.push(step);
            }
        }
        selection
    }

    /// The place of a drawn activity.
    pub(super) fn place(&self, symbol: Symbol) -> usize {
        self.activities.partition_point(|activity| activity.symbol < symbol)
    }

    /// The share of all steps, by count, that are drawn.
    pub(crate) fn coverage(&self) -> f64 {
        let drawn: f64 = self.steps.iter().map(|step| step.count).sum();
        drawn / self.map.steps.iter().map(|step| step.count).sum::<f64>()
    }
}

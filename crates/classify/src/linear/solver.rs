//! Dual coordinate descent for the squared hinge loss, with several classes in each pass over a row.

use fearless_simd::{Level, dispatch};
use rand::seq::SliceRandom;
use seqlore_core::ndarray::aview1;
use seqlore_core::{Context, Result};

use super::model::{LinearModel, Panel, dot, with_lanes};
use super::targets::Targets;
use super::view::Row;

/// The square of the constant feature that stands for the intercept.
const BIAS: f32 = 0.5;
/// A row that keeps its margin is visited half as often, at most this many times over.
const MOST_IDLE: u8 = 2;

/// Hears of some rows' numbers and features.
pub(super) type Visitor<'a> = Box<dyn FnMut(&[usize], &[Row<'_>]) -> Result<()> + Send + 'a>;

/// Where the solver gets its rows.
pub(super) trait Source: Sync {
    /// Shows each row of `order` to each visitor once, in an order that no thread count changes.
    fn visit(&self, order: &[usize], visitors: Vec<Visitor<'_>>) -> Result<()>;
}

/// When the solver stops.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// The duality gap, as a share of the objective, that is close enough.
    pub(super) tolerance: f64,
    pub(super) max_passes: usize,
}

/// The problems of the classes in one [`Panel`], each against all other classes.
struct Group {
    panel: Panel,
    /// A dual variable for each row and lane, with the sign of its target.
    duals: Vec<f32>,
    /// Each row's squared length, or 0 until it is first needed.
    squares: Vec<f32>,
    idle: Vec<u8>,
    gap: f64,
    objective: f64,
}

/// What a [`Group`] is asked to fit.
#[derive(Clone, Copy)]
struct Terms<'a> {
    targets: &'a Targets,
    penalty: f64,
    relevance: Option<&'a [f32]>,
}

/// The state of the descent. A second [`run`](Self::run), with other targets, starts from it.
pub(super) struct Solver {
    groups: Vec<Group>,
    classes: usize,
    width: usize,
    penalty: f64,
    /// A factor for the square of each feature, unless all are 1.
    relevance: Option<Vec<f32>>,
}

impl Solver {
    pub(super) fn new(
        (rows, width): (usize, usize),
        classes: usize,
        penalty: f64,
        context: &Context,
    ) -> Result<Self> {
        let cells = (rows + width).saturating_mul(classes);
        context.check_memory::<f32>(cells, "the linear model", "use fewer classes or rows")?;
        let group = |panel: Panel| Group {
            duals: vec![0.0; rows * panel.lanes()],
            squares: vec![0.0; rows],
            idle: vec![0; rows],
            panel,
            gap: 0.0,
            objective: 0.0,
        };
        let groups = Panel::zeros(classes, width).map(group).collect();
        Ok(Self { groups, classes, width, penalty, relevance: None })
    }

    /// Sets the factor of each feature's square: a feature with a larger one is penalised less.
    pub(super) fn set_relevance(&mut self, relevance: Vec<f32>) {
        // The dual variables stay, and the weights are proportional to the relevance.
        let old = self.relevance.take().unwrap_or_else(|| vec![1.0; self.width]);
        for group in &mut self.groups {
            let lanes = group.panel.lanes();
            let changes = relevance.iter().zip(&old).map(|(new, old)| new / old);
            for (weights, change) in group.panel.weights.chunks_mut(lanes).zip(changes) {
                weights.iter_mut().for_each(|weight| *weight *= change);
            }
            group.squares.fill(0.0);
        }
        self.relevance = Some(relevance);
    }

    /// Descends on the rows that have a target. The solvers share each pass over the source.
    pub(super) fn run(
        solvers: &mut [Self],
        source: &dyn Source,
        targets: &Targets,
        effort: Effort,
        context: &Context,
    ) -> Result<()> {
        let mut rng = context.derive("descent", 0).rng();
        let mut open = Vec::new();
        for Self { groups, penalty, relevance, .. } in solvers {
            let terms = Terms { targets, penalty: *penalty, relevance: relevance.as_deref() };
            open.extend(groups.iter_mut().map(|group| (group, terms)));
        }
        for pass in 0..effort.max_passes {
            let is_due = |&row: &usize| {
                open.iter().any(|(group, _)| group.is_due(row, pass)) && !targets.of(row).is_empty()
            };
            let mut order: Vec<usize> = (0..targets.len()).filter(is_due).collect();
            order.shuffle(&mut rng);
            open.iter_mut().for_each(|(group, _)| (group.gap, group.objective) = (0.0, 0.0));
            let stage = &context.stage("fitting", order.len() * open.len());
            let visitors = open.iter_mut().map(|(group, terms)| -> Visitor<'_> {
                Box::new(move |numbers, rows| {
                    let lanes = group.panel.lanes();
                    with_lanes!(lanes, L => dispatch!(Level::new(), _ => {
                        group.sweep::<L>(numbers, rows, *terms, pass);
                    }));
                    stage.advance(numbers.len())
                })
            });
            source.visit(&order, visitors.collect())?;
            open.retain(|(group, _)| group.gap > effort.tolerance * group.objective);
            if open.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// The score of each class for one row.
    pub(super) fn scores(&self, row: Row<'_>) -> Vec<f32> {
        let mut scores = vec![0.0; self.classes];
        self.groups.iter().for_each(|group| group.panel.score(row, &mut scores));
        scores
    }

    pub(super) fn into_model(self) -> LinearModel {
        let panels = self.groups.into_iter().map(|group| group.panel).collect();
        LinearModel { classes: self.classes, width: self.width, panels }
    }
}

impl Group {
    fn is_due(&self, row: usize, pass: usize) -> bool {
        pass.is_multiple_of(1 << self.idle[row])
    }

    #[inline(always)]
    fn sweep<const L: usize>(
        &mut self,
        numbers: &[usize],
        rows: &[Row<'_>],
        Terms { targets, penalty, relevance }: Terms<'_>,
        pass: usize,
    ) {
        let mut room = Vec::new();
        let used = self.panel.classes.len();
        for (&number, &(columns, values)) in numbers.iter().zip(rows) {
            if !self.is_due(number, pass) {
                continue;
            }
            // A row whose copies disagree aims between -1 and 1, and is pulled from both sides.
            let weight: f64 = targets.of(number).iter().map(|entry| entry.1).sum();
            let mut aims = [-1.0; L];
            for &(class, share) in targets.of(number) {
                if self.panel.classes.contains(&class) {
                    aims[class - self.panel.classes.start] = (2.0 * share / weight - 1.0) as f32;
                }
            }
            let softness = (penalty / weight).clamp(1e-12, 1e12) as f32;
            let weights = self.panel.weights.as_chunks_mut::<L>().0;
            let sums = dot(weights, (columns, values));
            let duals = &mut self.duals[number * L..][..L];
            let is_safe = |lane: usize| {
                let score = sums[lane] + self.panel.intercepts[lane];
                duals[lane] == 0.0 && aims[lane].abs() == 1.0 && aims[lane] * score >= 1.0
            };
            if (0..used).all(is_safe) {
                self.idle[number] = MOST_IDLE.min(self.idle[number] + 1);
                continue;
            }
            self.idle[number] = 0;
            let scaled = match relevance {
                Some(relevance) => {
                    let scale = |(&column, value): (&u32, &f32)| value * relevance[column as usize];
                    room.clear();
                    room.extend(columns.iter().zip(values).map(scale));
                    &room
                }
                None => values,
            };
            let square = &mut self.squares[number];
            if *square == 0.0 {
                *square = BIAS + aview1(values).dot(&aview1(scaled));
            }

            let mut steps = [0.0; L];
            for lane in 0..used {
                let (aim, dual) = (aims[lane], duals[lane]);
                let one_sided = |x: f32| if aim.abs() == 1.0 && x * aim < 0.0 { 0.0 } else { x };
                let error = aim - sums[lane] - self.panel.intercepts[lane];
                let loss = one_sided(error).powi(2) / (2.0 * softness);
                self.gap += f64::from(loss + dual * (softness * dual / 2.0 - error));
                duals[lane] = one_sided(dual + (error - softness * dual) / (*square + softness));
                steps[lane] = duals[lane] - dual;
                self.objective += f64::from(duals[lane] * aim / 2.0);
                self.panel.intercepts[lane] += steps[lane] * BIAS;
            }
            for (&column, &value) in columns.iter().zip(scaled) {
                let cell = &mut weights[column as usize];
                *cell = std::array::from_fn(|lane| cell[lane] + steps[lane] * value);
            }
        }
    }
}

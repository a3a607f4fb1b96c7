//! Grows trees until their leaves are pure.
//!
//! A node's windows are counted once. Each split then peels off those that pass and subtracts
//! them, which leaves the counts of the next node in the chain.

mod bits;
mod contingency;
mod dense;
mod draw;
mod gains;
mod position;
mod queue;
mod sparse;
mod sums;

use std::sync::{Mutex, PoisonError};

use crate::windows::{DistinctWindow, Windows};
use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;
use seqlore_core::{Context, Result, Stage};

use self::bits::Bits;
use self::dense::DenseCounts;
use self::draw::{Draw, Priority};
use self::position::Sweep;
use self::sparse::SparseCounts;
use crate::Impurity;
use crate::bootstrap::{Item, Population};
use crate::encoder::lower_or_sample;
use crate::tree::{Condition, Tree};

/// The largest alphabet that is counted in [`DenseCounts`].
const DENSE_SYMBOLS: usize = 32;
const _: () = assert!(DENSE_SYMBOLS <= dense::CLASSES);

/// A subtree of up to this many windows is one thread's task.
const TASK: usize = 8192;

/// The number of the position among the tests. Symbol tests are `offset * symbols + code`.
const POSITION: u32 = u32::MAX;

/// What all trees of a forest are grown from.
#[derive(Clone, Copy)]
pub(crate) struct Training<'a> {
    pub(crate) windows: &'a Windows,
    /// One more than the largest code in the windows.
    pub(crate) symbols: usize,
    pub(crate) mark: u32,
    pub(crate) position: bool,
    pub(crate) feature_share: f64,
    /// `None` stands for Gini's.
    pub(crate) impurity: Option<&'a dyn Impurity>,
}

/// The class counts of every symbol test in one node.
trait Counts: Send {
    /// Starts on a node.
    fn load<S: Simd>(&mut self, simd: S, items: &[Item]);

    fn is_pure(&self) -> bool;

    fn best<S: Simd>(&mut self, simd: S, draw: Draw) -> Priority;

    /// Whether [`best`](Self::best) has just rated all tests afresh.
    fn is_settled(&self) -> bool {
        true
    }

    /// Takes the items that pass out of the node, puts them first in `items` and counts them.
    fn peel<S: Simd>(&mut self, simd: S, items: &mut [Item], test: Condition) -> usize;

    /// Makes `items` hold the rest of the node, which [`peel`](Self::peel) may have overwritten.
    fn restore(&self, _items: &mut [Item]) {}
}

/// Writes the places that `keep` accepts, without a branch, and counts them. `kept` has room for all.
#[inline(always)]
fn select(
    places: impl Iterator<Item = u32>,
    kept: &mut [u32],
    keep: impl Fn(usize) -> bool,
) -> usize {
    let mut count = 0;
    for place in places {
        kept[count] = place;
        count += usize::from(keep(place as usize));
    }
    count
}

/// A node that is still to be split.
struct Bud<'i> {
    items: &'i mut [Item],
    draw: Draw,
    /// The test that leads here.
    parent: Option<usize>,
}

impl<'a> Training<'a> {
    /// One tree on all windows, or more on bootstrap samples.
    pub(crate) fn grow(
        &self,
        distinct: Vec<DistinctWindow>,
        trees: usize,
        context: &Context,
    ) -> Result<Vec<Tree>> {
        if self.symbols <= DENSE_SYMBOLS && self.impurity.is_none() {
            let bits = Bits::new(self.windows, self.symbols);
            return self.grow_with(
                || DenseCounts::new(self, bits.as_ref()),
                distinct,
                trees,
                context,
            );
        }
        // A window's offset takes a cell and two links, and a test takes its sums.
        let links = distinct.len().max(self.symbols).saturating_mul(self.windows.width());
        let links = if links < u32::MAX as usize { links } else { usize::MAX };
        let advice = lower_or_sample("window");
        context.check_memory::<[u32; 4]>(links, "counting the windows", advice)?;
        self.grow_with(|| SparseCounts::new(self), self.by_class(distinct), trees, context)
    }

    /// A stable counting sort.
    fn by_class(&self, distinct: Vec<DistinctWindow>) -> Vec<DistinctWindow> {
        let classes = &self.windows.codes()[self.windows.width()..];
        let class = |window: &DistinctWindow| classes[window.start as usize] as usize;
        let mut starts = vec![0; self.symbols + 1];
        distinct.iter().for_each(|window| starts[class(window) + 1] += 1);
        (1..starts.len()).for_each(|class| starts[class] += starts[class - 1]);
        let mut sorted = distinct.clone();
        for window in distinct {
            let start = &mut starts[class(&window)];
            sorted[*start] = window;
            *start += 1;
        }
        sorted
    }

    fn grow_with<C: Counts>(
        &self,
        counts: impl Fn() -> C + Sync,
        distinct: Vec<DistinctWindow>,
        trees: usize,
        context: &Context,
    ) -> Result<Vec<Tree>> {
        let population = Population::new(self.windows, distinct)?;
        let stage = context.stage("growing trees", trees * population.len());
        let idle = Mutex::new(Vec::<Grower<C>>::new());
        let grow = |index| {
            let mut rng = context.derive("tree", index).rng();
            let draw = Draw::new(rand::RngExt::random(&mut rng), self.feature_share);
            let mut items =
                if trees == 1 { population.all() } else { population.bootstrap(&mut rng) };
            stage.advance(population.len() - items.len())?;
            self.grow_tree(Bud { items: &mut items, draw, parent: None }, &counts, &idle, &stage)
        };
        (0..trees).into_par_iter().with_max_len(1).map(grow).collect()
    }

    /// Grows the buds of each round on all threads. The layout depends only on their sizes.
    fn grow_tree<C: Counts>(
        &self,
        root: Bud,
        counts: &(impl Fn() -> C + Sync),
        idle: &Mutex<Vec<Grower<'a, C>>>,
        stage: &Stage,
    ) -> Result<Tree> {
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut tree, mut buds) = (Tree::default(), vec![root]);
        while !buds.is_empty() {
            let grown: Vec<_> = (buds.into_par_iter())
                .map(|bud| {
                    let (parent, spare) = (bud.parent, idle().pop());
                    let mut grower = spare.unwrap_or_else(|| Grower::new(self, counts()));
                    let grown = dispatch!(Level::new(), simd => grower.task(simd, bud, stage));
                    idle().push(grower);
                    grown.map(|(subtree, buds)| (parent, subtree, buds))
                })
                .collect::<Result<_>>()?;
            buds = Vec::new();
            for (parent, subtree, later) in grown {
                let start = tree.append(subtree);
                if let Some(parent) = parent {
                    tree.links[parent] = start as u32;
                }
                buds.extend(later.into_iter().map(|mut bud| {
                    bud.parent = bud.parent.map(|parent| parent + start);
                    bud
                }));
            }
        }
        tree.number_leaves();
        Ok(tree)
    }
}

/// One thread's working space.
struct Grower<'a, C> {
    training: Training<'a>,
    counts: C,
    sweep: Option<Sweep<'a>>,
}

impl<'a, C: Counts> Grower<'a, C> {
    fn new(training: &Training<'a>, counts: C) -> Self {
        let sweep = training.position.then(|| Sweep::new(training.symbols, training.impurity));
        Self { training: *training, counts, sweep }
    }

    /// The whole subtree of a small node, or a large one's chain and the buds along it.
    #[inline(always)]
    fn task<'i, S: Simd>(
        &mut self,
        simd: S,
        bud: Bud<'i>,
        stage: &Stage,
    ) -> Result<(Tree, Vec<Bud<'i>>)> {
        let size = bud.items.len();
        let (mut tree, mut buds) = (Tree::default(), vec![Bud { parent: None, ..bud }]);
        while let Some(bud) = buds.pop() {
            if let Some(parent) = bud.parent {
                tree.links[parent] = tree.tests.len() as u32;
            }
            self.chain(simd, bud, &mut tree, &mut buds);
            if size > TASK {
                break;
            }
        }
        stage.advance(size - buds.iter().map(|bud| bud.items.len()).sum::<usize>())?;
        Ok((tree, buds))
    }

    /// Splits a node, then the side that fails the test, and so on down to a leaf.
    #[inline(always)]
    fn chain<'i, S: Simd>(
        &mut self,
        simd: S,
        bud: Bud<'i>,
        tree: &mut Tree,
        buds: &mut Vec<Bud<'i>>,
    ) {
        let Bud { mut items, mut draw, .. } = bud;
        if let ([first, second], None) = (&*items, &self.sweep) {
            draw.advance();
            match self.between(first, second, draw).filter(|_| first.class != second.class) {
                Some(test) => _ = tree.push(test),
                None => self.separate_padded(items, tree),
            }
            tree.push(Condition::Otherwise);
            return;
        }
        self.counts.load(simd, items);
        while !self.counts.is_pure() {
            let branch = draw.advance();
            let Some(test) = self.choose(simd, items, draw) else {
                self.counts.restore(items);
                self.separate_padded(items, tree);
                break;
            };
            let count = self.counts.peel(simd, items, test);
            let passed;
            (passed, items) = items.split_at_mut(count);
            let parent = Some(tree.push(test));
            if passed.iter().any(|item| item.class != passed[0].class) {
                buds.push(Bud { items: passed, draw: branch, parent });
            }
        }
        tree.push(Condition::Otherwise);
    }

    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, items: &mut [Item], draw: Draw) -> Option<Condition> {
        let best = self.counts.best(simd, draw);
        if let Some(sweep) = &mut self.sweep
            && self.counts.is_settled()
            && draw.priority(POSITION, f32::INFINITY) > best
        {
            self.counts.restore(items);
            if let Some((gain, test)) = sweep.best(items)
                && draw.priority(POSITION, gain) > best
            {
                return Some(test);
            }
        }
        self.symbol_test(draw, best)
    }

    #[inline(always)]
    fn symbol_test(&self, draw: Draw, priority: Priority) -> Option<Condition> {
        let (test, symbols) = (draw.test(priority)?, self.training.symbols as u32);
        Some(Condition::Symbol { offset: (test / symbols) as u16, code: test % symbols })
    }

    /// The split of two windows, which needs no counts: all tests that divide them gain the same.
    #[inline(always)]
    fn between(&self, first: &Item, second: &Item, draw: Draw) -> Option<Condition> {
        let Training { windows, symbols, .. } = self.training;
        let [first, second] =
            [first, second].map(|item| &windows.get(item.start as usize)[..windows.width()]);
        let mut best = Priority::default();
        for (base, (&a, &b)) in (0..).step_by(symbols).zip(first.iter().zip(second)) {
            let priority = draw.priority(base + a, 0.0).max(draw.priority(base + b, 0.0));
            best = best.max(std::hint::select_unpredictable(a == b, Priority::default(), priority));
        }
        self.symbol_test(draw, best)
    }

    /// Splits padded windows that differ only in their class by that class. Short rows that differ
    /// only in their last symbol would otherwise get the same features.
    #[inline]
    fn separate_padded(&self, items: &mut [Item], tree: &mut Tree) {
        let Training { windows, mark, .. } = self.training;
        if windows.codes()[items[0].start as usize] != mark {
            return;
        }
        items.sort_unstable_by_key(|item| item.class);
        for [item, _] in items.array_windows().filter(|[item, next]| item.class != next.class) {
            tree.push(Condition::Symbol { offset: windows.width() as u16, code: item.class });
        }
    }
}

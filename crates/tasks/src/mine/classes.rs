//! Patterns against the rows' classes.

use seqlore::io::Labels;
use seqlore::labels::{self, NOISE};
use seqlore::mining::{Database, Gaps, Miner, Patterns, Role, associations, findings};
use seqlore::ndarray::{Array2, Axis, s};
use seqlore::{Context, Note, Result, Sequences, Setting, Topic, message};

/// The error rate at which a pattern can be a finding.
const ALPHA: f64 = 0.05;
/// So many of the strongest patterns are told apart into findings and repeats.
const EXAMINED: usize = 2000;

/// Rows with labels.
pub(super) struct Classed<'a, 'b> {
    database: Database<'b>,
    labels: &'a Labels,
    /// Rows without a label count towards support, in a last class that is not tested.
    of_row: Vec<usize>,
    sizes: Vec<f64>,
}

#[derive(Debug)]
pub(super) struct ByClass<'a> {
    pub(super) names: &'a [String],
    pub(super) sizes: Vec<f64>,
    pub(super) supports: Array2<f64>,
    /// Every pattern, in the order in which to show them.
    pub(super) ranked: Vec<Ranked>,
    /// The roles of the first of those.
    pub(super) roles: Vec<Role>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ranked {
    pub(super) pattern: usize,
    pub(super) class: usize,
    pub(super) p: f64,
    pub(super) q: Option<f64>,
}

type Mined<'a> = (Patterns, Option<ByClass<'a>>);

impl<'a, 'b> Classed<'a, 'b> {
    pub(super) fn new(database: Database<'b>, labels: &'a Labels, weights: &[f64]) -> Self {
        let count = labels.classes.len();
        let of_row: Vec<usize> = labels.of_row.iter().map(|label| label.unwrap_or(count)).collect();
        let mut sizes = labels::sizes(&of_row, weights);
        sizes.truncate(count);
        Self { database, labels, of_row, sizes }
    }

    /// The frequent patterns, ranked by how well they tell the classes apart.
    pub(super) fn frequent(self, miner: &Miner, context: &Context) -> Result<Mined<'a>> {
        let (patterns, table) = miner.mine_by_class_in(self.database, &self.of_row, context)?;
        let supports = table.slice_move(s![.., ..self.sizes.len()]);
        let tested = associations(supports.view(), &self.sizes)?;
        let ranked = tested.iter().map(|it| Ranked {
            pattern: it.pattern,
            class: it.class,
            p: it.p,
            q: Some(it.q),
        });
        let significant = &tested[..tested.partition_point(|it| it.q <= ALPHA).min(EXAMINED)];
        let strongest = significant.iter().map(|it| (&patterns.sequences[it.pattern], it.class));
        let roles = self.roles(strongest.unzip(), miner.gaps, context)?;
        Ok((patterns, Some(self.finish(supports, ranked.collect(), roles))))
    }

    /// The findings of a direct search.
    pub(super) fn most_telling(
        self,
        miner: &Miner,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Mined<'a>> {
        miner.check()?;
        let wide = Miner { top: Some(EXAMINED), ..miner.clone() };
        let found = wide.most_telling(self.database, &self.known(), ALPHA, context)?;
        notes.extend(found.exhaustive_to.map(narrowed));
        let strongest = found.discoveries.iter().map(|it| (&it.symbols, it.class));
        let roles = self.roles(strongest.unzip(), miner.gaps, context)?;
        let kept =
            found.discoveries.iter().zip(roles).filter(|it| it.1 == Role::Finding).map(|it| it.0);
        let kept = Vec::from_iter(kept.take(miner.top.unwrap_or(usize::MAX)));

        let mut patterns = Patterns::default();
        patterns.sequences = kept.iter().map(|it| &it.symbols).collect();
        let table =
            self.database.class_supports(&patterns.sequences, miner.gaps, &self.of_row, context)?;
        patterns.supports = table.sum_axis(Axis(1)).to_vec();
        let ranked = kept.iter().enumerate().map(|(pattern, it)| Ranked {
            pattern,
            class: it.class,
            p: it.ln_p.exp(),
            q: None,
        });
        let supports = table.slice_move(s![.., ..self.sizes.len()]);
        Ok((
            patterns,
            Some(self.finish(supports, ranked.collect(), vec![Role::Finding; kept.len()])),
        ))
    }

    fn known(&self) -> Vec<usize> {
        self.labels.of_row.iter().map(|label| label.unwrap_or(NOISE)).collect()
    }

    fn roles(
        &self,
        (patterns, classes): (Sequences, Vec<usize>),
        gaps: Gaps,
        context: &Context,
    ) -> Result<Vec<Role>> {
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        findings(&patterns, &classes, gaps, self.database, &self.known(), context)
    }

    fn finish(self, supports: Array2<f64>, ranked: Vec<Ranked>, roles: Vec<Role>) -> ByClass<'a> {
        ByClass { names: &self.labels.classes, sizes: self.sizes, supports, ranked, roles }
    }
}

fn narrowed(length: usize) -> Note {
    let text = format!(
        "the search tried every pattern up to length {length}, and only the most promising longer ones; \
         the p-values hold, and a larger "
    );
    Note::new(Topic::Shortfall, message!(text, Setting::named("effort"), " tries more"))
}

//! A data set as a whole and in groups.

use rayon::prelude::*;
use seqlore_core::{Result, Sequences, Symbol, labels};

use crate::{StateSpace, Summary};

/// A [`Summary`] of all the rows, and of each group of them.
///
/// ```
/// use seqlore_describe::{Description, Sequences};
///
/// let (_, rows) = Sequences::from_chars(["aaa", "aab", "bbb"]);
/// let found = Description::new(&rows, None, None, Some(&[0, 0, 1]))?;
/// assert_eq!(found.groups[0].as_ref().unwrap().mean_time, [2.5, 0.5]);
/// # Ok::<(), seqlore_describe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// The states of all the rows, by whose number every entropy is scaled.
    pub space: StateSpace,
    /// All the rows.
    pub whole: Summary,
    /// Each group, unless it has no weight. Its variants point to rows of the whole.
    pub groups: Vec<Option<Summary>>,
}

impl Description {
    /// Describes `rows`, in which `gap` marks a missing state. `groups` gives each row's, from 0.
    pub fn new(
        rows: &Sequences,
        weights: Option<&[f64]>,
        gap: Option<Symbol>,
        groups: Option<&[usize]>,
    ) -> Result<Self> {
        groups.map_or(Ok(()), |groups| labels::check(groups, rows.len()))?;
        let space = StateSpace::of(rows, gap)?;
        let whole = Summary::new(rows, weights, space)?;
        let describe = |members: Vec<usize>| {
            if members.iter().all(|&row| weights.is_some_and(|all| all[row] == 0.0)) {
                return Ok(None);
            }
            let weights = weights.map(|all| labels::select(all, &members));
            let mut summary = Summary::new(&rows.select(&members), weights.as_deref(), space)?;
            summary.variants.iter_mut().for_each(|variant| variant.row = members[variant.row]);
            Ok(Some(summary))
        };
        let members = groups.map(labels::members).unwrap_or_default();
        let groups = members.into_par_iter().map(describe).collect::<Result<_>>()?;
        Ok(Self { space, whole, groups })
    }
}

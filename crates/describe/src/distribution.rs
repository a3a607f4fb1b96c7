//! The states at each position.

use seqlore_core::{Result, Sequences, Symbol, labels, weights};

use crate::StateSpace;
use crate::tally::{Line, Tally, total};

/// The state distribution at one position, as TraMineR's `seqstatd`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// The weight of the rows that have a state here: they have neither ended nor a gap.
    pub weight: f64,
    /// Each state that occurs, in order, with its share of that weight.
    pub shares: Vec<(Symbol, f64)>,
    /// The entropy of those shares: 0 if all rows are in one state, and 1 if they are spread
    /// evenly over every state.
    pub entropy: f64,
}

impl Position {
    pub(crate) fn new(mut shares: Line, space: StateSpace) -> Self {
        let weight = total(&shares);
        shares.iter_mut().for_each(|(_, share)| *share /= weight);
        Self { weight, entropy: space.entropy(shares.iter().map(|&(_, share)| share)), shares }
    }

    /// The commonest state, if there is any. The first wins a tie.
    pub fn mode(&self) -> Option<Symbol> {
        let commonest = labels::argmax(self.shares.iter().map(|&(_, share)| share));
        self.shares.get(commonest).map(|&(state, _)| state)
    }
}

/// The weight in each state at each position.
pub(crate) fn by_position(rows: &Sequences, weights: &[f64], space: StateSpace) -> Vec<Line> {
    let length = rows.max_len();
    let mut tally = Tally::new(length, space.bound, rows.token_count());
    for (row, &weight) in rows.iter().zip(weights) {
        for (position, &symbol) in row.iter().enumerate() {
            if space.is_state(symbol) {
                tally.add(position, symbol, weight);
            }
        }
    }
    tally.into_lines(length)
}

/// The commonest state at each position, as TraMineR's `seqmodst`, in time linear in the tokens.
/// It need not be one of the rows. A position at which no row has a state gives `None`.
///
/// ```
/// use seqlore_describe::{Sequences, StateSpace, modal_sequence};
///
/// let (_, rows) = Sequences::from_chars(["aab", "abb", "bb"]);
/// let modal = modal_sequence(&rows, None, StateSpace::of(&rows, None)?)?;
/// assert_eq!(modal, [Some(0), Some(1), Some(1)]);
/// # Ok::<(), seqlore_describe::Error>(())
/// ```
pub fn modal_sequence(
    rows: &Sequences,
    weights: Option<&[f64]>,
    space: StateSpace,
) -> Result<Vec<Option<Symbol>>> {
    space.check(rows)?;
    let lines = by_position(rows, &weights::or_ones(weights, rows.len())?, space);
    Ok(lines.into_iter().map(|line| Position::new(line, space).mode()).collect())
}

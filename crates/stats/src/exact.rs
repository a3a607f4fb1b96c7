//! The exact distribution of a rank sum, given the ties.

use crate::mann_whitney::Tie;

/// The most that the smaller sample's size times the pooled size may be.
pub(crate) const LIMIT: usize = 40_000;

/// The chances that the first sample's rank sum is at most, and at least, what it is. `smaller`
/// names the sample whose subsets are counted. Counts are only added, so far tails keep their digits.
pub(crate) fn tails(ties: &[Tie], smaller: usize) -> (f64, f64) {
    let size: usize = ties.iter().map(|tie| tie[smaller] as usize).sum();
    // Ranks are doubled to make mid-ranks whole: `ways[j][s]` subsets of j values sum to s.
    let mut ways = vec![Vec::new(); size + 1];
    ways[0].push(1.0);
    let (mut below, mut observed) = (0, 0);
    for tie in ties {
        let tied = (tie[0] + tie[1]) as usize;
        let rank = 2 * below + tied - 1;
        observed += rank * tie[smaller] as usize;
        for seen in below..below + tied {
            for chosen in (1..=size.min(seen + 1)).rev() {
                let (fewer, more) = ways.split_at_mut(chosen);
                let (without, with) = (&fewer[chosen - 1], &mut more[0]);
                with.resize(without.len() + rank, 0.0);
                with[rank..].iter_mut().zip(without).for_each(|(sum, ways)| *sum += ways);
            }
        }
        below += tied;
    }
    let ways = &ways[size];
    let share = |part: &[f64]| part.iter().sum::<f64>() / ways.iter().sum::<f64>();
    let (at_most, at_least) = (share(&ways[..=observed]), share(&ways[observed..]));
    if smaller == 0 { (at_most, at_least) } else { (at_least, at_most) }
}

//! The subsequence kernel's dynamic programme, with a reference in each lane.

use seqlore_core::Symbol;

use super::Ssk;

/// Sums below this are dropped: they cannot reach an `f32`, and subnormal numbers are slow.
const NEGLIGIBLE: f64 = 1e-250;

/// Each place of up to `N` rows, with a value that equals no symbol past a row's end.
pub(super) fn transposed<const N: usize>(rows: &[&[Symbol]]) -> Vec<[f64; N]> {
    let mut columns = vec![[-1.0; N]; rows.iter().map(|row| row.len()).max().unwrap_or(0)];
    for (lane, row) in rows.iter().enumerate() {
        columns.iter_mut().zip(*row).for_each(|(column, &symbol)| column[lane] = symbol.into());
    }
    columns
}

impl Ssk {
    /// `levels` holds, for each length below `n` and each column, the decayed sum over the common
    /// subsequences of that length that have ended so far.
    #[inline(always)]
    pub(super) fn sums<const N: usize, A: Arithmetic>(
        &self,
        columns: &[[f64; N]],
        text: &[Symbol],
        levels: &mut Vec<[f64; N]>,
    ) -> [f64; N] {
        let (width, decay, mut total) = (columns.len() + 1, A::of(self.lambda), [A::ZERO; N]);
        levels.clear();
        levels.resize(width, [A::of(1.0); N]);
        levels.resize(self.n * width, [A::ZERO; N]);
        for &symbol in text {
            let symbol = f64::from(symbol);
            for (column, before) in columns.iter().zip(&levels[(self.n - 1) * width..]) {
                for lane in 0..N {
                    total[lane] =
                        A::add(total[lane], A::ending(column[lane], symbol, before[lane]));
                }
            }
            for level in (1..self.n).rev() {
                let (shorter, longer) = levels[(level - 1) * width..].split_at_mut(width);
                A::extend(columns, symbol, decay, shorter, &mut longer[1..]);
            }
        }
        total
    }
}

/// How sums are held.
pub(super) trait Arithmetic {
    const ZERO: f64;
    fn of(value: f64) -> f64;
    fn add(a: f64, b: f64) -> f64;
    fn times(sum: f64, decay: f64) -> f64;
    fn flushed(sum: f64) -> f64;

    /// The subsequences `before` a column, if the column and the text's `symbol` continue them.
    #[inline(always)]
    fn ending(column: f64, symbol: f64, before: f64) -> f64 {
        if column == symbol { before } else { Self::ZERO }
    }

    /// Reads one text symbol into the sums of one length, from those of the `shorter` one.
    #[inline(always)]
    fn extend<const N: usize>(
        columns: &[[f64; N]],
        symbol: f64,
        decay: f64,
        shorter: &[[f64; N]],
        sums: &mut [[f64; N]],
    ) {
        // `along` is the critical path, so it is flushed only now and then.
        const RUN: usize = 32;
        let mut along = [Self::ZERO; N];
        let runs = columns.chunks(RUN).zip(shorter.chunks(RUN)).zip(sums.chunks_mut(RUN));
        for ((columns, shorter), sums) in runs {
            for ((column, before), sums) in columns.iter().zip(shorter).zip(sums) {
                let (column, before, mut updated) = (*column, *before, *sums);
                for lane in 0..N {
                    let new = Self::ending(column[lane], symbol, before[lane]);
                    along[lane] = Self::add(Self::times(along[lane], decay), new);
                    let sum = Self::add(Self::times(updated[lane], decay), along[lane]);
                    updated[lane] = Self::flushed(sum);
                }
                *sums = updated;
            }
            along.iter_mut().for_each(|sum| *sum = Self::flushed(*sum));
        }
    }
}

/// As they are.
pub(super) struct Plain;

impl Arithmetic for Plain {
    const ZERO: f64 = 0.0;

    #[inline(always)]
    fn of(value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn add(a: f64, b: f64) -> f64 {
        a + b
    }

    #[inline(always)]
    fn times(sum: f64, decay: f64) -> f64 {
        sum * decay
    }

    #[inline(always)]
    fn flushed(sum: f64) -> f64 {
        if sum > NEGLIGIBLE { sum } else { 0.0 }
    }
}

/// As logarithms: slow, but of any size.
pub(super) struct Logs;

impl Arithmetic for Logs {
    const ZERO: f64 = f64::NEG_INFINITY;

    fn of(value: f64) -> f64 {
        value.ln()
    }

    fn add(a: f64, b: f64) -> f64 {
        let (low, high) = (a.min(b), a.max(b));
        if low > high - 40.0 { high + (low - high).exp().ln_1p() } else { high }
    }

    fn times(sum: f64, decay: f64) -> f64 {
        sum + decay
    }

    fn flushed(sum: f64) -> f64 {
        sum
    }
}

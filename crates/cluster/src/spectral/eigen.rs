//! The leading eigenvectors of a sparse matrix.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::ndarray::{ArrayView2, s};
use seqlore_core::{Context, Dense, Result};

use super::graph::Link;
use crate::krylov::{self, Effort};
use crate::lanes::LANES;

/// The solver sees `(matrix + SHIFT)^POWER`. The shift puts the negative eigenvalues last, and the
/// power keeps the solver's basis small, since a sparse product is cheap beside it.
const SHIFT: f32 = 0.5;
const POWER: usize = 3;

const EFFORT: Effort = Effort { warm_up: 1, max_passes: 8, tolerance: 3e-3 };

/// The `count` leading eigenvectors, as columns, of a symmetric matrix whose eigenvalues lie from
/// −1 to 1.
pub(super) fn leading(matrix: &[Vec<Link>], count: usize, context: &Context) -> Result<Dense> {
    let (size, count) = (matrix.len(), count.min(matrix.len()));
    let basis = size.min(EFFORT.max_passes * krylov::block_height(count));
    let advice = "ask for fewer clusters";
    context.check_memory::<[f64; 2]>(size.saturating_mul(basis), "the eigenvectors", advice)?;
    let apply = |vectors: ArrayView2<f32>| {
        context.check()?;
        let height = vectors.nrows();
        let mut block = Dense::zeros((size, height.next_multiple_of(LANES)));
        block.slice_mut(s![.., ..height]).assign(&vectors.t());
        for _ in 0..POWER {
            let mut image = multiply(matrix, &block);
            image.scaled_add(SHIFT, &block);
            block = image;
        }
        Ok(block.slice(s![.., ..height]).t().as_standard_layout().into_owned())
    };
    let (_, vectors) = krylov::leading(size, count, EFFORT, context, apply)?;
    Ok(vectors.t().as_standard_layout().into_owned())
}

/// `matrix · block`, for a row-major block whose width is a multiple of [`LANES`].
fn multiply(matrix: &[Vec<Link>], block: &Dense) -> Dense {
    const ROWS: usize = 128;
    let groups = block.ncols() / LANES;
    let mut out = Dense::zeros(block.raw_dim());
    let input = block.as_slice().expect("the block is row-major").as_chunks::<LANES>().0;
    let output = out.as_slice_mut().expect("a new matrix is row-major").as_chunks_mut::<LANES>().0;
    let level = Level::new();
    output.par_chunks_mut(ROWS * groups).zip(matrix.par_chunks(ROWS)).for_each(|(out, rows)| {
        dispatch!(level, _ => multiply_rows(rows, input, groups, out));
    });
    out
}

#[inline(always)]
fn multiply_rows(
    rows: &[Vec<Link>],
    input: &[[f32; LANES]],
    groups: usize,
    out: &mut [[f32; LANES]],
) {
    for (links, out) in rows.iter().zip(out.chunks_mut(groups)) {
        let (fours, rest) = links.as_chunks::<4>();
        for (group, out) in out.iter_mut().enumerate() {
            let add = |sum: [f32; LANES], link: &Link| -> [f32; LANES] {
                let other = &input[link.to as usize * groups + group];
                std::array::from_fn(|lane| sum[lane] + link.strength * other[lane])
            };
            // Four running sums hide the latency of the additions.
            let [mut a, mut b, mut c, mut d] = [[0.0; LANES]; 4];
            for links in fours {
                (a, b) = (add(a, &links[0]), add(b, &links[1]));
                (c, d) = (add(c, &links[2]), add(d, &links[3]));
            }
            for link in rest {
                a = add(a, link);
            }
            *out = std::array::from_fn(|lane| (a[lane] + b[lane]) + (c[lane] + d[lane]));
        }
    }
}

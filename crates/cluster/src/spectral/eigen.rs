//! The leading eigenvectors of a graph, by Chebyshev-filtered block iteration.

use fearless_simd::{Level, dispatch};
use rand::RngExt;
use rayon::prelude::*;
use seqlore_core::ndarray::{Array2, Axis, s};
use seqlore_core::{Context, Dense, Result, linalg};

use super::graph::Link;

/// Columns that are multiplied together: one AVX-512 register.
const LANES: usize = 16;

/// The fewest spare columns. Convergence depends on the gap to the first one left out.
const SPARE: usize = 6;

/// The most that a filter may favour one direction over another before `f32` loses the weaker.
const MAX_GAIN: f32 = 1e4;

const MAX_DEGREE: usize = 24;
const MAX_ROUNDS: usize = 30;

/// The largest eigenvalues of a [`Graph`](super::Graph), with their eigenvectors.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Eigenpairs {
    /// The eigenvalues, largest first.
    pub(super) values: Vec<f64>,
    /// An orthonormal column for each eigenvalue.
    pub(super) vectors: Dense,
}

/// The `count` largest eigenpairs of a symmetric matrix whose eigenvalues lie from −1 to 1, each
/// with a residual below `tolerance` unless the rounds run out.
pub(super) fn leading(
    matrix: &[Vec<Link>],
    count: usize,
    tolerance: f32,
    context: &Context,
) -> Result<Eigenpairs> {
    let (size, count) = (matrix.len(), count.min(matrix.len()));
    let width = (count + SPARE.max(count / 8)).next_multiple_of(LANES);
    // The dense path holds three squares of `f64`, and the iteration about as many bytes in blocks.
    let cells = size.saturating_mul(size.min(2 * width));
    context.check_memory::<[f64; 3]>(cells, "the eigenvectors", "ask for fewer clusters")?;
    if size <= 2 * width {
        return dense(matrix, count);
    }

    let mut rng = context.derive("eigenvectors", 0).rng();
    let mut block = Dense::from_shape_simple_fn((size, width), || rng.random_range(-1.0..1.0));
    let mut image = multiply(matrix, &block);
    let (mut values, mut cut, mut top) = (Vec::new(), 0.0, 1.0);
    for _ in 0..MAX_ROUNDS {
        context.check()?;
        let basis = linalg::orthonormalize(filter(matrix, block, image, cut, top).view());
        let basis_image = multiply(matrix, &basis);
        let projected = linalg::product(basis.t(), basis_image.view())?.mapv(f64::from);
        let (ritz_values, rotation) = linalg::symmetric_eigen(projected.view())?;
        let rotation = rotation.mapv(|value| value as f32);
        block = linalg::product(basis.view(), rotation.view())?;
        image = linalg::product(basis_image.view(), rotation.view())?;
        values = ritz_values;
        if worst_residual(&block, &image, &values[..count]) <= tolerance {
            break;
        }
        (cut, top) = ((values[width - 1] as f32).max(-0.9), values[0] as f32);
    }
    values.truncate(count);
    Ok(Eigenpairs { values, vectors: block.slice(s![.., ..count]).to_owned() })
}

fn dense(matrix: &[Vec<Link>], count: usize) -> Result<Eigenpairs> {
    let mut square = Array2::zeros((matrix.len(), matrix.len()));
    for (row, links) in matrix.iter().enumerate() {
        links.iter().for_each(|link| square[[row, link.to as usize]] += f64::from(link.strength));
    }
    let (mut values, vectors) = linalg::symmetric_eigen(square.view())?;
    values.truncate(count);
    Ok(Eigenpairs { values, vectors: vectors.slice(s![.., ..count]).mapv(|value| value as f32) })
}

/// Applies the Chebyshev polynomial that stays small from −1 to `cut` and grows fastest above.
/// `image` is the matrix times `block`.
fn filter(matrix: &[Vec<Link>], block: Dense, mut image: Dense, cut: f32, top: f32) -> Dense {
    let (centre, radius) = ((cut - 1.0) / 2.0, (cut + 1.0) / 2.0);
    let growth = ((top - centre) / radius).max(1.0).acosh();
    let degree = ((MAX_GAIN.acosh() / growth) as usize).clamp(2, MAX_DEGREE);
    image.zip_mut_with(&block, |image, &value| *image = (*image - centre * value) / radius);
    let (mut previous, mut current) = (block, image);
    for _ in 1..degree {
        let mut next = multiply(matrix, &current);
        next.zip_mut_with(&current, |next, &value| *next = (*next - centre * value) * 2.0 / radius);
        next -= &previous;
        (previous, current) = (current, next);
    }
    current
}

fn worst_residual(block: &Dense, image: &Dense, values: &[f64]) -> f32 {
    let mut squares = vec![0.0f32; values.len()];
    for (row, image) in block.axis_iter(Axis(0)).zip(image.axis_iter(Axis(0))) {
        for (((square, &value), entry), image) in squares.iter_mut().zip(values).zip(row).zip(image)
        {
            *square += (image - value as f32 * entry).powi(2);
        }
    }
    squares.into_iter().fold(0.0, f32::max).sqrt()
}

/// `matrix · block`, for a row-major block whose width is a multiple of [`LANES`].
fn multiply(matrix: &[Vec<Link>], block: &Dense) -> Dense {
    const ROWS: usize = 128;
    let groups = block.ncols() / LANES;
    let mut out = Dense::zeros(block.raw_dim());
    let input = block.as_slice().unwrap_or_default().as_chunks::<LANES>().0;
    let output = out.as_slice_mut().unwrap_or_default().as_chunks_mut::<LANES>().0;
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

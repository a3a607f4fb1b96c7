//! Seeded generators of labelled sequences, for tests, benchmarks and baselines.
//!
//! [`Planted`] hides a pattern for each cluster in uniform noise, and [`grids`] holds the settings
//! of the nTreeClus paper's simulations. [`LifeCourses`] gives long runs of readable states.
//! [`Families`] and [`Chains`] give mutated copies and Markov walks, in groups of any sizes.
//! [`noise`] and [`shuffled`] give rows with no structure at all.
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_synth::{Context, Planted, Shape};
//!
//! let planted = Planted { rows: 60, clusters: 3, pattern: Shape::Plain(8), ..Planted::default() };
//! let data = planted.generate(&Context::seeded(1))?;
//! assert_eq!((data.sequences.len(), data.alphabet.len()), (60, 20));
//! assert_eq!(data.labels[..4], [0, 1, 2, 0]);
//! # Ok::<(), seqlore_synth::Error>(())
//! ```

mod chains;
mod families;
mod generated;
pub mod grids;
mod life_courses;
mod planted;
mod unstructured;

pub use chains::Chains;
pub use families::Families;
pub use generated::Generated;
pub use life_courses::LifeCourses;
pub use planted::{Planted, Shape};
pub use unstructured::{noise, shuffled};

#[doc(no_inline)]
pub use seqlore_core::{Alphabet, Context, Error, Result, Sequences, Symbol};

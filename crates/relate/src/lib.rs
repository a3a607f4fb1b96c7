//! Relates sequences to covariates, through their distances or their clusters.
//!
//! | Call | Asks | In TraMineR |
//! |---|---|---|
//! | [`Cases::test`] | How much of the sequences' discrepancy does one covariate explain? | `dissassoc` |
//! | [`Cases::test_together`] | How much does each of several add to the others? | `dissmfacw` |
//! | [`Cases::tree`] | Which splits on the covariates give the most uniform groups? | `seqtree` |
//! | [`CrossTable::new`] | Does a covariate differ between clusters? | |
//!
//! *Discrepancy* is to distances what variance is to numbers (Studer, Ritschard, Gabadinho and
//! Müller, *Discrepancy analysis of state sequences*, 2011). The sum of squares of a group is
//! `Σ wᵢ wⱼ dᵢⱼ / Σ wᵢ` over its pairs, and its discrepancy is that over its weight.
//!
//! ```
//! use seqlore_relate::{Cases, Condensed, Context, Covariate};
//!
//! let places = [0.0f32, 1.0, 2.0, 10.0, 11.0, 12.0];
//! let distances = Condensed::from_fn(6, |i, j| (places[j] - places[i]).powi(2))?;
//! let sex = Covariate::new("sex", ["f", "f", "f", "m", "m", "m"]);
//! let test = Cases::new(&distances, None)?.test(&sex, 1000, &Context::default())?;
//! assert!((test.effect.pseudo_f.unwrap() - 150.0).abs() < 1e-9);
//! # Ok::<(), seqlore_relate::Error>(())
//! ```

mod cases;
mod covariate;
mod cross_table;
mod design;
mod discrepancy;
mod forms;
mod split;
mod tree;

pub use cases::Cases;
pub use covariate::Covariate;
pub use cross_table::CrossTable;
pub use discrepancy::{Effect, Group, JointTest, Test};
#[doc(no_inline)]
pub use seqlore_core::{Condensed, Context, Error, Result};
pub use tree::{Branch, Node, Tree, TreeLimits};

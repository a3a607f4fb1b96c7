//! Percent [`Identity`] of sequences, and greedy clustering [by it](ByIdentity) without a matrix.
//!
//! [`EitherStrand`] makes other methods blind to the strand of DNA too.
//! Searching by any other measure needs only [`seqlore_core::pairwise`].
//!
//! ```
//! use seqlore_clustering::{Context, Job, Sequences};
//! use seqlore_search::{ByIdentity, Identity};
//! use seqlore_segment::Nucleotides;
//!
//! let reads = ["AACCGGTTAC", "GUAACCGGUU", "AACCNGTTAA", "TTTTTTTTTT"];
//! let (mut alphabet, rows) = Sequences::from_chars(reads);
//! let method = ByIdentity::new(Identity::new(Some(Nucleotides::new(&mut alphabet))), 0.85);
//! let found = Job::new(method).run(&rows, None, &Context::default())?;
//! assert_eq!(found.labels, [0, 0, 0, 1]);
//! # Ok::<(), seqlore_clustering::Error>(())
//! ```

mod either_strand;
mod greedy;
mod identity;
mod method;

pub use either_strand::EitherStrand;
pub use identity::Identity;
pub use method::{ByIdentity, Representatives};

//! Random subsequences as references.

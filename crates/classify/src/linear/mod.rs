//! Sparse linear models.

//! Comparisons between rows of sparse features.

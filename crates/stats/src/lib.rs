//! Mann-Whitney, Benjamini-Hochberg and chi-squared on plain slices.

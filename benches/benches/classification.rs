//! Benchmarks of classification.

fn main() {}

//! Benchmarks of clustering.

fn main() {}

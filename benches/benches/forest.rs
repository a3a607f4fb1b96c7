//! Benchmarks of forest.

fn main() {}

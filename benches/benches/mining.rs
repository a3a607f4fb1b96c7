//! Benchmarks of mining.

fn main() {}

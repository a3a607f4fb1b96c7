//! Benchmarks of seqlore and its Rust rivals.

//! The `seqlore` command.

fn main() {}

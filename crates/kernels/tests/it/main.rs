//! Holds every measure to a naive oracle and to outside values, through the public API.

mod bit_parallel;
mod by_name;
mod matching;
mod own_tokens;
mod positional;
mod search;
mod spells;
mod string_kernels;
mod support;

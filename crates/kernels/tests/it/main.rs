//! Holds every measure to a naive oracle and to outside values, through the public API.

mod bit_parallel;
mod support;

//! The pattern-based methods of the reference framework.

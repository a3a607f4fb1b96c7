//! The framework, with methods whose answers the tests choose.

mod baseline;
mod choice;
mod open_methods;

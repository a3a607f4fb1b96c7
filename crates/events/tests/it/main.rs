//! Logs, prefixes and next events through the public API.

mod giveaway;
mod next;
mod times;

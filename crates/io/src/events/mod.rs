//! The layouts with one record for each event or spell.

mod calendar;
mod cases;
mod dates;
mod ids;
mod lifecycle;
mod log;
mod packed;
mod spells;
mod stamps;
mod steps;
mod times;
mod xes;
mod zones;

pub(crate) use lifecycle::Stage;
pub(crate) use log::Log;
pub(crate) use spells::Spells;
pub(crate) use stamps::{Holds, Lacks, Stamp, Timing};
pub(crate) use xes::Xes;

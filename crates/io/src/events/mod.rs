//! The layouts with one record for each event or spell.

mod cases;
mod dates;
mod ids;
mod lifecycle;
mod log;
mod spells;
mod times;
mod xes;

pub(crate) use lifecycle::Stage;
pub(crate) use log::Log;
pub(crate) use spells::Spells;
pub(crate) use xes::Xes;

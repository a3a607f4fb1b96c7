//! The version of the model format, for types whose saved form differs between versions.
//!
//! A model file knows a field by its place alone, and seqlore's types can lie anywhere inside a
//! user's own. So the loader cannot migrate a model from outside. It announces the file's version
//! with [`reading`], and each type whose form has changed asks for it with [`deserialize`].
//!
//! ```
//! use seqlore_core::{Error, saved};
//! use serde::{Deserialize, Deserializer};
//!
//! struct Window(usize);
//!
//! impl<'de> Deserialize<'de> for Window {
//!     fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
//!         let from_v1 = |(start, end): (usize, usize)| Ok(end.saturating_sub(start));
//!         let check = |width| match width {
//!             0 => Err(Error::data("a window is empty")),
//!             width => Ok(Window(width)),
//!         };
//!         saved::deserialize(deserializer, from_v1, check)
//!     }
//! }
//! ```

use std::cell::Cell;

use serde::{Deserialize, Deserializer, de};

use crate::Result;

/// The version of the format that this build writes. It reads every earlier one too.
pub const VERSION: u32 = 2;

thread_local! {
    static READING: Cell<u32> = const { Cell::new(VERSION) };
}

/// Runs `decode`, during which types on this thread read their form of that `version`.
pub fn reading<T>(version: u32, decode: impl FnOnce() -> T) -> T {
    struct Restore(u32);

    impl Drop for Restore {
        fn drop(&mut self) {
            READING.set(self.0);
        }
    }

    let _restore = Restore(READING.replace(version));
    decode()
}

/// Reads a type's saved `Form`, or its form of version 1 and converts that by `from_v1`. Then
/// `build` checks the form and makes the type.
pub fn deserialize<'de, D, V1, Form, T>(
    deserializer: D,
    from_v1: impl FnOnce(V1) -> Result<Form>,
    build: impl FnOnce(Form) -> Result<T>,
) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    V1: Deserialize<'de>,
    Form: Deserialize<'de>,
{
    let form = match READING.get() {
        1 => from_v1(V1::deserialize(deserializer)?),
        _ => Ok(Form::deserialize(deserializer)?),
    };
    form.and_then(build).map_err(de::Error::custom)
}

/// For `#[serde(deserialize_with)]` on a field that version 1 lacks, and that then has its default.
pub fn since_v2<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    deserialize(deserializer, |()| Ok(T::default()), Ok)
}

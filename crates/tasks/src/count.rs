//! Weights of rows in the JSON.

use serde::{Serialize, Serializer};

/// A weight that is written as a whole number when it is one.
pub(crate) struct Count(pub(crate) f64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, serializer)
    }
}

/// Writes a field as a [`Count`].
pub(crate) fn serialize<S: Serializer>(weight: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match weight.fract() {
        0.0 => serializer.serialize_u64(*weight as u64),
        _ => serializer.serialize_f64(*weight),
    }
}

//! Keeps saved parameters within the ranges that their constructors allow.

/// Implements `Deserialize` through a constructor, which takes the fields in their order.
macro_rules! deserialize_checked {
    ($name:ident { $($field:ident: $kind:ty),* }, $constructor:ident) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                struct $name {
                    $($field: $kind),*
                }
                let $name { $($field),* } = serde::Deserialize::deserialize(from)?;
                Self::$constructor($($field),*).map_err(serde::de::Error::custom)
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde::de::value::{Error, SeqDeserializer};

    use crate::WindowMatch;

    #[test]
    fn a_saved_parameter_out_of_range_is_refused() {
        let load = |tolerance: f64| {
            WindowMatch::deserialize(SeqDeserializer::<_, Error>::new([tolerance].into_iter()))
        };
        assert_eq!(load(0.5).unwrap(), WindowMatch::new(0.5).unwrap());
        assert!(load(2.0).unwrap_err().to_string().contains("from 0 to 1"));
    }
}

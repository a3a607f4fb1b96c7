//! The types that an option can have.

use std::str::FromStr;

use seqlore::{Error, Result};
use serde_json::Value as Json;

use super::{Choice, Kind, Settings};

/// The type of a field of a request: a switch, a [`Value`] that may be absent, or a list of them.
pub(crate) trait Field: Sized {
    const KIND: Kind;
    const PLACEHOLDER: &str;

    fn choices() -> Vec<Choice>;

    /// Its value, if it is set.
    fn given(&self) -> Option<Json>;

    fn take(name: &'static str, settings: &mut Settings) -> Result<Self>;
}

/// The value of an option.
pub(crate) trait Value: Sized {
    const PLACEHOLDER: &str;

    fn choices() -> Vec<Choice> {
        Vec::new()
    }

    fn to_json(&self) -> Json;

    /// Reads what [`to_json`](Self::to_json) gives, or what a user would type for the option `name`.
    fn from_json(name: &'static str, json: &Json) -> Result<Self>;
}

impl Field for bool {
    const KIND: Kind = Kind::Switch;
    const PLACEHOLDER: &str = "";

    fn choices() -> Vec<Choice> {
        Vec::new()
    }

    fn given(&self) -> Option<Json> {
        self.then_some(true.into())
    }

    fn take(name: &'static str, settings: &mut Settings) -> Result<Self> {
        let given = settings.shift_remove(name).filter(|json| !json.is_null());
        given.map_or(Ok(false), |json| parse(name, &json, "true or false"))
    }
}

impl<T: Value> Field for Option<T> {
    const KIND: Kind = Kind::Value;
    const PLACEHOLDER: &str = T::PLACEHOLDER;

    fn choices() -> Vec<Choice> {
        T::choices()
    }

    fn given(&self) -> Option<Json> {
        self.as_ref().map(T::to_json)
    }

    fn take(name: &'static str, settings: &mut Settings) -> Result<Self> {
        let given = settings.shift_remove(name).filter(|json| !json.is_null());
        given.map(|json| T::from_json(name, &json)).transpose()
    }
}

impl<T: Value> Field for Vec<T> {
    const KIND: Kind = Kind::List;
    const PLACEHOLDER: &str = T::PLACEHOLDER;

    fn choices() -> Vec<Choice> {
        T::choices()
    }

    fn given(&self) -> Option<Json> {
        (!self.is_empty()).then(|| self.iter().map(T::to_json).collect())
    }

    fn take(name: &'static str, settings: &mut Settings) -> Result<Self> {
        match settings.shift_remove(name) {
            None | Some(Json::Null) => Ok(Vec::new()),
            Some(Json::Array(values)) => {
                values.iter().map(|json| T::from_json(name, json)).collect()
            }
            Some(only) => Ok(vec![T::from_json(name, &only)?]),
        }
    }
}

/// A value as a user would type it.
pub(crate) fn text(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        Json::Number(number) => number
            .as_f64()
            .filter(|_| number.is_f64())
            .map_or(number.to_string(), |it| it.to_string()),
        other => other.to_string(),
    }
}

/// Parses the [`text`] of the option `name`, which should be what is `expected`.
fn parse<T: FromStr>(name: &'static str, json: &Json, expected: &str) -> Result<T> {
    let text = text(json);
    text.parse().map_err(|_| Error::parameter(name, format!("give {expected}, not {text:?}")))
}

impl Value for usize {
    const PLACEHOLDER: &str = "N";

    fn to_json(&self) -> Json {
        (*self).into()
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        parse(name, json, "a whole number")
    }
}

impl Value for f64 {
    const PLACEHOLDER: &str = "X";

    fn to_json(&self) -> Json {
        // JSON has no number for infinity.
        if self.is_finite() { (*self).into() } else { self.to_string().into() }
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        parse(name, json, "a number")
    }
}

impl Value for String {
    const PLACEHOLDER: &str = "NAME";

    fn to_json(&self) -> Json {
        self.clone().into()
    }

    fn from_json(_: &'static str, json: &Json) -> Result<Self> {
        Ok(text(json))
    }
}

/// Declares an enum whose variants are chosen by name. Each doc comment is a [`Choice`]'s summary.
macro_rules! names {
    (
        $(#[$meta:meta])*
        pub enum $type:ident {$(
            #[doc = $summary:literal]
            $variant:ident = $name:literal,
        )+}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = $summary] $variant,)+
        }

        impl $type {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name by which it is asked for.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }
        }

        impl $crate::options::Value for $type {
            const PLACEHOLDER: &str = "NAME";

            fn choices() -> Vec<$crate::Choice> {
                vec![$($crate::Choice { name: $name, summary: Some($summary.trim()) }),+]
            }

            fn to_json(&self) -> serde_json::Value {
                self.name().into()
            }

            fn from_json(option: &'static str, json: &serde_json::Value) -> seqlore::Result<Self> {
                let given = $crate::options::text(json);
                let found = Self::ALL.iter().find(|one| one.name().eq_ignore_ascii_case(&given));
                found.copied().ok_or_else(|| seqlore::Error::unknown_name(option, &given, [$($name),+]))
            }
        }
    };
}

pub(crate) use names;

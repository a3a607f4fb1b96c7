//! Options by name. One declaration gives a request its fields, its serde form and its catalogue.

mod usage;
mod values;

use seqlore::{Error, Result};
use serde_json::{Map, Value as Json};

pub(crate) use self::usage::{Usage, resolve};
pub(crate) use self::values::{Field, Value, names, text};

/// Options by name, with their values: the serde form of a request.
pub type Settings = Map<String, Json>;

/// A request, or a part of one, whose fields are options.
pub trait Options: Default {
    /// Every option, in the order in which to list them.
    fn catalogue() -> Vec<OptionInfo>;

    /// The options that are set.
    fn given(&self) -> Settings;

    /// Takes the options of this type out of `settings`.
    fn take(settings: &mut Settings) -> Result<Self>;

    /// The request with these `settings`. A value may also be given as the text that a user would
    /// type, and `null` leaves an option unset. An unknown name is an error.
    fn from_settings(mut settings: Settings) -> Result<Self> {
        let options = Self::take(&mut settings)?;
        match settings.keys().next() {
            Some(unknown) => Err(Error::data(format!("there is no option {unknown:?}"))),
            None => Ok(options),
        }
    }
}

/// What a front end needs in order to offer one option.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OptionInfo {
    /// Its name, in snake case.
    pub name: &'static str,
    /// What it does. Other options are named in backticks, here and in `default`.
    pub help: &'static str,
    /// Whether it takes a value.
    pub kind: Kind,
    /// What stands for its value in a synopsis, such as `N`.
    pub placeholder: &'static str,
    /// The values that it allows, if they are few.
    pub choices: Vec<Choice>,
    /// Its value if it is not given, or how that is found.
    pub default: Option<String>,
    /// The options beside which it is listed.
    pub group: Group,
}

/// Whether an option takes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It is on or off, and off by default.
    Switch,
    /// It takes one value.
    Value,
    /// It takes any number of values, as an array.
    List,
}

/// One of the values that an option allows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The value.
    pub name: &'static str,
    /// What it means, unless the name says enough.
    pub summary: Option<&'static str>,
}

/// Options that are listed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// Their heading; a job's main options have none.
    pub heading: Option<&'static str>,
    /// Whether a short listing can leave them out.
    pub is_rare: bool,
}

impl Group {
    pub(crate) const MAIN: Self = Self { heading: None, is_rare: false };

    pub(crate) const fn headed(heading: &'static str) -> Self {
        Self { heading: Some(heading), is_rare: false }
    }
}

impl OptionInfo {
    pub(crate) fn of<F: Field>(name: &'static str, help: &'static str, group: Group) -> Self {
        let help = help.trim();
        Self {
            name,
            help,
            kind: F::KIND,
            placeholder: F::PLACEHOLDER,
            choices: F::choices(),
            default: None,
            group,
        }
    }

    pub(crate) fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder, ..self }
    }

    pub(crate) fn default(self, default: impl ToString) -> Self {
        Self { default: Some(default.to_string()), ..self }
    }

    pub(crate) fn one_of(self, names: impl IntoIterator<Item = &'static str>) -> Self {
        Self {
            choices: names.into_iter().map(|name| Choice { name, summary: None }).collect(),
            ..self
        }
    }

    pub(crate) fn rare(self) -> Self {
        Self { group: Group { is_rare: true, ..self.group }, ..self }
    }
}

/// Declares a struct of [`Options`]. A field's doc comment is its help, and the calls after `=`
/// add to its [`OptionInfo`]. The structs after `with` are flattened into it.
macro_rules! options {
    (
        $(#[$meta:meta])*
        pub struct $name:ident in $group:path {$(
            $(#[doc = $help:literal])+
            $field:ident: $type:ty $(= $($detail:ident($($argument:expr)?)).+)?,
        )*} $(with {$(
            $(#[$part_meta:meta])*
            $part:ident: $part_type:ty,
        )+})?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(into = "crate::Settings", try_from = "crate::Settings")]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)*
            $($($(#[$part_meta])* pub $part: $part_type,)+)?
        }

        impl $crate::Options for $name {
            fn catalogue() -> Vec<$crate::OptionInfo> {
                let own = vec![$(
                    $crate::OptionInfo::of::<$type>(stringify!($field), concat!($($help),+), $group)
                        $($(.$detail($($argument)?))+)?
                ),*];
                [own, $($(<$part_type>::catalogue()),+)?].concat()
            }

            fn given(&self) -> $crate::Settings {
                let mut given = $crate::Settings::new();
                $(given.extend(
                    $crate::options::Field::given(&self.$field).map(|it| (stringify!($field).into(), it)),
                );)*
                $($(given.extend(self.$part.given());)+)?
                given
            }

            fn take(settings: &mut $crate::Settings) -> seqlore::Result<Self> {
                Ok(Self {
                    $($field: $crate::options::Field::take(stringify!($field), settings)?,)*
                    $($($part: <$part_type>::take(settings)?,)+)?
                })
            }
        }

        impl From<$name> for $crate::Settings {
            fn from(options: $name) -> Self {
                $crate::Options::given(&options)
            }
        }

        impl TryFrom<$crate::Settings> for $name {
            type Error = seqlore::Error;

            fn try_from(settings: $crate::Settings) -> seqlore::Result<Self> {
                $crate::Options::from_settings(settings)
            }
        }
    };
}

pub(crate) use options;

//! The part of the options that a model stores.

use std::collections::HashMap;

use seqlore_core::Alphabet;
use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::{Error, Options, Result, Split};

/// How data was laid out and split. A model stores it, and hands it to [`Options::like`].
///
/// It is saved as its [`settings`](Self::settings), so a new option breaks no saved model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "Settings", try_from = "Settings")]
pub struct Layout(pub(crate) Box<Options>);

type Settings = Vec<(String, String)>;

/// Lists the saved options once, for both directions.
macro_rules! saved {
    (values: $($value:ident),*; switches: $($switch:ident),*) => {
        fn plain_settings(options: &Options) -> impl Iterator<Item = (&'static str, String)> {
            let values = [$((stringify!($value), options.$value.as_ref().map(ToString::to_string))),*];
            let switches = [$((stringify!($switch), options.$switch.then(|| "true".to_owned()))),*];
            values.into_iter().chain(switches).filter_map(|(name, value)| Some((name, value?)))
        }

        fn set_plain(options: &mut Options, name: &str, value: &str) -> Option<()> {
            match name {
                $(stringify!($value) => options.$value = Some(value.parse().ok()?),)*
                $(stringify!($switch) => options.$switch = value.parse().ok()?,)*
                _ => return None,
            }
            Some(())
        }
    };
}

saved! {
    values: format, id, label, weight, sequence, states, case, event, time, lifecycle, begin, end,
        ends, runs, gaps, itemsets, header, dates, letter_case, cases, ties, unit, from,
        first_year, zones;
    switches: all_events, collapse, keep_na
}

impl Layout {
    /// The options as they were given or worked out.
    pub fn options(&self) -> &Options {
        &self.0
    }

    /// `theirs`, with each name of a state that `known` has only in another letter case spelled as
    /// it is there. Words, single letters and data read with `--letter-case` stay as they are.
    pub fn respell(&self, theirs: &Alphabet, known: &Alphabet) -> Alphabet {
        if !self.0.has_named_states() || self.0.letter_case.is_some() {
            return theirs.clone();
        }
        let mut by_lower_case = HashMap::new();
        for name in known.tokens().iter().filter(|name| name.chars().count() > 1) {
            by_lower_case
                .entry(name.to_lowercase())
                .and_modify(|one| *one = None)
                .or_insert(Some(name));
        }
        let respelled = theirs.tokens().iter().map(|name| {
            by_lower_case.get(&name.to_lowercase()).copied().flatten().unwrap_or(name).clone()
        });
        respelled.collect::<Vec<_>>().into()
    }

    /// The options that are set and bear on later files, as names and values. Those that belong
    /// to one file, such as its delimiter or encoding, are left out.
    pub fn settings(&self) -> Vec<(String, String)> {
        let split = self.0.split.as_ref().map(|split| match split {
            Split::Chars => ("split", "chars".to_owned()),
            Split::Spaces => ("split", "spaces".to_owned()),
            Split::List => ("split", "list".to_owned()),
            Split::At(separator) => ("separator", separator.clone()),
        });
        let missing = self.0.missing.iter().map(|text| ("missing", text.clone()));
        let all = plain_settings(&self.0).chain(split).chain(missing);
        all.map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

impl From<Layout> for Settings {
    fn from(layout: Layout) -> Self {
        layout.settings()
    }
}

impl TryFrom<Settings> for Layout {
    type Error = Error;

    /// An unknown setting is an error: without it, new data would be read unlike the old.
    fn try_from(settings: Settings) -> Result<Self> {
        let mut options = Options::default();
        for (name, value) in settings {
            match name.as_str() {
                "split" => options.split = Some(value.parse()?),
                "separator" => options.split = Some(Split::At(value)),
                "missing" => options.missing.push(value),
                _ => set_plain(&mut options, &name, &value).ok_or_else(|| {
                    let setting = quoted(&format!("{name} {value}"));
                    Error::new(format!("its input setting {setting} needs a newer seqlore"))
                })?,
            }
        }
        Ok(Self(Box::new(options)))
    }
}

//! The part of the options that a model stores.

use seqlore_core::{Alphabet, Channel, saved};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::quoted;
use crate::{Options, Result, Splitter};

/// How data was laid out and split. A model stores it, and hands it to [`Options::like`].
///
/// It is saved as names and values, like its [`settings`](Self::settings), so
/// a new option breaks no saved model.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(into = "Settings")]
pub struct Layout {
    pub(crate) options: Box<Options>,
    /// The names of a wide table's state columns, in order of time. Channels take turns.
    pub(crate) columns: Vec<String>,
    /// The names of the channels, if there are several.
    pub(crate) channel_names: Vec<String>,
    pub(crate) has_nucleotides: bool,
    /// The states that are spelled like a mark of a missing value.
    pub(crate) odd_names: Vec<String>,
}

type Settings = Vec<(String, String)>;

/// Lists the saved options once, for both directions.
macro_rules! saved {
    (values: $($value:ident),*; switches: $($switch:ident),*) => {
        fn plain_settings(options: &Options) -> impl Iterator<Item = (&'static str, String)> {
            let values = [$((stringify!($value), options.$value.as_ref().map(ToString::to_string))),*];
            let switches = [$((stringify!($switch), options.$switch.then(|| "true".to_owned()))),*];
            values.into_iter().chain(switches).filter_map(|(name, value)| Some((name, value?)))
        }

        /// Sets the option `name`, if it is one that is saved as plain text and `value` suits it.
        pub(crate) fn set_plain(options: &mut Options, name: &str, value: &str) -> Option<()> {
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
        ends, runs, gaps, itemsets, header, dates, letter_case, cases, stray_rows, encoding, ties, unit, from,
        first_year, zones, time_format, strand, long_waits;
    switches: all_events, collapse, keep_na
}

impl Layout {
    /// The options as they were given or worked out.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Whether the tokens are DNA or RNA, as FASTA or FASTQ showed or [`Options::strand`] declared.
    pub fn has_nucleotides(&self) -> bool {
        self.has_nucleotides
    }

    /// The channels in the tokens of `alphabet`, or none unless several were read.
    pub fn channels(&self, alphabet: &Alphabet) -> Vec<Channel> {
        let names = self.channel_names.iter().enumerate();
        names.map(|(place, name)| Channel::new(name, place, alphabet)).collect()
    }

    /// The range or list that gave one channel's columns, and their names.
    pub(crate) fn channel(&self, channel: usize) -> (&str, Vec<&str>) {
        let Options { states, channels, .. } = &*self.options;
        let range = states.iter().chain(channels).nth(channel).map_or("..", String::as_str);
        let names = self.columns.iter().skip(channel).step_by(1 + channels.len());
        (range, names.map(String::as_str).collect())
    }

    /// The options that are set and bear on later files, as names and values. Those that belong
    /// to one file, such as its delimiter, are left out.
    pub fn settings(&self) -> Vec<(String, String)> {
        let split = self.options.split.as_ref().map(|split| match split {
            Splitter::At(separator) => ("separator", separator.clone()),
            other => ("split", other.name()),
        });
        let missing = self.options.missing.iter().map(|text| ("missing", text.clone()));
        let channels = self.options.channels.iter().map(|text| ("channels", text.clone()));
        let nucleotides = self.has_nucleotides.then(|| ("nucleotides", "true".to_owned()));
        let all = plain_settings(&self.options).chain(split).chain(missing).chain(channels);
        let all = all.chain(nucleotides);
        all.map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

impl From<Layout> for Settings {
    fn from(layout: Layout) -> Self {
        let mut settings = layout.settings();
        let Layout { columns, odd_names, channel_names, .. } = layout;
        let lists = [("column", columns), ("odd_name", odd_names), ("channel_name", channel_names)];
        for (kind, names) in lists {
            settings.extend(names.into_iter().map(|name| (kind.to_owned(), name)));
        }
        settings
    }
}

impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let build = |settings| Ok(Self::from_settings(settings)?);
        saved::deserialize(deserializer, |settings| Ok(v1::migrate(settings)), build)
    }
}

mod v1 {
    use super::Settings;

    /// Version 1 saved two options even where its layouts took no notice of them.
    pub(super) fn migrate(mut settings: Settings) -> Settings {
        let format = settings.iter().find(|(name, _)| name == "format");
        let ignored = match format.map(|(_, format)| format.as_str()) {
            Some("events" | "xes") => "itemsets",
            Some("spmf") => "missing",
            _ => return settings,
        };
        settings.retain(|(name, _)| name != ignored);
        settings
    }
}

impl Layout {
    /// An unknown setting is an error: without it, new data would be read unlike the old.
    fn from_settings(settings: Settings) -> Result<Self> {
        let mut layout = Self::default();
        let options = &mut layout.options;
        for (name, value) in settings {
            match name.as_str() {
                "split" => options.split = Some(value.parse()?),
                "separator" => options.split = Some(Splitter::At(value)),
                "missing" => options.missing.push(value),
                "channels" => options.channels.push(value),
                "column" => layout.columns.push(value),
                "odd_name" => layout.odd_names.push(value),
                "channel_name" => layout.channel_names.push(value),
                "nucleotides" => layout.has_nucleotides = true,
                _ => set_plain(options, &name, &value).ok_or_else(|| {
                    let setting = quoted(&format!("{name} {value}"));
                    error!("its input setting {setting} needs a newer seqlore")
                })?,
            }
        }
        Ok(layout)
    }
}

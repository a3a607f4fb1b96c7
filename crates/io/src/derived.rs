//! Tokens and labels that come from the cases themselves, once they are read.

use seqlore_core::{Setting, message};
use seqlore_events::{Log, Span};

use crate::error::quoted;
use crate::{Data, Error, Format, Labels, Options, Result};

/// The options that ask for them, checked before any reading.
pub(crate) struct Derived {
    long_waits: Vec<Span>,
    slower_than: Option<Span>,
    holding: Option<String>,
    /// Whether the times are wanted for more than this.
    keep_times: bool,
}

impl Derived {
    pub(crate) fn new(options: &Options) -> Result<Self> {
        let Options { label, label_slower_than, label_holding, keep_times, .. } = options;
        let sources = [
            ("label", label),
            ("label_slower_than", label_slower_than),
            ("label_holding", label_holding),
        ];
        let mut given = sources.into_iter().filter(|source| source.1.is_some());
        if let (Some((one, _)), Some((other, _))) = (given.next(), given.next()) {
            return Err(Error::new(Setting::named(one))
                .then(" cannot be used with ")
                .naming(other));
        }
        let waits =
            options.long_waits.as_ref().or(options.earlier().and_then(|it| it.long_waits.as_ref()));
        let limits = waits.into_iter().flat_map(|list| list.split(','));
        let long_waits: Result<_, _> = limits.map(|text| Span::parse("long_waits", text)).collect();
        let slower_than =
            label_slower_than.as_ref().map(|text| Span::parse("label_slower_than", text));
        Ok(Self {
            long_waits: long_waits.map_err(reworded)?,
            slower_than: slower_than.transpose().map_err(reworded)?,
            holding: label_holding.clone(),
            keep_times: *keep_times,
        })
    }

    /// Whether the reader must keep the times.
    pub(crate) fn needs_times(&self) -> bool {
        self.keep_times || self.slower_than.is_some() || !self.long_waits.is_empty()
    }

    pub(crate) fn apply(&self, mut data: Data) -> Result<Data> {
        if let Some(limit) = self.slower_than {
            let log = data.log("label_slower_than").map_err(reworded)?;
            let most = limit.on(log.scale()).map_err(reworded)?;
            let cases = 0..data.sequences.len();
            let are_slow =
                cases.map(|case| log.duration(case).map(|duration| duration > most)).collect();
            label(&mut data, ["fast", "slow"].map(String::from), are_slow);
            data.description.push(format!("cases that take over {limit} are slow"));
        }
        if let Some(event) = &self.holding {
            let symbol = data.alphabet.symbol(event);
            let lack =
                data.sequences.iter().map(|row| Some(symbol.is_none_or(|it| !row.contains(&it))));
            let lack = lack.collect();
            label(&mut data, [format!("with {event}"), format!("without {event}")], lack);
            data.description.push(format!("labels from holding {}", quoted(event)));
        }
        if !self.long_waits.is_empty() {
            let mut alphabet = data.alphabet.clone();
            let log = data.log("long_waits").map_err(reworded)?;
            let (rows, times) =
                log.with_wait_tokens(&self.long_waits, &mut alphabet).map_err(reworded)?;
            (data.alphabet, data.sequences, data.times) = (alphabet, rows, Some(times));
            let limits = Vec::from_iter(self.long_waits.iter().map(Span::to_string)).join(",");
            data.description.push(format!("waits of {limits} or more are tokens"));
            data.layout.options.long_waits = Some(limits);
        }
        data.times = data.times.filter(|_| self.keep_times);
        Ok(data)
    }

    /// Fails if the whole `data` lacks the event that should label it, which is then misspelled.
    pub(crate) fn check(&self, data: &Data) -> Result<()> {
        match &self.holding {
            Some(event) if data.alphabet.symbol(event).is_none() => {
                Err(error!("no case holds {}; check ", quoted(event)).naming("label_holding"))
            }
            _ => Ok(()),
        }
    }
}

impl Data {
    /// Whether the rows are the cases of an event log.
    pub fn is_log(&self) -> bool {
        matches!(self.layout.options.format, Some(Format::Events | Format::Xes))
    }

    /// The cases with their times, or an error that says that this `option` needs them.
    pub fn log(&self, option: &'static str) -> seqlore_core::Result<Log<'_>> {
        let need = " needs a log with a time for every event; see ";
        let lack = || {
            seqlore_core::Error::data(message!(
                Setting::named(option),
                need,
                Setting::named("time")
            ))
        };
        Log::new(&self.sequences, self.times.as_ref().ok_or_else(lack)?)
    }
}

/// Replaces the labels by two sorted `classes`.
fn label(data: &mut Data, classes: [String; 2], are_second: Vec<Option<bool>>) {
    let of_row = are_second.into_iter().map(|is_second| is_second.map(usize::from)).collect();
    data.labels = Some(Labels { classes: classes.into(), of_row });
    data.label_column = None;
}

fn reworded(error: seqlore_core::Error) -> Error {
    Error::new(error.message())
}

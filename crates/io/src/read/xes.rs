//! An XES log: a sequence for each trace.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event as Xml};
use seqlore_core::{Setting, message};

use super::cases::intern_joined;
use super::collector::Collector;
use super::trace::{self, Event, Traces};
use crate::cell::number::Numbers;
use crate::cell::split::items;
use crate::cell::stage::Stage;
use crate::cell::times::{Notation, Times};
use crate::error::{error, quoted};
use crate::options::NO_COLUMN;
use crate::source::{Block, Text, count_lines};
use crate::{Error, Options, Result, limits};

const NAME: &str = "concept:name";
const TRANSITION: &str = "lifecycle:transition";
const BATCH_TRACES: usize = 4096;

/// The attributes of traces that travel to the output; a log with more has them as data.
const MOST_COLUMNS: usize = 256;

type Attributes = Vec<(String, String)>;

pub(super) struct Xes {
    xml: quick_xml::Reader<Feed>,
    /// The elements that are open.
    path: Vec<Element>,
    has_log: bool,
    log: Log,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    TraceGlobals,
    EventGlobals,
    Trace,
    Event,
    Other,
}

struct Log {
    /// The values of the attributes that a trace or an event leaves out.
    trace_globals: Attributes,
    event_globals: Attributes,
    /// Each classifier's name and keys.
    classifiers: Attributes,
    /// The keys of an event's time, its stage and the parts of its name, with the current values.
    wanted: Attributes,
    /// The options that name a key which has not been met, with that key.
    unmet: Vec<(&'static str, String)>,
    attributes: Attributes,
    events: Vec<Event>,
    is_timed: bool,
    times: Times,
    traces: Traces,
}

/// Hands checked text to the XML parser, and knows the line that it has reached.
struct Feed {
    text: Text,
    block: Block,
    used: usize,
    /// The bytes taken since the last piece of XML ended.
    piece: usize,
    failure: Option<Error>,
}

impl Feed {
    fn line(&self) -> u64 {
        self.block.first_line
            + count_lines(&self.block.text.as_bytes()[..self.used.saturating_sub(1)])
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Feed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.used == self.block.text.len() {
            match self.text.next_block() {
                Ok(None) => break,
                Ok(Some(block)) if self.piece < limits::LINE_BYTES => {
                    (self.block, self.used) = (block, 0)
                }
                Ok(Some(_)) => {
                    return Err(io::Error::other("a tag or text is over the limit of its length"));
                }
                Err(error) => {
                    self.failure = Some(error);
                    return Err(io::ErrorKind::InvalidData.into());
                }
            }
        }
        Ok(&self.block.text.as_bytes()[self.used..])
    }

    fn consume(&mut self, amount: usize) {
        self.used += amount;
        self.piece += amount;
    }
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    error!("the XML is not well formed ({cause}); export the log again")
}

impl Xes {
    pub(super) fn new(text: Text, options: &Options) -> Self {
        let named = [
            ("id", options.id.as_deref()),
            ("case", options.case.as_deref()),
            ("label", options.label_column()),
            ("time", options.time.as_deref().filter(|&time| time != NO_COLUMN)),
            ("lifecycle", options.lifecycle.as_deref()),
        ];
        // New data need not have all that a model's had.
        let stored = options.earlier().map(Options::column_names).unwrap_or_default();
        let unmet = named.into_iter().filter_map(|(option, key)| Some((option, key?)));
        let log = Log {
            trace_globals: Vec::new(),
            event_globals: Vec::new(),
            classifiers: Vec::new(),
            wanted: Vec::new(),
            unmet: unmet
                .filter(|(_, key)| !stored.contains(key))
                .map(|(option, key)| (option, key.into()))
                .collect(),
            attributes: Vec::new(),
            events: Vec::new(),
            is_timed: true,
            times: Times::new(
                &options.time_format.clone().map_or(Notation::Plain, Notation::Format),
                options,
            ),
            traces: Traces::default(),
        };
        let feed = Feed { text, block: Block::default(), used: 0, piece: 0, failure: None };
        Self { xml: quick_xml::Reader::from_reader(feed), path: Vec::new(), has_log: false, log }
    }

    pub(super) fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let goes_on = self.batch(out).map_err(|error| error.at(self.xml.get_ref().line()))?;
        self.log.traces.report(out.options.ties, out);
        if goes_on {
            return Ok(true);
        }
        self.log.times.finish()?;
        let Some((option, key)) = self.log.unmet.first() else { return Ok(false) };
        let owner = if matches!(*option, "time" | "lifecycle") { "event" } else { "trace" };
        let problem = format!("no {owner} has the attribute {}; correct ", quoted(key));
        Err(Error::new(message!(problem, Setting::named(*option))))
    }

    fn batch(&mut self, out: &mut Collector) -> Result<bool> {
        let (mut buffer, mut traces) = (Vec::new(), 0);
        while traces < BATCH_TRACES {
            buffer.clear();
            self.xml.get_mut().piece = 0;
            let read = self.xml.read_event_into(&mut buffer);
            let failure = self.xml.get_mut().failure.take();
            let closed = match read.map_err(|error| failure.unwrap_or_else(|| malformed(error)))? {
                Xml::Start(tag) => {
                    let element = self.open(&tag, out)?;
                    self.path.push(element);
                    continue;
                }
                Xml::Empty(tag) => Some(self.open(&tag, out)?),
                Xml::End(_) => self.path.pop(),
                Xml::Eof if self.path.is_empty() && self.has_log => return Ok(false),
                Xml::Eof => return Err(malformed("it ends before </log>")),
                _ => None,
            };
            if closed == Some(Element::Event) {
                self.log.end_event()?;
            } else if closed == Some(Element::Trace) {
                self.log.end_trace(out)?;
                traces += 1;
            }
        }
        Ok(true)
    }

    fn open(&mut self, tag: &BytesStart, out: &mut Collector) -> Result<Element> {
        let log = &mut self.log;
        let owned =
            |names| values(tag, names).map(|[key, value]| (key.into(), value.trim().into()));
        match (self.path.last(), tag.local_name().as_ref()) {
            (Some(Element::Event), _) => {
                let [key, value] = values(tag, ["key", "value"])?;
                for (_, held) in log.wanted.iter_mut().filter(|(wanted, _)| *wanted == key) {
                    value.trim().clone_into(held);
                    log.unmet.retain(|(option, wanted)| {
                        *wanted != key || !matches!(*option, "time" | "lifecycle")
                    });
                }
            }
            (Some(Element::Trace), "event") => return Ok(Element::Event),
            (Some(Element::Trace), _) => log.attributes.push(owned(["key", "value"])?),
            (Some(Element::Log), "trace") => {
                if log.wanted.is_empty() {
                    log.choose_keys(out);
                }
                return Ok(Element::Trace);
            }
            (Some(Element::Log), "event") => {
                out.report.count("events outside any trace, which were left out", 1)
            }
            (Some(Element::Log), "classifier") if values(tag, ["scope"])? != ["trace"] => {
                log.classifiers.push(owned(["name", "keys"])?);
            }
            (Some(Element::Log), "global") if values(tag, ["scope"])? == ["trace"] => {
                return Ok(Element::TraceGlobals);
            }
            (Some(Element::Log), "global") => return Ok(Element::EventGlobals),
            (Some(Element::TraceGlobals), _) => log.trace_globals.push(owned(["key", "value"])?),
            (Some(Element::EventGlobals), _) => log.event_globals.push(owned(["key", "value"])?),
            (None, "log") => {
                self.has_log = true;
                return Ok(Element::Log);
            }
            (None, other) => {
                return Err(error!("an XES file starts with <log>, not {}", quoted(other)));
            }
            _ if self.path.len() >= limits::XML_DEPTH => {
                return Err(malformed(format!(
                    "it nests deeper than the limit of {}",
                    limits::XML_DEPTH
                )));
            }
            _ => {}
        }
        Ok(Element::Other)
    }
}

/// The values of the tag's attributes with these `names`, which are empty if it lacks them.
fn values<'a, const N: usize>(tag: &'a BytesStart, names: [&str; N]) -> Result<[Cow<'a, str>; N]> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(malformed)?;
        if let Some(place) = names.iter().position(|name| *name == attribute.key.as_ref()) {
            values[place] = attribute.normalized_value(XmlVersion::default()).map_err(malformed)?;
        }
    }
    Ok(values)
}

fn value_of<'a>(attributes: &'a Attributes, key: &str) -> Option<&'a str> {
    attributes.iter().find(|(other, _)| other == key).map(|(_, value)| value.as_str())
}

impl Log {
    /// A classifier's keys stand between spaces, and in quotes if they hold one.
    fn keys_of(&self, classifier: &str) -> Vec<String> {
        match value_of(&self.event_globals, classifier) {
            Some(_) => vec![classifier.to_owned()],
            None => items(&format!("[{classifier}]")).map(|(key, _)| key.to_owned()).collect(),
        }
    }

    /// Events are named as the options say, or else by the log's first classifier, unless one of
    /// its classifiers is the standard name. The stage is never part of an activity unasked.
    fn choose_keys(&mut self, out: &mut Collector) {
        let options = &mut out.options;
        let mut declared: Vec<_> =
            self.classifiers.iter().map(|(_, keys)| self.keys_of(keys)).collect();
        declared.iter_mut().for_each(|keys| keys.retain(|key| key != TRANSITION));
        declared.retain(|keys| !keys.is_empty());
        let names = match options.event.as_deref() {
            Some(name) if let Some(keys) = value_of(&self.classifiers, name) => self.keys_of(keys),
            Some(list) => list.split(',').map(|key| key.trim().to_owned()).collect(),
            None if declared.is_empty() || declared.iter().any(|keys| keys == &[NAME]) => {
                vec![NAME.into()]
            }
            None if options.like.is_some() => vec![NAME.into()],
            None => {
                options.event = Some(declared[0].join(","));
                declared.swap_remove(0)
            }
        };
        let time = options.time.as_deref().unwrap_or("time:timestamp");
        out.report.describe(format!(
            "an XES log of {}, sorted by {}",
            quoted(&names.join("+")),
            quoted(time)
        ));
        let keys = [time, options.lifecycle.as_deref().unwrap_or(TRANSITION)].map(String::from);
        self.wanted = keys.into_iter().chain(names).map(|key| (key, String::new())).collect();
    }

    fn end_event(&mut self) -> Result<()> {
        // A default time would put an event before or after all others.
        for (key, value) in self.wanted[1..].iter_mut().filter(|(_, value)| value.is_empty()) {
            value_of(&self.event_globals, key).unwrap_or("").clone_into(value);
        }
        let (time, stage, names) = (&self.wanted[0].1, &self.wanted[1].1, &self.wanted[2..]);
        if let Some((key, _)) = names.iter().find(|(_, value)| value.is_empty()) {
            let question = error!("the event has no {}", quoted(key));
            return Err(
                question.offer_all([Setting::to_some("event", "KEY")], "for another attribute")
            );
        }
        self.is_timed &= !time.is_empty();
        self.events.push(Event {
            time: if time.is_empty() { Default::default() } else { self.times.read(time, 0)? },
            activity: intern_joined(
                &mut self.traces.activities,
                names.iter().map(|(_, value)| value.as_str()),
            ),
            stage: Stage::named(stage).unwrap_or(Stage::Complete),
        });
        self.wanted.iter_mut().for_each(|(_, value)| value.clear());
        Ok(())
    }

    fn end_trace(&mut self, out: &mut Collector) -> Result<()> {
        let attributes = std::mem::take(&mut self.attributes);
        self.unmet.retain(|(option, key)| {
            matches!(*option, "time" | "lifecycle") || value_of(&attributes, key).is_none()
        });
        let Options { id, case, weight, .. } = &out.options;
        let id = id.as_deref().or(case.as_deref()).unwrap_or(NAME);
        let keys = [Some(id), out.options.label_column(), weight.as_deref()]
            .map(|key| key.map(str::to_owned));
        let own = |key: &Option<String>| value_of(&attributes, key.as_ref()?);
        let or_global = |key: &Option<String>| {
            own(key).or_else(|| value_of(&self.trace_globals, key.as_ref()?))
        };
        for (key, value) in
            attributes.iter().filter(|(key, _)| !keys.iter().flatten().any(|used| used == key))
        {
            if out.columns.len() < MOST_COLUMNS
                || out.columns.iter().any(|column| column.name == *key)
            {
                out.set(key, value);
            }
        }
        let [id, label, weight] = &keys;
        if weight.is_some() {
            let mut numbers = Numbers::new(&out.options);
            numbers.learn(or_global(weight));
            out.weights.push(numbers.amount(or_global(weight).unwrap_or(""), "weight")?);
        }
        out.row(own(id), or_global(label).unwrap_or(""));
        let is_timed = std::mem::replace(&mut self.is_timed, true);
        if is_timed {
            trace::sort(&mut self.events, out.options.ties);
        } else {
            out.report.count("traces kept in file order, since an event has no time", 1);
        }
        self.traces.push(&mut self.events, is_timed, out)?;
        self.events.clear();
        Ok(())
    }
}

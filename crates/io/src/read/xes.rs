//! An XES log: a sequence for each trace.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::mem::take;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event as Xml};
use seqlore_core::Time;

use super::cases::joined;
use super::collector::Collector;
use super::trace::{self, Event, Traces};
use crate::cell::Stage;
use crate::cell::number::Numbers;
use crate::cell::split::items;
use crate::cell::times::{Notation, Times};
use crate::error::quoted;
use crate::options::NO_COLUMN;
use crate::source::{Block, Text, count_lines};
use crate::{Error, Options, Result, limits};

const NAME: &str = "concept:name";
const TRANSITION: &str = "lifecycle:transition";
/// Where PM4Py keeps the starts of events that have both ends.
const START: &str = "start_timestamp";
const BATCH_TRACES: usize = 4096;

/// The attributes of traces that travel to the output; a log with more has them as data.
const MOST_COLUMNS: usize = 256;

type Attributes = Vec<(String, String)>;

pub(super) struct Xes {
    xml: quick_xml::Reader<Feed>,
    /// The elements that are open.
    path: Vec<Element>,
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

#[derive(Default)]
struct Log {
    /// The values of the attributes that a trace or an event leaves out.
    trace_globals: Attributes,
    event_globals: Attributes,
    /// Each classifier's name and keys.
    classifiers: Attributes,
    /// The keys of an event's time, start, stage and parts of its name, with the current values.
    wanted: Attributes,
    /// Whether any event has had a time and a stage, and any trace an id and a label.
    has_met: [bool; 4],
    attributes: Attributes,
    events: Vec<Event>,
    lacks_time: bool,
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
            let next = match self.piece < limits::LINE_BYTES {
                true => self.text.next_block(),
                false => Err(error!("a tag or text is over the limit of its length")),
            };
            let next = next.map_err(|error| self.failure = Some(error));
            let Some(block) = next.or(Err(io::ErrorKind::InvalidData))? else { break };
            (self.block, self.used) = (block, 0);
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
        let notation = options.time_format.clone().map_or(Notation::Plain, Notation::Format);
        let log = Log { times: Times::new(&notation, options), ..Log::default() };
        let feed = Feed { text, block: Block::default(), used: 0, piece: 0, failure: None };
        let mut xml = quick_xml::Reader::from_reader(feed);
        xml.config_mut().trim_text_start = true;
        Self { xml, path: Vec::new(), log }
    }

    pub(super) fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let goes_on = self.batch(out).map_err(|error| error.at(self.xml.get_ref().line()))?;
        self.log.traces.end_batch(out.options.ties, out);
        if goes_on {
            return Ok(true);
        }
        self.log.times.finish()?;
        let Options { time, lifecycle, id, case, like, .. } = &out.options;
        let named = [
            ("time", time.as_deref().filter(|&time| time != NO_COLUMN)),
            ("lifecycle", lifecycle.as_deref()),
            (if id.is_some() { "id" } else { "case" }, id.as_deref().or(case.as_deref())),
            ("label", out.options.label_column()),
        ];
        // New data need not have all that a model's had.
        match named.into_iter().zip(self.log.has_met).find(|(it, met)| it.1.is_some() && !met) {
            Some(((option, _), _)) if like.is_none() => {
                Err(error!("the log lacks the attribute given as ").naming(option))
            }
            _ => Ok(false),
        }
    }

    fn batch(&mut self, out: &mut Collector) -> Result<bool> {
        let (mut buffer, mut traces) = (Vec::new(), 0);
        while traces < BATCH_TRACES {
            buffer.clear();
            self.xml.get_mut().piece = 0;
            let read = self.xml.read_event_into(&mut buffer);
            let failure = &mut self.xml.get_mut().failure;
            let closed = match read.map_err(|it| failure.take().unwrap_or_else(|| malformed(it)))? {
                Xml::Start(tag) => {
                    let element = self.open(&tag, out)?;
                    self.path.push(element);
                    continue;
                }
                Xml::Empty(tag) => Some(self.open(&tag, out)?),
                Xml::End(_) => self.path.pop(),
                Xml::Eof if self.path.is_empty() => return Ok(false),
                Xml::Eof => return Err(malformed("it ends before </log>")),
                _ => None,
            };
            if closed == Some(Element::Event) {
                self.log.end_event(&out.options)?;
            } else if closed == Some(Element::Trace) {
                self.log.end_trace(out)?;
                traces += 1;
            }
        }
        Ok(true)
    }

    fn open(&mut self, tag: &BytesStart, out: &mut Collector) -> Result<Element> {
        let log = &mut self.log;
        let owned = |names| values(tag, names).map(|[key, it]| (key.into(), it.trim().into()));
        let is_for_traces = || values(tag, ["scope"]).map(|scope| scope == ["trace"]);
        match (self.path.last(), tag.local_name().as_ref()) {
            (Some(Element::Event), _) => {
                let [key, value] = values(tag, ["key", "value"])?;
                for (_, held) in log.wanted.iter_mut().filter(|(wanted, _)| *wanted == key) {
                    value.trim().clone_into(held);
                }
            }
            (Some(Element::Trace), "event") => return Ok(Element::Event),
            (Some(Element::Trace), _) => log.attributes.push(owned(["key", "value"])?),
            (Some(Element::Log), "trace") if log.wanted.is_empty() => {
                log.choose_keys(out);
                return Ok(Element::Trace);
            }
            (Some(Element::Log), "trace") => return Ok(Element::Trace),
            (Some(Element::Log), "event") => out.report.count("events outside traces, left out", 1),
            (Some(Element::Log), "classifier") if !is_for_traces()? => {
                log.classifiers.push(owned(["name", "keys"])?);
            }
            (Some(Element::Log), "global") if is_for_traces()? => return Ok(Element::TraceGlobals),
            (Some(Element::Log), "global") => return Ok(Element::EventGlobals),
            (Some(Element::TraceGlobals), _) => log.trace_globals.push(owned(["key", "value"])?),
            (Some(Element::EventGlobals), _) => log.event_globals.push(owned(["key", "value"])?),
            (None, "log") => return Ok(Element::Log),
            (None, other) => bail!("an XES file starts with <log>, not {}", quoted(other)),
            _ if self.path.len() >= limits::XML_DEPTH => bail!("the XML nests past the limit"),
            _ => {}
        }
        Ok(Element::Other)
    }
}

/// The values of the tag's attributes with these `names`, which are empty if it lacks them.
#[inline]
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
        let mut declared = Vec::from_iter(self.classifiers.iter().map(|it| self.keys_of(&it.1)));
        declared.iter_mut().for_each(|keys| keys.retain(|key| key != TRANSITION));
        declared.retain(|keys| !keys.is_empty());
        let is_standard = declared.is_empty() || declared.iter().any(|keys| keys == &[NAME]);
        let names = match options.event.as_deref() {
            Some(name) if let Some(keys) = value_of(&self.classifiers, name) => self.keys_of(keys),
            Some(list) => list.split(',').map(|key| key.trim().to_owned()).collect(),
            None if is_standard || options.like.is_some() => vec![NAME.into()],
            None => {
                options.event = Some(declared[0].join(","));
                declared.swap_remove(0)
            }
        };
        let time = options.time.as_deref().unwrap_or("time:timestamp");
        out.report.describe(format!("an XES log of {:?}, sorted by {time:?}", names.join("+")));
        let keys =
            [time, START, options.lifecycle.as_deref().unwrap_or(TRANSITION)].map(String::from);
        self.wanted = keys.into_iter().chain(names).map(|key| (key, String::new())).collect();
    }

    fn end_event(&mut self, options: &Options) -> Result<()> {
        // A default time would put an event before or after all others.
        for (key, value) in self.wanted[2..].iter_mut().filter(|(_, value)| value.is_empty()) {
            value_of(&self.event_globals, key).unwrap_or("").clone_into(value);
        }
        let [(_, time), (_, start), (_, stage), names @ ..] = &self.wanted[..] else {
            unreachable!("the keys were chosen when the first trace began")
        };
        if let Some((key, _)) = names.iter().find(|(_, value)| value.is_empty()) {
            bail!("the event has no {key:?}"; to_some("event", "KEY") => "for another attribute");
        }
        self.has_met[0] |= !time.is_empty();
        self.has_met[1] |= !stage.is_empty();
        self.lacks_time |= time.is_empty();
        let parts = names.iter().map(|(_, value)| value.as_str());
        let time = if time.is_empty() { Time::default() } else { self.times.read(time, 0)? };
        let has_start = options.keep_times && !start.is_empty();
        self.events.push(Event {
            time,
            other_end: if has_start { self.times.read(start, 0)?.min(time) } else { time },
            activity: self.traces.activities.intern(&joined(parts)),
            stage: Stage::named(stage).unwrap_or(Stage::Complete),
        });
        self.wanted.iter_mut().for_each(|(_, value)| value.clear());
        Ok(())
    }

    fn end_trace(&mut self, out: &mut Collector) -> Result<()> {
        let (attributes, options) = (take(&mut self.attributes), &out.options);
        let id = options.id.as_deref().or(options.case.as_deref()).or(Some(NAME));
        let keys = [id, options.label_column(), options.weight.as_deref()];
        let [id, label, weight] = keys.map(|key| value_of(&attributes, key?));
        let [_, usual_label, usual_weight] = keys.map(|key| value_of(&self.trace_globals, key?));
        let (label, weight) = (label.or(usual_label), weight.or(usual_weight));
        self.has_met[2] |= id.is_some();
        self.has_met[3] |= label.is_some();
        if options.weight.is_some() {
            let mut numbers = Numbers::new(options);
            numbers.learn(weight);
            out.weights.push(numbers.amount(weight.unwrap_or(""), "weight")?);
        }
        let unused = Vec::from_iter(attributes.iter().filter(|it| !keys.contains(&Some(&it.0))));
        for (key, value) in unused {
            if out.columns.len() < MOST_COLUMNS || out.columns.iter().any(|it| it.name == *key) {
                out.set(key, value);
            }
        }
        out.row(id, label.unwrap_or(""));
        let is_timed = !take(&mut self.lacks_time);
        if is_timed {
            trace::sort(&mut self.events, out.options.ties);
        } else {
            out.report.count("traces kept in file order, since an event has no time", 1);
        }
        if !self.events.is_empty() {
            let scale = self.times.scale().filter(|_| is_timed);
            out.time_events(scale.map(|scale| scale.counts()).ok_or("an event has none"));
        }
        self.traces.push(&mut self.events, is_timed, out).map(|()| self.events.clear())
    }
}

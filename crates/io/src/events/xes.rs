use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event as Xml};

use super::lifecycle::{Event, Traces};
use super::times::{Time, Times};
use crate::collector::Collector;
use crate::error::quoted;
use crate::numbers::Numbers;
use crate::reader::Parser;
use crate::source::{Block, Text, count_lines};
use crate::{Error, Options, Result, limits};

const NAME: &str = "concept:name";
const BATCH_TRACES: usize = 4096;

/// The attributes of traces that travel to the output; a log with more has them as data.
const MOST_COLUMNS: usize = 256;

/// An XES log: a sequence for each trace.
pub(crate) struct Xes {
    xml: quick_xml::Reader<Feed>,
    depth: usize,
    saw_log: bool,
    state: State,
}

struct State {
    /// The keys of an event's activity, time and stage.
    keys: [String; 3],
    values: [String; 3],
    /// The keys of a trace's id, label and weight.
    trace_keys: [Option<String>; 3],
    /// The flags that name a key which has not been met, with that key.
    unmet: Vec<(&'static str, String)>,
    attributes: Vec<(String, String)>,
    in_trace: bool,
    in_event: bool,
    events: Vec<Event>,
    timed: bool,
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
    Error::new(format!("the XML is not well formed ({cause}); export the log again"))
}

impl Xes {
    pub(crate) fn new(text: Text, out: &mut Collector) -> Self {
        let options = &out.options;
        let key =
            |given: &Option<String>, usual: &str| given.clone().unwrap_or_else(|| usual.to_owned());
        let id = options.id.clone().or(options.case.clone()).or(Some(NAME.into()));
        let label = options.label.clone().filter(|_| !out.labels_by_file());
        let named = [
            ("id", &options.id),
            ("case", &options.case),
            ("label", &label),
            ("time", &options.time.clone().filter(|time| time != "none")),
            ("lifecycle", &options.lifecycle),
        ];
        // New data need not have all that a model's had.
        let stored = options.earlier().map(Options::column_names).unwrap_or_default();
        let unmet = named.into_iter().filter_map(|(flag, key)| Some((flag, key.clone()?)));
        let state = State {
            unmet: unmet.filter(|(_, key)| !stored.contains(&key.as_str())).collect(),
            keys: [
                key(&options.event, NAME),
                key(&options.time, "time:timestamp"),
                key(&options.lifecycle, "lifecycle:transition"),
            ],
            values: Default::default(),
            trace_keys: [id, label, options.weight.clone()],
            attributes: Vec::new(),
            in_trace: false,
            in_event: false,
            events: Vec::new(),
            timed: true,
            times: Times::new(options),
            traces: Traces::default(),
        };
        out.describe(format!(
            "an XES log of {}, sorted by {}",
            quoted(&state.keys[0]),
            quoted(&state.keys[1])
        ));
        let feed = Feed { text, block: Block::default(), used: 0, piece: 0, failure: None };
        Self { xml: quick_xml::Reader::from_reader(feed), depth: 0, saw_log: false, state }
    }

    fn batch(&mut self, out: &mut Collector) -> Result<bool> {
        let (mut buffer, mut traces) = (Vec::new(), 0);
        while traces < BATCH_TRACES {
            buffer.clear();
            self.xml.get_mut().piece = 0;
            let read = self.xml.read_event_into(&mut buffer);
            let (opens, closes) = match read.map_err(|error| {
                self.xml.get_mut().failure.take().unwrap_or_else(|| malformed(error))
            })? {
                Xml::Start(tag) => (Some(tag), false),
                Xml::Empty(tag) => (Some(tag), true),
                Xml::End(_) => (None, true),
                Xml::Eof if self.depth > 0 || !self.saw_log => {
                    return Err(malformed("it ends before </log>"));
                }
                Xml::Eof => return Ok(false),
                _ => continue,
            };
            if let Some(tag) = opens {
                self.depth += 1;
                self.open(&tag, out)?;
            }
            if closes {
                match self.depth {
                    2 if std::mem::take(&mut self.state.in_trace) => {
                        self.state.end_trace(out)?;
                        traces += 1;
                    }
                    3 if std::mem::take(&mut self.state.in_event) => self.state.end_event()?,
                    _ => {}
                }
                self.depth = self.depth.saturating_sub(1);
            }
        }
        Ok(true)
    }

    fn open(&mut self, tag: &BytesStart, out: &mut Collector) -> Result<()> {
        let state = &mut self.state;
        match (self.depth, tag.local_name().as_ref()) {
            (1, "log") => self.saw_log = true,
            (1, other) => {
                return Err(Error::new(format!(
                    "an XES file starts with <log>, not {}; export it as XES or CSV",
                    quoted(other)
                )));
            }
            (2, "trace") => state.in_trace = true,
            (2, "event") => out.count("events outside any trace, which were left out", 1),
            (3, "event") => state.in_event = state.in_trace,
            (3, _) if state.in_trace => {
                let (key, value) = key_and_value(tag)?;
                state.meet(&key, &["id", "case", "label"]);
                state.attributes.push((key.into_owned(), value.trim().to_owned()));
            }
            (4, _) if state.in_event => {
                let (key, value) = key_and_value(tag)?;
                if let Some(place) = state.keys.iter().position(|wanted| *wanted == key) {
                    value.trim().clone_into(&mut state.values[place]);
                    state.meet(&key, &["time", "lifecycle"]);
                }
            }
            (depth, _) if depth > limits::XML_DEPTH => {
                return Err(malformed(format!(
                    "it nests deeper than the limit of {}",
                    limits::XML_DEPTH
                )));
            }
            _ => {}
        }
        Ok(())
    }
}

fn key_and_value<'a>(tag: &'a BytesStart) -> Result<(Cow<'a, str>, Cow<'a, str>)> {
    let (mut key, mut value) = Default::default();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(malformed)?;
        let text = || attribute.normalized_value(XmlVersion::default()).map_err(malformed);
        match attribute.key.as_ref() {
            "key" => key = text()?,
            "value" => value = text()?,
            _ => {}
        }
    }
    Ok((key, value))
}

impl State {
    fn meet(&mut self, key: &str, flags: &[&str]) {
        self.unmet.retain(|(flag, wanted)| wanted != key || !flags.contains(flag));
    }

    fn end_log(&self) -> Result<()> {
        self.times.check()?;
        let Some((flag, key)) = self.unmet.first() else { return Ok(()) };
        let owner = if matches!(*flag, "time" | "lifecycle") { "event" } else { "trace" };
        Err(Error::new(format!("no {owner} has the attribute {}; correct --{flag}", quoted(key))))
    }

    fn end_event(&mut self) -> Result<()> {
        let [activity, time, stage] = &self.values;
        if activity.is_empty() {
            let key = quoted(&self.keys[0]);
            return Err(Error::new(format!(
                "the event has no {key}; name another attribute with --event"
            )));
        }
        self.timed &= !time.is_empty();
        let time = if time.is_empty() {
            Time::default()
        } else {
            self.times.read(time, 0).map_err(Error::without_line)?
        };
        self.times.question().map_or(Ok(()), |question| Err(question.without_line()))?;
        self.events.push(Event::new(self.traces.activities.intern(activity), time, stage));
        self.values.iter_mut().for_each(String::clear);
        Ok(())
    }

    fn end_trace(&mut self, out: &mut Collector) -> Result<()> {
        let attributes = std::mem::take(&mut self.attributes);
        let [id, label, weight] = self.trace_keys.each_ref().map(|wanted| {
            attributes
                .iter()
                .find(|(key, _)| Some(key) == wanted.as_ref())
                .map(|(_, value)| value.as_str())
        });
        for (key, value) in &attributes {
            let is_unused = !self.trace_keys.iter().flatten().any(|used| used == key);
            if is_unused
                && (out.columns.len() < MOST_COLUMNS
                    || out.columns.iter().any(|column| column.name == *key))
            {
                out.set(key, value);
            }
        }
        if self.trace_keys[2].is_some() {
            let mut numbers = Numbers::new(&out.options);
            numbers.learn(weight);
            out.weights.push(numbers.amount(weight.unwrap_or(""), "weight")?);
        }
        out.row(id, label.unwrap_or(""));
        if self.timed {
            Event::sort(&mut self.events, out.options.ties);
        } else {
            out.count("traces kept in file order, since an event has no time", 1);
        }
        self.traces.push(&mut self.events, std::mem::replace(&mut self.timed, true), out)?;
        self.events.clear();
        Ok(())
    }
}

impl Parser for Xes {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let more = self.batch(out).map_err(|error| error.on_line(self.xml.get_ref().line()))?;
        if !more {
            self.state.end_log()?;
        }
        self.state.traces.report(out.options.ties, out);
        Ok(more)
    }
}

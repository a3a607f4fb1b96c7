//! What a library tells its user. It names options, and leaves their spelling to the front end.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

/// An option that a [`Message`] names, with the value that it advises, if any.
///
/// The command spells `Setting::to("max_gap", 2)` as `--max-gap 2`; [`Display`](fmt::Display)
/// spells it as `max_gap=2`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Setting {
    /// The option's name, in snake case.
    pub name: Cow<'static, str>,
    /// What to set it to.
    pub value: SettingValue,
}

/// The value in a [`Setting`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SettingValue {
    /// The option is only named.
    Any,
    /// A switch, on or off.
    Switch(bool),
    /// A value as the user would type it, without quotes.
    Text(String),
    /// A placeholder for the user's own value, such as `COL`.
    Placeholder(&'static str),
}

impl Setting {
    /// The option `name`, whatever its value.
    pub fn named(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), value: SettingValue::Any }
    }

    /// The switch `name`, turned on.
    pub fn on(name: &'static str) -> Self {
        Self { name: name.into(), value: SettingValue::Switch(true) }
    }

    /// The switch `name`, turned off.
    pub fn off(name: &'static str) -> Self {
        Self { name: name.into(), value: SettingValue::Switch(false) }
    }

    /// The option `name` with this `value`.
    pub fn to(name: &'static str, value: impl ToString) -> Self {
        Self { name: name.into(), value: SettingValue::Text(value.to_string()) }
    }

    /// The option `name` with a value that the user must fill in.
    pub fn to_some(name: &'static str, placeholder: &'static str) -> Self {
        Self { name: name.into(), value: SettingValue::Placeholder(placeholder) }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.value {
            SettingValue::Any => f.write_str(name),
            SettingValue::Switch(is_on) => write!(f, "{name}={is_on}"),
            SettingValue::Text(number) if number.parse::<f64>().is_ok() => {
                write!(f, "{name}={number}")
            }
            SettingValue::Text(text) => write!(f, "{name}={text:?}"),
            SettingValue::Placeholder(placeholder) => write!(f, "{name}={placeholder}"),
        }
    }
}

/// Text in which the [`Setting`]s are kept apart, so that each front end can spell them its own
/// way. [`message!`](crate::message!) builds one.
///
/// ```
/// use seqlore_core::{Setting, message};
///
/// let advice = message!("line 1 is a title; give ", Setting::to("skip", 1));
/// assert_eq!(advice.to_string(), "line 1 is a title; give skip=1");
/// let in_capitals = advice.spelled(|setting| setting.name.to_uppercase());
/// assert_eq!(in_capitals, "line 1 is a title; give SKIP");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Text(String),
    Setting(Setting),
}

/// Joins texts, [`Setting`]s and other messages into one [`Message`].
#[macro_export]
macro_rules! message {
    ($($part:expr),+ $(,)?) => {
        $crate::Message::default()$(.then($part))+
    };
}

impl Message {
    /// This message, followed by `next`.
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// The `parts`, with `separator` between them.
    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let parts = parts.into_iter().map(Into::into);
        parts.reduce(|joined: Self, next| joined.then(separator).then(next)).unwrap_or_default()
    }

    /// The options that it names, in order.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Setting(setting) => Some(setting),
        })
    }

    /// The whole text, with each option as `spell` writes it.
    pub fn spelled(&self, spell: impl Fn(&Setting) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(setting) => spell(setting),
        });
        parts.collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Setting::to_string))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Part::Setting(setting)])
    }
}

/// Something that the user should know of a result that was nevertheless given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What it is about.
    pub topic: Topic,
    /// What it says.
    pub message: Message,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// How the input was read, or which of it was used.
    Input,
    /// A sample stood in for all rows.
    Sampling,
    /// The result is less than was asked for, such as fewer clusters.
    Shortfall,
    /// The result is easy to misread.
    Caution,
    /// What was written, or left out of it.
    Output,
}

impl Note {
    /// A note on `topic`.
    pub fn new(topic: Topic, message: impl Into<Message>) -> Self {
        Self { topic, message: message.into() }
    }

    /// A note on `what` was sampled, which names the option that forbids sampling.
    pub fn sampled(what: impl Into<Message>) -> Self {
        Self::new(Topic::Sampling, message!(what, " (", Setting::on("exact"), " uses all)"))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

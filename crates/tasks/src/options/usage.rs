//! The one check for options that would be ignored.

use seqlore::{Error, Message, Result, Setting, message};
use serde_json::Value as Json;

use super::{Options, Settings, Value, text};

/// The options that were read while a method was built, with the values that it got. One that was
/// read but left to the data or the library is `null`.
#[derive(Debug, Default)]
pub(crate) struct Usage(Settings);

impl Usage {
    /// The `given` value of the option `name`, or else its `default`.
    pub(crate) fn or<T: Value + Clone>(&mut self, name: &str, given: &Option<T>, default: T) -> T {
        let value = given.clone().unwrap_or(default);
        self.0.insert(name.into(), value.to_json());
        value
    }

    /// The `given` value of an option that has no fixed default.
    pub(crate) fn optional<T: Value + Clone>(
        &mut self,
        name: &str,
        given: &Option<T>,
    ) -> Option<T> {
        self.0.insert(name.into(), given.as_ref().map_or(Json::Null, T::to_json));
        given.clone()
    }

    /// Whether the switch `name` is on.
    pub(crate) fn switch(&mut self, name: &str, is_on: bool) -> bool {
        self.0.insert(name.into(), if is_on { true.into() } else { Json::Null });
        is_on
    }

    /// Records `options` that go to a component which itself refuses those that it lacks.
    pub(crate) fn all(&mut self, options: &impl Options) {
        self.0.extend(options.given());
    }

    /// The options that have a value, defaults included.
    pub(crate) fn settings(mut self) -> Settings {
        self.0.retain(|_, value| !value.is_null());
        self.0
    }
}

/// Builds the method that the option `selector` has `chosen`, and gives its settings. It fails if an
/// option of `options` took no part, and names the methods among `all` that would use it.
pub(crate) fn resolve<N: Value + Copy, T>(
    options: &impl Options,
    (selector, chosen): (&'static str, N),
    all: impl IntoIterator<Item = N>,
    mut build: impl FnMut(N, &mut Usage) -> Result<T>,
) -> Result<(T, Settings)> {
    let mut usage = Usage::default();
    usage.or(selector, &None, chosen);
    let built = build(chosen, &mut usage)?;
    let given = options.given();
    let Some(ignored) = given.keys().find(|&name| !usage.0.contains_key(name)) else {
        return Ok((built, usage.settings()));
    };

    let setting = |name: N| Setting::to(selector, text(&name.to_json()));
    let uses_it = |&name: &N| {
        let mut usage = Usage::default();
        build(name, &mut usage).is_ok() && usage.0.contains_key(ignored)
    };
    let users: Vec<Setting> = all.into_iter().filter(uses_it).map(setting).collect();
    let advice = match &users[..] {
        [] => Message::from(" with these options"),
        [only] => message!("; use ", only.clone()),
        [first, ..] => message!("; use one that takes it, such as ", first.clone()),
    };
    Err(Error::data(message!(
        Setting::named(ignored.clone()),
        " has no effect on ",
        setting(chosen),
        advice
    )))
}

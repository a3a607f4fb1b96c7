//! The libraries' options, spelled as flags.

use std::borrow::Cow;

use seqlore::{Message, Setting, SettingValue};

/// The flag of the option `name`: `-k` or `--max-gap`.
pub(crate) fn flag(name: &str) -> String {
    let dashes = if name.len() == 1 { "-" } else { "--" };
    format!("{dashes}{}", name.replace('_', "-"))
}

/// A setting as the user would type it.
pub(crate) fn setting(setting: &Setting) -> String {
    let name = &setting.name;
    match &setting.value {
        SettingValue::Any | SettingValue::Switch(true) => flag(name),
        SettingValue::Switch(false) => flag(&format!("no_{name}")),
        // Apart from its flag, such a value could be taken for another flag.
        SettingValue::Text(value) if value.starts_with("--") => {
            format!("{}={}", flag(name), shell_word(value))
        }
        SettingValue::Text(value) => format!("{} {}", flag(name), shell_word(value)),
        SettingValue::Placeholder(placeholder) => format!("{} {placeholder}", flag(name)),
    }
}

/// A message with its options as flags.
pub(crate) fn with_flags(message: &Message) -> String {
    message.spelled(setting)
}

/// `word`, in quotes if a shell would otherwise change it.
pub(crate) fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=:,%+@".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

#[test]
fn settings_can_be_pasted_into_a_shell() {
    let settings = [
        Setting::to("k", 3),
        Setting::to("states", "week 1..week 9"),
        Setting::to("split", "'"),
        Setting::off("header"),
        Setting::on("keep_na"),
        Setting::to_some("label", "COL"),
    ];
    assert_eq!(
        with_flags(&Message::join(settings, " ")),
        r"-k 3 --states 'week 1..week 9' --split ''\''' --no-header --keep-na --label COL"
    );
}

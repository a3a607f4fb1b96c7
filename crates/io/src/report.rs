//! What the user is told of how the input was read.

use seqlore_core::{Message, Note, Setting, Topic, message};

/// `what` happened, and in brackets the setting that has another `effect`.
pub(crate) fn or_else(what: &str, setting: Setting, effect: &str) -> Message {
    message!(what, " (", setting, " ", effect, ")")
}

#[derive(Default)]
pub(crate) struct Report {
    pub(crate) description: Vec<String>,
    /// Each note, and the number that ends it, if that is not 0.
    notes: Vec<(Message, usize)>,
}

impl Report {
    pub(crate) fn describe(&mut self, phrase: impl Into<String>) {
        let phrase = phrase.into();
        if !self.description.contains(&phrase) {
            self.description.push(phrase);
        }
    }

    pub(crate) fn note(&mut self, text: impl Into<Message>) -> &mut usize {
        let text = text.into();
        match self.notes.iter().position(|(other, _)| *other == text) {
            Some(place) => &mut self.notes[place].1,
            None => &mut self.notes.push_mut((text, 0)).1,
        }
    }

    /// Adds to the number that ends the note about `what`.
    pub(crate) fn count(&mut self, what: impl Into<Message>, more: usize) {
        if more > 0 {
            *self.note(what) += more;
        }
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        let note = |(text, count): &(Message, usize)| match count {
            0 => Note::new(Topic::Input, text.clone()),
            _ => Note::new(Topic::Input, text.clone().then(format!(": {count}"))),
        };
        self.notes.iter().map(note).collect()
    }
}

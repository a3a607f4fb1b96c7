//! The one way in which text gets into HTML and SVG.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::AddAssign;

/// HTML or SVG in which all text is escaped. Only [`markup!`] makes any.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Markup(String);

/// Like `format!`, but every argument is escaped unless it is itself [`Markup`].
macro_rules! markup {
    ($template:expr $(, $value:expr)* $(,)?) => {
        // `concat!` rules out `{name}` captures, which would go unescaped.
        $crate::markup::Markup::trusted(format!(
            concat!($template) $(, $crate::markup::Rendered(&$value))*
        ))
    };
}
pub(crate) use markup;

impl Markup {
    pub(crate) fn trusted(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub(crate) fn into_string(self) -> String {
        self.0
    }
}

impl AddAssign for Markup {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl FromIterator<Self> for Markup {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// A value that can stand in an element or in a quoted attribute.
pub(crate) trait Render {
    fn render(&self, out: &mut Formatter) -> fmt::Result;
}

pub(crate) struct Rendered<'a, T: ?Sized>(pub(crate) &'a T);

impl<T: Render + ?Sized> Display for Rendered<'_, T> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.render(out)
    }
}

impl Render for str {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        self.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\'' => out.write_str("&#39;"),
            _ if is_unprintable(character) => write!(out, "{}", character.escape_unicode()),
            _ => out.write_char(character),
        })
    }
}

/// Whether XML forbids `character`, or it would reorder the text around it.
pub(crate) fn is_unprintable(character: char) -> bool {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_forbidden = character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    reorders || (is_forbidden && character != '\n')
}

impl Render for String {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        self.as_str().render(out)
    }
}

impl Render for Markup {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Render for usize {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{self}")
    }
}

/// A coordinate, to two decimals.
impl Render for f64 {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", if self.is_finite() { (self * 100.0).round() / 100.0 + 0.0 } else { 0.0 })
    }
}

impl<T: Render> Render for Option<T> {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        self.as_ref().map_or(Ok(()), |value| value.render(out))
    }
}

impl<T: Render + ?Sized> Render for &T {
    fn render(&self, out: &mut Formatter) -> fmt::Result {
        (**self).render(out)
    }
}

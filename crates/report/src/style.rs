//! What a user may choose about the figures.

use std::str::FromStr;

use seqlore_core::{Error, Result};

/// How figures look. The default needs no choice.
///
/// ```
/// use seqlore_report::{StateStyle, Style};
///
/// let (label, colour) = (Some("Further education".into()), Some("teal".parse()?));
/// let states = vec![StateStyle { label, colour, ..StateStyle::new("FE") }];
/// let style = Style { states, time_title: Some("Month".into()), ..Style::default() };
/// assert_eq!(style.label("FE"), "Further education");
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    /// States in the order in which to show them. Any others follow.
    pub states: Vec<StateStyle>,
    /// The title of the time axis.
    pub time_title: Option<String>,
    /// The order of the lines of an index plot.
    pub order: RowOrder,
    /// Whether an index plot has a line for every row, as thick as its weight, instead of 150.
    pub every_row: bool,
    /// A name for each cluster.
    pub cluster_names: Vec<String>,
}

/// How one state is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct StateStyle {
    /// The state as the data spells it.
    pub state: String,
    /// What stands for it in figures.
    pub label: Option<String>,
    /// Its colour. Without one, its place in the list decides.
    pub colour: Option<Colour>,
}

/// The order of the lines of an index plot, from the top.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum RowOrder {
    /// Along the first principal axis of their Hamming distances.
    #[default]
    Likeness,
    /// By their first state, then their second, and so on.
    FromStart,
    /// The same from their last state backwards.
    FromEnd,
    /// By a rank for each row, and then from the start.
    Ranked {
        /// What gave the ranks.
        name: String,
        /// Each row's rank.
        ranks: Vec<usize>,
    },
}

/// An opaque colour. It parses from CSS, as `#0072b2` or `steelblue`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Colour(String);

pub(crate) static PLAIN: Style = Style {
    states: Vec::new(),
    time_title: None,
    order: RowOrder::Likeness,
    every_row: false,
    cluster_names: Vec::new(),
};

impl Style {
    /// The most rows that [`every_row`](Self::every_row) allows.
    pub const MOST_LINES: usize = 50_000;

    /// What stands for `state` in figures.
    pub fn label<'a>(&'a self, state: &'a str) -> &'a str {
        let listed = self.states.iter().find(|listed| listed.state == state);
        listed.and_then(|listed| listed.label.as_deref()).unwrap_or(state)
    }

    /// Fails unless this style can show so many `rows`.
    pub fn check(&self, rows: usize) -> Result<()> {
        if self.every_row && rows > Self::MOST_LINES {
            let reason = format!("it draws at most {} rows, not {rows}", Self::MOST_LINES);
            return Err(Error::parameter("every_row", reason));
        }
        match &self.order {
            RowOrder::Ranked { ranks, .. } => Error::check_len("ranks", ranks.len(), rows),
            _ => Ok(()),
        }
    }

    /// This style for some of the `rows`.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut style = self.clone();
        if let RowOrder::Ranked { ranks, .. } = &mut style.order {
            *ranks = rows.iter().filter_map(|&row| ranks.get(row).copied()).collect();
        }
        style
    }
}

impl StateStyle {
    /// A state that only takes its place in the order.
    pub fn new(state: impl Into<String>) -> Self {
        Self { state: state.into(), label: None, colour: None }
    }
}

impl RowOrder {
    /// How the lines are ordered, to end a sentence.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Likeness => "with like ones together".into(),
            Self::FromStart => "sorted from the start".into(),
            Self::FromEnd => "sorted from the end".into(),
            Self::Ranked { name, .. } => format!("sorted by {name}"),
        }
    }
}

impl Colour {
    /// The colour as `#rrggbb`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = |_| Error::data(format!("{text:?} is no colour, as #0072b2 and teal are"));
        let parsed = color::parse_color(text).map_err(wrong)?;
        let color::Rgba8 { r, g, b, .. } = parsed.to_alpha_color::<color::Srgb>().to_rgba8();
        Ok(Self(format!("#{r:02x}{g:02x}{b:02x}")))
    }
}

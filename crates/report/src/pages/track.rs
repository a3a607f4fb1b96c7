//! The sequences of a page, or those of one of its channels, ready to be drawn.

use std::borrow::Cow;

use seqlore_core::{Alphabet, Result, Sequences, Symbol};

use super::Source;
use super::page::legend;
use crate::Style;
use crate::markup::{Markup, markup};
use crate::palette::swatch;
use crate::plots::{Plot, States};
use crate::text::{count, cut, grouped, typed};

const RUNS_SHOWN: usize = 14;
const CHARACTERS_SHOWN: usize = 160;

pub(super) struct Track<'a> {
    /// The channel's number, from 1, and name.
    channel: Option<(usize, &'a str)>,
    alphabet: &'a Alphabet,
    style: &'a Style,
    pub(super) rows: Cow<'a, Sequences>,
    pub(super) states: States,
    pub(super) shows_positions: bool,
    pub(super) are_events: bool,
}

impl<'a> Track<'a> {
    /// A track for each channel of `source`, or else one, with each row in one of `groups`.
    pub(super) fn all(source: Source<'a>, groups: &[usize]) -> Result<Vec<Self>> {
        let Source { weights, positions, style, .. } = source;
        let mut colours = 0;
        let mut track = |channel, alphabet: &'a Alphabet, rows: Cow<'a, Sequences>| {
            let mut states =
                States::styled(alphabet, &rows, groups, weights, style)?.with_positions(positions);
            if colours > 0 {
                states = states.with_colours_from(colours, alphabet, style);
            }
            colours += alphabet.tokens().iter().filter(|&token| token != seqlore_io::GAP).count();
            let shows_positions = states.suits_positions();
            Ok(Self { channel, alphabet, style, rows, states, shows_positions, are_events: false })
        };
        if source.channels.is_empty() {
            return Ok(vec![track(None, source.alphabet, Cow::Borrowed(source.rows))?]);
        }
        let tracks = (1..).zip(source.channels).map(|(number, channel)| {
            let rows = Cow::Owned(channel.rows(source.rows));
            track(Some((number, &channel.name)), &channel.states, rows)
        });
        tracks.collect()
    }

    /// Drops the plots of states, for a log that has maps in their place.
    pub(super) fn show_as_events(&mut self) {
        (self.shows_positions, self.are_events) = (false, true);
    }

    /// The name of a plot's file.
    pub(super) fn file(&self, plot: &str) -> String {
        self.channel.map_or(plot.into(), |(number, _)| format!("{plot}-channel-{number}"))
    }

    /// The title of a plot.
    pub(super) fn title(&self, plot: &str) -> String {
        self.channel.map_or(plot.into(), |(_, name)| format!("{plot} ({})", cut(name, 30)))
    }

    /// The channel's name, to open a line.
    fn heading(&self) -> Option<Markup> {
        self.channel.map(|(_, name)| markup!(r#"<span class="aside">{}:</span> "#, typed(name)))
    }

    pub(super) fn legend(&self) -> Markup {
        legend(self.heading(), &self.states.palette().legend())
    }

    /// The start of a row: as runs of states, or as text where states mean little.
    pub(super) fn excerpt(&self, tokens: &[Symbol]) -> Markup {
        let length =
            markup!(r#" <span class="aside run">({})</span>"#, count(tokens.len(), "token"));
        let mut shown = self.heading().unwrap_or_default();
        if self.alphabet.is_empty() {
            return shown;
        }
        if !self.shows_positions {
            let start = &tokens[..tokens.len().min(CHARACTERS_SHOWN + 1)];
            let is_letter = |token: &String| token.chars().nth(1).is_none();
            let space = if self.alphabet.tokens().iter().all(is_letter) { "" } else { " " };
            let separator = if self.are_events { " → " } else { space };
            shown += typed(&cut(&self.alphabet.join(start, separator), CHARACTERS_SHOWN));
            return markup!("{}{}", shown, length);
        }
        let palette = self.states.palette();
        for (place, run) in tokens.chunk_by(|a, b| a == b).enumerate().take(RUNS_SHOWN + 1) {
            let arrow = (place > 0).then(|| markup!(r#" <span class="aside">→</span> "#));
            let colour = swatch(palette.colour(run[0] as usize));
            let times =
                (run.len() > 1).then(|| markup!(r#"<span class="aside">×{}</span>"#, run.len()));
            let token = typed(&cut(palette.name(run[0] as usize), 40));
            shown += match place {
                RUNS_SHOWN => markup!("{}…", arrow),
                _ => markup!(r#"{}<span class="run">{}{}{}</span>"#, arrow, colour, token, times),
            };
        }
        markup!("{}{}", shown, length)
    }

    /// The plots of one group that suit the data, each with its name and how to read it.
    pub(super) fn panels(&self, group: usize) -> Result<Vec<(&'static str, Plot, String)>> {
        let mut panels = Vec::new();
        if self.shows_positions {
            let cut =
                self.states.cut_at().map(|end| format!(" A few go on past {}.", grouped(end)));
            let lines = format!(
                "{}, one a line, {}.{}",
                if self.style.every_row { "All the sequences" } else { "Up to 150 sequences" },
                self.style.order.describe(),
                cut.unwrap_or_default()
            );
            panels.push(("index", self.states.index(group)?, lines));
            let shares = "The share in each state; blank where sequences have ended.";
            panels.push(("states", self.states.distribution(group), shares.into()));
        }
        if self.states.suits_transitions() && !self.are_events {
            let changes = "How often, on average, a sequence makes each change.";
            panels.push(("transitions", self.states.transitions(group), changes.into()));
        }
        Ok(panels)
    }
}

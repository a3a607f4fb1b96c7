//! Colours that stay the same from plot to plot.

use std::collections::HashMap;

use seqlore_io::GAP;

use crate::markup::{Markup, markup};
use crate::{Colour, StateStyle, Style};

/// Okabe and Ito's colours, with two dark ones in place of black, and then eleven more.
const STATES: [&str; 20] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#2b2d6e",
    "#5e3210", "#99ddcc", "#882255", "#999933", "#ffaabb", "#0b4d2c", "#8d6fe0", "#ee3377",
    "#ddcc99", "#8ed04f", "#111111", "#c9c2f2",
];
/// Of more states than there are colours, only so many of the commonest get one.
pub(crate) const COMMON_STATES: usize = 9;
const GAP_GREY: &str = "#a9a9a9";
/// Paul Tol's muted colours, so that a cluster is not taken for a state.
const GROUPS: [&str; 9] = [
    "#332288", "#cc6677", "#117733", "#ddcc77", "#88ccee", "#882255", "#44aa99", "#999933",
    "#aa4499",
];
pub(crate) const OTHER: &str = "#cfd3d8";
pub(crate) const INK: &str = "#1f2933";
pub(crate) const MUTED: &str = "#5c6773";
pub(crate) const RULE: &str = "#e3e6ea";
pub(crate) const ACCENT: &str = "#2f6690";

/// The places of the `most` largest positive `weights`, largest first; the first wins a tie.
pub(crate) fn largest(weights: &[f64], most: usize) -> Vec<usize> {
    let mut places: Vec<usize> = (0..weights.len()).filter(|&at| weights[at] > 0.0).collect();
    places.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    places.truncate(most);
    places
}

/// A name and a colour for each state, cluster or class. Of many, the rarer share a grey, as
/// "other". The first nine colours are safe for colour-blind readers.
#[derive(Clone, Debug)]
pub struct Palette {
    names: Vec<String>,
    /// The things that have a colour, in the order in which they are shown.
    coloured: Vec<usize>,
    /// Each thing's place in `coloured`, or one past its end.
    slots: Vec<usize>,
    /// The colour of each slot.
    colours: Vec<String>,
    has_other: bool,
    has_noise: bool,
}

impl Palette {
    /// For clusters of these total weights, which are named from 1.
    pub fn of_clusters(weights: &[f64]) -> Self {
        let names = (1..=weights.len()).map(|number| format!("Cluster {number}"));
        Self::of_classes(&Vec::from_iter(names), weights)
    }

    /// This palette with one more group, in grey, for the rows that are in no cluster.
    pub(crate) fn with_noise(mut self) -> Self {
        self.names.push("No cluster".into());
        self.has_noise = true;
        self
    }

    /// For classes of these names and total weights.
    pub fn of_classes(names: &[String], weights: &[f64]) -> Self {
        // The first colours differ most, so they go to the heaviest things.
        let mut pairs: Vec<_> = largest(weights, GROUPS.len()).into_iter().zip(GROUPS).collect();
        pairs.sort_unstable();
        Self::new(names.to_vec(), weights, &pairs)
    }

    /// A state's colour follows from its place in the `style`'s list or else among the sorted
    /// `tokens`, counted from `first`. So it does not depend on how common the state is.
    pub(crate) fn of_states(
        tokens: &[String],
        weights: &[f64],
        style: &Style,
        first: usize,
    ) -> Self {
        let given = style.states.iter().filter_map(|listed| listed.colour.as_ref());
        let mut taken: Vec<&str> = given.map(|colour| colour.as_str()).collect();
        let mut next_free = |rank: usize, token: &str| {
            let wanted = STATES.iter().copied().cycle().skip(rank % STATES.len());
            let free = wanted.take(STATES.len()).find(|colour| !taken.contains(colour));
            let colour = if token == GAP { GAP_GREY } else { free.unwrap_or(OTHER) };
            taken.push(colour);
            colour
        };

        let mut unlisted: HashMap<&str, usize> =
            tokens.iter().map(String::as_str).zip(0..).collect();
        let (mut names, mut pairs) = (tokens.to_vec(), Vec::new());
        // A listed state takes its colour even if it is absent, so that the others keep theirs.
        for (rank, StateStyle { state: token, label, colour }) in style.states.iter().enumerate() {
            let colour = colour.as_ref().map_or_else(|| next_free(rank, token), Colour::as_str);
            if let Some(state) = unlisted.remove(token.as_str()) {
                names[state].clone_from(label.as_ref().unwrap_or(token));
                pairs.push((state, colour));
            }
        }
        let has_room = unlisted.len() - usize::from(unlisted.contains_key(GAP)) <= STATES.len();
        let commonest = largest(weights, COMMON_STATES);
        for (rank, (token, state)) in (style.states.len() + first..).zip(in_order(unlisted)) {
            if has_room || commonest.contains(&state) {
                pairs.push((state, next_free(rank, token)));
            }
        }
        pairs.retain(|&(state, _)| weights[state] > 0.0);
        Self::new(names, weights, &pairs)
    }

    /// `pairs` holds the things that have a colour, in order.
    fn new(names: Vec<String>, weights: &[f64], pairs: &[(usize, &str)]) -> Self {
        let (coloured, colours): (Vec<usize>, Vec<String>) =
            pairs.iter().map(|&(thing, colour)| (thing, colour.to_owned())).unzip();
        let mut slots = vec![coloured.len(); weights.len()];
        coloured.iter().zip(0..).for_each(|(&thing, slot)| slots[thing] = slot);
        let has_other = weights.iter().filter(|&&weight| weight > 0.0).count() > coloured.len();
        Self { names, slots, colours, coloured, has_other, has_noise: false }
    }

    /// The colour of a thing, as `#rrggbb`.
    pub fn colour(&self, thing: usize) -> &str {
        self.colour_of_slot(self.slot(thing))
    }

    pub(crate) fn name(&self, thing: usize) -> &str {
        self.names.get(thing).map_or("?", String::as_str)
    }

    pub(crate) fn coloured(&self) -> &[usize] {
        &self.coloured
    }

    /// The number of colours, grey included.
    pub(crate) fn slot_count(&self) -> usize {
        self.coloured.len() + 1
    }

    pub(crate) fn slot(&self, thing: usize) -> usize {
        self.slots.get(thing).copied().unwrap_or(self.coloured.len())
    }

    pub(crate) fn colour_of_slot(&self, slot: usize) -> &str {
        self.colours.get(slot).map_or(OTHER, String::as_str)
    }

    pub(crate) fn legend(&self) -> Legend {
        let named =
            self.coloured.iter().map(|&thing| (self.name(thing).into(), self.colour(thing).into()));
        let grey = match (self.has_other, self.has_noise) {
            (true, true) => Some("other, or no cluster"),
            (true, false) => Some("other"),
            (false, true) => Some("no cluster"),
            (false, false) => None,
        };
        named.chain(grey.map(|name| (name.into(), OTHER.into()))).collect()
    }
}

/// States with numbers first, by size, then the others by their text, and a gap last.
fn in_order(states: HashMap<&str, usize>) -> Vec<(&str, usize)> {
    let number = |token: &str| token.parse().unwrap_or(f64::INFINITY);
    let mut states = Vec::from_iter(states);
    states.sort_by(|(a, _), (b, _)| {
        (*a == GAP).cmp(&(*b == GAP)).then(number(a).total_cmp(&number(b))).then(a.cmp(b))
    });
    states
}

/// Names with their colours.
pub(crate) type Legend = Vec<(String, String)>;

/// A small square of colour in a page.
pub(crate) fn swatch(colour: &str) -> Markup {
    markup!(r#"<i class="swatch" style="background:{}"></i>"#, colour)
}

/// The same in a plot, centred on the line at `y`.
pub(crate) fn square(x: f64, y: f64, colour: &str) -> Markup {
    markup!(r#"<rect x="{}" y="{}" width="10" height="10" rx="2" fill="{}"/>"#, x, y - 5.0, colour)
}

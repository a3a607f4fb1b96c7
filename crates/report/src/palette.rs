//! Colours that stay the same from plot to plot.

use crate::markup::{Markup, markup};

/// Okabe and Ito's colours, with two dark ones in place of black.
const STATES: [&str; 9] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#2b2d6e",
    "#5e3210",
];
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

/// Colours, safe for colour-blind readers, for the nine heaviest of some named things. The rest
/// share a grey, as "other".
#[derive(Clone, Debug)]
pub struct Palette {
    names: Vec<String>,
    /// The things that have a colour, in order.
    coloured: Vec<usize>,
    /// Each thing's place in `coloured`, or one past its end.
    slots: Vec<u8>,
    /// The colour of each slot.
    colours: Vec<&'static str>,
    has_other: bool,
    has_noise: bool,
}

impl Palette {
    /// For clusters of these total weights, which are named from 1.
    pub fn of_clusters(weights: &[f64]) -> Self {
        let names = (1..=weights.len()).map(|number| format!("Cluster {number}"));
        Self::new(names.collect(), weights, &GROUPS)
    }

    /// This palette with one more group, in grey, for the rows that are in no cluster.
    pub(crate) fn with_noise(mut self) -> Self {
        self.names.push("No cluster".into());
        self.has_noise = true;
        self
    }

    /// For classes of these names and total weights.
    pub fn of_classes(names: &[String], weights: &[f64]) -> Self {
        Self::new(names.to_vec(), weights, &GROUPS)
    }

    pub(crate) fn of_states(tokens: &[String], weights: &[f64]) -> Self {
        Self::new(tokens.to_vec(), weights, &STATES)
    }

    fn new(names: Vec<String>, weights: &[f64], colours: &'static [&'static str]) -> Self {
        // The first colours differ most, so they go to the heaviest things.
        let mut pairs: Vec<_> = largest(weights, colours.len()).into_iter().zip(colours).collect();
        pairs.sort_unstable();
        let (coloured, colours): (Vec<usize>, Vec<&str>) = pairs.into_iter().unzip();
        let mut slots = vec![coloured.len() as u8; weights.len()];
        coloured.iter().zip(0..).for_each(|(&thing, slot)| slots[thing] = slot);
        let has_other = weights.iter().filter(|&&weight| weight > 0.0).count() > coloured.len();
        Self { names, slots, colours, coloured, has_other, has_noise: false }
    }

    /// The colour of a thing, as `#rrggbb`.
    pub fn colour(&self, thing: usize) -> &'static str {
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
        self.slots.get(thing).map_or(self.coloured.len(), |&slot| slot.into())
    }

    pub(crate) fn colour_of_slot(&self, slot: usize) -> &'static str {
        self.colours.get(slot).unwrap_or(&OTHER)
    }

    pub(crate) fn legend(&self) -> Legend {
        let named =
            self.coloured.iter().map(|&thing| (self.name(thing).into(), self.colour(thing)));
        let grey = match (self.has_other, self.has_noise) {
            (true, true) => Some("other, or no cluster"),
            (true, false) => Some("other"),
            (false, true) => Some("no cluster"),
            (false, false) => None,
        };
        named.chain(grey.map(|name| (name.into(), OTHER))).collect()
    }
}

/// Names with their colours.
pub(crate) type Legend = Vec<(String, &'static str)>;

/// A small square of colour in a page.
pub(crate) fn swatch(colour: &str) -> Markup {
    markup!(r#"<i class="swatch" style="background:{}"></i>"#, colour)
}

/// The same in a plot, centred on the line at `y`.
pub(crate) fn square(x: f64, y: f64, colour: &str) -> Markup {
    markup!(r#"<rect x="{}" y="{}" width="10" height="10" rx="2" fill="{}"/>"#, x, y - 5.0, colour)
}

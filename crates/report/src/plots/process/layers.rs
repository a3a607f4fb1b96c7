//! Lays a directed graph out in layers (Sugiyama, Tagawa and Toda, 1981).
//!
//! Nodes stand in the even layers. An edge has a slot in every layer that it crosses, and so at
//! least one in an odd layer, where its label has room of its own.

use seqlore_core::labels;

/// The pixels between two slots of a layer.
const SPACING: f64 = 12.0;
const ORDERING_SWEEPS: usize = 12;
const PLACING_SWEEPS: usize = 60;

pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    /// How much it matters that the edge points down, runs straight and is not crossed.
    pub(super) weight: f64,
    pub(super) label_width: f64,
}

/// The room for a node, or for an edge as it passes a layer.
#[derive(Clone, Default)]
pub(super) struct Slot {
    pub(super) layer: usize,
    pub(super) x: f64,
    /// Its pixels to the left and to the right of `x`.
    extent: [f64; 2],
    /// The slots that it is joined to in the layer above and in the one below, with weights.
    links: [Vec<(usize, f64)>; 2],
}

pub(super) struct Layout {
    /// The nodes' slots come first.
    pub(super) slots: Vec<Slot>,
    /// Each edge's slots from the top down, its two nodes included. The second has the label.
    pub(super) routes: Vec<Vec<usize>>,
    pub(super) width: f64,
    /// The slots of each layer, from left to right.
    pub(super) layers: Vec<Vec<usize>>,
}

impl Layout {
    /// For nodes of these `extents`, with no edge pointing down to the node `top`. The `edges` come
    /// heaviest first, and none is a loop.
    pub(super) fn new(extents: &[[f64; 2]], edges: &[Edge], top: usize) -> Self {
        let downward = downward(extents.len(), edges, top);
        let ranks = ranks(extents.len(), &downward);
        let node = |(&extent, rank): (&[f64; 2], &usize)| Slot {
            layer: 2 * rank,
            extent,
            ..Slot::default()
        };
        let mut slots: Vec<Slot> = extents.iter().zip(&ranks).map(node).collect();
        let mut routes = Vec::new();
        for (edge, &[upper, lower]) in edges.iter().zip(&downward) {
            let mut route = vec![upper];
            for layer in slots[upper].layer + 1..slots[lower].layer {
                let label = if route.len() == 1 { edge.label_width } else { 0.0 };
                route.push(slots.len());
                slots.push(Slot { layer, extent: [0.0, label], ..Slot::default() });
            }
            route.push(lower);
            for pair in route.windows(2) {
                // Long edges look best when they run straight.
                let passes = pair.iter().filter(|&&slot| slot >= extents.len()).count();
                let weight = edge.weight * (passes * passes) as f64;
                slots[pair[1]].links[0].push((pair[0], weight));
                slots[pair[0]].links[1].push((pair[1], weight));
            }
            routes.push(route);
        }
        let layers = labels::members(&Vec::from_iter(slots.iter().map(|slot| slot.layer)));
        let mut layout = Self { slots, routes, width: 0.0, layers };
        layout.order();
        layout.place();
        layout
    }

    /// Sorts each layer by where its neighbours are, and keeps the order with the least crossing.
    fn order(&mut self) {
        (0..self.layers.len()).for_each(|layer| self.number(layer));
        let mut best = (self.crossing(), self.layers.clone());
        for sweep in 0..ORDERING_SWEEPS {
            let side = sweep % 2;
            for step in 0..self.layers.len() {
                let layer = if side == 0 { step } else { self.layers.len() - 1 - step };
                let pull = |slot: usize| self.pull(slot, side..side + 1).0;
                let mut slots = self.layers[layer].clone();
                slots.sort_by(|&a, &b| pull(a).total_cmp(&pull(b)));
                self.layers[layer] = slots;
                self.number(layer);
            }
            let crossing = self.crossing();
            if crossing < best.0 {
                best = (crossing, self.layers.clone());
            }
        }
        self.layers = best.1;
        (0..self.layers.len()).for_each(|layer| self.number(layer));
    }

    /// Spreads the slots of a layer evenly from 0 to 1.
    fn number(&mut self, layer: usize) {
        for (place, &slot) in self.layers[layer].iter().enumerate() {
            self.slots[slot].x = (place as f64 + 0.5) / self.layers[layer].len() as f64;
        }
    }

    /// The weighted mean place of a slot's neighbours on these `sides`, and their weight.
    fn pull(&self, slot: usize, sides: std::ops::Range<usize>) -> (f64, f64) {
        // A trace of weight keeps a slot without neighbours where it is.
        let (mut sum, mut total) = (1e-9 * self.slots[slot].x, 1e-9);
        for &(other, weight) in self.slots[slot].links[sides].iter().flatten() {
            sum += weight * self.slots[other].x;
            total += weight;
        }
        (sum / total, total)
    }

    /// The sum, over all crossings, of the product of the two weights.
    fn crossing(&self) -> f64 {
        let mut sum = 0.0;
        for layer in &self.layers {
            let links = |&slot: &usize| &self.slots[slot].links[1];
            for (place, left) in layer.iter().enumerate() {
                for &(ours, weight) in links(left) {
                    let right = layer[place + 1..].iter().flat_map(links);
                    let crossed = right.filter(|link| self.slots[link.0].x < self.slots[ours].x);
                    sum += weight * crossed.map(|link| link.1).sum::<f64>();
                }
            }
        }
        sum
    }

    /// Moves the slots as near to their neighbours as their order and their extents allow.
    fn place(&mut self) {
        for sweep in 0..PLACING_SWEEPS {
            for step in 0..self.layers.len() {
                self.place_layer(if sweep % 2 == 0 { step } else { self.layers.len() - 1 - step });
            }
        }
        let left = self.slots.iter().map(|slot| slot.x - slot.extent[0]).fold(f64::MAX, f64::min);
        self.slots.iter_mut().for_each(|slot| slot.x += SPACING / 2.0 - left);
        self.width = self.slots.iter().map(|slot| slot.x + slot.extent[1]).fold(0.0, f64::max)
            + SPACING / 2.0;
    }

    /// Isotonic regression: slots that would collide move as one block.
    fn place_layer(&mut self, layer: usize) {
        struct Block {
            slots: usize,
            shift: f64,
            weight: f64,
        }
        let (mut packed, mut right, mut blocks) = (Vec::new(), 0.0, Vec::<Block>::new());
        for &slot in &self.layers[layer] {
            let x = right + self.slots[slot].extent[0];
            right = x + self.slots[slot].extent[1] + SPACING;
            packed.push(x);
            let (wanted, weight) = self.pull(slot, 0..2);
            let mut block = Block { slots: 1, shift: wanted - x, weight };
            while let Some(left) = blocks.pop_if(|left| left.shift > block.shift) {
                let weight = left.weight + block.weight;
                let shift = (left.shift * left.weight + block.shift * block.weight) / weight;
                block = Block { slots: left.slots + block.slots, shift, weight };
            }
            blocks.push(block);
        }
        let shifts = blocks.iter().flat_map(|block| std::iter::repeat_n(block.shift, block.slots));
        for ((&slot, x), shift) in self.layers[layer].iter().zip(packed).zip(shifts) {
            self.slots[slot].x = x + shift;
        }
    }
}

/// Each edge's upper and lower node. An edge points up if heavier ones lead from its head to its tail.
fn downward(nodes: usize, edges: &[Edge], top: usize) -> Vec<[usize; 2]> {
    let mut leads: Vec<Vec<bool>> =
        (0..nodes).map(|a| (0..nodes).map(|b| a == b || a == top).collect()).collect();
    let mut pairs = Vec::new();
    for &Edge { from, to, .. } in edges {
        let [upper, lower] = if leads[to][from] { [to, from] } else { [from, to] };
        let below = leads[lower].clone();
        for reached in leads.iter_mut().filter(|reached| reached[upper]) {
            reached.iter_mut().zip(&below).for_each(|(ours, theirs)| *ours |= theirs);
        }
        pairs.push([upper, lower]);
    }
    pairs
}

/// The longest way down to each node; but one that nothing leads to stands just above its first heir.
fn ranks(nodes: usize, downward: &[[usize; 2]]) -> Vec<usize> {
    let mut ranks = vec![0; nodes];
    for _ in 0..nodes {
        for &[upper, lower] in downward {
            ranks[lower] = ranks[lower].max(ranks[upper] + 1);
        }
    }
    let lowered = |node: usize| {
        let heirs = downward.iter().filter(|pair| pair[0] == node).map(|pair| ranks[pair[1]] - 1);
        heirs.min().filter(|_| ranks[node] == 0).unwrap_or(ranks[node])
    };
    (0..nodes).map(lowered).collect()
}

//! A process map as a flow chart.

mod layers;
mod selection;

use seqlore_core::{Alphabet, labels};
use seqlore_events::{Activity, ProcessMap, Step, span_text};

use self::layers::{Edge, Layout};
pub(crate) use self::selection::Selection;
use super::Plot;
use crate::markup::{Markup, markup};
use crate::palette::{ACCENT, MUTED};
use crate::text::{amount, cut, fit, percent, width};

/// A name is wrapped at these pixels, and cut after so many lines.
const WIDEST_NAME: f64 = 120.0;
const NAME_LINES: usize = 3;
/// How much wider bold letters are.
const BOLD: f64 = 1.08;
const LINE: f64 = 15.0;
/// The pixels between two layers, in which edges bend.
const BEND: f64 = 20.0;
const LOOP: f64 = 22.0;
const ARROW: f64 = 7.0;
/// The colour of a bottleneck.
const ALERT: &str = "#c2500a";

/// Activities as boxes, and the steps between them as arrows with their count and median wait. It
/// draws the 60 commonest activities, the commonest ways into and out of each, and further steps as
/// far as they stay readable.
///
/// ```
/// use seqlore_events::{ProcessMap, Sequences};
///
/// let (alphabet, rows) = Sequences::from_words(["open fix close", "open close"]);
/// let plot = seqlore_report::plots::process_map(&ProcessMap::new(&rows, None, None)?, &alphabet);
/// assert!(plot.to_svg().contains(">fix</text>"));
/// # Ok::<(), seqlore_core::Error>(())
/// ```
pub fn process_map(map: &ProcessMap, alphabet: &Alphabet) -> Plot {
    Selection::new(map, Selection::MOST_ACTIVITIES).plot(alphabet)
}

/// An activity's box.
struct Node<'a> {
    activity: &'a Activity,
    lines: Vec<String>,
    /// How many of those hold its name, which is in bold.
    name_lines: usize,
    repeat: Option<&'a Step>,
}

impl Node<'_> {
    fn half_width(&self) -> f64 {
        let widths = self.lines.iter().map(|line| BOLD * width(line));
        widths.fold(44.0, f64::max) / 2.0 + 6.0
    }

    fn height(&self) -> f64 {
        LINE * self.lines.len() as f64 + 10.0
    }
}

struct Drawing<'a> {
    map: &'a ProcessMap,
    alphabet: &'a Alphabet,
    nodes: Vec<Node<'a>>,
    layout: Layout,
    /// The middle of each layer, and half its height.
    bands: Vec<[f64; 2]>,
    bottlenecks: &'a [Step],
}

impl Selection<'_> {
    pub(crate) fn plot(&self, alphabet: &Alphabet) -> Plot {
        let Self { map, activities, bottlenecks, .. } = self;
        let cases: f64 = map.activities.iter().map(|activity| activity.starts).sum();
        let (loops, steps): (Vec<&Step>, Vec<&Step>) =
            self.steps.iter().partition(|step| step.from == step.to);
        let mut nodes = Vec::new();
        for &activity in activities {
            let mut lines = wrapped(alphabet.token(activity.symbol));
            let name_lines = lines.len();
            lines.push(amount(activity.count));
            for (verb, count) in [("starts", activity.starts), ("ends", activity.ends)] {
                lines.extend(
                    (count > 0.005 * cases).then(|| format!("{verb} {}", percent(count / cases))),
                );
            }
            nodes.push(Node {
                activity,
                lines,
                name_lines,
                repeat: loops.iter().copied().find(|it| it.from == activity.symbol),
            });
        }

        let label_width =
            |step: &Step| label(map, step).iter().map(|line| width(line)).fold(0.0, f64::max) + 8.0;
        let extent = |node: &Node| {
            [
                node.half_width(),
                node.half_width() + node.repeat.map_or(0.0, |step| LOOP + label_width(step)),
            ]
        };
        let edge = |step: &&Step| Edge {
            from: self.place(step.from),
            to: self.place(step.to),
            weight: thickness(map, step),
            label_width: label_width(step),
        };
        let first = labels::argmax(activities.iter().map(|activity| activity.starts));
        let edges: Vec<Edge> = steps.iter().map(edge).collect();
        let layout = Layout::new(&Vec::from_iter(nodes.iter().map(extent)), &edges, first);

        let (mut bands, mut top) = (Vec::new(), 1.0);
        for slots in &layout.layers {
            let boxes = slots.iter().filter_map(|&slot| nodes.get(slot)).map(Node::height);
            let height = boxes.fold(LINE * if map.scale.is_some() { 2.0 } else { 1.0 }, f64::max);
            bands.push([top + height / 2.0, height / 2.0]);
            top += height + BEND;
        }
        let drawing = Drawing { map, alphabet, nodes, layout, bands, bottlenecks };
        let arrows = steps.iter().zip(&edges).enumerate().rev();
        let arrows = arrows.map(|(number, (step, edge))| drawing.arrow(step, number, edge.from));
        let body = arrows.chain((0..activities.len()).map(|node| drawing.node(node))).collect();
        Plot::fixed("Process map", [drawing.layout.width, (top - BEND).max(0.0) + 1.0], body)
    }
}

/// `name` in lines that break between its words.
fn wrapped(name: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in cut(name, 400).split_inclusive([' ', '_', '-', '/']) {
        let last = lines.len() - 1;
        let overflows = width(&lines[last]) + width(word.trim_end()) > WIDEST_NAME;
        if overflows && !lines[last].is_empty() && lines.len() < NAME_LINES {
            lines.push(word.into());
        } else {
            lines[last] += word;
        }
    }
    // One long word may stretch its box a little.
    lines.iter().map(|line| fit(line.trim_end(), 1.5 * WIDEST_NAME)).collect()
}

fn label(map: &ProcessMap, step: &Step) -> Vec<String> {
    let wait = step.wait.zip(map.scale).map(|(wait, scale)| span_text(wait.median, scale));
    [amount(step.count)].into_iter().chain(wait).collect()
}

fn thickness(map: &ProcessMap, step: &Step) -> f64 {
    0.8 + 4.2 * (step.count / map.steps[0].count).sqrt()
}

impl Drawing<'_> {
    /// Where the route `number` meets the box at its upper (0) or lower (1) `end`. The routes that
    /// meet one side of a box are spread along it, in the order from which they come.
    fn port(&self, number: usize, end: usize) -> [f64; 2] {
        let Layout { slots, routes, .. } = &self.layout;
        let ends = |route: &Vec<usize>| {
            let [node, next] = if end == 0 { [0, 1] } else { [route.len() - 1, route.len() - 2] };
            (route[node], slots[route[next]].x)
        };
        let (node, from) = ends(&routes[number]);
        let others: Vec<f64> =
            routes.iter().map(ends).filter(|it| it.0 == node).map(|it| it.1).collect();
        let place = others.iter().filter(|&&x| x < from).count();
        let share = (2 * place + 1) as f64 / others.len() as f64 - 1.0;
        let down = if end == 0 { 0.5 } else { -0.5 } * self.nodes[node].height();
        [
            slots[node].x + share * (self.nodes[node].half_width() - 4.0),
            self.bands[slots[node].layer][0] + down,
        ]
    }

    fn arrow(&self, step: &Step, number: usize, from: usize) -> Markup {
        let (slots, route) = (&self.layout.slots, &self.layout.routes[number]);
        let [upper, lower] = [0, 1].map(|end| self.port(number, end));
        let (tip, direction) = if route[0] == from { (lower, 1.0) } else { (upper, -1.0) };
        // The line stops short of its tip, which it would blunt.
        let short = |[x, y]: [f64; 2]| if [x, y] == tip { y - direction * ARROW } else { y };

        let mut path = markup!("M{} {}", upper[0], short(upper));
        let mut x = upper[0];
        for (place, pair) in route.windows(2).enumerate() {
            let is_last = place + 2 == route.len();
            let next = if is_last { lower[0] } else { slots[pair[1]].x };
            let [above, below] = [0, 1].map(|side| self.bands[slots[pair[side]].layer]);
            let leaves = (above[0] + above[1]).max(short(upper));
            let enters = (below[0] - below[1]).min(short(lower));
            let middle = leaves.midpoint(enters);
            path += markup!("V{0}C{1} {2} {3} {2} {3} {4}", leaves, x, middle, next, enters);
            x = next;
        }
        path += markup!("V{}", short(lower));
        let beside = &slots[route[1]];
        self.step(step, path, tip, [0.0, direction], [beside.x + 6.0, self.bands[beside.layer][0]])
    }

    /// A step along `path`, whose head points in a `direction` to `tip`, with its label from `at`.
    fn step(
        &self,
        step: &Step,
        path: Markup,
        tip: [f64; 2],
        direction: [f64; 2],
        at: [f64; 2],
    ) -> Markup {
        let colour = if self.bottlenecks.contains(step) { ALERT } else { MUTED };
        let thickness = thickness(self.map, step);
        let [back_x, back_y] = direction.map(|part| -part * ARROW);
        let [side_y, side_x] = direction.map(|part| part * (2.6 + 0.7 * thickness));
        let lines = label(self.map, step);
        markup!(
            r#"<g fill="{0}"><title>{1} → {2}: {3}</title><path d="{4}" fill="none" stroke="{0}" stroke-width="{5}" stroke-opacity=".7"/><path d="M{6} {7}l{8} {9}l{10} {11}z"/>{12}</g>"#,
            colour,
            cut(self.alphabet.token(step.from), 200),
            cut(self.alphabet.token(step.to), 200),
            lines.join(", "),
            path,
            thickness,
            tip[0],
            tip[1],
            back_x + side_x,
            back_y + side_y,
            -2.0 * side_x,
            -2.0 * side_y,
            text(&lines, at, 0)
        )
    }

    fn node(&self, number: usize) -> Markup {
        let (node, slot) = (&self.nodes[number], &self.layout.slots[number]);
        let (half, y) = (node.half_width(), self.bands[slot.layer][0]);
        let most = self.nodes.iter().map(|node| node.activity.count).fold(0.0, f64::max);
        let right = slot.x + half;
        let repeat = node.repeat.map(|step| {
            let path = markup!("M{} {}h8a10 10 0 0 1 0 20h-1", right, y - 10.0);
            self.step(step, path, [right, y + 10.0], [-1.0, 0.0], [right + LOOP + 2.0, y])
        });
        markup!(
            r#"{0}<g text-anchor="middle"><title>{1}</title><rect x="{2}" y="{3}" width="{4}" height="{5}" rx="6" fill="{6}" fill-opacity="{7}" stroke="{6}"/>{8}</g>"#,
            repeat,
            cut(self.alphabet.token(node.activity.symbol), 400),
            slot.x - half,
            y - node.height() / 2.0,
            2.0 * half,
            node.height(),
            ACCENT,
            0.03 + 0.22 * node.activity.count / most,
            text(&node.lines, [slot.x, y], node.name_lines)
        )
    }
}

/// `lines` around the height of a point. The first few may be `bold`.
fn text(lines: &[String], [x, y]: [f64; 2], bold: usize) -> Markup {
    let first = y + 4.0 - LINE * (lines.len() - 1) as f64 / 2.0;
    let line = |(number, line): (usize, &String)| {
        let weight = if number < bold { "bold" } else { "normal" };
        markup!(
            r#"<text x="{}" y="{}" font-weight="{}">{}</text>"#,
            x,
            first + LINE * number as f64,
            weight,
            line
        )
    };
    lines.iter().enumerate().map(line).collect()
}

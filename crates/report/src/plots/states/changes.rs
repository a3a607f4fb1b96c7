//! The commonest changes of state.

use super::States;
use crate::markup::{Markup, markup};
use crate::palette::{MUTED, OTHER, largest, square};
use crate::plots::Plot;
use crate::text::{fit, score, width};

const CHANGES_SHOWN: usize = 6;
const RAREST_CHANGE: f64 = 0.005;

impl States {
    /// The commonest changes from one state to another, as a mean count for each row.
    pub fn transitions(&self, group: usize) -> Plot {
        let mut place_of = vec![None; self.totals.len()];
        self.commonest.iter().enumerate().for_each(|(place, &token)| place_of[token] = Some(place));
        let (side, total) = (self.commonest.len(), self.weight_of(group..group + 1));
        let mut counts = vec![0.0; side * side];
        for (row, weight) in self.rows_of(group..group + 1) {
            for pair in row.windows(2).filter(|pair| pair[0] != pair[1]) {
                if let (Some(from), Some(to)) =
                    (place_of[pair[0] as usize], place_of[pair[1] as usize])
                {
                    counts[from * side + to] += weight / total;
                }
            }
        }
        let mut shown = largest(&counts, CHANGES_SHOWN);
        shown.retain(|&change| counts[change] >= RAREST_CHANGE);
        let mut body = Markup::default();
        for (line, &change) in shown.iter().enumerate() {
            let y = 8.0 + 29.0 * line as f64;
            body += self.change(self.commonest[change / side], self.commonest[change % side], y);
            body += markup!(
                r#"<text x="100%" y="{}" text-anchor="end" fill="{}">{}</text><rect y="{}" width="{}%" height="4" rx="2" fill="{}"/>"#,
                y + 4.0,
                MUTED,
                score(counts[change]),
                y + 10.0,
                100.0 * counts[change] / counts[shown[0]],
                OTHER
            );
        }
        if shown.is_empty() {
            body += markup!(r#"<text y="12" fill="{}">None, or hardly any</text>"#, MUTED);
        }
        let size = [290.0, 29.0 * shown.len().max(1) as f64];
        Plot::fluid("Transitions per sequence", size, [6.0, 2.0, 2.0, 2.0], body)
    }

    fn change(&self, from: usize, to: usize, y: f64) -> Markup {
        const ROOM: f64 = 200.0;
        let [first, second] = [from, to].map(|token| self.palette.name(token));
        let first = fit(first, (ROOM - width(second)).max(ROOM / 2.0));
        let second = fit(second, ROOM - width(&first));
        let (squares, x) = if self.suits_positions() {
            let squares = [(0.0, from), (11.0, to)];
            (
                squares
                    .iter()
                    .map(|&(x, token)| square(x, y, self.palette.colour(token)))
                    .collect(),
                27.0,
            )
        } else {
            (Markup::default(), 0.0)
        };
        // The marks keep the arrow pointing at `to` between right-to-left names.
        markup!(
            "{}<text x=\"{}\" y=\"{}\">{}\u{200e} → {}</text>",
            squares,
            x,
            y + 4.0,
            first,
            second
        )
    }
}

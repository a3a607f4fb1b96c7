use rand::RngExt;
use seqlore_core::{Alphabet, Context, Encoder, Result, Rng, Sequences, Symbol, weights};
use seqlore_io::Data;

/// A uniform sample of the rows of a stream of batches, on which to fit an encoder in flat memory.
pub struct Reservoir {
    most: usize,
    seen: usize,
    rng: Rng,
    tokens: Alphabet,
    classes: Alphabet,
    rows: Vec<Row>,
}

struct Row {
    symbols: Vec<Symbol>,
    class: Option<Symbol>,
    weight: f64,
}

impl Reservoir {
    /// An empty sample that will keep at most `most` rows.
    pub fn new(most: usize, context: &Context) -> Self {
        let (rng, (tokens, classes, rows)) =
            (context.derive("reservoir", 0).rng(), Default::default());
        Self { most, seen: 0, rng, tokens, classes, rows }
    }

    /// The number of rows offered so far.
    pub fn seen(&self) -> usize {
        self.seen
    }

    /// Offers the rows of one batch.
    pub fn add(&mut self, batch: &Data) {
        for (row, symbols) in batch.sequences.iter().enumerate() {
            self.seen += 1;
            let is_full = self.seen > self.most;
            let place =
                if is_full { self.rng.random_range(0..self.seen as u64) as usize } else { 0 };
            if place >= self.most {
                continue;
            }
            let labels = batch.labels.as_ref().filter(|labels| labels.of_row[row].is_some());
            let kept = Row {
                symbols: symbols
                    .iter()
                    .map(|&s| self.tokens.intern(batch.alphabet.token(s)))
                    .collect(),
                class: labels.map(|labels| self.classes.intern(labels.name(row))),
                weight: batch.weights.as_ref().map_or(1.0, |weights| weights[row]),
            };
            if is_full { self.rows[place] = kept } else { self.rows.push(kept) }
        }
    }

    /// Fits the encoder that `choose` makes for the sample's alphabet, and gives both. The encoder
    /// gets labels if every row has one.
    pub fn fit<E: Encoder>(
        mut self,
        choose: impl FnOnce(&mut Alphabet) -> Result<E>,
        context: &Context,
    ) -> Result<(Alphabet, E::Model)> {
        let mut rows: Sequences = self.rows.iter().map(|row| &row.symbols).collect();
        self.tokens.sort(&mut rows);
        let labels: Option<Vec<usize>> =
            self.rows.iter().map(|row| Some(row.class? as usize)).collect();
        let weights =
            weights::to_mean_one(&self.rows.iter().map(|row| row.weight).collect::<Vec<_>>())?;
        let model =
            choose(&mut self.tokens)?.fit(&rows, labels.as_deref(), Some(&weights), context)?;
        Ok((self.tokens, model))
    }
}

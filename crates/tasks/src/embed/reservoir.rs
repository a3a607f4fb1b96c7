use seqlore::io::Data;
use seqlore::rand::RngExt;
use seqlore::{Alphabet, Context, Encoder, Result, Rng, Sequences, Symbol, weights};

/// A uniform sample of the rows of a stream of batches, on which to fit an encoder in flat memory.
pub(super) struct Reservoir {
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
    pub(super) fn new(most: usize, context: &Context) -> Self {
        let rng = context.derive("reservoir", 0).rng();
        Self {
            most,
            seen: 0,
            rng,
            tokens: Alphabet::new(),
            classes: Alphabet::new(),
            rows: Vec::new(),
        }
    }

    /// The number of rows offered so far.
    pub(super) fn seen(&self) -> usize {
        self.seen
    }

    /// Offers the rows of one batch.
    pub(super) fn add(&mut self, batch: &Data) {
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
    pub(super) fn fit<E: Encoder>(
        &self,
        choose: impl FnOnce(&mut Alphabet) -> Result<E>,
        context: &Context,
    ) -> Result<(Alphabet, E::Model)> {
        let mut rows: Sequences = self.rows.iter().map(|row| &row.symbols).collect();
        let mut alphabet = self.tokens.clone();
        alphabet.sort(&mut rows);
        let labels: Option<Vec<usize>> =
            self.rows.iter().map(|row| Some(row.class? as usize)).collect();
        let weights =
            weights::to_mean_one(&self.rows.iter().map(|row| row.weight).collect::<Vec<_>>())?;
        let model =
            choose(&mut alphabet)?.fit(&rows, labels.as_deref(), Some(&weights), context)?;
        Ok((alphabet, model))
    }
}

//! The ways in which [`Auto`](super::Auto) looks at sequences.

use rayon::prelude::*;
use seqlore_cluster::spectral::{Block, Fusion, Neighbours, reach};
use seqlore_core::{Condensed, Context, Dense, Encode, Encoder, Result, Sequences, pairwise};
use seqlore_kernels::LcsJaccard;
use seqlore_segment::grams::{Grams, Kind, Vocabulary};
use seqlore_segment::vectors;

/// The most tokens that are compared by LCS, whose time grows with their square.
const LCS_TOKENS: usize = 1 << 20;

/// The longest n-grams.
const LONGEST_GRAM: usize = 16;

/// A view that weighs less than this share of the heaviest has no profiles.
const NEGLIGIBLE: f64 = 0.02;

/// The kinds of grams, each with the vocabulary of the rows that refinement works on.
pub(super) struct Views(Vec<(Kind, Vocabulary)>);

/// The landmarks, compared with each other in every view.
pub(super) struct Comparison {
    pub(super) names: Vec<String>,
    pub(super) fusion: Fusion,
    /// One minus the mean similarity.
    pub(super) distances: Condensed,
}

impl Views {
    /// The most views: the grams and LCS.
    pub(super) const MOST: usize = 7;

    pub(super) fn fit(rows: &Sequences, weights: &[f64], context: &Context) -> Result<Self> {
        let long = chance_match(rows, weights).clamp(4, LONGEST_GRAM);
        let kinds: [Grams; Self::MOST - 1] = [
            Grams::ngrams(1),
            Grams::marked_ngrams(2),
            Grams::marked_ngrams(long.div_ceil(2).max(3)),
            Grams::marked_ngrams(long),
            Grams::pairs(4),
            Grams::positions(),
        ];
        let fit = |grams: &Grams| {
            Ok((
                grams.kind,
                grams.with_tf_idf().with_min_rows(2).fit(rows, None, Some(weights), context)?,
            ))
        };
        Ok(Self(kinds.par_iter().map(fit).collect::<Result<_>>()?))
    }

    /// Compares `rows`, and keeps the neighbours that `fewest` or more clusters need.
    pub(super) fn compare(
        &self,
        rows: &Sequences,
        weights: &[f64],
        fewest: usize,
        context: &Context,
    ) -> Result<Comparison> {
        let count = self.0.len() + usize::from(rows.token_count() <= LCS_TOKENS);
        let mut distances = Condensed::zeros(rows.len(), context)?;
        let (mut names, mut views) = (Vec::new(), Vec::new());
        let (stage, context) = (context.stage("comparing", count), &context.silent());
        let reach = reach(weights, fewest);
        let mut next = Some(self.similarities(0, rows, context));
        while let Some((name, table)) = next.transpose()? {
            let read = || {
                distances.rows_mut().into_par_iter().enumerate().for_each(|(row, later)| {
                    for (distance, similarity) in
                        later.iter_mut().zip(table.row(row).iter().skip(row + 1))
                    {
                        *distance += (1.0 - similarity).max(0.0) / count as f32;
                    }
                });
                Neighbours::from_similarities(table.view(), Some(weights), reach, context)
            };
            // The next table starts with serial steps, which reading this one hides.
            let view = views.len() + 1;
            let prepare = || (view < count).then(|| self.similarities(view, rows, context));
            let (prepared, neighbours) = rayon::join(prepare, read);
            next = prepared;
            views.push(neighbours?);
            names.push(name);
            stage.advance(1)?;
        }
        Ok(Comparison { names, fusion: Fusion::new(views)?, distances })
    }

    /// The cosines of each kind of gram, and after those LCS-Jaccard.
    fn similarities(
        &self,
        view: usize,
        rows: &Sequences,
        context: &Context,
    ) -> Result<(String, Dense)> {
        let Some((kind, vocabulary)) = self.0.get(view) else {
            return Ok(("LCS".to_owned(), pairwise::square_scores(&LcsJaccard, rows, context)?));
        };
        let features = vocabulary.encode(rows, context)?;
        Ok((kind.to_string(), vectors::dot_products(&features, &features, context)?))
    }

    /// The vocabularies of the views that matter, and their features of `rows`.
    pub(super) fn into_blocks(
        self,
        view_weights: &[f64],
        rows: &Sequences,
        context: &Context,
    ) -> Result<(Vec<Vocabulary>, Vec<Block>)> {
        let heaviest = view_weights[..self.0.len()].iter().copied().fold(0.0, f64::max);
        // If LCS took all the weight, nothing tells the grams apart.
        let share = |weight: &f64| if heaviest > 0.0 { weight / heaviest } else { 1.0 };
        let views = self.0.into_iter().zip(view_weights.iter().map(share));
        let block = |((kind, vocabulary), share): ((Kind, Vocabulary), f64)| {
            let damped = matches!(kind, Kind::Ngrams { n: 1 | 2, .. } | Kind::Pairs { .. });
            let features = vocabulary.encode(rows, context)?;
            Ok((vocabulary, Block { features, weight: share.sqrt(), damped }))
        };
        let views: Vec<_> = views.filter(|view| view.1 >= NEGLIGIBLE).collect();
        views.into_par_iter().map(block).collect()
    }
}

/// The length of the longest run that two unrelated rows share by chance (Arratia and Waterman,
/// 1985). Grams of that length are the shortest that say something when they match.
fn chance_match(rows: &Sequences, weights: &[f64]) -> usize {
    let mut counts = vec![0.0; rows.symbol_bound()];
    for (row, weight) in rows.iter().zip(weights) {
        row.iter().for_each(|&symbol| counts[symbol as usize] += weight);
    }
    let tokens: f64 = counts.iter().sum();
    let collision: f64 = counts.iter().map(|count| (count / tokens).powi(2)).sum();
    let length = tokens / weights.iter().sum::<f64>();
    (2.0 * length.ln() / -collision.ln()).ceil() as usize
}

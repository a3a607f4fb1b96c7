//! The ways in which [`Auto`](super::Auto) looks at sequences.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use seqlore_core::{
    Condensed, Context, Dense, Encode, Encoder, Error, Result, Sequences, Similarity, Sparse,
    pairwise,
};
use seqlore_kernels::{BothStrands, LcsJaccard};
use seqlore_segment::grams::{Grams, Kind, Vocabulary, Weighting};
use seqlore_segment::{Frequencies, Nucleotides, vectors};
use serde::{Deserialize, Serialize};

/// The most tokens that are compared on one strand by LCS, whose time grows with their square.
const LCS_TOKENS: f64 = (1 << 20) as f64;

/// One way to tell how alike two rows are.
///
/// ```
/// use seqlore_auto::clustering::{Auto, View};
/// use {seqlore_kernels::Lcs, seqlore_segment::grams::Grams};
///
/// let more = Auto::default().with_view(View::encoder("triples", Grams::triples(2)));
/// let only = Auto { views: vec![View::similarity("order", Lcs)], ..Auto::default() };
/// assert_eq!((more.views.len(), only.views.len()), (8, 1));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    /// The name under which its weight is reported.
    pub name: String,
    /// How much it counts before the data are seen: 1 by default.
    pub prior: f64,
    /// Whether the groups that it separates are candidates; true by default.
    pub proposes_groups: bool,
    source: Source,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    Grams(Grams),
    /// These grams, but as long as the longest run that unrelated rows share by chance, over this
    /// divisor.
    Motifs(Grams, usize),
    Similarity(Measure),
    #[serde(skip)]
    Encoder(Own<FitEncoder>),
}

type FitEncoder = dyn Fn(&Sequences, &Context) -> Result<Features> + Send + Sync;

/// A part that the caller wrote, which no file can hold.
pub(super) struct Own<T: ?Sized>(Arc<T>);

impl<T: ?Sized> Clone for Own<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> fmt::Debug for Own<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl View {
    /// The seven views that [`Auto`](super::Auto) has by default. Single tokens have a prior of 3,
    /// since the six views of order would otherwise outvote them. They propose no groups, since a
    /// gap in them often shows no more than who holds one rare token. Nor do long n-grams, which
    /// ignore the grams of a single row so as to show a faint motif, and so can match by chance.
    pub fn defaults() -> Vec<Self> {
        Self::usual(None)
    }

    /// The default views or, for `nucleotides`, those of them that can ignore the strand.
    pub(super) fn usual(nucleotides: Option<Nucleotides>) -> Vec<Self> {
        let shared =
            |grams: Grams| grams.with_tf_idf().with_min_rows(2).with_nucleotides(nucleotides);
        let grams = |name, grams: Grams| Self::encoder(name, shared(grams));
        let motifs = shared(Grams::marked_ngrams(3));
        let mut views = vec![
            Self { prior: 3.0, proposes_groups: false, ..grams("1-grams", Grams::ngrams(1)) },
            grams("2-grams", Grams::marked_ngrams(2)),
            Self::new(
                "middle n-grams",
                Source::Motifs(Grams { weighting: Weighting::OpenTfIdf, ..motifs }, 2),
            ),
            Self { proposes_groups: false, ..Self::new("long n-grams", Source::Motifs(motifs, 1)) },
        ];
        if nucleotides.is_none() {
            views.extend([grams("pairs", Grams::pairs(4)), grams("positions", Grams::positions())]);
        }
        views.push(Self::new("LCS", Source::Similarity(Measure::Lcs(nucleotides))));
        views
    }

    /// The cosines of an encoder's features, none of which may be negative.
    ///
    /// Plain counts of [`Grams`] are weighted by TF-IDF. A model that relies on any other encoder
    /// assigns rows, but cannot be saved.
    pub fn encoder<E>(name: impl Into<String>, encoder: E) -> Self
    where
        E: Encoder<Model: Encode<Features = Sparse>> + 'static,
    {
        let source = match (&encoder as &dyn Any).downcast_ref::<Grams>() {
            Some(grams) if grams.weighting == Weighting::Counts => {
                Source::Grams(grams.with_tf_idf())
            }
            Some(grams) => Source::Grams(*grams),
            None => Source::Encoder(Own(Arc::new(move |rows, context| {
                Ok(Features::Own(Own(Arc::new(encoder.fit(rows, None, None, context)?))))
            }))),
        };
        Self::new(name, source)
    }

    /// The distances of a similarity. If such views get most of the weight, the model compares new
    /// rows with exemplars by the heaviest of them, and cannot be saved.
    pub fn similarity(name: impl Into<String>, similarity: impl Similarity + 'static) -> Self {
        Self::new(name, Source::Similarity(Measure::Own(Own(Arc::new(similarity)))))
    }

    fn new(name: impl Into<String>, source: Source) -> Self {
        Self { name: name.into(), prior: 1.0, proposes_groups: true, source }
    }

    /// Whether comparing all pairs of `rows` takes a reasonable time.
    pub(super) fn can_compare(&self, rows: &Sequences) -> bool {
        let Source::Similarity(Measure::Lcs(nucleotides)) = self.source else { return true };
        strands(nucleotides) * (rows.token_count() as f64).powi(2) <= LCS_TOKENS.powi(2)
    }

    /// Learns from distinct rows. Their weights play no part, so that copies change nothing.
    pub(super) fn fit(&self, rows: &Sequences, context: &Context) -> Result<FittedView> {
        let grams = match &self.source {
            Source::Grams(grams) => *grams,
            Source::Motifs(grams, divisor) => {
                let run = longest_common_run(rows, grams.nucleotides)?.clamp(4, 16);
                let n = run.div_ceil(*divisor.max(&1)).max(3);
                Grams { kind: Kind::Ngrams { n, marks: true }, ..*grams }
            }
            Source::Similarity(measure) => return Ok(FittedView::Similarity(measure.clone())),
            Source::Encoder(fit) => {
                let features = fit.0(rows, context)?;
                return Ok(FittedView::Features { features, damped: false });
            }
        };
        let damped = matches!(grams.kind, Kind::Ngrams { n: 1 | 2, .. } | Kind::Pairs { .. });
        let features = Features::Grams(grams.fit(rows, None, None, context)?);
        Ok(FittedView::Features { features, damped })
    }
}

/// The expected length of the longest run that two unrelated rows share (Arratia and Waterman,
/// 1985). Grams of that length are the shortest that say something when they match.
fn longest_common_run(rows: &Sequences, nucleotides: Option<Nucleotides>) -> Result<usize> {
    let collision = Frequencies::new(rows, None)?.of_bases(nucleotides).collision();
    let length = rows.token_count() as f64 / rows.len() as f64;
    Ok(((strands(nucleotides) * length * length).ln() / -collision.ln()).ceil() as usize)
}

fn strands(nucleotides: Option<Nucleotides>) -> f64 {
    if nucleotides.is_some_and(|nucleotides| nucleotides.both_strands) { 2.0 } else { 1.0 }
}

/// A [`View`] that has learnt from some rows.
#[derive(Clone)]
pub(super) enum FittedView {
    /// See [`Block`](seqlore_cluster::profiles::Block) for `damped`.
    Features {
        features: Features,
        damped: bool,
    },
    Similarity(Measure),
}

/// Gives each row features of at most unit length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Features {
    Grams(Vocabulary),
    #[serde(skip)]
    Own(Own<dyn Encode<Features = Sparse>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Measure {
    Lcs(Option<Nucleotides>),
    #[serde(skip)]
    Own(Own<dyn Similarity>),
}

impl FittedView {
    /// The similarity of every two rows, from 0 to 1.
    pub(super) fn similarities(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let mut table = match self {
            Self::Features { features, .. } => {
                let features = features.encode(rows, context)?;
                vectors::dot_products(&features, &features, context)?
            }
            Self::Similarity(lcs @ Measure::Lcs(_)) => {
                pairwise::square_scores(&*lcs.similarity(), &lcs.compared(rows), context)?
            }
            Self::Similarity(Measure::Own(own)) => {
                let distances = pairwise::distances(&*own.0, rows, context)?;
                let farthest = distances.as_slice().iter().copied().fold(1.0, f32::max);
                distances.to_square().mapv_into(|distance| 1.0 - distance / farthest)
            }
        };
        table.diag_mut().fill(1.0);
        Ok(table)
    }
}

/// One minus the `similarities`.
pub(super) fn distances(similarities: &Dense, context: &Context) -> Result<Condensed> {
    let mut distances = Condensed::zeros(similarities.nrows(), context)?;
    distances.rows_mut().into_par_iter().enumerate().for_each(|(row, later)| {
        let all = similarities.row(row).to_slice().expect("a table is row-major");
        for (distance, similarity) in later.iter_mut().zip(&all[row + 1..]) {
            *distance = (1.0 - similarity).max(0.0);
        }
    });
    Ok(distances)
}

impl Features {
    pub(super) fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let own = match self {
            Self::Grams(vocabulary) => return vocabulary.encode(rows, context),
            Self::Own(own) => own,
        };
        let mut features = own.0.encode(rows, context)?.into_csr();
        Error::check_len("rows of features", features.rows(), rows.len())?;
        for mut row in features.outer_iterator_mut() {
            let length = row.data().iter().map(|value| value * value).sum::<f32>().sqrt();
            row.map_inplace(|value| value / length.max(f32::MIN_POSITIVE));
        }
        Ok(features)
    }

    /// Visits the columns and values of each row, in order.
    pub(super) fn for_each_row(
        &self,
        rows: &Sequences,
        context: &Context,
        mut visit: impl FnMut(&[u32], &[f32]),
    ) -> Result<()> {
        match self {
            Self::Grams(vocabulary) => vocabulary.for_each_row(rows, visit),
            Self::Own(_) => {
                let features = self.encode(rows, context)?;
                features.outer_iterator().for_each(|row| visit(row.indices(), row.data()));
            }
        }
        Ok(())
    }
}

impl Measure {
    /// It takes rows as [`compared`](Self::compared) gives them.
    pub(super) fn similarity(&self) -> Arc<dyn Similarity> {
        match self {
            Self::Lcs(Some(Nucleotides { both_strands: true, .. })) => {
                Arc::new(BothStrands::new(LcsJaccard, vec![3, 2, 1, 0]).with_symmetry(true))
            }
            Self::Lcs(_) => Arc::new(LcsJaccard),
            Self::Own(own) => Arc::clone(&own.0),
        }
    }

    pub(super) fn compared<'a>(&self, rows: &'a Sequences) -> Cow<'a, Sequences> {
        match self {
            Self::Lcs(Some(nucleotides)) => Cow::Owned(nucleotides.bases(rows)),
            _ => Cow::Borrowed(rows),
        }
    }
}

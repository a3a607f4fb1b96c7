//! The views that the default classifier chooses from.

use seqlore_classify::linear::{SimilarityView, SimilarityViewModel, View, WriteRows};
use seqlore_core::{Alphabet, Context, Encode, Encoder, Result, Sequences, Sparse};
use seqlore_kernels::LcsJaccard;
use seqlore_segment::grams::{
    GappedKmers, GappedKmersModel, Gram, Grams, Kind, Vocabulary, Weighting,
};
use seqlore_segment::{Frequencies, Nucleotides};
use serde::{Deserialize, Serialize};

/// The longest n-grams carry about this many bits, so that unrelated rows hardly share one.
const LONGEST_BITS: f64 = 23.5;
/// A gapped k-mer carries about this many bits, as six DNA letters do.
const GAPPED_BITS: f64 = 12.0;

/// A view before it is fitted.
pub(super) enum Candidate<'a, E> {
    Grams(Grams),
    Similarities(SimilarityView<LcsJaccard>),
    Gapped(GappedKmers),
    Own(&'a str, &'a E),
}

/// The views for these rows, the essential ones first and the speculative one last.
pub(super) fn usual_views<'a, E>(
    rows: &Sequences,
    nucleotides: Option<Nucleotides>,
    classes: usize,
    weights: Option<&[f64]>,
) -> Result<Vec<Candidate<'a, E>>> {
    let frequencies = Frequencies::new(rows, weights)?.of_bases(nucleotides);
    // Longer n-grams than fit in 64 bits would be counted far more slowly.
    let fitting = 64.0 / (frequencies.commonest().len() as f64 + 3.0).log2();
    let longest =
        frequencies.length_of(LONGEST_BITS).round().min(fitting).clamp(3.0, 15.0) as usize;
    let mut lengths = vec![1, 2, 3, longest.midpoint(3), longest];
    lengths.dedup();
    let mut others = vec![Grams::positions()];
    if nucleotides.is_none() {
        others.splice(..0, [Grams::pairs(4), Grams::triples(1)]);
    }
    // Rarer grams add more time than accuracy. With many classes, the model's size sets the limit.
    let (weighting, max_columns) = (Weighting::OpenTfIdf, (1 << 22) / classes.max(64));
    let mut views = Vec::new();
    for grams in lengths.into_iter().map(Grams::marked_ngrams).chain(others) {
        views.push(Candidate::Grams(Grams { weighting, max_columns, nucleotides, ..grams }));
    }
    if nucleotides.is_none() {
        views.push(Candidate::Similarities(SimilarityView::new(LcsJaccard, 256)));
    }
    // In a larger alphabet, pairs and triples already tell as much as a gapped k-mer would.
    let k = frequencies.length_of(GAPPED_BITS).round().min(8.0) as usize;
    if k >= 5 {
        let mut kmers = GappedKmers { nucleotides, ..GappedKmers::new(k, k + 4) };
        if let Some(Nucleotides { both_strands, .. }) = nucleotides {
            kmers.max_kmers = 1 << (2 * k);
            // On the other strand, a shape shows what its mirror image would on this one.
            kmers.shapes /= 1 + usize::from(both_strands);
        }
        views.push(Candidate::Gapped(kmers));
    }
    Ok(views)
}

impl<E> Candidate<'_, E> {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Grams(grams) => grams.kind.to_string(),
            Self::Similarities(_) => "LCS similarities".to_owned(),
            Self::Gapped(kmers) => format!("gapped {}-mers", kmers.k),
            Self::Own(name, _) => (*name).to_owned(),
        }
    }

    /// Whether it is kept however light it is.
    pub(super) fn is_essential(&self) -> bool {
        matches!(
            self,
            Self::Own(..) | Self::Grams(Grams { kind: Kind::Ngrams { n: ..=3, .. }, .. })
        )
    }

    /// Whether it needs more rows than the sample has to show its worth.
    pub(super) fn is_speculative(&self) -> bool {
        matches!(self, Self::Gapped(_))
    }
}

impl<E: Encoder<Model: Encode<Features = Sparse>>> Encoder for Candidate<'_, E> {
    type Model = FittedView<E::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        Ok(match self {
            Self::Grams(view) => FittedView::Grams(view.fit(rows, labels, weights, context)?),
            Self::Similarities(view) => {
                FittedView::Similarities(view.fit(rows, labels, weights, context)?)
            }
            Self::Gapped(view) => FittedView::Gapped(view.fit(rows, labels, weights, context)?),
            Self::Own(_, view) => {
                let encoder = view.fit(rows, labels, weights, context)?;
                FittedView::Own(Scaled::to_unit_length(encoder, rows, context)?)
            }
        })
    }
}

/// A fitted [`Candidate`]. Saved models know the variants by their order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum FittedView<V> {
    Grams(Vocabulary),
    Similarities(SimilarityViewModel<LcsJaccard>),
    Own(Scaled<V>),
    Gapped(GappedKmersModel),
}

impl<V: Encode<Features = Sparse>> FittedView<V> {
    fn view(&self) -> &dyn View {
        match self {
            Self::Grams(view) => view,
            Self::Similarities(view) => view,
            Self::Gapped(view) => view,
            Self::Own(view) => view,
        }
    }

    /// The pattern that a column counts, if it is one of ours.
    pub(super) fn gram(&self, column: usize) -> Option<Gram> {
        match self {
            Self::Grams(view) => Some(view.gram(column)),
            Self::Gapped(view) => Some(view.gram(column)),
            Self::Similarities(_) | Self::Own(_) => None,
        }
    }
}

impl<V: Encode<Features = Sparse>> Encode for FittedView<V> {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        self.view().encode(rows, context)
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        self.view().feature_names(alphabet)
    }
}

impl<V: Encode<Features = Sparse>> View for FittedView<V> {
    fn width(&self) -> usize {
        self.view().width()
    }

    fn prepare(&self) -> WriteRows<'_> {
        self.view().prepare()
    }
}

/// Any encoder of sparse features, as a view.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scaled<V> {
    encoder: V,
    width: usize,
    factor: f32,
}

impl<V: Encode<Features = Sparse>> Scaled<V> {
    /// Scales the features so that an even spread of `rows` has a mean squared length of 1.
    fn to_unit_length(encoder: V, rows: &Sequences, context: &Context) -> Result<Self> {
        let spread: Sequences = rows.iter().step_by(rows.len() / 512 + 1).collect();
        let features = encoder.encode(&spread, context)?;
        let squares: f64 = features.data().iter().map(|&value| f64::from(value).powi(2)).sum();
        let factor = if squares > 0.0 { (spread.len() as f64 / squares).sqrt() } else { 1.0 };
        Ok(Self { encoder, width: features.cols(), factor: factor as f32 })
    }
}

impl<V: Encode<Features = Sparse>> Encode for Scaled<V> {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let mut features = self.encoder.encode(rows, context)?;
        features.scale(self.factor);
        Ok(features)
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        self.encoder.feature_names(alphabet)
    }
}

impl<V: Encode<Features = Sparse>> View for Scaled<V> {
    fn width(&self) -> usize {
        self.width
    }
}

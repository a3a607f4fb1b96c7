//! The fitted default classifier, and what it can tell of itself.

use seqlore_classify::linear::{BlendModel, Marker};
use seqlore_core::{
    Alphabet, Context, Dense, Encode, Error, Evidence, Explanation, Numbering, Predict, Result,
    Sequences, Sparse,
};
use seqlore_segment::Nucleotides;
use seqlore_segment::grams::Gram;
use serde::{Deserialize, Serialize};

use super::custom::NoView;
use super::views::FittedView;

/// A fitted [`Auto`](super::Auto), whose scores are probabilities. `V` is the fitted form of the
/// views that a [`CustomAuto`](super::CustomAuto) added; the model can be saved if they can.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedAutoModel<V>")]
#[serde(bound(deserialize = "V: Encode<Features = Sparse> + Deserialize<'de>"))]
pub struct AutoModel<V = NoView> {
    names: Vec<String>,
    blend: BlendModel<FittedView<V>>,
    #[serde(skip)]
    numbering: Numbering,
}

#[derive(Deserialize)]
#[serde(bound = "V: Encode<Features = Sparse> + Deserialize<'de>")]
struct SavedAutoModel<V> {
    names: Vec<String>,
    blend: BlendModel<FittedView<V>>,
}

impl<V> TryFrom<SavedAutoModel<V>> for AutoModel<V> {
    type Error = Error;

    fn try_from(SavedAutoModel { names, blend }: SavedAutoModel<V>) -> Result<Self> {
        if blend.views().iter().any(|chosen| chosen.candidate >= names.len()) {
            return Err(Error::data("a saved view has no name"));
        }
        Ok(Self { names, blend, numbering: Numbering::default() })
    }
}

/// A pattern that speaks for a class. Its figures come from a sample if the data is large.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPattern {
    /// The pattern; [`Gram::name`] spells it.
    pub gram: Gram,
    /// How much more it adds to the class's score, on average, in the class than elsewhere, times
    /// its precision, `inside / (inside + outside)`.
    pub strength: f32,
    /// The share of the class's training rows that hold it.
    pub inside: f32,
    /// The share of the other training rows that hold it.
    pub outside: f32,
}

impl<V: Encode<Features = Sparse>> AutoModel<V> {
    pub(super) fn new(
        names: Vec<String>,
        blend: BlendModel<FittedView<V>>,
        rows: &Sequences,
    ) -> Self {
        Self { names, blend, numbering: rows.numbering().clone() }
    }

    /// The name and the weight of each view that was kept, heaviest first. The weights sum to 1.
    pub fn views(&self) -> Vec<(&str, f64)> {
        let chosen = self.blend.views().iter();
        let mut views: Vec<_> =
            chosen.map(|c| (self.names[c.candidate].as_str(), c.weight)).collect();
        views.sort_by(|a, b| b.1.total_cmp(&a.1));
        views
    }

    /// The weight of the view of this `name`; 0 if none was kept.
    pub fn weight(&self, name: &str) -> f64 {
        self.views().iter().find(|view| view.0 == name).map_or(0.0, |view| view.1)
    }

    /// How it reads rows, if as DNA or RNA.
    pub fn nucleotides(&self) -> Option<Nucleotides> {
        self.blend.views().iter().find_map(|chosen| match &chosen.view {
            FittedView::Grams(vocabulary) => vocabulary.nucleotides(),
            _ => None,
        })
    }

    /// The penalty that was chosen. It is higher when the labels look noisier.
    pub fn penalty(&self) -> f64 {
        self.blend.penalty()
    }

    /// From 0 to 1, how far the model leans on a few clear patterns: see
    /// [`BlendModel::adaptive_share`].
    pub fn focus(&self) -> f64 {
        self.blend.adaptive_share()
    }

    /// The patterns of the usual views that speak most for a class, strongest first.
    pub fn patterns(&self, class: usize) -> Vec<ClassPattern> {
        let markers = self.blend.markers().get(class).into_iter().flatten();
        let patterns = markers.filter_map(|marker| {
            let Marker { strength, inside, outside, .. } = *marker;
            Some(ClassPattern { gram: self.gram(marker)?, strength, inside, outside })
        });
        patterns.collect()
    }

    fn gram(&self, marker: &Marker) -> Option<Gram> {
        self.blend.views()[marker.view].view.gram(marker.column)
    }

    /// What the fit chose, and the `top` patterns or added features behind each class.
    pub fn explain(&self, alphabet: &Alphabet, top: usize) -> Explanation {
        let mut own_names = Vec::new();
        for chosen in self.blend.views() {
            own_names.push(match &chosen.view {
                FittedView::Own(view) => view.feature_names(alphabet),
                _ => Vec::new(),
            });
        }
        let evidence = |marker: &Marker| {
            let name = match self.gram(marker) {
                Some(gram) => gram.spell(alphabet),
                None => own_names[marker.view].get(marker.column)?.clone(),
            };
            let (inside, outside) = (percent(marker.inside), percent(marker.outside));
            let feature = format!("{name} ({inside} against {outside})");
            Some(Evidence::new(feature, marker.strength.into()))
        };
        let mut classes = Vec::new();
        for markers in self.blend.markers() {
            classes.push(markers.iter().filter_map(evidence).take(top).collect());
        }
        let views =
            self.views().into_iter().map(|(name, share)| format!("{name} {}", percent(share)));
        let legend = "patterns that speak most for each class, with the share of its rows and of the others that hold them";
        Explanation::new(legend, classes)
            .with_choice("views", views.collect::<Vec<_>>().join(", "))
            .with_choice("penalty", format!("{:.2e}", self.penalty()))
            .with_choice("focus", format!("{:.2}", self.focus()))
    }
}

fn percent(share: impl Into<f64>) -> String {
    format!("{:.0}%", 100.0 * share.into())
}

impl<V: Encode<Features = Sparse>> Predict<Sequences> for AutoModel<V> {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        self.blend.scores(&*self.numbering.translate(rows)?, context)
    }
}

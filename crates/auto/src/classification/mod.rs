//! The default classifier: several views of a sequence, weighed inside the training data.

use seqlore_classify::linear::{
    Blend, BlendModel, SimilarityView, SimilarityViewModel, View, WriteRows,
};
use seqlore_core::{
    Alphabet, Classifier, Context, Dense, Encode, Encoder, Evidence, Explanation, Predict, Result,
    Sequences, Sparse, labels,
};
use seqlore_kernels::LcsJaccard;
use seqlore_segment::grams::{Gram, Grams, Vocabulary, Weighting};
use serde::{Deserialize, Serialize};

/// A [`Blend`] of n-grams, gapped pairs and triples, positions and LCS similarities. It needs no
/// tuning, its time is linear in the rows, and its scores are calibrated probabilities.
///
/// ```
/// use seqlore_auto::classification::Auto;
/// use seqlore_auto::{Classifier, Context, Predict, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["xab", "aby", "zabz", "xba", "bay", "zbaz"]);
/// let (labels, context) = ([0, 0, 0, 1, 1, 1], Context::default());
/// let model = Auto::default().fit(&rows, &labels, None, &context)?;
/// assert_eq!(model.predict(&rows, &context)?, labels);
/// assert!(model.patterns(0).iter().any(|pattern| pattern.gram.name(&alphabet) == "a b"));
/// # Ok::<(), seqlore_auto::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Auto {
    /// Whether every class counts equally, however few its rows: see [`Blend::balanced`].
    pub balanced: bool,
}

/// A fitted [`Auto`], whose scores are probabilities.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AutoModel {
    names: Vec<String>,
    blend: BlendModel<Fitted>,
}

/// A pattern that speaks for a class. Its figures come from a sample if the data is large.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPattern {
    /// The pattern; [`Gram::name`] spells it.
    pub gram: Gram,
    /// How much more it adds to the class's score, on average, in the class than elsewhere.
    pub strength: f32,
    /// The share of the class's training rows that hold it.
    pub inside: f32,
    /// The share of the other training rows that hold it.
    pub outside: f32,
}

impl Classifier<Sequences> for Auto {
    type Model = AutoModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<AutoModel> {
        rows.check_symbols()?;
        let views = candidates(rows, labels::count(labels));
        let names = views.iter().map(Candidate::name).collect();
        let blend = Blend { essential: 3, balanced: self.balanced, ..Blend::new(views) };
        Ok(AutoModel { names, blend: blend.fit(rows, labels, weights, context)? })
    }
}

/// The views, of which the first three are the 1-, 2- and 3-grams.
fn candidates(rows: &Sequences, classes: usize) -> Vec<Candidate> {
    // The longest n-grams can take about 2²³ values, so small alphabets get longer ones.
    let longest = (23.0 / (rows.symbol_bound().max(3) as f64).log2()).round().max(3.0) as usize;
    let mut lengths = vec![1, 2, 3, longest.midpoint(3), longest];
    lengths.dedup();
    let others = [Grams::pairs(4), Grams::triples(1), Grams::positions()];
    // Rarer grams add more time than accuracy. With many classes, the model's size sets the limit.
    let (weighting, max_columns) = (Weighting::OpenTfIdf, (1 << 22) / classes.max(64));
    let grams = lengths.into_iter().map(Grams::marked_ngrams).chain(others);
    let grams = grams.map(|grams| Grams { weighting, max_columns, ..grams });
    let landmarks = SimilarityView::new(LcsJaccard, 256);
    grams.map(Candidate::Grams).chain([Candidate::Similarities(landmarks)]).collect()
}

impl AutoModel {
    /// The name and the weight of each view that was kept, heaviest first. The weights sum to 1.
    pub fn views(&self) -> Vec<(&str, f64)> {
        let chosen = self.blend.views().iter();
        let mut views: Vec<_> =
            chosen.map(|c| (self.names[c.candidate].as_str(), c.weight)).collect();
        views.sort_by(|a, b| b.1.total_cmp(&a.1));
        views
    }

    /// The penalty that was chosen. It is higher when the labels look noisier.
    pub fn penalty(&self) -> f64 {
        self.blend.penalty()
    }

    /// From 0 to 1, how far the model leans on a few clear patterns: see [`BlendModel::focus`].
    pub fn focus(&self) -> f64 {
        self.blend.focus()
    }

    /// The patterns that speak most for a class, strongest first.
    pub fn patterns(&self, class: usize) -> Vec<ClassPattern> {
        let markers = self.blend.markers().get(class).into_iter().flatten();
        let patterns = markers.filter_map(|marker| match &self.blend.views()[marker.view].view {
            Fitted::Grams(grams) => Some(ClassPattern {
                gram: grams.gram(marker.column),
                strength: marker.strength,
                inside: marker.inside,
                outside: marker.outside,
            }),
            Fitted::Similarities(_) => None,
        });
        patterns.collect()
    }

    /// What the fit chose, and the `top` patterns behind each class.
    pub fn explain(&self, alphabet: &Alphabet, top: usize) -> Explanation {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let evidence = |pattern: &ClassPattern| {
            let (inside, outside) =
                (percent(pattern.inside.into()), percent(pattern.outside.into()));
            let feature = format!("{} ({inside} against {outside})", pattern.gram.name(alphabet));
            Evidence::new(feature, pattern.strength.into())
        };
        let of_class = |class| self.patterns(class).iter().take(top).map(evidence).collect();
        let classes =
            self.scores(&Sequences::new(), &Context::default()).map_or(0, |none| none.ncols());
        let views =
            self.views().into_iter().map(|(name, share)| format!("{name} {}", percent(share)));
        let legend = "patterns that speak most for each class, with the share of its rows and of the others that hold them";
        Explanation::new(legend, (0..classes).map(of_class).collect())
            .with_choice("views", views.collect::<Vec<_>>().join(", "))
            .with_choice("penalty", format!("{:.2e}", self.penalty()))
            .with_choice("focus", format!("{:.2}", self.focus()))
    }
}

impl Predict<Sequences> for AutoModel {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        self.blend.scores(rows, context)
    }
}

enum Candidate {
    Grams(Grams),
    Similarities(SimilarityView<LcsJaccard>),
}

impl Candidate {
    fn name(&self) -> String {
        match self {
            Self::Grams(grams) => grams.kind.to_string(),
            Self::Similarities(_) => "LCS similarities".to_owned(),
        }
    }
}

impl Encoder for Candidate {
    type Model = Fitted;

    fn fit(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Fitted> {
        match self {
            Self::Grams(view) => view.fit(rows, labels, weights, context).map(Fitted::Grams),
            Self::Similarities(view) => {
                view.fit(rows, labels, weights, context).map(Fitted::Similarities)
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Fitted {
    Grams(Vocabulary),
    Similarities(SimilarityViewModel<LcsJaccard>),
}

impl Fitted {
    fn encoder(&self) -> &dyn Encode<Features = Sparse> {
        match self {
            Self::Grams(view) => view,
            Self::Similarities(view) => view,
        }
    }
}

impl Encode for Fitted {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        self.encoder().encode(rows, context)
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        self.encoder().feature_names(alphabet)
    }
}

impl View for Fitted {
    fn width(&self) -> usize {
        match self {
            Self::Grams(view) => view.len(),
            Self::Similarities(view) => view.width(),
        }
    }

    fn prepare(&self) -> WriteRows<'_> {
        match self {
            Self::Grams(view) => Box::new(|rows, table| {
                view.for_each_row(rows, |columns, values| table.push(columns, values));
                Ok(())
            }),
            Self::Similarities(view) => view.prepare(),
        }
    }
}

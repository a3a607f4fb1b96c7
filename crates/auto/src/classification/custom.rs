//! The default classifier with views of the caller's own.

use seqlore_classify::linear::Blend;
use seqlore_core::{
    Alphabet, Classifier, Context, Encode, Encoder, Error, Result, Sequences, Sparse, labels,
};
use serde::{Deserialize, Serialize};

use super::views::{Candidate, usual_views};
use super::{Auto, AutoModel};

/// An [`Auto`] with views added, replaced or left out.
///
/// ```
/// use seqlore_auto::classification::Auto;
/// use seqlore_auto::{Classifier, Context, Sequences};
/// use seqlore_segment::grams::Grams;
///
/// let (_, rows) = Sequences::from_chars(["axxxxxxb", "ayyyyyyb", "bxxxxxxa", "byyyyyya"]);
/// let auto = Auto::default().with_view("far pairs", Grams::pairs(9)).without_view("positions");
/// let model = auto.fit(&rows, &[0, 0, 1, 1], None, &Context::default())?;
/// assert!(model.weight("far pairs") > 0.0 && model.weight("positions") == 0.0);
/// # Ok::<(), seqlore_auto::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct CustomAuto<E> {
    auto: Auto,
    added: Vec<(String, E)>,
    removed: Vec<String>,
}

impl<E> CustomAuto<E> {
    pub(super) fn new(auto: Auto, added: Vec<(String, E)>) -> Self {
        Self { auto, added, removed: Vec::new() }
    }

    /// Adds a view, in place of any that has this `name`. It is kept however light it proves.
    ///
    /// The encoder is fitted without labels, and must take rows of any length, since it is also
    /// given pieces. Its features are scaled so that the rows have unit length on average, which
    /// lets its weight be compared with the others'.
    pub fn with_view<F>(self, name: impl Into<String>, encoder: F) -> CustomAuto<Either<E, F>>
    where
        F: Encoder<Model: Encode<Features = Sparse>>,
    {
        let name = name.into();
        let others = self.added.into_iter().filter(|(other, _)| *other != name);
        let mut added: Vec<_> = others.map(|(name, view)| (name, Either::Left(view))).collect();
        added.push((name, Either::Right(encoder)));
        CustomAuto { auto: self.auto, added, removed: self.removed }
    }

    /// Leaves out one of the usual views, by the name that [`AutoModel::views`] gives it. The fit
    /// fails, and lists the names, if the rows have no such view.
    pub fn without_view(mut self, name: impl Into<String>) -> Self {
        self.removed.push(name.into());
        self
    }
}

impl<E: Encoder<Model: Encode<Features = Sparse>>> Classifier<Sequences> for CustomAuto<E> {
    type Model = AutoModel<E::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        rows.check_symbols()?;
        let mut usual = usual_views(rows, self.auto.nucleotides, labels::count(labels), weights)?;
        let names: Vec<String> = usual.iter().map(Candidate::name).collect();
        if let Some(unknown) = self.removed.iter().find(|name| !names.contains(name)) {
            return Err(Error::unknown_name("view", unknown, names));
        }
        let own_names = self.added.iter().map(|(name, _)| name);
        let unwanted: Vec<&String> = own_names.chain(&self.removed).collect();
        usual.retain(|view| !unwanted.contains(&&view.name()));

        let own = self.added.iter().map(|(name, encoder)| Candidate::Own(name, encoder));
        let views: Vec<_> = own.chain(usual).collect();
        let names = views.iter().map(Candidate::name).collect();
        let essential = views.iter().take_while(|view| view.is_essential()).count();
        let speculative = views.iter().filter(|view| view.is_speculative()).count();
        let blend = Blend {
            essential,
            speculative,
            augment: true,
            balanced: self.auto.balanced,
            ..Blend::new(views)
        };
        Ok(AutoModel::new(names, blend.fit(rows, labels, weights, context)?, rows))
    }
}

/// One of two encoders, fitted or not, so that views of different types can share a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Either<A, B> {
    /// One of the views that were added earlier.
    Left(A),
    /// The view that was added last.
    Right(B),
}

impl<A, B> Encoder for Either<A, B>
where
    A: Encoder<Model: Encode<Features = Sparse>>,
    B: Encoder<Model: Encode<Features = Sparse>>,
{
    type Model = Either<A::Model, B::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        match self {
            Self::Left(view) => view.fit(rows, labels, weights, context).map(Either::Left),
            Self::Right(view) => view.fit(rows, labels, weights, context).map(Either::Right),
        }
    }
}

impl<A: Encode<Features = Sparse>, B: Encode<Features = Sparse>> Encode for Either<A, B> {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        match self {
            Self::Left(view) => view.encode(rows, context),
            Self::Right(view) => view.encode(rows, context),
        }
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        match self {
            Self::Left(view) => view.feature_names(alphabet),
            Self::Right(view) => view.feature_names(alphabet),
        }
    }
}

/// The type of the caller's own views when there are none. It has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoView {}

impl Encoder for NoView {
    type Model = Self;

    fn fit(
        &self,
        _: &Sequences,
        _: Option<&[usize]>,
        _: Option<&[f64]>,
        _: &Context,
    ) -> Result<Self> {
        match *self {}
    }
}

impl Encode for NoView {
    type Features = Sparse;

    fn encode(&self, _: &Sequences, _: &Context) -> Result<Sparse> {
        match *self {}
    }

    fn feature_names(&self, _: &Alphabet) -> Vec<String> {
        match *self {}
    }
}

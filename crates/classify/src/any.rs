//! The classifiers of dense features as one type, for choices made at run time.

use std::str::FromStr;

use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result};
use serde::{Deserialize, Serialize};

use crate::{
    DecisionTree, DecisionTreeModel, Explain, Knn, KnnModel, NaiveBayes, NaiveBayesModel, Svm,
    SvmModel,
};

/// One of this crate's classifiers of dense features; the SVM by default.
///
/// ```
/// use seqlore_classify::{AnyClassifier, NaiveBayes};
///
/// assert_eq!("nb".parse::<AnyClassifier>()?, AnyClassifier::NaiveBayes(NaiveBayes));
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AnyClassifier {
    /// `svm`
    Svm(Svm),
    /// `knn`
    Knn(Knn),
    /// `nb`
    NaiveBayes(NaiveBayes),
    /// `tree`
    Tree(DecisionTree),
}

/// A fitted [`AnyClassifier`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AnyModel {
    /// A support vector machine.
    Svm(SvmModel),
    /// Nearest neighbours.
    Knn(KnnModel),
    /// Naive Bayes.
    NaiveBayes(NaiveBayesModel),
    /// A decision tree.
    Tree(DecisionTreeModel),
}

impl AnyClassifier {
    /// The names that parse.
    pub const NAMES: &[&str] = &["svm", "knn", "nb", "tree"];
}

impl Default for AnyClassifier {
    fn default() -> Self {
        Self::Svm(Svm::default())
    }
}

impl FromStr for AnyClassifier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "svm" => Self::Svm(Svm::default()),
            "knn" => Self::Knn(Knn::default()),
            "nb" => Self::NaiveBayes(NaiveBayes),
            "tree" => Self::Tree(DecisionTree::default()),
            _ => return Err(Error::unknown_name("classifier", name, Self::NAMES)),
        })
    }
}

impl Classifier<Dense> for AnyClassifier {
    type Model = AnyModel;

    fn fit(
        &self,
        rows: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<AnyModel> {
        match self {
            Self::Svm(svm) => svm.fit(rows, labels, weights, context).map(AnyModel::Svm),
            Self::Knn(knn) => knn.fit(rows, labels, weights, context).map(AnyModel::Knn),
            Self::NaiveBayes(nb) => {
                nb.fit(rows, labels, weights, context).map(AnyModel::NaiveBayes)
            }
            Self::Tree(tree) => tree.fit(rows, labels, weights, context).map(AnyModel::Tree),
        }
    }
}

impl AnyModel {
    fn inner(&self) -> &dyn Explain {
        match self {
            Self::Svm(model) => model,
            Self::Knn(model) => model,
            Self::NaiveBayes(model) => model,
            Self::Tree(model) => model,
        }
    }
}

impl Explain for AnyModel {
    fn evidence(&self) -> Dense {
        self.inner().evidence()
    }

    fn summary(&self) -> String {
        self.inner().summary()
    }
}

impl Predict<Dense> for AnyModel {
    fn scores(&self, rows: &Dense, context: &Context) -> Result<Dense> {
        match self {
            Self::Svm(model) => model.scores(rows, context),
            Self::Knn(model) => model.scores(rows, context),
            Self::NaiveBayes(model) => model.scores(rows, context),
            Self::Tree(model) => model.scores(rows, context),
        }
    }
}

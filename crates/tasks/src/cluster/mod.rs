//! Finds clusters, and describes each.

mod description;
mod matrix;
mod outcome;
mod range;
mod representatives;
mod run;
mod typical;

use seqlore::cluster::Linkage;
use seqlore::clustering::{ByDistance, Grouping, Method};
use seqlore::{Alphabet, Error, Result, Setting, message};
use serde_json::Value as Json;

pub use self::description::{Description, Pattern, Representative};
pub use self::matrix::Matrix;
pub use self::outcome::{Criterion, Outcome, Scores, name};
pub use self::range::{Partition, Tried};
pub use self::representatives::check_fasta;
use crate::data::refuse_both;
use crate::methods::{ClustererName, ClustererOptions};
use crate::options::{Value, options, text};
use crate::{Group, Options};

options! {
    /// What to cluster by, and what to measure.
    pub struct Request in Group::MAIN {
        /// The number of clusters, or a range such as 2..8 to choose from and to list.
        k: Option<ClusterCount> = default("chosen from the data"),
        /// Measure each cluster's stability on so many bootstrap samples.
        stability: Option<usize>,
        /// Also give Calinski-Harabasz, Dunn, PBC, HG, HC, R² and, with labels, leave-one-out 1-NN accuracy.
        indices: bool,
        /// Set this column against the clusters, with a chi-squared test; repeat it for more.
        by: Vec<String> = placeholder("COL"),
        /// A name for each cluster, in order, with commas between.
        names: Option<String> = placeholder("A,B"),
        /// Cluster by a matrix of your own, as the distance command writes it; the input is then optional.
        distances: Option<String> = placeholder("FILE"),
        /// For ward and ward.D: take weights as R's hclust takes members, and not as counts of copies.
        members: bool,
        /// Fit on every row, however many there are.
        exact: bool,
    } with {
        /// The method.
        clusterer: ClustererOptions,
    }
}

/// How many clusters are wanted. As text it is `4` or `2..8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClusterCount {
    /// This many.
    Exactly(usize),
    /// The best number from the first to the second, both included.
    Between(usize, usize),
}

impl Value for ClusterCount {
    const PLACEHOLDER: &str = "N";

    fn to_json(&self) -> Json {
        match *self {
            Self::Exactly(k) => k.into(),
            Self::Between(fewest, most) => format!("{fewest}..{most}").into(),
        }
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        let text = text(json);
        let ends = text.split_once("..").map(|(fewest, most)| (fewest.parse(), most.parse()));
        match (text.parse(), ends) {
            (Ok(k), _) => Ok(Self::Exactly(k)),
            (_, Some((Ok(fewest), Ok(most)))) if fewest <= most => Ok(Self::Between(fewest, most)),
            _ => Err(Error::parameter(
                name,
                format!("give a number, or a range such as 2..8, not {text:?}"),
            )),
        }
    }
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        self.is_by_identity()?;
        self.check_matrix()?;
        if let Some(ClusterCount::Exactly(k)) = self.k {
            self.names_of(k)?;
        }
        self.method().map(drop)
    }

    /// Fails unless the clusters come with a model, which the front end's `option` needs.
    pub fn check_model(&self, option: &'static str) -> Result<()> {
        let reason = ", which says nothing of new rows";
        let (option, distances) = (Setting::named(option), Setting::named("distances"));
        let refusal = || Error::data(message!(option, " cannot be used with ", distances, reason));
        self.distances.is_none().then_some(()).ok_or_else(refusal)
    }

    /// Fails if `distances` or `members` is set, and another option does not suit it.
    fn check_matrix(&self) -> Result<()> {
        refuse_both(self, "stability", "distances")?;
        refuse_both(self, "stability", "members")?;
        let grouping = match self.method()? {
            Method::ByDistance(ByDistance { grouping, .. }) => Some(grouping),
            _ => None,
        };
        if self.distances.is_some() {
            if let Some(option) = self.clusterer.measure.given().keys().next() {
                let (option, distances) =
                    (Setting::named(option.clone()), Setting::named("distances"));
                return Err(Error::data(message!(option, " cannot be used with ", distances)));
            } else if grouping.is_none() {
                let others = ", pam or another linkage";
                return Err(needs(
                    "distances",
                    "a method that works on distances",
                    ClustererName::Ward,
                    others,
                ));
            }
        }
        match grouping {
            Some(Grouping::Linkage(Linkage::Ward | Linkage::WardD)) => Ok(()),
            _ if self.members => {
                Err(needs("members", "Ward's linkage", ClustererName::Ward, " or ward.D"))
            }
            _ => Ok(()),
        }
    }

    /// The names of `k` clusters, or none if none are given.
    fn names_of(&self, k: usize) -> Result<Vec<String>> {
        let Some(names) = &self.names else { return Ok(Vec::new()) };
        let names = Vec::from_iter(names.split(',').map(|name| name.trim().to_owned()));
        if names.len() != k || names.iter().any(String::is_empty) {
            let reason = format!("give {k} names, one for each cluster, with commas between");
            return Err(Error::parameter("names", reason));
        }
        Ok(names)
    }

    /// The method's options. Given distances go to Ward's linkage unless another is named.
    fn clusterer(&self) -> ClustererOptions {
        let implied = self.distances.as_ref().map(|_| ClustererName::Ward);
        ClustererOptions { method: self.clusterer.method.or(implied), ..self.clusterer.clone() }
    }

    /// Fails unless the method ends in a dendrogram, which the front end's `option` needs.
    pub fn check_dendrogram(&self, option: &'static str) -> Result<()> {
        match self.method()? {
            Method::NTreeClus(_)
            | Method::ByDistance(ByDistance { grouping: Grouping::Linkage(_), .. }) => Ok(()),
            _ => Err(needs(
                option,
                "a dendrogram",
                ClustererName::NTreeClus,
                ", ward or another linkage",
            )),
        }
    }

    /// Fails unless the method ends in a tree of patterns, which the front end's `option` needs.
    pub fn check_tree(&self, option: &'static str) -> Result<()> {
        match self.method()? {
            Method::Tree(_) | Method::Isct(_) => Ok(()),
            _ => Err(needs(option, "a tree of patterns", ClustererName::Tree, " or isct")),
        }
    }

    /// Whether the clusters are by identity. It fails if they are, and an option would be ignored.
    fn is_by_identity(&self) -> Result<bool> {
        let (option, reason) = match self {
            _ if self.clusterer.name() != ClustererName::Identity => return Ok(false),
            Self { k: Some(_), .. } => ("k", ", which settles the number of clusters"),
            Self { indices: true, .. } => ("indices", ", which compares too few pairs for them"),
            _ => return Ok(true),
        };
        let (option, identity) = (Setting::named(option), Setting::named("identity"));
        Err(Error::data(message!(option, " cannot be used with ", identity, reason)))
    }

    fn method(&self) -> Result<Method> {
        Ok(self.clusterer().resolve(&mut Alphabet::new())?.0)
    }
}

fn needs(option: &'static str, what: &str, method: ClustererName, others: &str) -> Error {
    let method = Setting::to("method", method.name());
    Error::data(message!(Setting::named(option), format!(" needs {what}; use "), method, others))
}

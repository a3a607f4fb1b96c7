//! Finds clusters, and describes each.

mod outcome;
mod representatives;

use seqlore::clustering::{ByDistance, Grouping, Job, Method};
use seqlore::io::Data;
use seqlore::{Alphabet, Context, Error, Result, Setting, message};
use serde_json::Value as Json;

pub use self::outcome::{Criterion, Description, Outcome, Pattern, Scores, name};
pub use self::representatives::check_fasta;
use crate::Group;
use crate::data::exactly;
use crate::methods::{ClustererName, ClustererOptions};
use crate::options::{Value, options, text};
use crate::saving::Recipe;

options! {
    /// What to cluster by, and what to measure.
    pub struct Request in Group::MAIN {
        /// The number of clusters, or a range such as 2..8 to choose from.
        k: Option<ClusterCount> = default("chosen from the data"),
        /// Measure each cluster's stability on so many bootstrap samples.
        stability: Option<usize>,
        /// Also give Calinski-Harabasz, Dunn and, with labels, leave-one-out 1-NN accuracy.
        indices: bool,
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
        self.method().map(drop)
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

    /// Clusters `data`, by its weights if it has any. Its labels only score the result.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        let context = &exactly(context, self.exact);
        let mut alphabet = data.alphabet.clone();
        let (method, settings) = self.clusterer.resolve_for(&data.layout, &mut alphabet)?;
        let mut job = Job { resamples: self.stability.unwrap_or(0), ..Job::new(method) };
        if self.is_by_identity()? {
            // A representative says all that there is to say of such a cluster.
            job.patterns = 0;
        }
        let job = match self.k {
            Some(ClusterCount::Exactly(k)) => job.with_k(k),
            Some(ClusterCount::Between(fewest, most)) => job.with_k_range(fewest..=most),
            None => job,
        };
        let found = job.run(&data.sequences, data.scaled_weights()?.as_deref(), context)?;
        Outcome::new(self, data, found, Recipe::new(self, settings, alphabet), context)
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
        Ok(self.clusterer.resolve(&mut Alphabet::new())?.0)
    }
}

fn needs(option: &'static str, what: &str, method: ClustererName, others: &str) -> Error {
    let method = Setting::to("method", method.name());
    Error::data(message!(Setting::named(option), format!(" needs {what}; use "), method, others))
}

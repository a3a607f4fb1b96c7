//! Finds the rows that are near each query, or the close pairs within one input.
//!
//! [`Request::prepare`] fits the measure to the targets, and [`Targets::index`] makes them ready. A
//! [`Searcher`] then takes batches of queries, on any thread, and an [`Outcome`] gathers its
//! [`Batch`]es in order.
//!
//! ```
//! use seqlore::{Context, io};
//! use seqlore_tasks::search::Request;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("days.txt");
//! # std::fs::write(&path, "work work rest\nplay play\nwork rest\n")?;
//! let (data, context) = (io::read(&[path], &io::Options::default())?, Context::default());
//! let request: Request = serde_json::from_str(r#"{"measure": "levenshtein", "within": 1}"#)?;
//! let targets = request.prepare(&data)?;
//! let mut outcome = targets.outcome(usize::MAX);
//! outcome.add(&targets.index(&context)?.pairs(&context)?, &context)?;
//! let expected = serde_json::json!([{"query": "1", "target": "3", "distance": 1.0}]);
//! assert_eq!(serde_json::to_value(&outcome)?["matches"], expected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod outcome;

use std::borrow::Cow;

use seqlore::io::Data;
use seqlore::pairwise::{Index, Limits};
use seqlore::search::Identity;
use seqlore::{Alphabet, Context, Error, Result, Sequences, Setting, Similarity, message};

pub use self::outcome::{Batch, Match, Matches, Outcome};
use crate::data::refuse_both;
use crate::methods::{MeasureOptions, fit_measure, identity_for, renamed};
use crate::options::options;
use crate::{Group, Options};

options! {
    /// What counts as a match. The measure is `lcs` by default.
    pub struct Request in Group::MAIN {
        /// Keep each query's K nearest targets; of those at one distance, the earlier ones.
        top: Option<usize> = placeholder("K").default("1, or all with `within` or `identity`"),
        /// Keep the targets at distance D or less.
        within: Option<f64> = placeholder("D"),
        /// Keep the targets with at least this identity, such as 0.97: 1 − edits / the longer length.
        identity: Option<f64>,
    } with {
        /// The measure.
        measure: MeasureOptions,
    }
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        self.limits()?;
        self.measure.build_or_lcs(&mut Alphabet::new()).map(drop)
    }

    /// Makes `data` the targets. A measure that learns takes its costs from them.
    pub fn prepare<'a>(&self, data: &'a Data) -> Result<Targets<'a>> {
        let (limits, mut alphabet) = (self.limits()?, data.alphabet.clone());
        if self.identity.is_some() {
            let identity = identity_for(&data.layout, &mut alphabet);
            let (similarity, measure) = (identity.measure(), identity.to_string());
            let (rows, identity) = (identity.encode(&data.sequences), Some(identity));
            return Ok(Targets { data, rows, alphabet, similarity, measure, identity, limits });
        }
        let measure = self.measure.for_data(data).build_or_lcs(&mut alphabet)?;
        let (similarity, measure) = fit_measure(measure, data, &mut alphabet)?;
        let rows = Cow::Borrowed(&data.sequences);
        Ok(Targets { data, rows, alphabet, similarity, measure, identity: None, limits })
    }

    fn limits(&self) -> Result<Limits> {
        refuse_both(self, "identity", "within")?;
        if let (Some(_), Some(option)) = (self.identity, self.measure.given().keys().next()) {
            return Err(Error::data(message!(
                Setting::named(option.clone()),
                " has no effect on ",
                Setting::named("identity"),
                ", which is a measure of its own; use ",
                Setting::to_some("within", "D")
            )));
        }
        let radius = self.identity.map(Identity::radius).transpose()?.or(self.within);
        let limits = Limits { top: self.top.or(radius.is_none().then_some(1)), radius };
        limits.check().map_err(|error| renamed(error, &[("radius", "within")]))?;
        Ok(limits)
    }
}

/// The rows to search among, with the measure fitted to them.
pub struct Targets<'a> {
    data: &'a Data,
    /// The rows as `similarity` takes them.
    rows: Cow<'a, Sequences>,
    /// Their tokens, and any others that the measure knows.
    alphabet: Alphabet,
    similarity: Box<dyn Similarity>,
    measure: String,
    identity: Option<Identity>,
    limits: Limits,
}

impl Targets<'_> {
    /// Prepares them for any number of searches.
    pub fn index(&self, context: &Context) -> Result<Searcher<'_>> {
        let index = Index::new(&self.similarity, &self.rows, self.limits, context)?;
        Ok(Searcher { targets: self, index })
    }

    /// An outcome without matches yet. It will list the first `kept`, and only count the rest.
    pub fn outcome(&self, kept: usize) -> Outcome<'_> {
        Outcome::new(self, kept)
    }
}

/// [`Targets`] that are ready to be searched.
pub struct Searcher<'a> {
    targets: &'a Targets<'a>,
    index: Index<'a>,
}

impl<'a> Searcher<'a> {
    /// The matches of a batch of `queries`, which should have been read like the targets.
    pub fn search(&self, queries: Data, context: &Context) -> Result<Batch<'a>> {
        let Targets { data, alphabet, identity, .. } = self.targets;
        let Data { alphabet: theirs, sequences, ids, .. } = queries;
        // Bare numbers keep the alphabet from noting every new token of an endless stream.
        let mut rows = sequences.with_numbering(Default::default());
        alphabet.adopt(&data.layout.respell(&theirs, alphabet), &mut rows);
        let rows = identity.as_ref().map_or(Cow::Borrowed(&rows), |it| it.encode(&rows));
        Ok(Batch {
            targets: self.targets,
            ids: Cow::Owned(ids),
            found: self.index.search(&rows, context)?,
            notes: data.layout.near_matches(&theirs, alphabet),
        })
    }

    /// The matches among the targets themselves: each pair once, under its earlier row, or with
    /// [`top`](Request::top) each row's own nearest.
    pub fn pairs(&self, context: &Context) -> Result<Batch<'a>> {
        let (targets, found) = (self.targets, self.index.pairs(context)?);
        Ok(Batch { targets, ids: Cow::Borrowed(&targets.data.ids), found, notes: Vec::new() })
    }
}

//! Mined patterns. There can be millions, so each is put into words only when it is asked for.

use seqlore::io::Data;
use seqlore::mining::{Association, Gaps, Keep, Patterns};
use seqlore::ndarray::{Array2, ArrayView1};
use seqlore::{Note, Symbol};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// What a [`Request`](super::Request) found. It serialises as `patterns`, `truncated`, `sequences`
/// and, with labels, `classes`.
#[derive(Debug)]
pub struct Outcome<'a> {
    /// Whether the search stopped at a limit on work or on patterns.
    pub truncated: bool,
    /// Whether these are only the most frequent of the patterns that meet the limits.
    pub is_top: bool,
    /// The weight of all rows.
    pub total_weight: f64,
    /// The limits on a match.
    pub gaps: Gaps,
    /// Whether the patterns are all, closed or maximal.
    pub keep: Keep,
    /// What the user should know, for the front end to word.
    pub notes: Vec<Note>,
    pub(super) data: &'a Data,
    pub(super) found: Patterns,
    pub(super) by_class: Option<ByClass<'a>>,
    /// The rows that hold each pattern, if they were asked for.
    pub(super) holders: Option<Vec<Vec<usize>>>,
}

#[derive(Debug)]
pub(super) struct ByClass<'a> {
    pub(super) names: &'a [String],
    pub(super) sizes: Vec<f64>,
    pub(super) supports: Array2<f64>,
    /// Every pattern, in the order in which to show them.
    pub(super) ranked: Vec<Association>,
}

/// One pattern of an [`Outcome`]. It serialises as `tokens`, `text`, `support`, and then
/// `class_supports`, `class`, `p` and `q`, and `matches`, as far as it has them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pattern<'a> {
    /// Its tokens' symbols.
    pub symbols: &'a [Symbol],
    /// The weight of the rows that hold it.
    pub support: f64,
    /// How it tells the classes apart, if there are labels.
    pub evidence: Option<ClassEvidence<'a>>,
    number: usize,
    outcome: &'a Outcome<'a>,
}

/// How a pattern is spread over the classes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClassEvidence<'a> {
    /// Its support in each class.
    pub supports: ArrayView1<'a, f64>,
    /// The class with the largest share of rows that hold it.
    pub class: usize,
    /// The p-value of a chi-squared test.
    pub p: f64,
    /// The same, allowing for the number of patterns.
    pub q: f64,
}

/// Where a row holds a pattern.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Match<'a> {
    /// The row's id.
    pub id: &'a str,
    /// The positions of its leftmost match, from 1.
    pub positions: Vec<usize>,
}

impl<'a> Outcome<'a> {
    /// The patterns, by how well they tell the classes apart, or else by support.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = Pattern<'_>> {
        (0..self.found.len()).map(|place| {
            let (number, evidence) = match &self.by_class {
                Some(classes) => {
                    let Association { pattern, class, p, q, .. } = classes.ranked[place];
                    (
                        pattern,
                        Some(ClassEvidence {
                            supports: classes.supports.row(pattern),
                            class,
                            p,
                            q,
                        }),
                    )
                }
                None => (place, None),
            };
            let (symbols, support) = (&self.found.sequences[number], self.found.supports[number]);
            Pattern { symbols, support, evidence, number, outcome: self }
        })
    }

    /// The names of the classes, which are none unless the patterns were ranked by them.
    pub fn classes(&self) -> &'a [String] {
        self.by_class.as_ref().map_or(&[], |classes| classes.names)
    }

    /// The weight of each of those classes.
    pub fn class_sizes(&self) -> &[f64] {
        self.by_class.as_ref().map_or(&[], |classes| &classes.sizes)
    }
}

impl<'a> Pattern<'a> {
    /// The pattern with its gaps, such as `a … b`.
    pub fn text(&self) -> String {
        self.outcome.gaps.describe(self.symbols, &self.outcome.data.alphabet)
    }

    /// The rows that hold it, if matches were asked for.
    pub fn matches(&self) -> Option<Vec<Match<'a>>> {
        let Outcome { gaps, data, holders, .. } = self.outcome;
        let locate = |&row: &usize| {
            let places = gaps.find(self.symbols, &data.sequences[row]).expect("the row holds it");
            Match { id: &data.ids[row], positions: places.iter().map(|place| place + 1).collect() }
        };
        Some(holders.as_ref()?[self.number].iter().map(locate).collect())
    }
}

impl Serialize for Outcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct List<'a>(&'a Outcome<'a>);

        impl Serialize for List<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.patterns())
            }
        }

        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("patterns", &List(self))?;
        fields.serialize_entry("truncated", &self.truncated)?;
        fields.serialize_entry("sequences", &self.data.sequences.len())?;
        if self.by_class.is_some() {
            fields.serialize_entry("classes", self.classes())?;
        }
        fields.end()
    }
}

impl Serialize for Pattern<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tokens = self.symbols.iter().map(|&symbol| self.outcome.data.alphabet.token(symbol));
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("tokens", &Vec::from_iter(tokens))?;
        fields.serialize_entry("text", &self.text())?;
        fields.serialize_entry("support", &Count(self.support))?;
        if let Some(ClassEvidence { supports, class, p, q }) = self.evidence {
            fields.serialize_entry(
                "class_supports",
                &Vec::from_iter(supports.iter().copied().map(Count)),
            )?;
            fields.serialize_entry("class", &self.outcome.classes()[class])?;
            fields.serialize_entry("p", &p)?;
            fields.serialize_entry("q", &q)?;
        }
        if let Some(matches) = self.matches() {
            fields.serialize_entry("matches", &matches)?;
        }
        fields.end()
    }
}

/// A weight that is written as a whole number when it is one.
struct Count(f64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() {
            0.0 => serializer.serialize_u64(self.0 as u64),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

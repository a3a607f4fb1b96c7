//! Mined patterns. There can be millions, so each is put into words only when it is asked for.

use seqlore::events::Span;
use seqlore::io::Data;
use seqlore::mining::{Gaps, Keep, Patterns, Role};
use seqlore::ndarray::ArrayView1;
use seqlore::{Note, Symbol};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::classes::{ByClass, Ranked};
use crate::count::Count;

/// What a [`Request`](super::Request) found. It serialises as `patterns`, `truncated`, `sequences`
/// and, with labels, `classes` and `findings`.
#[derive(Debug)]
pub struct Outcome<'a> {
    /// Whether the search stopped at a limit on work or on patterns.
    pub truncated: bool,
    /// Whether these are only the most frequent of the patterns that meet the limits.
    pub is_top: bool,
    /// Whether they come from a search for telling patterns, and are all findings.
    pub is_telling: bool,
    /// The limit on the time between a pattern's events.
    pub max_wait: Option<Span>,
    /// The weight of all rows.
    pub total_weight: f64,
    /// The limits on a match.
    pub gaps: Gaps,
    /// Whether the patterns are all, closed or maximal.
    pub keep: Keep,
    /// What the user should know, for the front end to word.
    pub notes: Vec<Note>,
    pub(super) data: &'a Data,
    pub(super) reach: Option<Vec<u32>>,
    pub(super) found: Patterns,
    pub(super) by_class: Option<ByClass<'a>>,
    /// The rows that hold each pattern, if they were asked for.
    pub(super) holders: Option<Vec<Vec<usize>>>,
}

/// One pattern of an [`Outcome`]. It serialises as `tokens`, `text`, `support`, and then
/// `class_supports`, `class`, `p`, `q` and `repeats`, and `matches`, as far as it has them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pattern<'a> {
    /// Its tokens' symbols.
    pub symbols: &'a [Symbol],
    /// The weight of the rows that hold it.
    pub support: f64,
    /// How it tells the classes apart, if there are labels.
    pub evidence: Option<ClassEvidence<'a>>,
    /// Its place in the ranking, and among the patterns as they were mined.
    place: usize,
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
    /// The p-value of a chi-squared test; or, from a search for telling patterns, that of Fisher's
    /// test, allowing for the search.
    pub p: f64,
    /// The q-value of the chi-squared test among the patterns.
    pub q: Option<f64>,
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
        (0..self.found.len()).map(|place| self.pattern(place))
    }

    /// With labels, the significant patterns that repeat no other, the strongest first.
    pub fn findings(&self) -> impl Iterator<Item = Pattern<'_>> {
        let places = self.roles().iter().enumerate().filter(|(_, role)| **role == Role::Finding);
        places.map(|(place, _)| self.pattern(place))
    }

    fn roles(&self) -> &[Role] {
        self.by_class.as_ref().map_or(&[], |classes| &classes.roles)
    }

    fn pattern(&self, place: usize) -> Pattern<'_> {
        let (mut number, mut evidence) = (place, None);
        if let Some(classes) = &self.by_class {
            let Ranked { pattern, class, p, q } = classes.ranked[place];
            number = pattern;
            evidence = Some(ClassEvidence { supports: classes.supports.row(pattern), class, p, q });
        }
        let (symbols, support) = (&self.found.sequences[number], self.found.supports[number]);
        Pattern { symbols, support, evidence, place, number, outcome: self }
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

    /// The finding that says what this pattern says, if it is significant and not a finding itself.
    pub fn repeats(&self) -> Option<Self> {
        match self.outcome.roles().get(self.place)? {
            Role::Repeats(finding) => Some(self.outcome.pattern(*finding)),
            Role::Finding => None,
        }
    }

    /// The rows that hold it, if matches were asked for.
    pub fn matches(&self) -> Option<Vec<Match<'a>>> {
        let Outcome { gaps, data, holders, reach, .. } = self.outcome;
        let holders = &holders.as_ref()?[self.number];
        let locate = |&row: &usize| {
            let reach = reach.as_ref().map_or(&[][..], |all| &all[data.sequences.offsets()[row]..]);
            let places = gaps
                .find_within(self.symbols, &data.sequences[row], reach)
                .expect("the row holds it");
            Match { id: &data.ids[row], positions: places.iter().map(|place| place + 1).collect() }
        };
        Some(holders.iter().map(locate).collect())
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
            fields.serialize_entry("findings", &Vec::from_iter(self.findings()))?;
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
            q.map_or(Ok(()), |q| fields.serialize_entry("q", &q))?;
        }
        if let Some(finding) = self.repeats() {
            fields.serialize_entry("repeats", &finding.text())?;
        }
        if let Some(matches) = self.matches() {
            fields.serialize_entry("matches", &matches)?;
        }
        fields.end()
    }
}

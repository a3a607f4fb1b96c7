//! ISCT's construction of a clustering tree.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seqlore_core::{
    Clusterer, Context, Distinct, Error, Examples, Partition, Result, Sequences, Similarity,
    SplitScore, Symbol, labels, pairwise,
};

use super::scores::positive_label;
use super::{BuiltTree, Node, PatternTree, Split};
use crate::{Database, Gaps, Miner, Test, map_matches};

/// Builds the tree of *Interpretable Sequence Clustering* (Dong et al.), Algorithm 2.
///
/// A guide clusters the rows, and the most frequent gapped patterns of each cluster are scored as
/// splits. The best one is lengthened while that loses no row of its cluster and raises its score.
/// The rows that hold it become a leaf, and the rest go on with one cluster fewer. Each of the
/// `k − 1` rounds costs a run of the guide and a pass over the rows for each candidate.
///
/// ```
/// use seqlore_mining::{Clusterer, Context, Result, Sequences, Similarity, Symbol};
/// use seqlore_mining::{IsctBuilder, scores::RiskRatio};
///
/// struct ByLength;
/// impl Clusterer<Sequences> for ByLength {
///     type Output = Vec<usize>;
///     fn cluster(&self, rows: &Sequences, _: usize, _: Option<&[f64]>, _: &Context) -> Result<Vec<usize>> {
///         Ok(rows.iter().map(|row| usize::from(row.len() > 2)).collect())
///     }
/// }
/// struct Longer;
/// impl Similarity for Longer {
///     fn score(&self, pattern: &[Symbol], _: &[Symbol]) -> f64 { pattern.len() as f64 }
/// }
///
/// let (alphabet, rows) = Sequences::from_chars(["ab", "ba", "bab", "bcab", "bacb"]);
/// let builder = IsctBuilder::new(ByLength, RiskRatio, Longer);
/// let built = builder.cluster(&rows, 2, None, &Context::default())?;
/// let rules = built.tree.rules(&alphabet, |cluster| format!("cluster {cluster}"));
/// assert_eq!(rules, "if b … a … b: cluster 0 (3 rows)\nelse: cluster 1 (2 rows)\n");
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct IsctBuilder<G, S, T> {
    /// Gives the provisional clusters. It gets distinct rows of positive weight, in order.
    pub guide: G,
    /// Rates the candidates.
    pub score: S,
    /// Among equal candidates, the one most similar on average to its positive cluster wins; then
    /// the shorter, then the first by symbols.
    pub tie_break: T,
    /// Whether the guide runs again in each round (the default), or only once.
    pub boosted: bool,
    /// Whether the best pattern is lengthened (the default), a step that the paper lacks.
    pub lengthened: bool,
    /// The candidates from each cluster; 512 by default.
    pub patterns: usize,
    /// Fewer rows than this, by weight, are not split; 5 by default.
    pub min_rows: f64,
}

impl<G, S, T> IsctBuilder<G, S, T> {
    /// A builder with the default settings.
    pub fn new(guide: G, score: S, tie_break: T) -> Self {
        Self {
            guide,
            score,
            tie_break,
            boosted: true,
            lengthened: true,
            patterns: 512,
            min_rows: 5.0,
        }
    }

    /// The context that the guide gets in a round. Rounds count from 0.
    pub fn context_of(&self, round: usize, context: &Context) -> Context {
        context.derive("isct round", round).silent()
    }
}

/// The rows that no leaf has taken yet.
struct Rest {
    /// The place of each among all the distinct rows.
    places: Vec<usize>,
    /// Labelled with the guide's clusters.
    data: Examples,
}

impl Rest {
    fn select(&self, kept: &[usize]) -> Self {
        Self { places: labels::select(&self.places, kept), data: self.data.select(kept) }
    }

    fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.select(&(0..self.data.rows.len()).filter(|&row| keep(row)).collect::<Vec<_>>())
    }

    fn leaf(&self) -> Node {
        Node::leaf(vec![self.data.total()])
    }

    /// Those of `rows` that hold `pattern`.
    fn holding(&self, pattern: &[Symbol], rows: &[usize]) -> Vec<usize> {
        let rows = rows.par_iter().with_min_len(256).copied();
        rows.filter(|&row| Gaps::ANY.matches(pattern, &self.data.rows[row])).collect()
    }
}

/// The frequent patterns of the last round's clusters, by their places. Clear clusters come again.
type Mined = BTreeMap<Vec<usize>, Sequences>;

/// A candidate as a split.
#[derive(Clone, Copy)]
struct Rating {
    candidate: usize,
    score: f64,
    positive: usize,
}

impl<G: Clusterer<Sequences>, S: SplitScore, T: Similarity> Clusterer<Sequences>
    for IsctBuilder<G, S, T>
{
    type Output = BuiltTree;

    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<BuiltTree> {
        let data = Examples::unlabelled(rows, weights)?;
        let mut rest = Rest { places: (0..data.rows.len()).collect(), data };
        if !(1..=rest.data.rows.len()).contains(&k) {
            let most = rest.data.rows.len();
            let reason = format!("it must be from 1 to the number of distinct rows, {most}");
            return Err(Error::parameter("k", reason));
        }

        let stage = context.stage("building the tree", k - 1);
        let (mut nodes, mut shortfall, mut mined) = (vec![rest.leaf()], None, Mined::new());
        for round in 0..k - 1 {
            let context = self.context_of(round, context);
            let test = match self.next_split(&mut rest, &mut mined, round, k - round, &context)? {
                Ok(pattern) => Test::Gapped(pattern),
                Err(reason) => {
                    shortfall = Some(format!("the tree has {} of {k} leaves: {reason}", round + 1));
                    break;
                }
            };
            let hits: Vec<bool> =
                rest.data.rows.par_iter().with_max_len(1024).map(|row| test.matches(row)).collect();
            let yes = nodes.len();
            nodes[yes - 1].split = Some(Split { test, yes, no: yes + 1 });
            nodes.push(rest.filter(|row| hits[row]).leaf());
            rest = rest.filter(|row| !hits[row]);
            nodes.push(rest.leaf());
            stage.advance(1)?;
        }
        let tree = PatternTree { nodes, numbering: rows.numbering().clone() }.leaves_as_clusters();
        Ok(BuiltTree { labels: tree.labels_of(rows), tree, shortfall })
    }
}

impl<G: Clusterer<Sequences>, S: SplitScore, T: Similarity> IsctBuilder<G, S, T> {
    /// The pattern that splits `rest`, or why there is none.
    fn next_split(
        &self,
        rest: &mut Rest,
        mined: &mut Mined,
        round: usize,
        k: usize,
        context: &Context,
    ) -> Result<Result<Vec<Symbol>, String>> {
        if rest.data.rows.len() == 1 {
            return Ok(Err("the remaining rows are all equal".into()));
        }
        if rest.data.total() < self.min_rows {
            return Ok(Err(format!("fewer than {} rows remain", self.min_rows)));
        }
        if self.boosted || round == 0 {
            let mut k = k.min(rest.data.rows.len());
            rest.data.labels = loop {
                match self.guide.cluster(&rest.data.rows, k, Some(&rest.data.weights), context) {
                    Ok(partition) => break partition.labels().to_vec(),
                    // Distinct rows can look alike to the guide, and two clusters are enough.
                    Err(Error::Data(_) | Error::Parameter { name: "k", .. }) if k > 2 => {
                        k = k.div_ceil(2);
                    }
                    Err(error @ (Error::Data(_) | Error::Parameter { name: "k", .. }))
                        if round > 0 =>
                    {
                        return Ok(Err(format!("the guide cannot split the rest ({error})")));
                    }
                    Err(error) => return Err(error),
                }
            };
            Error::check_len(
                "labels from the guide",
                rest.data.labels.len(),
                rest.data.rows.len(),
            )?;
            labels::check(&rest.data.labels, rest.data.rows.len())?;
            rest.data.classes = labels::count(&rest.data.labels);
        }
        if rest.data.labels.iter().all(|&cluster| cluster == rest.data.labels[0]) {
            return Ok(Err("the guide puts the remaining rows in one cluster".into()));
        }
        Ok(self.best_pattern(rest, mined, context)?.ok_or_else(|| {
            format!(
                "each cluster's {} most frequent patterns are in every row left, or score NaN",
                self.patterns
            )
        }))
    }

    fn best_pattern(
        &self,
        rest: &Rest,
        mined: &mut Mined,
        context: &Context,
    ) -> Result<Option<Vec<Symbol>>> {
        let members = labels::members(&rest.data.labels);
        let clusters: Vec<Rest> = members.iter().map(|rows| rest.select(rows)).collect();
        let mine = |Rest { places, data: Examples { rows, weights, .. } }: &Rest| {
            let patterns = match mined.get(places) {
                Some(known) => known.clone(),
                None => Miner::top(self.patterns).mine(rows, Some(weights), context)?.sequences,
            };
            Ok((places.clone(), patterns))
        };
        *mined = clusters.par_iter().with_max_len(1).map(mine).collect::<Result<_>>()?;
        let candidates: Sequences = mined.values().flat_map(Sequences::iter).collect();
        let candidates = Distinct::new(&candidates, None)?.rows;

        let sizes = rest.data.sizes();
        let ratings = map_matches(
            &candidates,
            Gaps::ANY,
            Database::new(&rest.data.rows, None),
            context,
            |number, rows| self.rate(number, rows, rest, &sizes),
        )?;
        let ratings = ratings.into_iter().flatten().collect();
        let Some(mut best) = self.winner(ratings, &candidates, &clusters, context)? else {
            return Ok(None);
        };

        let mut pattern = candidates[best.candidate].to_vec();
        if !self.lengthened {
            return Ok(Some(pattern));
        }

        // A longer pattern in the same rows of the cluster is as frequent there. The miner cuts such
        // ties off by length, which on its own would leave a long motif's rule open to chance hits.
        let mut hits: Vec<usize> = (0..rest.data.rows.len()).collect();
        loop {
            hits = rest.holding(&pattern, &hits);
            let own: Vec<&[Symbol]> =
                (hits.iter().filter(|&&row| rest.data.labels[row] == best.positive))
                    .map(|&row| &rest.data.rows[row])
                    .collect();
            if own.len() == hits.len() {
                break;
            }
            let longer = insertions(&pattern, &own);
            let ratings = (longer.par_iter().with_max_len(1).enumerate())
                .filter_map(|(number, new)| {
                    self.rate(number, &rest.holding(new, &hits), rest, &sizes)
                })
                .filter(|new| new.positive == best.positive && new.score > best.score)
                .collect();
            let Some(better) = self.winner(ratings, &longer, &clusters, context)? else { break };
            (best, pattern) = (better, longer[better.candidate].to_vec());
        }
        Ok(Some(pattern))
    }

    /// Rates the candidate that these `rows` hold, if it splits the rest.
    fn rate(&self, candidate: usize, rows: &[usize], rest: &Rest, sizes: &[f64]) -> Option<Rating> {
        let mut hits = vec![0.0; sizes.len()];
        rows.iter().for_each(|&row| hits[rest.data.labels[row]] += rest.data.weights[row]);
        let score = self.score.score(&hits, sizes);
        let splits = rows.len() < rest.data.rows.len() && !score.is_nan();
        splits.then(|| Rating { candidate, score, positive: positive_label(&hits, sizes) })
    }

    fn winner(
        &self,
        mut tied: Vec<Rating>,
        candidates: &Sequences,
        clusters: &[Rest],
        context: &Context,
    ) -> Result<Option<Rating>> {
        let best = tied.iter().map(|rating| rating.score).fold(f64::NEG_INFINITY, f64::max);
        tied.retain(|rating| rating.score == best);
        if let [only] = tied[..] {
            return Ok(Some(only));
        }
        tied.sort_by_key(|rating| rating.positive);

        let mut finalists = Vec::new();
        for same_cluster in tied.chunk_by(|a, b| a.positive == b.positive) {
            let Examples { rows, weights, .. } = &clusters[same_cluster[0].positive].data;
            let size: f64 = weights.iter().sum();
            let patterns: Sequences =
                same_cluster.iter().map(|rating| &candidates[rating.candidate]).collect();
            let table = pairwise::scores(&self.tie_break, &patterns, rows, context)?;
            for (rating, column) in same_cluster.iter().zip(table.columns()) {
                let weighted = column.iter().zip(weights).map(|(&s, w)| f64::from(s) * w);
                finalists.push((
                    weighted.sum::<f64>() / size,
                    &candidates[rating.candidate],
                    *rating,
                ));
            }
        }
        let winner = finalists.into_iter().min_by(|(a_mean, a, _), (b_mean, b, _)| {
            b_mean.total_cmp(a_mean).then((a.len(), a).cmp(&(b.len(), b)))
        });
        Ok(winner.map(|(.., rating)| rating))
    }
}

/// The ways to put one more symbol in `pattern` so that all `rows` still hold it.
fn insertions(pattern: &[Symbol], rows: &[&[Symbol]]) -> Sequences {
    let mut symbols =
        rows.iter().min_by_key(|row| row.len()).map_or(Vec::new(), |row| row.to_vec());
    symbols.sort_unstable();
    symbols.dedup();
    let at = |place: usize| {
        let (before, after) = pattern.split_at(place);
        (symbols.iter().filter(move |&symbol| before.last() != Some(symbol)))
            .map(move |&symbol| [before, &[symbol], after].concat())
            .filter(|longer| rows.iter().all(|row| Gaps::ANY.matches(longer, row)))
    };
    let longer: Vec<_> = (0..=pattern.len()).into_par_iter().flat_map_iter(at).collect();
    longer.iter().collect()
}

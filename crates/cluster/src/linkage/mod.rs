//! Agglomerative clustering.

mod dendrogram;
mod edges;
mod export;
mod merging;
mod separation;
mod spanning;
mod triangle;

use std::fmt;
use std::str::FromStr;

pub use dendrogram::{Dendrogram, Merge};
pub use export::DendrogramNode;
pub use separation::{Groups, Separation};
use seqlore_core::{Clusterer, Condensed, Context, Error, Partition, Result};
use serde::{Deserialize, Serialize};

use crate::checks;
use triangle::Triangle;

/// Agglomerative clustering: the two closest clusters merge, until one is left.
///
/// Among equally close pairs, the one that holds the earliest row merges first, with the partner
/// that holds the earliest row. Single linkage orders its ties in the same way by the two rows
/// that touch. Distances between clusters are compared as `f32`.
///
/// A row of weight 3 acts as three copies of it; one of weight 0 joins its nearest row that has
/// weight, and changes nothing else. R's `members` are [another convention](Self::members_as_counts).
///
/// It merges mutual nearest neighbours (Murtagh, 1983), many at a time and on all threads, in
/// O(n²) time however many distances tie. Single linkage takes O(n² log n) at worst. The work is
/// done inside the matrix, with scratch space of typically a tenth of its size.
///
/// ```
/// use seqlore_cluster::{Condensed, Context, Linkage};
///
/// let places = [0.0f32, 1.0, 10.0, 12.0];
/// let distances = Condensed::from_fn(4, |i, j| places[j] - places[i])?;
/// let dendrogram = Linkage::Average.fit(distances, None, &Context::default())?;
/// assert_eq!(dendrogram.cut(2)?, [0, 0, 1, 1]);
/// assert_eq!(dendrogram.merges()[2].height, 10.5);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Linkage {
    /// `ward`: the least growth in the sum of squares, as SciPy's `ward` and R's `ward.D2`.
    #[default]
    Ward,
    /// `ward.D`: Ward's update on distances that are not squared first, as R's `ward.D`.
    WardD,
    /// `average`: the mean distance between the rows of two clusters (UPGMA).
    Average,
    /// `complete`: their greatest distance.
    Complete,
    /// `single`: their least distance.
    Single,
}

impl Linkage {
    /// Every linkage.
    pub const ALL: &[Self] =
        &[Self::Ward, Self::WardD, Self::Average, Self::Complete, Self::Single];

    /// Builds the whole dendrogram, using `distances` as its work space.
    pub fn fit(
        self,
        distances: Condensed,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Dendrogram> {
        self.fit_in(distances, None, weights, context)
    }

    /// [`fit`](Self::fit) on a copy of `distances`, which is made during the first pass.
    pub fn fit_copy(
        self,
        distances: &Condensed,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Dendrogram> {
        if self == Self::Single {
            return self.fit(distances.clone(), weights, context);
        }
        self.fit_in(Condensed::zeros(distances.len(), context)?, Some(distances), weights, context)
    }

    /// The distances on which this linkage gives the tree of R's `hclust(d, members = weights)`.
    ///
    /// To [`fit`](Self::fit), a weight is a count of copies of a row. To R, the row is a cluster of
    /// so many members, and `d` is already Ward's cost between clusters. The other linkages do not
    /// differ. Where a row here stands for several equal rows there, give their number in `copies`.
    ///
    /// ```
    /// use seqlore_cluster::{Condensed, Context, Linkage};
    ///
    /// let (distances, weights) = (Condensed::from_vec(2, vec![6.0])?, [3.0, 3.0]);
    /// let height = |distances| {
    ///     let tree = Linkage::WardD.fit(distances, Some(&weights), &Context::default());
    ///     tree.map(|tree| tree.merges()[0].height)
    /// };
    /// assert_eq!(height(distances.clone())?, 18.0);
    /// assert_eq!(height(Linkage::WardD.members_as_counts(distances, &weights, None)?)?, 6.0);
    /// # Ok::<(), seqlore_cluster::Error>(())
    /// ```
    pub fn members_as_counts(
        self,
        mut distances: Condensed,
        weights: &[f64],
        copies: Option<&[usize]>,
    ) -> Result<Condensed> {
        checks::weights_of(Some(weights), distances.len())?;
        copies.map_or(Ok(()), |copies| Error::check_len("copies", copies.len(), weights.len()))?;
        if !matches!(self, Self::Ward | Self::WardD) {
            return Ok(distances);
        }
        let per_weight = |row: usize| copies.map_or(1.0, |all| all[row] as f64) / weights[row];
        for (row, later) in distances.rows_mut().into_iter().enumerate() {
            for (other, distance) in (row + 1..).zip(later) {
                let factor = (per_weight(row) + per_weight(other)) / 2.0;
                // A row without weight only joins its nearest, and keeps its distances.
                if factor.is_finite() {
                    let factor = if self == Self::Ward { factor.sqrt() } else { factor };
                    *distance = (factor * f64::from(*distance)) as f32;
                }
            }
        }
        Ok(distances)
    }

    /// `distances` is the work space, which is still to be filled if there is a `source`.
    fn fit_in(
        self,
        mut distances: Condensed,
        source: Option<&Condensed>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Dendrogram> {
        let weights = checks::weights_of(weights, distances.len())?;
        let fixed = edges::of_weightless(source.unwrap_or(&distances), &weights);
        let stage = context.stage("merging clusters", weights.len() - fixed.len() - 1);
        let triangle = Triangle(distances.rows_mut());
        let edges = match self {
            Self::Single => spanning::edges(triangle, &weights, &stage)?,
            _ => merging::edges(self, triangle, source, &weights, &stage)?,
        };
        Ok(edges::to_dendrogram(&fixed, edges, self == Self::Ward))
    }
}

impl fmt::Display for Linkage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Ward => "ward",
            Self::WardD => "ward.D",
            Self::Average => "average",
            Self::Complete => "complete",
            Self::Single => "single",
        })
    }
}

impl FromStr for Linkage {
    type Err = Error;

    /// Reads the names that `Display` gives, and `ward.D2`, in any letter case.
    fn from_str(name: &str) -> Result<Self> {
        let known =
            Self::ALL.iter().copied().find(|one| one.to_string().eq_ignore_ascii_case(name));
        known
            .or(name.eq_ignore_ascii_case("ward.D2").then_some(Self::Ward))
            .ok_or_else(|| Error::unknown_name("linkage", name, Self::ALL))
    }
}

/// A dendrogram and one cut of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hierarchy {
    /// The cluster of each row.
    pub labels: Vec<usize>,
    /// Every merge.
    pub dendrogram: Dendrogram,
}

impl Partition for Hierarchy {
    fn labels(&self) -> &[usize] {
        &self.labels
    }
}

/// This copies the matrix, which [`Linkage::fit`] does not.
impl Clusterer<Condensed> for Linkage {
    type Output = Hierarchy;

    fn cluster(
        &self,
        distances: &Condensed,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Hierarchy> {
        let dendrogram = self.fit_copy(distances, weights, context)?;
        Ok(Hierarchy { labels: dendrogram.cut(k)?, dendrogram })
    }
}

//! The flags that choose a clustering method.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::ValueEnum;
use seqlore::cluster::{KMedoids, Linkage};
use seqlore::clustering::{ByDistance, Grouping, Guide, Isct, Method, NTreeClus, Projection, Tree};
use seqlore::forest::{Encoding, ForestEncoder};
use seqlore::kernels::AnyMeasure;
use seqlore::mining::scores;
use seqlore::segment::vectors::VectorDistance;
use seqlore::{Alphabet, SplitScore};

use crate::measure::MeasureArgs;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    /// Fuses several views of the sequences
    Auto,
    /// A small tree of patterns, fitted to auto's clusters
    Tree,
    /// Leaf counts of a forest that predicts each token from those before it
    Ntreeclus,
    /// Interpretable Sequence Clustering: one pattern for each cluster
    Isct,
    /// Ward's linkage on --measure, as SciPy's ward and R's ward.D2
    Ward,
    /// As R's ward.D
    #[value(name = "ward.D", alias = "ward.d")]
    WardD,
    /// Average linkage on --measure
    Average,
    /// Complete linkage on --measure
    Complete,
    /// Single linkage on --measure
    Single,
    /// k-medoids on --measure
    Pam,
}

#[derive(Clone, Copy, ValueEnum)]
enum Score {
    RiskRatio,
    SupportRatio,
    Gini,
    Information,
}

#[derive(clap::Args)]
#[command(next_help_heading = "nTreeClus")]
pub(crate) struct ForestArgs {
    /// Tokens from which the next is predicted [default: the root of the mean length]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Trees in the forest; 1 is a single decision tree [default: 10]
    #[arg(long, value_name = "N")]
    trees: Option<usize>,
    /// Let tests ask where a window starts
    #[arg(long)]
    position: bool,
    /// Count every node on the way to a leaf
    #[arg(long)]
    path_encoding: bool,
}

impl ForestArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.window.is_some() || self.trees.is_some() || self.position || self.path_encoding
    }

    pub(crate) fn encoder(&self) -> ForestEncoder {
        let default = ForestEncoder::default();
        ForestEncoder {
            window: self.window,
            trees: self.trees.unwrap_or(default.trees),
            position: self.position,
            encoding: if self.path_encoding { Encoding::Path } else { Encoding::Leaf },
            ..default
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct ClustererArgs {
    /// The method [default: auto; ward with --measure; ntreeclus with its flags]
    #[arg(long)]
    method: Option<Name>,
    /// For tree: allow N leaves, so that a cluster can have several rules [default: k]
    #[arg(long, value_name = "N")]
    leaves: Option<usize>,
    /// For pam: start from Ward's clusters
    #[arg(long)]
    from_ward: bool,
    #[command(flatten)]
    measure: MeasureArgs,
    #[command(flatten)]
    forest: ForestArgs,
    /// How counts are compared: cosine, manhattan or euclidean [default: cosine]
    #[arg(long, value_name = "D", help_heading = "nTreeClus")]
    compare: Option<VectorDistance>,
    /// Another method to give the provisional clusters [default: a random projection]
    #[arg(long, value_name = "METHOD", help_heading = "ISCT", hide_possible_values = true)]
    guide: Option<Name>,
    /// How patterns are rated [default: risk-ratio]
    #[arg(long, help_heading = "ISCT")]
    score: Option<Score>,
    /// Keep the first provisional clusters instead of finding them again in each round
    #[arg(long, help_heading = "ISCT")]
    direct: bool,
    /// Split on the best mined pattern as it is, as the paper does
    #[arg(long, help_heading = "ISCT")]
    no_lengthening: bool,
}

impl ClustererArgs {
    fn chosen(&self) -> Name {
        self.method.unwrap_or(if self.measure.is_given() {
            Name::Ward
        } else if self.forest.is_given() {
            Name::Ntreeclus
        } else {
            Name::Auto
        })
    }

    /// The method's name on the command line.
    pub(crate) fn name(&self) -> String {
        name_of(self.chosen())
    }

    /// Files that the flags read.
    pub(crate) fn inputs(&self) -> Option<&Path> {
        self.measure.costs()
    }

    /// Refuses a flag that the method would ignore.
    pub(crate) fn check(&self) -> Result<()> {
        let uses = |name| self.chosen() == name || self.guide == Some(name);
        let uses_measure =
            [self.chosen()].into_iter().chain(self.guide).any(|name| self.grouping(name).is_some());
        let is_isct = self.chosen() == Name::Isct;
        let flags = [
            (
                "--measure",
                self.measure.is_given(),
                uses_measure,
                "ward, average, pam or another linkage",
            ),
            (
                "--window, --trees, --position or --path-encoding",
                self.forest.is_given(),
                uses(Name::Ntreeclus),
                "ntreeclus",
            ),
            ("--compare", self.compare.is_some(), uses(Name::Ntreeclus), "ntreeclus"),
            ("--leaves", self.leaves.is_some(), uses(Name::Tree), "tree"),
            ("--from-ward", self.from_ward, uses(Name::Pam), "pam"),
            (
                "--guide, --score, --direct or --no-lengthening",
                self.guide.is_some() || self.score.is_some() || self.direct || self.no_lengthening,
                is_isct,
                "isct",
            ),
        ];
        match flags.into_iter().find(|&(_, given, used, _)| given && !used) {
            Some((flag, _, _, owner)) => {
                bail!("{flag} has no effect on --method {}; use --method {owner}", self.name())
            }
            None if self.guide == Some(Name::Isct) => bail!("isct cannot be its own --guide"),
            None => Ok(()),
        }
    }

    /// Whether the method ends in a dendrogram.
    pub(crate) fn makes_dendrogram(&self) -> bool {
        let name = self.chosen();
        name == Name::Ntreeclus || matches!(self.grouping(name), Some(Grouping::Linkage(_)))
    }

    /// Whether the method ends in a tree of patterns.
    pub(crate) fn makes_tree(&self) -> bool {
        matches!(self.chosen(), Name::Tree | Name::Isct)
    }

    fn grouping(&self, name: Name) -> Option<Grouping> {
        if name == Name::Pam {
            return Some(Grouping::Medoids(if self.from_ward {
                KMedoids::FromWard
            } else {
                KMedoids::default()
            }));
        }
        name_of(name).parse::<Linkage>().ok().map(Grouping::Linkage)
    }

    pub(crate) fn method(&self, alphabet: &mut Alphabet) -> Result<Method> {
        self.build(self.chosen(), alphabet)
    }

    fn build(&self, name: Name, alphabet: &mut Alphabet) -> Result<Method> {
        Ok(match name {
            Name::Auto => Method::default(),
            Name::Tree => Method::Tree(Tree { leaves: self.leaves, ..Tree::default() }),
            Name::Ntreeclus => Method::NTreeClus(NTreeClus {
                encoder: self.forest.encoder(),
                distance: self.compare.unwrap_or_default(),
                ..NTreeClus::default()
            }),
            Name::Isct => {
                let score: Arc<dyn SplitScore> = match self.score.unwrap_or(Score::RiskRatio) {
                    Score::RiskRatio => Arc::new(scores::RiskRatio),
                    Score::SupportRatio => Arc::new(scores::SupportRatio),
                    Score::Gini => Arc::new(scores::Gini),
                    Score::Information => Arc::new(scores::InformationGain),
                };
                let mut isct = match self.guide {
                    Some(guide) => Isct::new(Guide(self.build(guide, alphabet)?), score),
                    None => Isct::new(Projection::default(), score),
                };
                isct.builder.boosted = !self.direct;
                isct.builder.lengthened = !self.no_lengthening;
                Method::Isct(isct)
            }
            _ => {
                let measure = self.measure.measure(AnyMeasure::Lcs, alphabet)?;
                Method::ByDistance(ByDistance::new(
                    measure,
                    self.grouping(name).unwrap_or_default(),
                ))
            }
        })
    }
}

fn name_of(name: Name) -> String {
    name.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

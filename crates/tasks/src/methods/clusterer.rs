//! The clustering methods.

use std::sync::Arc;

use seqlore::cluster::{KMedoids, Linkage};
use seqlore::clustering::{
    Auto, ByDistance, Grouping, Guide, Isct, Method, NTreeClus, Projection, Tree,
};
use seqlore::forest::{Encoding, ForestEncoder};
use seqlore::io::Layout;
use seqlore::kernels::{AnyMeasure, OnBothStrands};
use seqlore::mining::scores;
use seqlore::search::{ByIdentity, EitherStrand, Identity};
use seqlore::segment::vectors::VectorDistance;
use seqlore::{Alphabet, Error, Result, SplitScore};

use super::strands::{either_strand, has_both_strands, identity_for, refuse_both_strands};
use super::{MeasureOptions, component, nucleotides_of};
use crate::options::{Usage, names, options, resolve};
use crate::{Group, Options, Settings};

const NTREECLUS: Group = Group::headed("nTreeClus");
const ISCT: Group = Group::headed("ISCT");

/// The identity at which reads of marker genes are usually grouped.
const IDENTITY: f64 = 0.97;

names! {
    /// A clustering method.
    pub enum ClustererName {
        /// Weighs several views of the sequences.
        Auto = "auto",
        /// A small tree of patterns, fitted to auto's clusters.
        Tree = "tree",
        /// Leaf counts of a forest that predicts each token from those before it.
        NTreeClus = "ntreeclus",
        /// Interpretable Sequence Clustering: one pattern for each cluster.
        Isct = "isct",
        /// Ward's linkage on `measure`, as SciPy's ward and R's ward.D2; a weight counts copies.
        Ward = "ward",
        /// Ward's update on unsquared distances, as R's ward.D; a weight counts copies.
        WardD = "ward.D",
        /// Average linkage on `measure`.
        Average = "average",
        /// Complete linkage on `measure`.
        Complete = "complete",
        /// Single linkage on `measure`.
        Single = "single",
        /// k-medoids on `measure`.
        Pam = "pam",
        /// Every row within `identity` of its cluster's representative.
        Identity = "identity",
    }
}

names! {
    /// How ISCT rates a pattern.
    pub enum ScoreName {
        /// The risk ratio of the authors' program.
        RiskRatio = "risk-ratio",
        /// The paper's equation.
        SupportRatio = "support-ratio",
        /// The fall in Gini impurity.
        Gini = "gini",
        /// The information gain.
        Information = "information",
    }
}

options! {
    /// A clustering method by name, with its options.
    pub struct ClustererOptions in Group::MAIN {
        /// The method.
        method: Option<ClustererName> = default("auto; ward with `measure`; identity or ntreeclus with their options"),
        /// Keep every row at this identity or more with its representative: 1 − edits / the longer length.
        identity: Option<f64> = default(format!("{IDENTITY} for the method identity")),
        /// For tree: allow so many leaves, so that a cluster can have several rules.
        leaves: Option<usize> = default("k"),
        /// For pam: start from Ward's clusters.
        from_ward: bool,
        /// For ntreeclus: how its counts are compared.
        compare: Option<String> =
            placeholder("D").one_of(VectorDistance::ALL.iter().map(|it| it.name())).default(VectorDistance::default()),
    } with {
        /// For the linkages and pam.
        measure: MeasureOptions,
        /// For ntreeclus.
        forest: ForestOptions,
        /// For isct.
        isct: IsctOptions,
    }
}

options! {
    /// The options of nTreeClus's forest.
    pub struct ForestOptions in NTREECLUS {
        /// Tokens from which the next is predicted.
        window: Option<usize> = default("the root of the mean length"),
        /// Trees in the forest; 1 is a single decision tree.
        trees: Option<usize> = default(ForestEncoder::default().trees),
        /// Let tests ask where a window starts.
        position: bool,
        /// Count every node on the way to a leaf.
        path_encoding: bool,
    }
}

options! {
    /// The options of ISCT.
    pub struct IsctOptions in ISCT {
        /// Another `method` to give the provisional clusters.
        guide: Option<ClustererName> = placeholder("METHOD").one_of([]).default("a random projection"),
        /// How patterns are rated.
        score: Option<ScoreName> = default(ScoreName::RiskRatio.name()),
        /// Keep the first provisional clusters instead of finding them again in each round.
        direct: bool,
        /// Split on the best mined pattern as it is, as the paper does.
        no_lengthening: bool,
    }
}

impl ForestOptions {
    pub(super) fn is_given(&self) -> bool {
        !self.given().is_empty()
    }

    pub(super) fn build(&self, usage: &mut Usage) -> ForestEncoder {
        let default = ForestEncoder::default();
        let counts_paths = usage.switch("path_encoding", self.path_encoding);
        ForestEncoder {
            window: usage.optional("window", &self.window),
            trees: usage.or("trees", &self.trees, default.trees),
            position: usage.switch("position", self.position),
            encoding: if counts_paths { Encoding::Path } else { Encoding::Leaf },
            ..default
        }
    }
}

impl ClustererOptions {
    /// The method that is named, or that the other options imply.
    pub fn name(&self) -> ClustererName {
        match self.method {
            Some(name) => name,
            None if self.identity.is_some() => ClustererName::Identity,
            None if self.measure.is_given() => ClustererName::Ward,
            None if self.forest.is_given() => ClustererName::NTreeClus,
            None => ClustererName::Auto,
        }
    }

    /// The least identity of a row with its representative, if the method goes by that.
    pub fn threshold(&self) -> Option<f64> {
        (self.name() == ClustererName::Identity).then(|| self.identity.unwrap_or(IDENTITY))
    }

    /// The method, and its settings with their defaults. It fails if an option would be ignored. A
    /// table of costs adds its other states to `alphabet`.
    pub fn resolve(&self, alphabet: &mut Alphabet) -> Result<(Method, Settings)> {
        let all = ClustererName::ALL.iter().copied();
        resolve(self, ("method", self.name()), all, |name, usage| self.build(name, alphabet, usage))
    }

    /// As [`resolve`](Self::resolve), for input of this `layout`, which tells whether the tokens are
    /// nucleotides and on which strands they lie. `alphabet` may gain the bases that it lacks.
    pub fn resolve_for(
        &self,
        layout: &Layout,
        alphabet: &mut Alphabet,
    ) -> Result<(Method, Settings)> {
        let (method, settings) = self.resolve(alphabet)?;
        let method = match method {
            Method::Auto(_) => {
                Method::Auto(Auto::for_nucleotides(nucleotides_of(layout, alphabet)))
            }
            Method::ByIdentity(ByIdentity { threshold, .. }) => {
                Method::ByIdentity(ByIdentity::new(identity_for(layout, alphabet), threshold))
            }
            Method::ByDistance(ByDistance { measure, grouping }) if has_both_strands(layout) => {
                Method::OnBothStrands(ByDistance::new(
                    OnBothStrands::new(measure, alphabet),
                    grouping,
                ))
            }
            Method::Isct(_) => {
                // Both strands together hold every one of its short patterns with gaps.
                refuse_both_strands(layout, "isct")?;
                method
            }
            Method::NTreeClus(_) | Method::Tree(_)
                if let Some(nucleotides) = either_strand(layout, alphabet) =>
            {
                Method::EitherStrand(EitherStrand::new(method, nucleotides))
            }
            method => method,
        };
        Ok((method, settings))
    }

    fn build(
        &self,
        name: ClustererName,
        alphabet: &mut Alphabet,
        usage: &mut Usage,
    ) -> Result<Method> {
        let grouping = match name {
            ClustererName::Auto => return Ok(Method::default()),
            ClustererName::Tree => {
                let leaves = usage.optional("leaves", &self.leaves);
                return Ok(Method::Tree(Tree { leaves, ..Tree::default() }));
            }
            ClustererName::NTreeClus => {
                let default = NTreeClus::default();
                let encoder = self.forest.build(usage);
                let distance = usage.or("compare", &self.compare, default.distance.to_string());
                let distance = component("compare", &distance)?;
                return Ok(Method::NTreeClus(NTreeClus { encoder, distance, ..default }));
            }
            ClustererName::Isct => return self.build_isct(alphabet, usage).map(Method::Isct),
            ClustererName::Identity => {
                let threshold = usage.or("identity", &self.identity, IDENTITY);
                Identity::radius(threshold)?;
                return Ok(Method::ByIdentity(ByIdentity::new(Identity::default(), threshold)));
            }
            ClustererName::Ward => Grouping::Linkage(Linkage::Ward),
            ClustererName::WardD => Grouping::Linkage(Linkage::WardD),
            ClustererName::Average => Grouping::Linkage(Linkage::Average),
            ClustererName::Complete => Grouping::Linkage(Linkage::Complete),
            ClustererName::Single => Grouping::Linkage(Linkage::Single),
            ClustererName::Pam => match usage.switch("from_ward", self.from_ward) {
                true => Grouping::Medoids(KMedoids::FromWard),
                false => Grouping::Medoids(KMedoids::default()),
            },
        };
        let measure = self.measure.build(&AnyMeasure::Lcs, alphabet, usage)?;
        Ok(Method::ByDistance(ByDistance::new(measure, grouping)))
    }

    fn build_isct(&self, alphabet: &mut Alphabet, usage: &mut Usage) -> Result<Isct> {
        let score: Arc<dyn SplitScore> =
            match usage.or("score", &self.isct.score, ScoreName::RiskRatio) {
                ScoreName::RiskRatio => Arc::new(scores::RiskRatio),
                ScoreName::SupportRatio => Arc::new(scores::SupportRatio),
                ScoreName::Gini => Arc::new(scores::Gini),
                ScoreName::Information => Arc::new(scores::InformationGain),
            };
        let mut isct = match usage.optional("guide", &self.isct.guide) {
            Some(ClustererName::Isct) => {
                return Err(Error::parameter("guide", "isct cannot guide itself"));
            }
            Some(ClustererName::Identity) => {
                return Err(Error::parameter("guide", "identity cannot be asked for k clusters"));
            }
            Some(guide) => Isct::new(Guide(self.build(guide, alphabet, usage)?), score),
            None => Isct::new(Projection::default(), score),
        };
        isct.builder.boosted = !usage.switch("direct", self.isct.direct);
        isct.builder.lengthened = !usage.switch("no_lengthening", self.isct.no_lengthening);
        Ok(isct)
    }
}

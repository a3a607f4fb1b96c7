//! `cargo xtask reproduce`: runs the three papers' experiments through the public API, and prints
//! our figures beside theirs. `docs/reproduction.md` holds the results.

mod choose_k;
mod clusterers;
mod data;
mod folds;
mod isct;
mod published;
mod real_data;
mod reference;
mod report;
mod sensitivity;
mod simulations;
mod study;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use self::study::Study;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// The tables to make [default: all, or without a data folder the simulations]
    tables: Vec<Table>,
    /// The folder of public data
    #[arg(long, env = "SEQLORE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// Only this benchmark set; may be repeated
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(data::SETS))]
    set: Vec<String>,
    /// Only this method, by its name in the tables; may be repeated
    #[arg(long, value_name = "NAME")]
    method: Vec<String>,
    /// Run at most this many of each experiment's repeats [default: as many as its paper]
    #[arg(long, value_name = "N")]
    repeats: Option<NonZeroUsize>,
    /// Keep each finished repeat here, and use all that are here. Empty it when the code changes
    #[arg(long, value_name = "DIR")]
    results: Option<PathBuf>,
    /// One repeat of the main methods on the simulations and a few small sets, as in CI
    #[arg(long, conflicts_with_all = ["set", "method", "repeats", "results"])]
    quick: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Table {
    /// nTreeClus, Table 1: a pattern at any place
    Plain,
    /// nTreeClus, Table 2: a pattern with a gap
    Gapped,
    /// nTreeClus, Table 3: one pattern at two places
    Position,
    /// nTreeClus, Table 4: estimating the number of clusters
    ChooseK,
    /// nTreeClus, Table 5: rows of varying lengths
    Varying,
    /// nTreeClus, section 3.3: ARI against the window
    Window,
    /// nTreeClus, Appendix A: the default window
    DefaultWindow,
    /// nTreeClus, section 3.5: ARI against the number of clusters
    Clusters,
    /// nTreeClus, Appendix E: ARI against the number and the length of the rows
    Size,
    /// nTreeClus, Table 7
    Proteins,
    /// nTreeClus, section 3.6.1
    Coronavirus,
    /// nTreeClus, section 3.6.2
    Wages,
    /// ISCT: purity, NMI, F1, leaves and time
    Isct,
    /// ISCT: boosted against direct construction
    Boosting,
    /// ISCT: tree size against a supervised pattern tree
    TreeSize,
    /// Reference-based classification, Tables III and IV
    Accuracy,
    /// Reference-based classification, Table V
    Similarities,
}

impl Table {
    fn uses_benchmark(self) -> bool {
        use Table::*;
        matches!(self, Isct | Boosting | TreeSize | Accuracy | Similarities)
    }

    fn needs_data(self) -> bool {
        self.uses_benchmark() || matches!(self, Self::Proteins | Self::Coronavirus | Self::Wages)
    }

    fn has_tolerance(self) -> bool {
        use Table::*;
        matches!(self, Plain | Gapped | Position | ChooseK | Varying | Isct | Accuracy)
    }

    fn make(self, study: &Study) -> Result<()> {
        match self {
            Self::Plain => simulations::plain(study),
            Self::Gapped => simulations::gapped(study),
            Self::Position => simulations::position(study),
            Self::ChooseK => choose_k::run(study),
            Self::Varying => simulations::varying(study),
            Self::Window => sensitivity::window(study),
            Self::DefaultWindow => sensitivity::default_window(study),
            Self::Clusters => sensitivity::clusters(study),
            Self::Size => sensitivity::size(study),
            Self::Proteins => real_data::proteins(study),
            Self::Coronavirus => real_data::coronavirus(study),
            Self::Wages => real_data::wages(study),
            Self::Isct => isct::quality(study),
            Self::Boosting => isct::boosting(study),
            Self::TreeSize => isct::tree_size(study),
            Self::Accuracy => reference::accuracy(study),
            Self::Similarities => reference::similarities(study),
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut tables = args.tables.clone();
    if tables.is_empty() {
        tables.extend(Table::value_variants());
        tables.retain(|table| table.has_tolerance() || !args.quick);
        if !args.set.is_empty() {
            tables.retain(|table| table.uses_benchmark());
        } else if args.data.is_none() {
            println!("Without --data, only the simulations run.\n");
            tables.retain(|table| !table.needs_data());
        }
    }
    if tables.iter().any(|table| table.needs_data()) {
        data::folder(args)?;
    }
    println!("{}", report::LEGEND);
    let study = Study::new(args);
    tables.into_iter().try_for_each(|table| table.make(&study))?;
    study.finish()
}

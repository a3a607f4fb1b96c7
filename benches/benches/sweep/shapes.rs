//! The generated inputs.

use std::fmt;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use seqlore::synth::{self, Generated, Planted};
use seqlore::{Context, Distinct, labels};
use serde::{Deserialize, Serialize};

/// The classes of every shape but [`Shape::Classes`].
pub(crate) const CLASSES: usize = 6;
pub(crate) const PLAIN_LENGTH: usize = 50;
/// Ten plain rows.
pub(crate) const TINY_TOKENS: usize = 10 * PLAIN_LENGTH;

/// A way to spend a number of tokens.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Shape {
    /// Rows of 50 tokens from 20 symbols, with a pattern of 10 for each of 6 classes.
    Plain,
    /// 18 rows.
    Long,
    /// Rows of 4 to 16 tokens.
    Short,
    /// A symbol for every third token.
    Alphabet,
    /// Two symbols.
    Binary,
    /// Twenty copies of each row.
    Duplicates,
    /// 200 classes, if there are rows enough.
    Classes,
    /// Rows of 25 tokens, and three that hold half of all tokens.
    Skewed,
}

/// What the work of a job depends on.
#[derive(Deserialize, Serialize)]
pub(crate) struct Size {
    pub(crate) tokens: usize,
    pub(crate) classes: usize,
    pub(crate) distinct_rows: usize,
    pub(crate) distinct_tokens: usize,
}

/// An input that has been written.
pub(crate) struct Input {
    pub(crate) shape: Shape,
    /// The number that was asked for.
    pub(crate) tokens: usize,
    pub(crate) size: Size,
    pub(crate) path: PathBuf,
}

impl Shape {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    /// About `tokens` tokens, the same on every call.
    pub(crate) fn generate(self, tokens: usize) -> Result<Generated> {
        let rows = tokens / PLAIN_LENGTH;
        let plain = Planted { rows, clusters: CLASSES, ..Planted::default() };
        let recipe = match self {
            Self::Plain | Self::Duplicates => plain,
            Self::Long => Planted { rows: 18, length: tokens / 18..=tokens / 18, ..plain },
            Self::Short => Planted {
                rows: tokens / 10,
                length: 4..=16,
                pattern: synth::Shape::Plain(3),
                ..plain
            },
            Self::Alphabet => Planted { symbols: tokens / 3, ..plain },
            Self::Binary => Planted { symbols: 2, ..plain },
            Self::Classes => Planted { clusters: (rows / 2).min(200), ..plain },
            Self::Skewed => Planted { length: 25..=25, ..plain },
        };
        let context = Context::default();
        let mut data = recipe.generate(&context)?;
        if self == Self::Duplicates {
            let copied: Vec<usize> = (0..rows).map(|row| row % (rows / 20).max(CLASSES)).collect();
            data.sequences = data.sequences.select(&copied);
            data.labels = labels::select(&data.labels, &copied);
        }
        if self == Self::Skewed {
            let giants =
                Planted { rows: 3, clusters: 3, length: tokens / 6..=tokens / 6, ..recipe };
            let giants = giants.generate(&context)?;
            data.sequences.extend(giants.sequences.iter());
            data.labels.extend(giants.labels);
        }
        Ok(data)
    }

    /// Writes all rows but the first `skip`. The size is that of all.
    pub(crate) fn write(self, tokens: usize, skip: usize, path: &Path) -> Result<Size> {
        let data = self.generate(tokens)?;
        let mut file = BufWriter::new(File::create(path)?);
        data.lines().skip(skip).try_for_each(|line| writeln!(file, "{line}"))?;
        file.flush()?;
        let distinct = Distinct::new(&data.sequences, None)?.rows;
        Ok(Size {
            tokens: data.sequences.token_count(),
            classes: labels::count(&data.labels),
            distinct_rows: distinct.len(),
            distinct_tokens: distinct.token_count(),
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no shape is skipped").get_name())
    }
}

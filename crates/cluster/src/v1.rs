//! The saved forms of format 1, which never change, and their migrations.

use seqlore_core::{Error, Result};
use serde::Deserialize;

use crate::profiles::Saved;

#[derive(Deserialize)]
pub(crate) struct Profiles {
    k: usize,
    tables: Vec<Table>,
}

#[derive(Deserialize)]
enum Table {
    Few(Vec<[f32; 8]>),
    Many { offsets: Vec<usize>, clusters: Vec<u32>, values: Vec<f32> },
}

impl Profiles {
    pub(crate) fn migrate(self) -> Result<Saved> {
        let blocks: Option<_> = self.tables.into_iter().map(Table::holders).collect();
        let blocks = blocks.ok_or_else(|| Error::data("a profile lies outside its table"))?;
        Ok(Saved { k: self.k, blocks })
    }
}

impl Table {
    fn holders(self) -> Option<Vec<Vec<(u32, f32)>>> {
        let mut features: Vec<Vec<(u32, f32)>> = Vec::new();
        match self {
            Self::Few(rows) => {
                features.extend(rows.into_iter().map(|row| (0..).zip(row).collect()))
            }
            Self::Many { offsets, clusters, values } => {
                for span in offsets.windows(2) {
                    let clusters = clusters.get(span[0]..span[1])?.iter().copied();
                    features.push(clusters.zip(values.get(span[0]..span[1])?.to_vec()).collect());
                }
            }
        }
        for holders in &mut features {
            holders.retain(|&(_, value)| value != 0.0);
            holders.sort_unstable_by_key(|&(cluster, _)| cluster);
        }
        Some(features)
    }
}

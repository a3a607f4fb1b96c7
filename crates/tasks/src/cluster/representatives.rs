//! The row that stands for each cluster.

use std::fmt::Write;

use seqlore::clustering::MethodModel;
use seqlore::io::Data;
use seqlore::{Context, Error, Result, Setting, message};

use super::Outcome;

/// The letters on a line of FASTA.
const LINE: usize = 80;

/// Fails unless `data` can be written as FASTA, which the front end's `option` needs.
pub fn check_fasta(data: &Data, option: &'static str) -> Result<()> {
    let is_letter = |token: &&String| match token.as_bytes() {
        [letter] => letter.is_ascii_alphabetic() || b"-.*?~".contains(letter),
        _ => false,
    };
    let Some(odd) = data.alphabet.tokens().iter().find(|token| !is_letter(token)) else {
        return Ok(());
    };
    let reason = format!(" writes FASTA, whose tokens are single letters, and {odd:?} is none");
    Err(Error::data(message!(Setting::named(option), reason)))
}

impl Outcome<'_> {
    /// Each cluster's representative or medoid as FASTA, under a header such as
    /// `>read7 cluster=1 size=75`. White space in an id becomes `_`.
    pub fn fasta(&self) -> Result<String> {
        let Data { alphabet, sequences, .. } = self.data;
        check_fasta(self.data, "representatives")?;
        let mut text = String::new();
        for cluster in &self.descriptions {
            let id =
                cluster.medoid_id.replace(|it: char| it.is_whitespace() || it.is_control(), "_");
            // Writing to a string cannot fail.
            let _ = writeln!(text, ">{id} cluster={} size={}", cluster.cluster, cluster.size);
            for line in sequences[cluster.medoid_row].chunks(LINE) {
                text += &(alphabet.join(line, "") + "\n");
            }
        }
        Ok(text)
    }

    /// For clusters by identity, each row's identity with its representative, if it has one. It
    /// compares the rows again.
    pub fn identities(&self, context: &Context) -> Result<Option<Vec<Option<f64>>>> {
        let Some(MethodModel::Representatives(model)) = &self.found.model else { return Ok(None) };
        let nearest = model.nearest(&self.data.sequences, context)?.into_iter();
        Ok(Some(nearest.map(|found| found.map(|(_, identity)| identity)).collect()))
    }
}

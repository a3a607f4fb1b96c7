//! What the input's strands mean for the methods and the named measures.

use seqlore::io::{Data, Layout, Strand};
use seqlore::kernels::{AnyMeasure, OnBothStrands};
use seqlore::search::Identity;
use seqlore::segment::Nucleotides;
use seqlore::{Alphabet, Error, Measure, Result, Setting, Similarity, message};

/// Whether the input was declared to hold reads of either strand.
pub(crate) fn has_both_strands(layout: &Layout) -> bool {
    layout.options().strand == Some(Strand::Both)
}

/// How the default methods read the input, if it is DNA or RNA. `alphabet` may gain letters that
/// later rows could use.
pub(crate) fn nucleotides_of(layout: &Layout, alphabet: &mut Alphabet) -> Option<Nucleotides> {
    let mut nucleotides = layout.has_nucleotides().then(|| Nucleotides::new(alphabet))?;
    nucleotides.both_strands = layout.options().strand != Some(Strand::Same);
    Some(nucleotides)
}

/// The identity that suits the input. `alphabet` may gain letters that later rows could use.
pub(crate) fn identity_for(layout: &Layout, alphabet: &mut Alphabet) -> Identity {
    Identity::new(nucleotides_of(layout, alphabet))
}

/// How a method that goes by the rows as they are written must read them, if both strands were
/// asked for.
pub(crate) fn either_strand(layout: &Layout, alphabet: &mut Alphabet) -> Option<Nucleotides> {
    has_both_strands(layout).then(|| Nucleotides::new(alphabet))
}

/// Fails if both strands were asked for, since `what` would take no notice.
pub(crate) fn refuse_both_strands(layout: &Layout, what: &str) -> Result<()> {
    if !has_both_strands(layout) {
        return Ok(());
    }
    let reason = format!(" has no effect on {what}, which reads each row as it is written");
    Err(Error::data(message!(Setting::to("strand", "both"), reason)))
}

/// `measure` fitted to `data`, on either strand if that was asked for, and its description.
/// `alphabet`, which starts with the data's, may gain the partners of its letters.
pub(crate) fn fit_measure(
    measure: AnyMeasure,
    data: &Data,
    alphabet: &mut Alphabet,
) -> Result<(Box<dyn Similarity>, String)> {
    let (rows, weights) = (&data.sequences, data.scaled_weights()?);
    if !has_both_strands(&data.layout) {
        return Ok((Box::new(measure.fit(rows, weights.as_deref())?), measure.to_string()));
    }
    let measure = OnBothStrands::new(measure, alphabet);
    Ok((Box::new(measure.fit(rows, weights.as_deref())?), measure.to_string()))
}

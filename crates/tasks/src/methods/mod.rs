//! Methods by name, with their options. Each is registered once, in the `build` of its family.

mod channels;
mod classifier;
mod clusterer;
mod encoder;
mod measure;
mod share;
mod strands;

pub use channels::ChannelCount;
pub use classifier::{ClassifierName, ClassifierOptions, ReferenceOptions, ThresholdOptions};
pub use clusterer::{ClustererName, ClustererOptions, ForestOptions, IsctOptions, ScoreName};
pub use encoder::{EncoderName, EncoderOptions};
pub use measure::{CostTable, MeasureOptions};
use seqlore::Error;
pub use share::Share;
pub(crate) use strands::{
    either_strand, fit_measure, identity_for, nucleotides_of, refuse_both_strands,
};

/// `error`, with an option in the place of the library's name for a parameter.
pub(crate) fn renamed(mut error: Error, options: &[(&str, &'static str)]) -> Error {
    if let Error::Parameter { name, .. } = &mut error
        && let Some((_, option)) = options.iter().find(|(parameter, _)| parameter == name)
    {
        *name = option;
    }
    error
}

/// Parses the `value` of an option that names one of a library's components.
fn component<T: std::str::FromStr<Err = Error>>(
    option: &'static str,
    value: &str,
) -> seqlore::Result<T> {
    value.parse().map_err(|error| match error {
        Error::Parameter { reason, .. } => Error::parameter(option, reason),
        other => other,
    })
}

//! What the measures with costs need to know of the data's channels.

use seqlore::io::Data;
use seqlore::{Alphabet, Channel, Result};

use crate::{OptionInfo, Options, Settings};

/// Up to this many, every combination of states gets costs, so that a model has them for new rows.
const COMBINATIONS: usize = 256;

/// The number of channels that the data's tokens combine, if they combine any. It travels with the
/// options of a measure, but is none itself: a job sets it from its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChannelCount(usize);

impl ChannelCount {
    /// That of `data`.
    pub fn of(data: &Data) -> Self {
        Self(data.channels().len())
    }

    /// The channels of `alphabet`, which gains the combinations that it lacks if they are few.
    pub(super) fn split(self, alphabet: &mut Alphabet) -> Vec<Channel> {
        let split = |alphabet: &Alphabet| {
            Vec::from_iter((0..self.0).map(|place| Channel::new("", place, alphabet)))
        };
        let channels = split(alphabet);
        let count = channels.iter().fold(1, |count, one| one.states.len().saturating_mul(count));
        if channels.is_empty() || count > COMBINATIONS {
            return channels;
        }
        for mut number in 0..count {
            let states = channels.iter().map(|Channel { states, .. }| {
                let state = &states.tokens()[number % states.len()];
                number /= states.len();
                state.as_str()
            });
            alphabet.intern(&Channel::join(states));
        }
        split(alphabet)
    }
}

impl Options for ChannelCount {
    fn catalogue() -> Vec<OptionInfo> {
        Vec::new()
    }

    fn given(&self) -> Settings {
        Settings::new()
    }

    fn take(_: &mut Settings) -> Result<Self> {
        Ok(Self::default())
    }
}

//! Joins the state columns of several channels, position by position.

use std::collections::HashSet;

use super::states::Wanted;
use super::{Head, Sniffer};
use crate::Result;
use crate::cell::series;
use crate::plan::{Roles, States};

impl Sniffer<'_> {
    /// The state columns of all channels. Where no option names them, they are the `free` ones.
    pub(super) fn channels(
        &mut self,
        head: &Head,
        roles: &Roles,
        free: &[usize],
    ) -> Result<States> {
        let Some(first) = self.options.states.clone().filter(|_| !self.options.channels.is_empty())
        else {
            let text = self.options.states.clone();
            let wanted = Wanted { text: text.as_deref(), channel: 0, taken: &|it| roles.takes(it) };
            return self.states(head, &wanted, free);
        };
        let texts = [vec![first], self.options.channels.clone()].concat();
        let stem = |place: usize| series::stem(head.title(place));
        let stems = Vec::from_iter(texts.iter().map(|text| stem(head.range(text).ok()?.0)));
        let mut all = Vec::new();
        for (channel, text) in texts.iter().enumerate() {
            // Channels may alternate, as in `work1, home1, work2, home2`.
            let is_theirs =
                |it: Option<String>| it != stems[channel] && it.is_some() && stems.contains(&it);
            let taken = &|place| roles.takes(place) || is_theirs(stem(place));
            all.push(self.states(head, &Wanted { text: Some(text), channel, taken }, free)?);
        }
        let length = all[0].places.len();
        if let Some(odd) = all.iter().position(|states| states.places.len() != length) {
            bail!(
                "the channel {:?} has {} columns, but the first has {length}",
                texts[odd],
                all[odd].places.len()
            );
        }
        let places = (0..length).flat_map(|time| all.iter().map(move |states| states.places[time]));
        let places = Vec::from_iter(places);
        let mut seen = HashSet::new();
        if let Some(&twice) = places.iter().find(|&&place| !seen.insert(place)) {
            bail!("column {} is in two channels", head.shown(&[twice]));
        }
        let are_named = all.iter().all(|states| !states.names.is_empty());
        let names = head.titles(if are_named { &places } else { &[] });
        let mut channels = Vec::from_iter(all.iter().map(|states| shared_word(&states.names)));
        let time = |name: &String| {
            name.replacen(&channels[0], "", 1).trim_matches(['_', '.', ' ', ':']).to_owned()
        };
        let positions = all[0].names.iter().map(time).collect();
        if HashSet::<_>::from_iter(channels.iter().filter(|it| !it.is_empty())).len() < all.len() {
            channels = (1..=all.len()).map(|number| format!("channel {number}")).collect();
        }
        let names = names.into_iter().map(str::to_owned).collect();
        Ok(States { places, reach: 0, names, channels, positions })
    }
}

/// The longest words that all `names` begin or end with, as `work` of `work_2001`.
fn shared_word(names: &[String]) -> String {
    let Some(first) = names.first() else { return String::new() };
    let cuts = first.char_indices().filter(|(_, it)| !it.is_alphabetic());
    let starts = cuts.clone().map(|(cut, _)| &first[..cut]);
    let ends = cuts.map(|(cut, mark)| &first[cut + mark.len_utf8()..]);
    let starts = starts.filter(|start| names.iter().all(|name| name.starts_with(start)));
    let ends = ends.filter(|end| names.iter().all(|name| name.ends_with(end)));
    let words = starts.chain(ends).map(|it| it.trim_matches(|mark: char| !mark.is_alphabetic()));
    words.max_by_key(|word| word.len()).unwrap_or("").to_owned()
}

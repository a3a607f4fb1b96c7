//! The offsets of time zones' names.

use super::dates::Spelled;
use crate::error::quoted;
use crate::{Error, Result};

/// A zone's name in capitals, padded with zeros.
pub(super) type Zone = [u8; 5];

/// Hours east of UTC. Names with several common meanings, such as CST and IST, are left out.
const KNOWN: [(i64, &[&str]); 14] = [
    (-8, &["PST"]),
    (-7, &["PDT", "MST"]),
    (-6, &["MDT"]),
    (-5, &["EST"]),
    (-4, &["EDT"]),
    (0, &["WET"]),
    (1, &["CET", "MEZ", "WEST", "BST"]),
    (2, &["CEST", "MESZ", "EET"]),
    (3, &["EEST"]),
    (9, &["JST", "KST"]),
    (10, &["AEST"]),
    (11, &["AEDT"]),
    (12, &["NZST"]),
    (13, &["NZDT"]),
];

pub(super) fn zone(name: &str) -> Option<Zone> {
    let mut zone = Zone::default();
    zone.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
    (name.len() > 1 && name.bytes().all(|letter| letter.is_ascii_uppercase())).then_some(zone)
}

pub(super) fn name(zone: &Zone) -> &str {
    str::from_utf8(zone).unwrap_or_default().trim_end_matches('\0')
}

/// The seconds east of UTC that `given`, as in `CST=-06:00,IST=+05:30`, or else custom gives a zone.
pub(super) fn offset(zone: &Zone, given: Option<&str>) -> Result<Option<i64>> {
    let name = name(zone);
    for entry in given.iter().flat_map(|list| list.split(',')) {
        let wrong = || Error::new(format!("{} in --zones is not like CST=-06:00", quoted(entry)));
        let (other, offset) = entry.split_once('=').ok_or_else(wrong)?;
        if other.trim().eq_ignore_ascii_case(name) {
            let midnight = Spelled::parse(&format!("0:00{offset}"));
            return midnight.and_then(|time| time.offset).map(Some).ok_or_else(wrong);
        }
    }
    Ok(KNOWN.iter().find(|(_, names)| names.contains(&name)).map(|(hours, _)| 3600 * hours))
}

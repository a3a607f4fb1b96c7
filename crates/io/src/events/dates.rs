//! Takes a date and time apart, however it is spelled.

use super::packed::Packing;
use super::zones::{Zone, zone};
use crate::table::month;

/// Stata writes a month as `2024m1`.
const IGNORED_WORDS: [&str; 9] = ["t", "at", "of", "st", "nd", "rd", "th", "h", "m"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// The fields of a date and time, before it is known which number is the day.
#[derive(Default)]
pub(super) struct Spelled {
    /// The date's numbers in the order written, each with its count of digits.
    numbers: [(u32, usize); 3],
    count: usize,
    pub(super) month_name: Option<i8>,
    /// Seconds since midnight.
    pub(super) clock: Option<i64>,
    pub(super) nanos: u32,
    /// Seconds east of UTC.
    pub(super) offset: Option<i64>,
    pub(super) zone: Option<Zone>,
}

struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    /// A number and its count of digits, of which only the first nine give its value.
    #[inline]
    fn digits(&mut self) -> (u32, usize) {
        let (mut value, mut count) = (0, 0);
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            if count < 9 {
                value = 10 * value + u32::from(digit - b'0');
            }
            (count, self.0) = (count + 1, rest);
        }
        (value, count)
    }

    /// The fraction of a second, if that is what comes next.
    #[inline]
    fn nanos(&mut self) -> u32 {
        self.after(b".,:")
            .map_or(0, |(fraction, digits)| fraction * 10u32.pow(9 - digits.min(9) as u32))
    }

    /// The number after one of `marks`, if that is what comes next.
    #[inline]
    fn after(&mut self, marks: &[u8]) -> Option<(u32, usize)> {
        let [mark, b'0'..=b'9', ..] = self.0 else { return None };
        marks.contains(mark).then(|| {
            self.0 = &self.0[1..];
            self.digits()
        })
    }
}

impl Spelled {
    /// A date of up to three numbers.
    pub(super) fn of(numbers: &[(u32, usize)]) -> Self {
        let mut spelled = Self { count: numbers.len(), ..Self::default() };
        spelled.numbers[..numbers.len()].copy_from_slice(numbers);
        spelled
    }

    pub(super) fn numbers(&self) -> &[(u32, usize)] {
        &self.numbers[..self.count]
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut cursor = Cursor(text.as_bytes());
        let mut spelled = Self::standard(&mut cursor).unwrap_or_default();
        // A sign begins an offset only straight after the time of day.
        let mut after_clock = spelled.clock.is_some();
        while let Some(&byte) = cursor.0.first() {
            match byte {
                b'0'..=b'9' => after_clock = spelled.number(&mut cursor, text)?,
                b'+' | b'-' if after_clock => {
                    let (hours, minutes) = match cursor.after(&[byte])? {
                        (both, 4) => (both / 100, both % 100),
                        (hours, _) => (hours, cursor.after(b":").map_or(0, |minutes| minutes.0)),
                    };
                    let offset = seconds(hours, minutes, 0)?;
                    spelled.offset = Some(if byte == b'-' { -offset } else { offset });
                    after_clock = false;
                }
                b' ' | b'-' | b'/' | b'.' | b',' | b'_' => cursor.0 = &cursor.0[1..],
                // The zone's name after its offset, as in `+01:00[Europe/Paris]`, adds nothing.
                b'[' | b'(' if spelled.offset.is_some() => break,
                _ => {
                    let rest = &text[text.len() - cursor.0.len()..];
                    let mut length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
                    if length > 0 {
                        spelled.word(&rest[..length])?;
                    } else {
                        length =
                            rest.chars().next().filter(|space| space.is_whitespace())?.len_utf8();
                    }
                    cursor.0 = &cursor.0[length..];
                }
            }
        }
        Some(spelled)
    }

    /// Takes `2024-01-31 13:45:00`, with which most times begin, in one step.
    #[inline]
    fn standard(cursor: &mut Cursor) -> Option<Self> {
        let (head, rest) = cursor.0.split_first_chunk::<19>()?;
        let marks = [head[4], head[7], head[10], head[13], head[16]];
        let pair = |at: usize| {
            let [tens, ones] = [head[at], head[at + 1]].map(|digit| digit.wrapping_sub(b'0'));
            (tens < 10 && ones < 10).then(|| u32::from(10 * tens + ones))
        };
        if !matches!(marks, [b'-', b'-', b' ' | b'T', b':', b':'])
            || rest.first().is_some_and(u8::is_ascii_digit)
        {
            return None;
        }
        let date = Self::of(&[(100 * pair(0)? + pair(2)?, 4), (pair(5)?, 2), (pair(8)?, 2)]);
        let clock = Some(seconds(pair(11)?, pair(14)?, pair(17)?)?);
        cursor.0 = rest;
        Some(Self { clock, nanos: cursor.nanos(), ..date })
    }

    /// Takes the next number, and says whether it began the time of day.
    #[inline]
    fn number(&mut self, cursor: &mut Cursor, text: &str) -> Option<bool> {
        let (value, digits) = cursor.digits();
        let parts = self.count + usize::from(self.month_name.is_some());
        // SAS and web servers join the clock to the date by a colon: `06SEP2026:19:00:00`.
        if let (2, [b':', rest @ ..]) = (parts, cursor.0)
            && (digits == 4 || !text[..text.len() - cursor.0.len() - digits].ends_with([' ', 'T']))
        {
            cursor.0 = rest;
        }
        if parts < 3 && cursor.0.first() != Some(&b':') {
            if digits == 8 && self.count == 0 {
                // No month and day make a number as high as a year.
                let packing =
                    if value % 10_000 > 1231 { Packing::YearLast } else { Packing::YearFirst };
                (self.numbers, self.count) = (packing.unpack(value)?.numbers, 3);
            } else {
                self.numbers[self.count] = (value, digits);
                self.count += 1;
            }
            return (digits <= 4 || digits == 8).then_some(false);
        }
        let clock = match digits {
            6 => seconds(value / 10_000, value / 100 % 100, value % 100),
            4 => seconds(value / 100, value % 100, 0),
            _ => {
                let mut next = || cursor.after(b":.").map_or(0, |number| number.0);
                seconds(value, next(), next())
            }
        };
        self.nanos = cursor.nanos();
        self.clock.replace(clock?).is_none().then_some(true)
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let is_in =
            |word: &str, list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(word));
        if is_in(word, &IGNORED_WORDS) {
            return Some(());
        } else if is_in(word, &["z", "utc", "gmt"]) {
            self.offset.get_or_insert(0);
        } else if is_in(word, &["am", "pm"]) {
            let clock = self.clock.filter(|&clock| clock < seconds(13, 0, 0).unwrap_or(0))?;
            self.clock = Some(clock % 43_200 + if is_in(word, &["pm"]) { 43_200 } else { 0 });
        } else if let Some(month) = month(word) {
            return self.month_name.replace(month).is_none().then_some(());
        } else if !word.get(..3).is_some_and(|start| is_in(start, &WEEKDAYS)) {
            return self.zone.replace(self.clock.and(zone(word))?).is_none().then_some(());
        }
        Some(())
    }
}

#[inline]
fn seconds(hours: u32, minutes: u32, seconds: u32) -> Option<i64> {
    (hours <= 24 && minutes < 60 && seconds <= 60)
        .then(|| i64::from(3600 * hours + 60 * minutes + seconds))
}

//! Remembers the days that a column has named, since its times mostly differ only in their clocks.
//! A time on a known day then needs no parser.

use seqlore_core::Time;

use super::time_format::TimeFormat;

/// The text of a time without its clock.
type Key = [u8; 32];

/// This bounds the memory, and is 180 years.
const MOST_DAYS: usize = 1 << 16;

#[derive(Clone, Default)]
pub(super) struct Days {
    /// The second from which the clock counts, and the hours after which it starts again.
    starts: foldhash::HashMap<Key, (i64, u32)>,
    /// If clocks have no marks, as `134500` has not, how far from a cell's end they start.
    packed: Option<usize>,
}

/// A time taken apart at its clock, if it has one.
#[derive(Default)]
pub(super) struct Clocked {
    day: Key,
    /// Where the clock seems to start.
    start: Option<usize>,
    hour: u32,
    seconds: u32,
    nanos: u32,
}

impl Days {
    #[inline]
    pub(super) fn split(&self, cell: &[u8]) -> Option<Clocked> {
        let hour = match self.packed {
            Some(length) => cell.len().checked_sub(length).map(|start| (start, start + 2)),
            None => find_hour(cell),
        };
        let mut clocked = Clocked::default();
        let Some((start, end)) = hour else {
            clocked.day.get_mut(..cell.len())?.copy_from_slice(cell);
            return Some(clocked);
        };
        (clocked.start, clocked.hour) = (Some(start), number(&cell[start..end], 24)?);
        let mut rest = &cell[end..];
        for unit in [60, 1] {
            let (digits, after) = match rest {
                [b':' | b'.', after @ ..] => after.split_at_checked(2)?,
                [b'0'..=b'9', ..] if self.packed.is_some() => rest.split_at_checked(2)?,
                _ => break,
            };
            (clocked.seconds, rest) = (clocked.seconds + unit * number(digits, 60)?, after);
        }
        if let [b'.' | b',', after @ ..] = rest
            && let digits @ 1..=9 = after.iter().take_while(|byte| byte.is_ascii_digit()).count()
            && cell.len() - rest.len() > end + 3
        {
            clocked.nanos = number(&after[..digits], u32::MAX)? * 10_u32.pow(9 - digits as u32);
            rest = &after[digits..];
        }
        clocked.day.get_mut(..=start)?.copy_from_slice(&cell[..=start]);
        clocked.day[start] = b':';
        clocked.day.get_mut(start + 1..start + 1 + rest.len())?.copy_from_slice(rest);
        (!matches!(rest, [b'0'..=b'9' | b':' | b'.', ..])).then_some(clocked)
    }

    #[inline]
    pub(super) fn get(&self, cell: &Clocked) -> Option<Time> {
        let &(start, hours) = self.starts.get(&cell.day)?;
        (cell.hour <= hours).then(|| Time { whole: start + cell.since(hours), nanos: cell.nanos })
    }

    /// Notes that `cell` is `time`, if the `format` that parsed it saw the same clock.
    pub(super) fn learn(&mut self, cell: &[u8], time: Time, format: &TimeFormat) {
        let is_packed = |&start: &usize| cell.get(start + 2).is_some_and(u8::is_ascii_digit);
        self.packed = format.clock_start.filter(is_packed).map(|start| cell.len() - start);
        let hours = if format.afternoon.is_some() { 12 } else { 24 };
        if let Some(cell) = self.split(cell)
            && cell.start == format.clock_start
            && self.starts.len() < MOST_DAYS
        {
            self.starts.insert(cell.day, (time.whole - cell.since(hours), hours));
        }
    }
}

impl Clocked {
    fn since(&self, hours: u32) -> i64 {
        i64::from(3600 * if self.hour == hours { 0 } else { self.hour } + self.seconds)
    }
}

/// Where the hour starts and ends: before the first colon that follows no year, or else before a
/// point after the last space.
#[inline]
fn find_hour(cell: &[u8]) -> Option<(usize, usize)> {
    let hour_before = |end: usize| {
        let digits = cell[..end].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        (1..=2).contains(&digits).then_some((end - digits, end))
    };
    (0..cell.len()).filter(|&place| cell[place] == b':').find_map(hour_before).or_else(|| {
        let space = cell.iter().rposition(|&byte| byte == b' ')?;
        hour_before(space + cell[space..].iter().position(|&byte| byte == b'.')?)
    })
}

/// The value of up to nine digits, if it is below `bound`.
#[inline]
fn number(digits: &[u8], bound: u32) -> Option<u32> {
    let next = |sum: u32, &digit: &u8| Some(10 * sum + char::from(digit).to_digit(10)?);
    digits.iter().try_fold(0, next).filter(|&sum| sum < bound)
}

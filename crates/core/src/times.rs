use crate::Sequences;

/// An exact moment or number: `whole` plus `nanos` billionths.
///
/// A date is its seconds since 1970 began. The type is packed, since a log's memory is mostly these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))]
pub struct Time {
    /// The seconds or the number, rounded down.
    pub whole: i64,
    /// The rest, below 10⁹.
    pub nanos: u32,
}

impl Time {
    /// The seconds, or the difference in plain numbers, from `earlier` to this time.
    #[inline]
    pub fn since(self, earlier: Self) -> f64 {
        let nanos = i64::from(self.nanos) - i64::from(earlier.nanos);
        self.whole.saturating_sub(earlier.whole) as f64 + nanos as f64 / 1e9
    }
}

impl From<i64> for Time {
    fn from(whole: i64) -> Self {
        Self { whole, nanos: 0 }
    }
}

/// What the [`Time`]s of a log count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeScale {
    /// Seconds since 1970 in UTC, from dates with a zone.
    #[default]
    Utc,
    /// The same for dates without a known zone, which are counted as if they were in UTC.
    Local,
    /// Seconds since midnight, from times of day without a date.
    Clock,
    /// Plain numbers, which have no unit.
    Number,
}

/// When each event of some [`Sequences`] happened, parallel to their [symbols](Sequences::symbols).
///
/// No event ends before it starts, but events may overlap.
///
/// ```
/// use seqlore_core::{TimeScale, Times};
///
/// let mut times = Times::new(TimeScale::Utc);
/// times.push(0.into(), 0.into());
/// times.push(60.into(), 90.into());
/// assert_eq!(times.starts()[1].since(times.ends[0]), 60.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Times {
    /// What the times count.
    pub scale: TimeScale,
    /// When each event ended, or happened if it is an instant.
    pub ends: Vec<Time>,
    /// When each event started, unless all are instants.
    pub starts: Option<Vec<Time>>,
}

impl Times {
    /// No events.
    pub fn new(scale: TimeScale) -> Self {
        Self { scale, ..Self::default() }
    }

    /// When each event started. An instant starts when it ends.
    #[inline]
    pub fn starts(&self) -> &[Time] {
        self.starts.as_deref().unwrap_or(&self.ends)
    }

    /// Appends an event.
    #[inline]
    pub fn push(&mut self, start: Time, end: Time) {
        if start != end || self.starts.is_some() {
            self.starts.get_or_insert_with(|| self.ends.clone()).push(start);
        }
        self.ends.push(end);
    }

    /// Stretches the last event so that it covers another. It panics if there is none.
    pub fn stretch(&mut self, start: Time, end: Time) {
        let last = self.ends.len() - 1;
        let starts = self.starts.get_or_insert_with(|| self.ends.clone());
        starts[last] = starts[last].min(start);
        self.ends[last] = self.ends[last].max(end);
    }

    /// The times that go with [`sequences.select(rows)`](Sequences::select).
    pub fn select(&self, sequences: &Sequences, rows: &[usize]) -> Self {
        let offsets = sequences.offsets();
        let select = |all: &Vec<Time>| {
            rows.iter().flat_map(|&row| &all[offsets[row]..offsets[row + 1]]).copied().collect()
        };
        Self {
            scale: self.scale,
            ends: select(&self.ends),
            starts: self.starts.as_ref().map(select),
        }
    }
}

#[test]
fn selected_times_follow_their_rows() {
    let sequences = Sequences::from(vec![vec![0, 1], vec![], vec![2]]);
    let mut times = Times::new(TimeScale::Number);
    for (start, end) in [(1, 1), (2, 3), (4, 4)] {
        times.push(start.into(), end.into());
    }
    let selected = times.select(&sequences, &[2, 1, 0]);
    assert_eq!(selected.starts(), [4, 1, 2].map(Time::from));
    assert_eq!(selected.ends, [4, 1, 3].map(Time::from));
}

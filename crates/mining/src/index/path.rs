//! Projections that patterns in sorted order share.

use std::mem::take;

use super::{Code, Cursor, Index};

/// Up to this many codes and cursors, a step keeps the projections of its siblings.
const MOST_CODES: usize = 256;
const MOST_CURSORS: usize = 1 << 16;

/// The projections of one pattern's prefixes, which the next pattern may share.
#[derive(Default)]
pub(crate) struct Path(Vec<Step>);

struct Step {
    code: Code,
    cursors: Vec<Cursor>,
    /// If there are any, the projection of each other code in this place.
    siblings: Vec<Vec<Cursor>>,
}

impl Path {
    /// The projection of `codes` from `start`, which must be the same in every call.
    pub(crate) fn project<'a>(
        &'a mut self,
        index: &Index,
        start: &'a [Cursor],
        codes: impl Iterator<Item = Code>,
    ) -> &'a [Cursor] {
        let mut depth = 0;
        for code in codes {
            if self.0.get(depth).is_none_or(|step| step.code != code) {
                let previous = self.0.drain(depth..).next();
                let parent = self.0.last().map_or(start, |step| &step.cursors);
                self.0.push(Step::new(index, parent, code, previous));
            }
            depth += 1;
        }
        self.0[..depth].last().map_or(start, |step| &step.cursors)
    }
}

impl Step {
    /// Under limits on gaps, one code costs as much as all. So a second step from the same parent
    /// finds them all.
    fn new(index: &Index, parent: &[Cursor], code: Code, previous: Option<Self>) -> Self {
        let is_small = index.width() <= MOST_CODES && parent.len() <= MOST_CURSORS;
        let Some(previous) = previous.filter(|_| index.is_limited() && is_small) else {
            return Self { code, cursors: index.extend(parent, code), siblings: Vec::new() };
        };
        let mut siblings = previous.siblings;
        if siblings.is_empty() {
            siblings = index.extend_by_each(parent);
        }
        siblings[previous.code as usize] = previous.cursors;
        Self { code, cursors: take(&mut siblings[code as usize]), siblings }
    }
}

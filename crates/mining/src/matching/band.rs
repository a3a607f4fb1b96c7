//! Without limits on gaps: which of 64 rows hold each pattern, with a bit for each row.

use std::mem::take;

use seqlore_core::Symbol;

use super::trie::{ROOT, Trie};

/// The marks between two checks of whether every row is matched.
const UNCHECKED_MARKS: usize = 64;
/// The cost of a node, beside its marks.
const CHILD_STEPS: usize = 16;

/// A position, and the rows of the band that it concerns.
type Mark = (usize, u64);

/// Tables that one thread reuses from band to band.
pub(crate) struct Band<'a> {
    trie: &'a Trie,
    /// For each code, where it stands and in which rows.
    marks: Vec<Vec<Mark>>,
    /// The codes that have marks.
    marked: Vec<usize>,
    /// For each code, the rows that have it at one position. It is blank between positions.
    column: Vec<u64>,
}

impl<'a> Band<'a> {
    pub(crate) const ROWS: usize = u64::BITS as usize;

    pub(crate) fn new(trie: &'a Trie) -> Self {
        let (marks, column) = (vec![Vec::new(); trie.width()], vec![0; trie.width()]);
        Self { trie, marks, marked: Vec::new(), column }
    }

    /// Visits each node that any of `rows` holds, with those rows as bits, and says how many steps
    /// that took. A node costs about a step for each position that has its last symbol.
    pub(crate) fn walk(&mut self, rows: &[&[Symbol]], mut visit: impl FnMut(usize, u64)) -> usize {
        self.mark(rows);
        let all = !u64::MAX.unbounded_shl(rows.len() as u32);
        visit(ROOT, all);
        // Each waiting node owns a run of `ends`: the positions after its first matches.
        let (mut waiting, mut ends) = (vec![(ROOT, 0)], vec![(0, all)]);
        let (mut ready, mut steps) = (Vec::new(), 0);
        while let Some((node, run)) = waiting.pop() {
            // From `first` on, the rows in which the node's match is complete at each position.
            let (first, mut holders) = (ends[run].0, 0);
            ready.clear();
            for (at, rows) in ends.drain(run..) {
                ready.resize(at - first, holders);
                holders |= rows;
            }
            ready.push(holders);
            steps += ready.len();
            let last = ready.len() - 1;
            let ready_at = |&(at, rows): &Mark| rows & ready[last.min(at - first)];
            for &(child, code) in self.trie.children(node) {
                let (child, marks) = (child as usize, &self.marks[code as usize]);
                let marks = &marks[marks.partition_point(|mark| mark.0 < first)..];
                let (run, is_leaf, mut hits) = (ends.len(), self.trie.is_leaf(child), 0);
                for marks in marks.chunks(UNCHECKED_MARKS) {
                    if is_leaf {
                        hits = marks.iter().fold(hits, |hits, mark| hits | ready_at(mark));
                    } else {
                        for mark in marks {
                            let new = ready_at(mark) & !hits;
                            // Every end is written and the real ones stay, which saves a branch.
                            ends.push((mark.0 + 1, new));
                            ends.truncate(ends.len() - usize::from(new == 0));
                            hits |= new;
                        }
                    }
                    steps += marks.len();
                    if hits == holders {
                        break;
                    }
                }
                steps += CHILD_STEPS;
                if hits != 0 {
                    visit(child, hits);
                    waiting.extend((!is_leaf).then_some((child, run)));
                }
            }
        }
        steps
    }

    fn mark(&mut self, rows: &[&[Symbol]]) {
        self.marked.drain(..).for_each(|code| self.marks[code].clear());
        let mut unfinished: Vec<(usize, &[Symbol])> = rows.iter().copied().enumerate().collect();
        let mut codes = [0; Self::ROWS];
        for at in 0..rows.iter().map(|row| row.len()).max().unwrap_or(0) {
            unfinished.retain(|(_, row)| at < row.len());
            let mut count = 0;
            for &(lane, row) in &unfinished {
                if let Some(code) = self.trie.code(row[at]) {
                    codes[count] = code;
                    count += usize::from(self.column[code] == 0);
                    self.column[code] |= 1 << lane;
                }
            }
            for &code in &codes[..count] {
                if self.marks[code].is_empty() {
                    self.marked.push(code);
                }
                self.marks[code].push((at, take(&mut self.column[code])));
            }
        }
    }
}

//! Gapped k-mers, which still match where a motif has mutated.

use fearless_simd::{Level, dispatch};
use seqlore_core::{Alphabet, Context, Encode, Encoder, Error, Result, Sequences, Sparse, Symbol};
use serde::{Deserialize, Serialize};

use super::Gram;
use super::matrix::{RowBuffer, assemble};
use crate::nucleotides::{AMBIGUOUS, reverse_complement};
use crate::{Frequencies, Nucleotides};

const LONGEST_SPAN: usize = 20;
/// The most columns of one shape.
const MOST_KMERS: usize = 1 << 20;
const MOST_SHAPES: usize = 1 << 10;

/// An [`Encoder`] of the k-mers that a row shows through some shapes, such as `##_#__#`.
///
/// It approximates the gapped k-mer kernel (Ghandi, Lee, Mohammad-Noori and Beer, 2014) by an even
/// spread of all shapes. Each shape has a column for every possible k-mer, so it suits small
/// alphabets. A value tells that the k-mer is present, and rows have unit length. Time is
/// `O(tokens × shapes × k)`, in SIMD lanes.
///
/// ```
/// use seqlore_segment::grams::GappedKmers;
/// use seqlore_segment::{Context, Encode, Encoder, Sequences};
///
/// let ((alphabet, rows), context) = (Sequences::from_chars(["aab"]), Context::default());
/// let model = GappedKmers::new(2, 3).fit(&rows, None, None, &context)?;
/// let (features, names) = (model.encode(&rows, &context)?, model.feature_names(&alphabet));
/// let present = features.indices().iter().map(|&column| &names[column as usize]);
/// assert!(present.eq(["a a", "a b", "a _ b"]));
/// # Ok::<(), seqlore_segment::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GappedKmers {
    /// The places that a shape reads; at least 2.
    pub k: usize,
    /// The most places from its first to its last; up to 20.
    pub span: usize,
    /// The most shapes; 8 by default, and up to 1,024.
    pub shapes: usize,
    /// The most columns of one shape; 8,192 by default, and up to 2²⁰. It decides how many of the
    /// commonest symbols are read. A k-mer with another symbol matches nothing.
    pub max_kmers: usize,
    /// With this, the four bases are the symbols that are read. On both strands, a row has the
    /// k-mers of its reverse complement too.
    pub nucleotides: Option<Nucleotides>,
}

impl GappedKmers {
    /// `k` symbols within `span` places.
    pub fn new(k: usize, span: usize) -> Self {
        Self { k, span, shapes: 8, max_kmers: 1 << 13, nucleotides: None }
    }

    /// Shapes as bit masks that start at bit 0, evenly spread from the shortest to the longest.
    fn masks(&self) -> Vec<u32> {
        let odd = (1..1u32 << self.span).step_by(2);
        let all: Vec<u32> = odd.filter(|mask| mask.count_ones() as usize == self.k).collect();
        let count = self.shapes.min(all.len());
        (0..count).map(|part| all[(2 * part + 1) * all.len() / (2 * count)]).collect()
    }
}

impl Encoder for GappedKmers {
    type Model = GappedKmersModel;

    fn fit(
        &self,
        rows: &Sequences,
        _: Option<&[usize]>,
        weights: Option<&[f64]>,
        _: &Context,
    ) -> Result<GappedKmersModel> {
        if self.span > LONGEST_SPAN {
            return Err(Error::parameter("span", format!("must be at most {LONGEST_SPAN}")));
        }
        if !(2..=self.span).contains(&self.k) {
            return Err(Error::parameter("k", "must be from 2 to the span"));
        }
        if !(1..=MOST_SHAPES).contains(&self.shapes) {
            return Err(Error::parameter("shapes", format!("must be from 1 to {MOST_SHAPES}")));
        }
        let room = self.max_kmers.min(MOST_KMERS);
        let radix = (1..).take_while(|&radix: &usize| radix.pow(self.k as u32) <= room).count();
        let digits = match self.nucleotides {
            Some(_) if radix < 4 => {
                return Err(Error::parameter("max_kmers", "must be 4^k or more"));
            }
            Some(nucleotides) => Digits::Bases(nucleotides),
            None => {
                let mut symbols = Frequencies::new(rows, weights)?.commonest();
                symbols.truncate(radix);
                symbols.sort_unstable();
                Digits::Symbols(symbols)
            }
        };
        Ok(GappedKmersModel { digits, masks: self.masks() })
    }
}

/// Fitted [`GappedKmers`]. The columns run through the shapes, and then through the k-mers of each
/// in the order of their symbols.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "SavedGappedKmers")]
pub struct GappedKmersModel {
    digits: Digits,
    /// For each shape, a bit for each place that it reads.
    masks: Vec<u32>,
}

/// What the digits of a k-mer stand for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Digits {
    /// The symbols that are read, in order.
    Symbols(Vec<Symbol>),
    Bases(Nucleotides),
}

impl Digits {
    fn radix(&self) -> usize {
        match self {
            Self::Symbols(symbols) => symbols.len(),
            Self::Bases(_) => 4,
        }
    }

    fn symbol(&self, digit: usize) -> Symbol {
        match self {
            Self::Symbols(symbols) => symbols[digit],
            Self::Bases(nucleotides) => nucleotides.symbol(digit as u8),
        }
    }

    /// The digit of each token, or `unread`. One `unread` for each place of the longest shape parts
    /// a row from its other strand.
    fn of(&self, row: &[Symbol], unread: u32) -> Vec<u32> {
        match self {
            Self::Symbols(symbols) => {
                let digit = |symbol| symbols.binary_search(symbol).map_or(unread, |at| at as u32);
                row.iter().map(digit).collect()
            }
            Self::Bases(nucleotides) => {
                let codes = nucleotides.codes(row);
                let digit = |code: u8| if code == AMBIGUOUS { unread } else { code.into() };
                let mut digits: Vec<u32> = codes.iter().copied().map(digit).collect();
                if nucleotides.both_strands {
                    digits.extend([unread; LONGEST_SPAN]);
                    digits.extend(reverse_complement(&codes).map(digit));
                }
                digits
            }
        }
    }
}

#[derive(Deserialize)]
struct SavedGappedKmers {
    digits: Digits,
    masks: Vec<u32>,
}

impl TryFrom<SavedGappedKmers> for GappedKmersModel {
    type Error = Error;

    fn try_from(SavedGappedKmers { digits, masks }: SavedGappedKmers) -> Result<Self> {
        let k = masks.first().map_or(0, |mask| mask.count_ones());
        let is_sound = k >= 2
            && masks.len() <= MOST_SHAPES
            && masks.iter().all(|mask| mask % 2 == 1 && mask.count_ones() == k)
            && !matches!(&digits, Digits::Symbols(symbols) if !symbols.is_sorted_by(|a, b| a < b))
            && digits.radix().saturating_pow(k) <= MOST_KMERS;
        if !is_sound {
            return Err(Error::data("the saved gapped k-mers contradict themselves"));
        }
        Ok(Self { digits, masks })
    }
}

fn span(mask: u32) -> usize {
    mask.ilog2() as usize + 1
}

fn is_read(mask: u32, place: usize) -> bool {
    mask >> place & 1 == 1
}

impl GappedKmersModel {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.masks.len() * self.kmers()
    }

    fn kmers(&self) -> usize {
        self.digits.radix().pow(self.masks[0].count_ones())
    }

    /// What a column stands for. Like indexing, it panics past the end.
    pub fn gram(&self, column: usize) -> Gram {
        let (mask, mut digits) = (self.masks[column / self.kmers()], column % self.kmers());
        let mut places = vec![None; span(mask)];
        for place in (0..span(mask)).rev().filter(|&place| is_read(mask, place)) {
            places[place] = Some(self.digits.symbol(digits % self.digits.radix()));
            digits /= self.digits.radix();
        }
        Gram::Spaced { places }
    }

    /// Visits the columns of each row, in the order in which they were met, and their values.
    pub fn for_each_row(&self, rows: &Sequences, mut visit: impl FnMut(&[u32], &[f32])) {
        RowBuffer::with(|buffer| {
            for row in rows.iter() {
                let found = self.find(row, buffer);
                visit(&buffer.columns[..found], &buffer.values[..found]);
            }
        });
    }

    /// Writes the features of `row`, and gives their number.
    fn find(&self, row: &[Symbol], buffer: &mut RowBuffer) -> usize {
        // The key one past the last k-mer stands for all those with a symbol that is not read.
        let (radix, unread) = (self.digits.radix() as u32, self.kmers() as u32);
        let digits = self.digits.of(row, unread);
        buffer.reserve(unread as usize + 1, self.masks.len() * digits.len().min(self.kmers()) + 1);
        let RowBuffer { counts, columns, values } = buffer;

        let (mut keys, mut found) = (Vec::new(), 0);
        for (shape, &mask) in
            (0..).zip(&self.masks).filter(|(_, mask)| span(**mask) <= digits.len())
        {
            keys.clear();
            keys.resize(digits.len() + 1 - span(mask), 0);
            dispatch!(Level::new(), _ => {
                for place in (0..span(mask)).filter(|&place| is_read(mask, place)) {
                    for (key, digit) in keys.iter_mut().zip(&digits[place..]) {
                        *key = (*key * radix + digit).min(unread);
                    }
                }
            });
            // No branch asks whether a k-mer is new: the list grows only on a count of zero.
            counts[unread as usize] = 1;
            for &key in &keys {
                columns[found] = shape * unread + key;
                found += usize::from(std::mem::replace(&mut counts[key as usize], 1) == 0);
            }
            keys.iter().chain([&unread]).for_each(|&key| counts[key as usize] = 0);
        }
        values[..found].fill((found as f32).sqrt().recip());
        found
    }
}

impl Encode for GappedKmersModel {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let most_in = |length: usize| 2 * length * self.masks.len();
        assemble(rows, self.width(), most_in, context, |row, buffer| {
            let found = self.find(row, buffer);
            buffer.columns[..found].sort_unstable();
            (&buffer.columns[..found], &buffer.values[..found])
        })
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        (0..self.width()).map(|column| self.gram(column).name(alphabet)).collect()
    }
}

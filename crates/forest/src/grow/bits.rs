//! The tests that each window passes, as bits.

use crate::windows::Windows;

/// Vectors of 16 tests that one read gives.
pub(super) const GROUP: usize = 3;

/// A bit for each place and symbol, so that a window's tests are a run of bits.
pub(super) struct Bits {
    bytes: Vec<u8>,
    symbols: usize,
}

impl Bits {
    /// The bits, if a vector of tests holds enough offsets to be faster than counting each.
    pub(super) fn new(windows: &Windows, symbols: usize) -> Option<Self> {
        let vectors = (windows.width() * symbols).div_ceil(16).next_multiple_of(GROUP);
        (2 * vectors <= windows.width()).then(|| {
            let mut bytes = vec![0; windows.codes().len() * symbols / 8 + 8];
            for (place, &code) in windows.codes().iter().enumerate() {
                let bit = place * symbols + code as usize;
                bytes[bit / 8] |= 1 << (bit % 8);
            }
            Self { bytes, symbols }
        })
    }

    /// A [`GROUP`] or more of the tests from `first`, for the window at `start`. Those past the
    /// window's last test belong to later windows.
    #[inline(always)]
    pub(super) fn read(&self, start: u32, first: usize) -> u64 {
        let bit = start as usize * self.symbols + first;
        let bytes =
            self.bytes[bit / 8..].first_chunk().copied().expect("the bits end with 8 spare bytes");
        u64::from_le_bytes(bytes) >> (bit % 8)
    }
}

//! The sizes past which input is refused, so that a small file cannot exhaust memory.

/// The bytes in one line of text, or between two tags of XML.
pub const LINE_BYTES: usize = 256 << 20;

/// The bytes in a table's row that runs over several lines.
pub const QUOTED_BYTES: usize = 16 << 20;

/// The cells in one row of a table.
pub const ROW_CELLS: usize = 1_000_000;

/// The tokens that one run or one spell may stand for.
pub const RUN_TOKENS: u64 = 10_000_000;

/// The tokens that all runs or spells of a file may stand for, and the cells of a worksheet.
pub const EXPANDED_TOKENS: u64 = 250_000_000;

/// The depth to which XML elements may nest.
pub const XML_DEPTH: usize = 64;

/// Compressed data may always unpack to this many bytes.
pub const UNPACKED_BYTES: u64 = 32 << 20;

/// Past [`UNPACKED_BYTES`], how many times its own size compressed data may unpack to.
pub const UNPACKED_RATIO: u64 = 500;

pub(crate) fn unpacks_too_far(packed: u64, unpacked: u64) -> bool {
    unpacked > UNPACKED_BYTES.max(packed.saturating_mul(UNPACKED_RATIO))
}

/// Adds a run or spell of `length` tokens to `total`, if both stay within their limits.
pub(crate) fn expand(total: &mut u64, length: u64, line: u64) -> crate::Result<()> {
    *total = total.saturating_add(length);
    let excess = if length > RUN_TOKENS {
        format!("a stretch of {length} tokens is over the limit of {RUN_TOKENS}")
    } else if *total > EXPANDED_TOKENS {
        format!("the rows expand to more than the limit of {EXPANDED_TOKENS} tokens")
    } else {
        return Ok(());
    };
    bail!(at line, "{excess}; check the numbers, or count in a coarser unit")
}

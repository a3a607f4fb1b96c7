//! The leading `'` that keeps a spreadsheet from running text as a formula.

/// Text that already looks guarded is guarded again, so that the step can be undone.
pub(crate) fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    match text.as_bytes() {
        [b'=', ..] => true,
        [b'+' | b'-', _, ..] => {
            !text.parse().is_ok_and(f64::is_finite) && could_compute(&text[1..])
        }
        [b'@', ..] => !text[1..].chars().all(|next| next.is_alphanumeric() || next == '_'),
        _ => false,
    }
}

/// Whether what follows a sign could name a function or a cell, or be a sum.
fn could_compute(text: &str) -> bool {
    let is_mark = |next: char| next.is_whitespace() || ".,'’%€£$¥".contains(next);
    let is_operator = |next: char| "+-*/^()".contains(next);
    if !text.chars().all(|next| next.is_ascii_digit() || is_mark(next) || is_operator(next)) {
        return true;
    }
    // No formula has two numbers side by side, as a telephone number has.
    let side_by_side = text
        .as_bytes()
        .windows(3)
        .any(|three| matches!(three, [b'0'..=b'9' | b')', b' ', b'0'..=b'9' | b'(']));
    text.contains(is_operator) && text.contains(|next: char| next.is_ascii_digit()) && !side_by_side
}

/// The text as it was before it was guarded.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

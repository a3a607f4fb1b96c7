//! The indices against naive oracles, stored values from scikit-learn, and degenerate input.

mod classification;
mod degenerate;
mod oracle;
mod stored;

#[track_caller]
fn assert_close(ours: f64, theirs: f64, tolerance: f64) {
    assert!((ours - theirs).abs() <= tolerance * theirs.abs().max(1.0), "{ours} is not {theirs}");
}

//! Which vector instructions the kernels use.
//!
//! The best set that the processor has is chosen at run time. To test or time a lower one,
//! set the environment variable `SEQLORE_SIMD` to `avx2`, `sse4.2` or `sse2` before
//! the first comparison. Scores are the same on every level.
//!
//! ```
//! use seqlore_kernels::simd;
//!
//! assert!(simd::available().contains(&simd::current()));
//! ```

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::Level;
use seqlore_core::{Error, Result};

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(detect);

static CHOSEN: LazyLock<AtomicUsize> = LazyLock::new(|| {
    let asked = std::env::var("SEQLORE_SIMD").ok().and_then(|name| position(&name));
    AtomicUsize::new(asked.unwrap_or(LEVELS.len() - 1))
});

#[cfg(target_arch = "x86_64")]
fn detect() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let levels = [
        ("sse2", Some(Level::baseline())),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Vec<(&'static str, Level)> {
    vec![(if cfg!(target_arch = "aarch64") { "neon" } else { "native" }, Level::new())]
}

fn position(name: &str) -> Option<usize> {
    LEVELS.iter().position(|(known, _)| *known == name)
}

/// The names of the levels that this processor can run, lowest first. There is at least one.
pub fn available() -> Vec<&'static str> {
    LEVELS.iter().map(|(name, _)| *name).collect()
}

/// The name of the level in use.
pub fn current() -> &'static str {
    LEVELS[CHOSEN.load(Ordering::Relaxed)].0
}

/// Makes the whole process use one of the [`available`] levels from now on.
#[doc(hidden)]
pub fn limit(name: &str) -> Result<()> {
    let unknown = || format!("this processor runs {}, not {name}", available().join(", "));
    let level = position(name).ok_or_else(|| Error::parameter("SIMD level", unknown()))?;
    CHOSEN.store(level, Ordering::Relaxed);
    Ok(())
}

pub(crate) fn level() -> Level {
    LEVELS[CHOSEN.load(Ordering::Relaxed)].1
}

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::{RngExt, SeedableRng};

use crate::{Error, Message, Result, memory};

/// The random generator behind every seed. Its stream is the same on every platform.
pub type Rng = rand_chacha::ChaCha8Rng;

/// Receives the progress of long calls.
pub trait Progress: Send + Sync {
    /// A stage of `total` steps begins. The returned function hears of finished steps, from any
    /// thread, and is dropped when the stage ends. Stages can nest.
    fn begin(&self, name: &str, total: u64) -> Box<dyn Fn(u64) + Send + Sync>;
}

/// A switch that stops the calls whose [`Context`] holds it.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Makes running and future calls return [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// What a long call needs beside its data: a seed, whether to sample, a memory limit, progress
/// and cancellation.
///
/// Threads are rayon's: call inside `ThreadPool::install` to choose their number.
///
/// ```
/// use seqlore_core::{Cancellation, Context};
///
/// let stop = Cancellation::default();
/// let context = Context::seeded(7).with_cancellation(stop.clone());
/// assert!(context.check().is_ok());
/// stop.cancel();
/// assert!(context.check().is_err());
/// ```
#[derive(Clone)]
pub struct Context {
    seed: u64,
    exact: bool,
    memory_limit: u64,
    progress: Option<Arc<dyn Progress>>,
    cancellation: Cancellation,
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Context");
        fields
            .field("seed", &self.seed)
            .field("exact", &self.exact)
            .field("memory_limit", &self.memory_limit)
            .finish_non_exhaustive()
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::seeded(0)
    }
}

impl Context {
    /// The default [`memory_limit`](Self::memory_limit): 8 GiB.
    pub const DEFAULT_MEMORY_LIMIT: u64 = 8 << 30;

    /// The default context with another seed than 0.
    pub fn seeded(seed: u64) -> Self {
        let memory_limit = Self::DEFAULT_MEMORY_LIMIT;
        let cancellation = Cancellation::default();
        Self { seed, exact: false, memory_limit, progress: None, cancellation }
    }

    /// Reports stages to `progress`.
    pub fn with_progress(self, progress: impl Progress + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// Stops work once `cancellation` is switched.
    pub fn with_cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    /// Sets [`is_exact`](Self::is_exact).
    pub fn with_exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// Sets the [`memory_limit`](Self::memory_limit).
    pub fn with_memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether methods must use every row, where past a stated size they would fit on a sample.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// The most bytes that one matrix or table may take. It refuses work and never changes a result.
    pub fn memory_limit(&self) -> u64 {
        self.memory_limit
    }

    /// The context of one piece of work, such as `("tree", 3)`. Its seed follows from this seed and
    /// that identity, so it is the same on whichever thread the work runs.
    pub fn derive(&self, work: &str, index: usize) -> Self {
        let name = work.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(257) ^ u64::from(byte));
        let mut key = [0; 32];
        for (part, word) in key.chunks_mut(8).zip([self.seed, name, index as u64]) {
            part.copy_from_slice(&word.to_le_bytes());
        }
        Self { seed: Rng::from_seed(key).random(), ..self.clone() }
    }

    /// This context without progress, for inner work that an outer stage already counts.
    pub fn silent(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    /// A generator at the start of this seed's stream. Its methods are those of
    /// [`rand::RngExt`], and this crate re-exports `rand`.
    pub fn rng(&self) -> Rng {
        Rng::seed_from_u64(self.seed)
    }

    /// Fails if the work was cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancellation.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Fails if `count` values of `T` exceed the memory limit, or what the system will give. Call it
    /// before allocating them.
    pub fn check_memory<T>(
        &self,
        count: usize,
        what: &str,
        advice: impl Into<Message>,
    ) -> Result<()> {
        let (needed, limit) =
            ((count as u64).saturating_mul(size_of::<T>() as u64), self.memory_limit);
        if needed > limit {
            let (what, advice) = (what.to_owned(), advice.into());
            return Err(Error::TooLarge { what, needed, limit, advice });
        }
        if !memory::is_available(needed) {
            return Err(Error::OutOfMemory { what: what.to_owned(), needed });
        }
        Ok(())
    }

    /// Begins a stage of `total` steps, which ends when the value is dropped.
    pub fn stage(&self, name: &str, total: usize) -> Stage<'_> {
        let listener = self.progress.as_ref().map(|progress| progress.begin(name, total as u64));
        Stage { context: self, listener }
    }
}

/// A running stage of work, which threads can share.
pub struct Stage<'a> {
    context: &'a Context,
    listener: Option<Box<dyn Fn(u64) + Send + Sync>>,
}

impl Stage<'_> {
    /// Reports finished steps, and fails if the work was cancelled.
    pub fn advance(&self, steps: usize) -> Result<()> {
        if let Some(listener) = &self.listener {
            listener(steps as u64);
        }
        self.context.check()
    }
}

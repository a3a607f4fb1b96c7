/// Whether the system would give this many `bytes` now. Asking reserves addresses and touches no
/// page, and spares the abort that follows a failed `vec!`.
pub(crate) fn is_available(bytes: u64) -> bool {
    // Freeing a smaller block would make glibc serve later ones from its heap, and clear them by hand.
    const LARGE: u64 = 32 << 20;
    if bytes <= LARGE {
        return true;
    }
    let mut probe = Vec::<u8>::new();
    let is_given = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // The compiler may otherwise drop the unused request, and take it to have succeeded.
    std::hint::black_box(&probe);
    is_given
}

/// A large buffer of zeros, which Linux is asked to back with huge pages, as NumPy does.
///
/// Filling a matrix of cheap scores otherwise spends half of its time on page faults.
pub(crate) fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    #[allow(unused_mut, reason = "only Linux needs it")]
    let mut values = vec![T::default(); len];
    #[cfg(target_os = "linux")]
    advise_huge_pages(&mut values);
    values
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the system call has no safe wrapper for memory that a Vec owns")]
fn advise_huge_pages<T>(values: &mut [T]) {
    use rustix::mm::{Advice, madvise};

    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_ptr().align_offset(HUGE_PAGE);
    let Some(aligned) = values.get_mut(start..) else { return };
    let bytes = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies inside `values`, and this advice never changes memory's contents.
        // A kernel without huge pages refuses it, which only costs the speed-up.
        let _ = unsafe { madvise(aligned.as_mut_ptr().cast(), bytes, Advice::LinuxHugepage) };
    }
}

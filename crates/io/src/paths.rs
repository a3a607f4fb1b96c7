//! Paths, and the files that they stand for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Result;
use crate::error::about;

/// One path, or a list of them: `"rows.txt"`, `&path` or `&["a.fa", "b.fa"]`.
pub trait Paths {
    /// Each path, in order.
    fn paths(&self) -> Vec<&Path>;
}

macro_rules! impl_paths {
    (one: $($one:ty),*; many: $([$($generics:tt)*] $many:ty),*) => {
        $(impl Paths for $one {
            fn paths(&self) -> Vec<&Path> {
                vec![self.as_ref()]
            }
        })*
        $(impl<P: AsRef<Path>, $($generics)*> Paths for $many {
            fn paths(&self) -> Vec<&Path> {
                self.iter().map(AsRef::as_ref).collect()
            }
        })*
    };
}

impl_paths!(one: str, String, Path, PathBuf; many: [] [P], [] Vec<P>, [const N: usize] [P; N]);

/// The files that `paths` stand for: a folder gives its visible files, sorted by name.
pub(crate) fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let list =
            || -> io::Result<Vec<_>> { fs::read_dir(path)?.map(|it| Ok(it?.path())).collect() };
        let mut inside = about(path, || Ok(list()?))?;
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        inside.retain(|file| file.is_file() && !file.file_name().is_some_and(is_hidden));
        if inside.is_empty() {
            return Err(error!("this folder holds no files").in_file(path));
        }
        inside.sort();
        files.append(&mut inside);
    }
    Ok(files)
}

/// The extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The path without a final `.gz`.
pub(crate) fn unpacked_name(path: &Path) -> PathBuf {
    if extension(path) == "gz" { path.with_extension("") } else { path.to_owned() }
}

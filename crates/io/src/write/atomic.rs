use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::error::about;
use crate::{Error, Result};

const BUFFER_BYTES: usize = 1 << 16;
const MOST_LINKS: usize = 40;

/// A file that replaces the one at its path only when [`finish`](Self::finish) succeeds.
///
/// A symbolic link is followed, and a replaced file's permissions are kept. `-` is standard
/// output; it, devices and pipes are written directly. On Linux the unfinished file has no name,
/// so even a kill leaves nothing behind.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("note.txt");
/// let mut output = seqlore_io::Output::create(&path)?;
/// output.write_all(b"whole")?;
/// assert!(!path.exists());
/// output.finish()?;
/// assert_eq!(std::fs::read(&path)?, b"whole");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Output {
    path: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
}

struct Draft {
    file: File,
    name: Option<TempPath>,
    target: PathBuf,
}

impl Output {
    /// Whether `path` names standard output.
    pub fn is_stdout(path: impl AsRef<Path>) -> bool {
        path.as_ref() == "-" || path.as_ref() == "/dev/stdout"
    }

    /// Begins the file, and fails now if it could not be put in place later.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let (sink, draft): (Box<dyn Write + Send>, _) = if Self::is_stdout(path) {
                (Box::new(io::stdout()), None)
            } else if let Some(target) = replaceable(path)? {
                let draft = Draft::begin(target)?;
                (Box::new(draft.file.try_clone()?), Some(draft))
            } else {
                (Box::new(File::options().append(true).open(path)?), None)
            };
            Ok(Self {
                path: path.into(),
                writer: BufWriter::with_capacity(BUFFER_BYTES, sink),
                draft,
            })
        })
    }

    /// Syncs the file to disk and puts it in place. Dropping it instead discards it.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        about(&self.path, || Ok(self.draft.map_or(Ok(()), Draft::commit)?))
    }

    /// The file behind the output, unless that is a stream.
    pub(super) fn file(&self) -> Option<&File> {
        self.draft.as_ref().map(|draft| &draft.file)
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}

/// The regular file that `path` leads to or would create, or `None` for a stream.
fn replaceable(path: &Path) -> Result<Option<PathBuf>> {
    let mut target = path.to_owned();
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(Error::new("this is a folder; name a file in it"));
    }
    for _ in 0..MOST_LINKS {
        // These links stand for files that are already open, perhaps for appending.
        if target.starts_with("/dev/fd") || target.starts_with("/proc") {
            return Ok(None);
        }
        match fs::read_link(&target) {
            Ok(link) => target = folder(&target).join(link),
            Err(_) => return Ok((target.is_file() || !target.exists()).then_some(target)),
        }
    }
    Err(Error::new("its symbolic links form a loop"))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}

/// Replacing a file takes only the right to write in its folder, so the file's own is tried here.
fn may_write(file: &Path, permissions: &fs::Permissions) -> bool {
    !permissions.readonly() && File::options().write(true).open(file).is_ok()
}

fn hidden_name() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".seqlore-");
    builder
}

impl Draft {
    fn begin(target: PathBuf) -> Result<Self> {
        let folder = folder(&target);
        let earlier = fs::metadata(&target).ok().map(|earlier| earlier.permissions());
        if !folder.is_dir() {
            return Err(Error::new(format!("there is no folder {}", folder.display())));
        } else if earlier.as_ref().is_some_and(|earlier| !may_write(&target, earlier)) {
            return Err(Error::new("you may not write to this file; choose another name"));
        }
        let (file, name) = match nameless::create(folder) {
            Ok(file) => (file, None),
            Err(_) => {
                // Created as any file is, so that the umask applies.
                let named = hidden_name().make_in(folder, |path| File::create_new(path))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        if let Some(permissions) = earlier {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file, name, target })
    }

    fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        let link = |path: &Path| nameless::link(&self.file, path);
        let name = match self.name {
            Some(name) => name,
            None => hidden_name().make_in(folder(&self.target), link)?.into_temp_path(),
        };
        Ok(name.persist(&self.target)?)
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, fs, io};

    const OPEN_FILES: &str = "/proc/self/fd";

    pub(super) fn create(folder: &Path) -> io::Result<File> {
        fs::metadata(OPEN_FILES)?;
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        let open = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        Ok(linkat(CWD, open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub(super) fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// As [`check_outputs`], for one output.
pub fn check_output(output: impl AsRef<Path>, inputs: &[impl AsRef<Path>]) -> Result<()> {
    check_outputs(&[output], inputs)
}

/// Fails if one of `outputs` cannot be written, or is another of them or one of `inputs` under any
/// name. Call it before long work. An input may be a folder, or `-` for standard input.
pub fn check_outputs(outputs: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let mut read = Vec::new();
    for input in crate::paths::files(inputs)? {
        read.extend(identity(if input == Path::new("-") {
            Path::new("/dev/stdin")
        } else {
            &input
        }));
    }
    let mut written = Vec::new();
    for output in outputs.iter().map(AsRef::as_ref).filter(|output| !Output::is_stdout(output)) {
        about(output, || {
            let Some(target) = replaceable(output)? else { return Ok(()) };
            // A file that is yet to be made is known by its folder and its name.
            let file = match identity(&target) {
                Some(file) if read.contains(&file) => {
                    return Err(Error::new("this output is also an input; choose another name"));
                }
                Some(file) => (Some(file), None),
                None => (identity(folder(&target)), target.file_name().map(ToOwned::to_owned)),
            };
            Draft::begin(target)?;
            if written.contains(&file) {
                return Err(Error::new("this file is named for two outputs; give each its own"));
            }
            written.push(file);
            Ok(())
        })?;
    }
    Ok(())
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

//! Reads a command's input, on the session's clock and with its notes shown.

use std::path::PathBuf;

use anyhow::Result;
use seqlore::io::{self, Data, Layout, Reader};

use crate::input::InputArgs;
use crate::session::Session;

impl InputArgs {
    /// Whether some input may come slowly, and only once.
    pub(crate) fn has_pipe(&self) -> bool {
        self.paths.iter().any(|path| path == "-" || !path.is_file() && !path.is_dir())
    }

    /// Reads everything.
    pub(crate) fn read(&self, session: &Session) -> Result<Data> {
        session.before_reading(self)?;
        self.read_like(&self.paths, None, session)
    }

    /// Reads `paths` with the same flags, and otherwise `like` data that was read before.
    pub(crate) fn read_like(
        &self,
        paths: &[PathBuf],
        like: Option<&Layout>,
        session: &Session,
    ) -> Result<Data> {
        // From inside the pool, each block's tasks start without a thread having to be woken.
        let data = session.reading(|| rayon::scope(|_| io::read(paths, &self.options(like))))?;
        session.notes(&data.notes);
        Ok(data)
    }

    /// Hands each batch to `take` as it arrives. A batch has its own alphabet.
    pub(crate) fn batches<E: From<io::Error>>(
        &self,
        session: &Session,
        like: Option<&Layout>,
        mut take: impl FnMut(Data) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut reader = Reader::open(&self.paths, &self.options(like))?;
        while let Some(batch) = session.reading(|| reader.next()) {
            take(batch?)?;
        }
        session.notes(&reader.notes());
        Ok(())
    }

    /// As [`batches`](Self::batches), but `take` gets what `work` makes of each. While one batch
    /// of a file is worked on, the one before is taken and the next is read.
    pub(crate) fn map_batches<T: Send>(
        &self,
        session: &Session,
        like: Option<&Layout>,
        work: impl Fn(Data) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        if self.has_pipe() {
            return self.batches(session, like, |batch| take(work(batch)?));
        }
        let mut reader = Reader::open(&self.paths, &self.options(like))?;
        let (mut read, mut done) = (session.reading(|| reader.next()), None);
        while let Some(Ok(batch)) = read {
            let transfer =
                || done.map_or(Ok(()), &mut take).map(|()| session.reading(|| reader.next()));
            let (next, result) = session.overlap(transfer, || work(batch));
            (read, done) = (next?, Some(result?));
        }
        done.map_or(Ok(()), take)?;
        read.transpose()?;
        session.notes(&reader.notes());
        Ok(())
    }
}

//! Writes files so that a failure leaves the old content whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{FileError, Input, Reading};

/// Replaces a file at once with what `content` writes.
pub fn replace(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let mut batch = Batch::default();
    batch.add(path, content)?;
    batch.finish()
}

/// Files that belong together. None takes its place until all are whole.
#[derive(Default)]
pub struct Batch(Vec<(PathBuf, Draft)>);

impl Batch {
    /// Writes a draft of one more file.
    pub fn add(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let write = |file: &fs::File| {
            let mut writer = BufWriter::with_capacity(1 << 16, Stoppable(file));
            content(&mut writer)?;
            writer.flush()
        };
        // A device or a pipe is written to, since it may not be replaced.
        let written = if path.exists() && !path.is_file() {
            fs::File::create(path).and_then(|file| write(&file))
        } else {
            Draft::new(path)
                .and_then(|draft| write(draft.file()).map(|()| self.0.push((path.into(), draft))))
        };
        written.map_err(|cause| FileError::Write {
            path: path.to_owned(),
            cause,
        })
    }

    /// Puts them all in their places.
    pub fn finish(self) -> Result<(), FileError> {
        for (path, draft) in self.0 {
            draft
                .finish()
                .map_err(|cause| FileError::Write { path, cause })?;
        }
        Ok(())
    }
}

/// A file that takes another's place once it is whole, and is otherwise deleted.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// With the permissions of the file that it replaces, or else the usual ones.
    fn new(path: &Path) -> io::Result<Self> {
        let usual =
            |folder: &Path| tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it));
        let draft = Self::made_by(path, usual)?;
        if let Ok(old) = draft.target.metadata() {
            draft.file().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    /// For its owner's eyes only.
    pub fn private(path: &Path) -> io::Result<Self> {
        Self::made_by(path, |folder| NamedTempFile::new_in(folder))
    }

    fn made_by(
        path: &Path,
        make: impl FnOnce(&Path) -> io::Result<NamedTempFile>,
    ) -> io::Result<Self> {
        // A link is written through.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let file = make(folder)?;
        Ok(Self { file, target })
    }

    /// What to write to.
    pub fn file(&self) -> &fs::File {
        self.file.as_file()
    }

    /// Puts it in its place.
    pub fn finish(self) -> io::Result<()> {
        Ok(_ = self.file.persist(self.target)?)
    }
}

/// Refuses a path that leads to one of the files that were read.
pub fn spare_inputs(path: &Path, reading: &Reading) -> Result<(), FileError> {
    let Ok(target) = fs::canonicalize(path) else {
        return Ok(());
    };
    let is_target = |input: &Path| fs::canonicalize(input).is_ok_and(|it| it == target);
    let failed = reading.failures.iter().map(|it| Path::new(it.file()));
    let read = reading.files.iter().filter_map(Input::path);
    if read.chain(failed).any(is_target) {
        return Err(FileError::WouldOverwriteInput(path.to_owned()));
    }
    Ok(())
}

/// A file at which a cancelled task stops.
struct Stoppable<'a>(&'a fs::File);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        postedit_work::checkpoint();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

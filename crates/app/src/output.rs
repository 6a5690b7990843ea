//! Writes files so that a failure leaves the old content whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{AppError, Reading};

/// Replaces a file at once with what `content` writes.
pub(crate) fn replace(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), AppError> {
    let write = |file: &fs::File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        content(&mut writer)?;
        writer.flush()
    };
    // A link is written through, and a device or pipe written to: neither may be replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let written = if path.exists() && !path.is_file() {
        fs::File::create(path).and_then(|file| write(&file))
    } else {
        let folder = target.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder).and_then(|()| {
            let draft = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
            if let Ok(old) = target.metadata() {
                draft.as_file().set_permissions(old.permissions())?;
            }
            write(draft.as_file())?;
            Ok(_ = draft.persist(&target)?)
        })
    };
    written.map_err(|cause| AppError::Write {
        path: path.to_owned(),
        cause,
    })
}

/// Refuses a path that leads to one of the files that were read.
pub(crate) fn spare_inputs(path: &Path, reading: &Reading) -> Result<(), AppError> {
    let Ok(target) = fs::canonicalize(path) else {
        return Ok(());
    };
    let is_target = |input: &Path| fs::canonicalize(input).is_ok_and(|it| it == target);
    let failed = reading.failures.iter().map(|it| Path::new(it.file()));
    if reading
        .files
        .iter()
        .map(|it| it.as_path())
        .chain(failed)
        .any(is_target)
    {
        return Err(AppError::WouldOverwriteInput(path.to_owned()));
    }
    Ok(())
}

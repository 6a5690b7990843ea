//! The simulated study that comes with the program.

use std::path::{Path, PathBuf};

use postedit_files::{FileError, Input, output};

const NAME: &str = "simulated-study.csv";

const STUDY: &[u8] = include_bytes!("../../../examples/simulated-study.csv");

/// The example, in memory.
pub fn example() -> Input {
    Input::bytes(NAME, STUDY)
}

/// Writes the example into a folder, and gives its path.
pub fn save_example(folder: &Path) -> Result<PathBuf, FileError> {
    let path = folder.join(NAME);
    if std::fs::read(&path).is_ok_and(|it| it != STUDY) {
        return Err(FileError::WouldOverwrite(path));
    }
    output::replace(&path, |out| out.write_all(STUDY))?;
    Ok(path)
}

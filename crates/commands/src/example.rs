//! The simulated study that comes with the program.

use std::path::{Path, PathBuf};

use postedit_analysis::Options;
use postedit_files::{FileError, Input, output};
use postedit_report::Context;

/// A report says that its data is simulated because the name starts so.
const NAME: &str = "simulated-study.csv";

const STUDY: &[u8] = include_bytes!("../../../examples/simulated-study.csv");

/// The example, in memory.
pub fn example() -> Input {
    Input::bytes(NAME, STUDY)
}

/// The example's report, at an offer of 35% off.
pub fn example_report() -> Result<Vec<u8>, crate::AnalyzeError> {
    let mut options = Options::default();
    (options.terms.offer, options.terms.rate) = ("35%".parse().ok(), Some(0.1));
    let analysis = crate::analyze(&[example()], &Default::default(), &options, None)?;
    let words = ["analyze", NAME].map(String::from).into_iter();
    let context = Context {
        command: crate::command_line(words.chain(options.terms.arguments())),
        ..Context::default()
    };
    let mut html = Vec::new();
    postedit_report::write_html(&analysis.findings, &context, &mut html)
        .map_err(FileError::Spool)?;
    Ok(html)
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

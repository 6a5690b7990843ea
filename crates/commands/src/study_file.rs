//! Reads a study file.

use postedit_core::{Explain, Message};
use postedit_files::{Input, InputError};
use postedit_study::{Factorial, Preset, Settings, SettingsError};

/// A study file that cannot be read or used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum StudyFileError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{0}: {1}")]
    Settings(String, SettingsError),
}

impl Explain for StudyFileError {
    fn explain(&self) -> Message {
        match self {
            Self::Input(cause) => cause.explain(),
            Self::Settings(file, cause) => cause.explain().at(file),
        }
    }
}

/// Whether its name is that of a study file.
pub fn is_one(file: &Input) -> bool {
    file.has_extension("toml")
}

/// A study file's settings. What it leaves out comes from its preset, or else from the rotation.
pub fn read(file: &Input) -> Result<Settings, StudyFileError> {
    let settings = Settings::parse(&file.text(None)?, Preset::Rotation);
    settings.map_err(|cause| StudyFileError::Settings(file.to_string(), cause))
}

/// The same with its design, where no content says what the engines are. It then has one.
pub(crate) fn read_design(file: &Input) -> Result<(Factorial, Settings), StudyFileError> {
    let settings = read(file)?;
    match settings.factorial(&["ht".into(), "pe".into()]) {
        Ok(design) => Ok((design, settings)),
        Err(cause) => Err(StudyFileError::Settings(file.to_string(), cause.into())),
    }
}

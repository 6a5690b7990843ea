//! Why a step could not be taken.

use std::io;
use std::path::Path;

use postedit_commands::screening::ScreenError;
use postedit_core::{Explain, Message};
use postedit_files::{FileError, InputError};
use postedit_studies::StudyError;
use postedit_test_sets::TestSetError;

/// A refusal or a failure, in words for someone who has no terminal.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum ProjectError {
    #[error("There is no such project. It may have been deleted.")]
    NoSuchProject,
    #[error(
        "This project was saved by a newer postedit, or is damaged. Update postedit, or begin a new project."
    )]
    Unreadable,
    #[error("This project is at work on another step. Wait for that, or cancel it.")]
    Busy,
    #[error(
        "That was stopped before its end. Press the button again to go on: no page is fetched and no translation paid for twice."
    )]
    Stopped,
    #[error("Nothing came with the form. Go back, and choose a file.")]
    NothingGiven,
    #[error("There are more than {0} files. Put them into a zip file, or send fewer.")]
    TooManyFiles(usize),
    #[error("{0}: {1}.")]
    Field(&'static str, String),
    #[error(
        "This server may not call {0}. Upload a file instead, or ask whoever runs the server to allow that host."
    )]
    HostNotAllowed(String),
    #[error(
        "This server runs no programs. Give the address of a service, or upload the engine's output."
    )]
    NoPrograms,
    #[error("No sentences that translate each other were found. {0}")]
    NoPairs(Message),
    #[error("Choose which column is the source text.")]
    NoSource,
    #[error("Two columns are both “{0}”. Choose another use for one of them.")]
    TwoColumns(&'static str),
    #[error(
        "A column of translations can be in only one language. Name one target language, or put each column's into its header, as in “DeepL German”."
    )]
    OneLanguage,
    #[error(
        "{0} has no output for any segment that the other engines have. Check that they translate the same text."
    )]
    NothingInCommon(String),
    #[error(
        "{file} has {found} lines, and the sample has {wanted} segments. Translate the downloaded text line for line, or upload a table with the source beside each translation."
    )]
    LineCount {
        file: String,
        found: usize,
        wanted: usize,
    },
    #[error(
        "{0} has no new column of translations beside the sample's source texts. Download the sample, add a column, and upload that."
    )]
    NoOutputs(String),
    #[error("There is an engine called {0} already. Give this one another name.")]
    EngineTaken(String),
    #[error("Add or tick at least one engine first.")]
    NoEngines,
    #[error("{0}: cannot be used ({1}). Check that the disk has room, and try again.")]
    Disk(String, io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Analyze(#[from] postedit_commands::analyze::AnalyzeError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    TestSet(#[from] TestSetError),
    #[error(transparent)]
    Screen(#[from] ScreenError),
    #[error(transparent)]
    Study(#[from] StudyError),
}

impl Explain for ProjectError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::File(cause) => cause.explain(),
            Self::Analyze(cause) => cause.explain(),
            Self::Input(cause) => cause.explain(),
            Self::TestSet(cause) => cause.explain(),
            Self::Screen(cause) => cause.explain(),
            Self::Study(cause) => cause.explain(),
            Self::NoPairs(why) => text.with_remedies_of(why),
            _ => text,
        }
    }
}

impl ProjectError {
    pub(crate) fn disk(path: &Path, cause: io::Error) -> Self {
        Self::Disk(path.display().to_string(), cause)
    }
}

//! Why translations could not be checked.

use std::path::PathBuf;

use postedit_checks::profile::ProfileError;
use postedit_files::{FileError, InputError};

/// A failure that leaves no result.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum CheckError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Profile(#[from] ProfileError),
    #[error("{0}: there is no such file or shipped profile; the shipped ones are {names}", names = postedit_checks::profile::SHIPPED.map(|it| it.0).join(", "))]
    NoProfile(String),
    #[error("{}: {problem}", file.display())]
    Import { file: PathBuf, problem: String },
    #[error("{}: the glossary has no term with a translation; give it a column for each language", .0.display())]
    EmptyGlossary(PathBuf),
    #[error("{}: {problem}; name the .dic file, with its .aff file beside it", file.display())]
    Dictionary { file: PathBuf, problem: String },
    #[error("{0}, so --fail-on spelling cannot be decided")]
    GateWithoutSpelling(String),
    #[error("{0} So --fail-on terminology cannot be decided; check its headers and --langs")]
    GateWithoutTerms(String),
    #[error(
        "{0}: no row has a source text to check against; name its column with --column source=NAME"
    )]
    NoSources(String),
    #[error("the profile turns the check {0} off, so --fail-on {0} could never fail")]
    GateOnIdleCheck(&'static str),
    #[error("LanguageTool: {0}; check the server, or leave --languagetool out")]
    LanguageTool(String),
    #[error(
        "{0}: there is no translation to check; add a target, mt or mt:NAME column, or name one with --column target=NAME or --text"
    )]
    NoTranslations(String),
    #[error("no row has a value for {0:?}; name a column of the table, or file")]
    NoSuchColumn(String),
    #[error("the rows fall into over {0} parts; split them by a column with fewer values")]
    TooManyVersions(usize),
}

//! Why translations could not be checked.

use std::path::PathBuf;

use postedit_checks::profile::ProfileError;
use postedit_core::remedy::{Change, Remedy, Setting};
use postedit_core::{Explain, Message};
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
    #[error("{0} So the gate on spelling cannot be decided.")]
    GateWithoutSpelling(Message),
    #[error("{0} So the gate on terminology cannot be decided; check its headers")]
    GateWithoutTerms(String),
    #[error("{0}: no row has a source text to check against")]
    NoSources(String),
    #[error("the profile turns the check {0} off, so a gate on it could never fail")]
    GateOnIdleCheck(&'static str),
    #[error("LanguageTool: {0}; check the server")]
    LanguageTool(String),
    #[error("{0}: there is no translation to check; add a target, mt or mt:NAME column")]
    NoTranslations(String),
    #[error("no row has a value for {0:?}; name a column of the table, or file")]
    NoSuchColumn(String),
    #[error("the rows fall into over {0} parts; split them by a column with fewer values")]
    TooManyVersions(usize),
}

impl Explain for CheckError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::File(cause) => cause.explain(),
            Self::Input(cause) => cause.explain(),
            Self::GateWithoutSpelling(why) => text
                .with_remedies_of(why)
                .or(Setting::FailOn.fix(Change::Check)),
            Self::GateWithoutTerms(_) => text.or(Setting::Langs.fix(Change::Check)),
            Self::NoSources(_) => text.with(Remedy::name_column("source")),
            Self::GateOnIdleCheck(_) => text.with(Setting::FailOn.fix(Change::Check)),
            Self::LanguageTool(_) => text.or(Setting::Languagetool.fix(Change::Omit)),
            Self::NoTranslations(_) => text
                .or(Remedy::name_column("target"))
                .or(Setting::Text.fix(Change::Give)),
            _ => text,
        }
    }
}

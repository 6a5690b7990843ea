//! Why a step towards a test set failed.

use std::io;
use std::path::PathBuf;

use postedit_commands::check::CheckError;
use postedit_core::remedy::{Change, Fix, Remedy, Setting};
use postedit_core::{EngineId, Explain, Message, Origin};
use postedit_embed::hub::HubError;
use postedit_engines::SpecError;
use postedit_files::{FileError, InputError};

const NOTHING_WRITTEN: &str = "nothing was written, but what has been translated is in the cache";
const ANSWERS_KEPT: &str = "the judge's answers so far are in the cache";

/// A failure that leaves no result.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum TestSetError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Encoder(#[from] HubError),
    #[error(transparent)]
    Glossary(#[from] CheckError),
    #[error("{0} is the name of translating from scratch; give the engine another")]
    NoEngineName(EngineId),
    #[error("{}: this file holds verdicts, which would be lost; write to another path", .0.display())]
    HoldsVerdicts(PathBuf),
    #[error(
        "{0}: this is a table or a bilingual file; align takes two documents as text, HTML or docx"
    )]
    NotADocument(String),
    #[error(
        "{0} and {1}: these are not translations of each other at their start, their end or between; \
         check the files, or align only the parts that match"
    )]
    NotTranslations(String, String),
    #[error("{0:?} is neither a web address nor a folder; write an address as https://example.com")]
    NotASite(String),
    #[error("no row has a value in a column named {wanted:?}; choose from: {found}")]
    NoSuchColumn { wanted: String, found: String },
    #[error(
        "{0}: this row of the earlier sample is not in the input; enlarge a sample from what it was drawn from"
    )]
    NotInPopulation(Origin),
    #[error("{0}: no column holds the sites' addresses; name it url")]
    NoAddresses(String),
    #[error("{0}: the list has no site under its header; check that it is the right file")]
    NoSites(String),
    #[error("{0}: {1:?} is no web address; correct it, or remove the row")]
    NoAddress(Origin, String),
    #[error("{0}: {1:?} is no verdict; write yes or no under approved")]
    BadVerdict(Origin, String),
    #[error(
        "{0}: no site is approved; write yes under approved for each site whose translation is good"
    )]
    NothingApproved(String),
    #[error("no row has a source text")]
    NoSource,
    #[error("{0}: the row's languages are not known")]
    NoLanguages(Origin),
    #[error("engine {0}: {1}")]
    Engine(EngineId, SpecError),
    #[error("two engines are named {0}, letter case and spaces aside; give each its own name")]
    SameName(EngineId),
    #[error(
        "{0}: mt:{1} holds the output of another engine or other settings; give this engine another name"
    )]
    Frozen(Origin, EngineId),
    #[error("{}: cannot keep translations here ({cause})", path.display())]
    Cache { path: PathBuf, cause: io::Error },
    #[error("{0}\n{NOTHING_WRITTEN}")]
    Stopped(Message),
    #[error("{0}\n{ANSWERS_KEPT}")]
    JudgeStopped(Message),
}

impl Explain for TestSetError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::File(cause) => cause.explain(),
            Self::Input(cause) => cause.explain(),
            Self::Glossary(cause) => cause.explain(),
            Self::HoldsVerdicts(_) => {
                text.with(Setting::Enlarge.fix(Change::Give).when("to keep them"))
            }
            Self::NoSource => text.with(Remedy::name_column("source")),
            Self::NoLanguages(_) => text.with(Setting::Langs.set("en,de").when("to name them")),
            Self::Engine(_, cause) => text.with_remedies_of(cause),
            Self::Cache { .. } => text.with(Setting::Cache.fix(Change::Replace)),
            Self::Stopped(why) => {
                Message::lines([why.clone(), NOTHING_WRITTEN.into()]).with(Fix::Resume)
            }
            Self::JudgeStopped(why) => {
                Message::lines([why.clone(), ANSWERS_KEPT.into()]).with(Fix::Resume)
            }
            _ => text,
        }
    }
}

//! Why a step towards a test set failed.

use std::io;
use std::path::PathBuf;

use postedit_core::{EngineId, Origin};
use postedit_embed::hub::HubError;
use postedit_engines::SpecError;
use postedit_files::{FileError, InputError};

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
    #[error("{0} is the name of translating from scratch; give the engine another")]
    NoEngineName(EngineId),
    #[error("{}: this file holds verdicts, which would be lost; write to another path, and keep them with --enlarge", .0.display())]
    HoldsVerdicts(PathBuf),
    #[error(
        "{0}: this is a table or a bilingual file; align takes two documents as text, HTML or docx"
    )]
    NotADocument(String),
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
    #[error("no row has a source text; name its column with --column source=NAME")]
    NoSource,
    #[error("{0}: the row's languages are not known; pass --langs, as in --langs en,de")]
    NoLanguages(Origin),
    #[error("engine {0}: {1}")]
    Engine(EngineId, SpecError),
    #[error("two engines are named {0}; give each its own name")]
    SameName(EngineId),
    #[error(
        "{0}: mt:{1} holds the output of another engine or other settings; give this engine another name"
    )]
    Frozen(Origin, EngineId),
    #[error("{}: cannot keep translations here ({cause}); choose another --cache", path.display())]
    Cache { path: PathBuf, cause: io::Error },
    #[error(
        "{0}\nnothing was written; what has been translated is in the cache, and the same command goes on from there"
    )]
    Stopped(String),
}

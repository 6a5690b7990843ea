//! Why systems could not be scored.

use postedit_core::Origin;
use postedit_files::{FileError, InputError};
use postedit_metrics::{NotAScore, TooLong};

/// A failure that leaves no scores.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum ScoreError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{0}\nif the input has one segment on each line, name its reference with --ref")]
    NoTable(#[from] FileError),
    #[error(
        "{} and {} differ in their number of lines ({} and {}); each line is a segment, empty ones too, so the files must be equally long",
        .0.0, .1.0, .0.1, .1.1
    )]
    UnequalLines((String, u64), (String, u64)),
    #[error("{0}: there are no segments to score; check that it is the right file or folder")]
    Empty(String),
    #[error("{0}: this is a segment table, which brings its own references; leave out --ref")]
    TableWithReference(String),
    #[error("standard input (-) can be read only once; name a file in place of the second")]
    InputTwice,
    #[error("{origin}: {metric} cannot score this: {cause}")]
    TooLong {
        origin: Origin,
        metric: String,
        cause: TooLong,
    },
    #[error("{origin}: for {name}, {cause}")]
    NotAScore {
        origin: Origin,
        name: String,
        cause: NotAScore,
    },
    #[error(
        "--extra {name} needs a file for each of the {systems} systems, in their order, as in --extra {name}=a.txt,b.txt"
    )]
    ExtraFiles { name: String, systems: usize },
    #[error(
        "{file}, line {line}: comet-score's segments are not in order here; pass the output of one run, with no line removed"
    )]
    CometOrder { file: String, line: u64 },
    #[error(
        "{file}: comet-score scored {found}, and not {system}; give --extra the outputs in the order of the systems, under the same file names"
    )]
    CometSystem {
        file: String,
        system: String,
        found: String,
    },
    #[error(
        "no column holds the score {0:?}; name one {0}, or beside mt:NAME columns {0}:NAME for each engine, and give --extra only that name"
    )]
    NoSuchScore(String),
    #[error(
        "--lower-is-better {0}: no score from elsewhere has that name; check its spelling, or add it with --extra"
    )]
    NoSuchDirection(String),
    #[error(
        "--against {wanted}: no row has a {wanted}; use --against {found}, or name its column with --column {wanted}=NAME"
    )]
    OnlyOtherColumn {
        wanted: &'static str,
        found: &'static str,
    },
    #[error(
        "no row has both MT and a {0}; a table needs a column mt, or mt:NAME for each engine, \
         and a column {0}. --column ROLE=NAME names others"
    )]
    NothingToCompare(&'static str),
    #[error(
        "--paired compares systems, but there is only one; name a second, or ask for --confidence"
    )]
    OneSystem,
}

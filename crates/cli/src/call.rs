//! The commands for another program to call, with the same arguments and the same results.
//!
//! Call them within a [`postedit_work::Task`], which gets their notes.

use std::ffi::OsString;
use std::io::Write;

use postedit_commands::check::Checkers;
use postedit_commands::estimates::Forecaster;
use postedit_commands::score::ScoreOptions;
use postedit_studies::StudyError;

use crate::check::GateFailed;
use crate::{Cli, Command, analyze, terminal};

pub use crate::analyze::Analysed;

/// Why a call failed.
#[derive(Debug)]
pub enum Failure {
    /// The arguments are wrong.
    Usage(String),
    /// The input is.
    Input(String),
    /// The database cannot be used.
    Store(String),
    /// A gate that was asked for failed. The result has been written all the same.
    Gate,
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let message = postedit_core::without_passwords(&error.to_string()).into_owned();
        match error.downcast_ref() {
            Some(StudyError::Store(_)) => Self::Store(message),
            _ if error.is::<GateFailed>() => Self::Gate,
            _ if error.is::<clap::Error>() => {
                let cause = message
                    .split("\n\nUsage:")
                    .flat_map(|it| it.split("\n\nFor more"))
                    .next();
                Self::Usage(
                    cause
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                        .into(),
                )
            }
            _ => Self::Input(message),
        }
    }
}

/// Runs any command but `serve` and `open`. A file that could not be read beside others is told as an `error`.
pub fn run(words: Vec<OsString>, out: impl Write + Send) -> Result<(), Failure> {
    let cli = Cli::of(words)?;
    if let Command::Serve(_) | Command::Open(_) = cli.command {
        return Err(Failure::Usage(
            "run `postedit serve` as a program of its own".into(),
        ));
    }
    terminal::report_reading(&crate::run(cli, out)?);
    Ok(())
}

/// What `analyze` finds, kept for its report and its tables. The report names `shown` as its arguments.
pub fn analyse(words: Vec<OsString>, shown: &[OsString]) -> Result<Analysed, Failure> {
    let cli = Cli::of(words)?;
    let Command::Analyze(args) = cli.command else {
        return Err(not("analyze"));
    };
    let analysed = analyze::analyse(*args, &cli.store, shown)?;
    analysed
        .out
        .iter()
        .try_for_each(|it| analysed.save(it).map(drop))?;
    terminal::report_reading(&analysed.analysis.reading);
    Ok(analysed)
}

/// The checks that `check` would go by.
pub fn checkers(words: Vec<OsString>) -> Result<Checkers, Failure> {
    match Cli::of(words)?.command {
        Command::Check(args) => Ok(Checkers::new(args.rules.load()?)),
        _ => Err(not("check")),
    }
}

/// The model that `estimate` would go by.
pub fn forecaster(words: Vec<OsString>) -> Result<Forecaster, Failure> {
    match Cli::of(words)?.command {
        Command::Estimate(args) => Ok(Forecaster::new(&args.options())?),
        _ => Err(not("estimate")),
    }
}

/// The metrics that `score` would go by.
pub fn score_options(words: Vec<OsString>) -> Result<ScoreOptions, Failure> {
    match Cli::of(words)?.command {
        Command::Score(args) => Ok(args.options()?),
        _ => Err(not("score")),
    }
}

fn not(command: &str) -> Failure {
    Failure::Usage(format!("these are not the arguments of {command}"))
}

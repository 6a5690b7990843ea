//! The commands: each parses, calls one use case, and presents the result.
//!
//! [`main`] runs them in a terminal, and [`call`] within another program, such as Python.

mod analyze;
mod backup;
pub mod call;
mod check;
mod convert;
mod estimate;
mod fit;
mod input;
mod install;
mod judgements;
mod open;
mod plan;
mod recipe;
mod review;
mod score;
mod screen;
mod serve;
mod store;
mod study;
mod terminal;
mod test_set;
mod train;
mod watch;

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};

use clap::{Parser, Subcommand};
use postedit_files::Reading;

/// The exit status when a gate that the user asked for fails.
const GATE_FAILED: u8 = 1;

/// The exit status for bad input or usage, which is also the one that `clap` uses.
const BAD_INPUT: u8 = 2;

/// The exit status after Ctrl+C, as shells give it.
const INTERRUPTED: u8 = 130;

/// Does machine translation save these translators time, and what is a fair price?
#[derive(Parser)]
#[command(name = "postedit", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document in place of the summary
    #[arg(long, global = true)]
    json: bool,
    /// The seed of whatever is drawn at random, such as a study's assignments
    #[arg(long, global = true, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    store: store::StoreArgs,
    /// The arguments as they were given.
    #[arg(skip)]
    words: Vec<OsString>,
}

impl Cli {
    fn of(words: Vec<OsString>) -> Result<Self, clap::Error> {
        let parsed = Self::try_parse_from(["postedit".into()].into_iter().chain(words.clone()))?;
        Ok(Self { words, ..parsed })
    }
}

#[derive(Subcommand)]
enum Command {
    /// Open the application in your browser, as postedit alone does in a terminal
    Open(open::Args),
    /// Find out from timed work whether post-editing saves time, and write a report
    #[command(alias = "analyse")]
    Analyze(Box<analyze::Args>),
    /// Write logs and tables as one segment table, with effort and HTER for each row
    Convert(convert::Args),
    /// Score engines against references with BLEU, chrF, TER and others, and test the differences
    Score(Box<score::Args>),
    /// Find out by simulation how large a study must be, or what one of a given size can detect
    Plan(Box<plan::Args>),
    /// Fit a mixed model to any table, from a formula as lme4 writes it
    Fit(fit::Args),
    /// Check translations by a linguist's rules, with no reference, and score them
    Check(Box<check::Args>),
    /// Start, read, test and import the profiles of rules that check goes by
    #[command(subcommand)]
    Profile(check::profile::Command),
    /// Learn from past post-edits and times what new work will take
    Train(train::Args),
    /// Estimate the edits, hours and price of a job before anyone edits it
    Estimate(estimate::Args),
    /// Set engines side by side by checks, estimates and metrics, before any study
    Screen(Box<input::InputArgs>),
    #[command(flatten)]
    TestSet(test_set::Command),
    /// Make and manage controlled studies
    #[command(subcommand)]
    Study(study::Command),
    /// Make and manage blind reviews of MT or of final translations
    #[command(subcommand)]
    Review(review::Command),
    /// Score human judgements: MQM and ESA errors, adequacy and fluency, and holistic forecasts
    Lqa(judgements::Args),
    /// Order systems from judgements of pairs
    Rank(judgements::RankArgs),
    /// Measure how far raters agree: kappa, alpha and ICC
    Agreement(judgements::AgreementArgs),
    /// Serve every study and review to its people, and the dashboard to its organiser
    Serve(serve::Args),
    #[command(flatten)]
    Install(install::Command),
}

/// Runs the command that `words` give, without the program's name, and gives the exit status.
pub fn main(mut words: Vec<OsString>) -> u8 {
    // A script that forgot its command gets the help, and no server that never ends.
    if words.is_empty() && io::stdin().is_terminal() && io::stdout().is_terminal() {
        words.push("open".into());
    }
    let cli = match Cli::of(words) {
        Ok(cli) => cli,
        Err(error) => {
            // Whoever reads the help, such as `head`, may have seen enough.
            _ = error.print();
            return error.exit_code() as u8;
        }
    };
    // The server has its own threads, and its own way to stop.
    let outcome = match cli.command {
        Command::Serve(_) | Command::Open(_) => Some(run(cli, io::stdout())),
        _ => watch::until_interrupted(|out| run(cli, out)),
    };
    match outcome {
        None => INTERRUPTED,
        Some(Ok(reading)) => {
            terminal::report_reading(&reading);
            if reading.failures.is_empty() {
                0
            } else {
                BAD_INPUT
            }
        }
        Some(Err(error)) if error.is::<check::GateFailed>() => GATE_FAILED,
        Some(Err(error)) if is_closed_pipe(&error) => 0,
        Some(Err(error)) => {
            terminal::tell("error", &error.to_string());
            BAD_INPUT
        }
    }
}

fn run(cli: Cli, out: impl Write + Send) -> anyhow::Result<Reading> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let reading = match cli.command {
        Command::Score(args) => score::run(*args, cli.json, &mut out)?,
        Command::Analyze(args) => analyze::run(*args, &cli.store, &cli.words, cli.json, &mut out)?,
        Command::Fit(args) => fit::run(args, cli.seed, cli.json, &mut out)?,
        Command::Train(args) => train::run(args, &cli.store, cli.seed, cli.json, &mut out)?,
        Command::Estimate(args) => estimate::run(args, cli.json, &mut out)?,
        Command::Convert(args) => convert::run(args, cli.json, &mut out)?,
        Command::Plan(args) => plan::run(*args, cli.seed, cli.json, &mut out)?,
        Command::Check(args) => check::run(*args, cli.json, &mut out)?,
        Command::Profile(command) => check::profile::run(command, cli.json, &mut out)?,
        Command::TestSet(command) => test_set::run(command, cli.seed, cli.json, &mut out)?,
        Command::Study(command) => study::run(command, &cli.store, cli.seed, cli.json, &mut out)?,
        Command::Review(command) => review::run(command, &cli.store, cli.seed, cli.json, &mut out)?,
        Command::Lqa(args) => judgements::lqa(args, cli.json, &mut out)?,
        Command::Rank(args) => judgements::rank(args, cli.json, &mut out)?,
        Command::Agreement(args) => judgements::agreement(args, cli.json, &mut out)?,
        Command::Install(command) => {
            install::run(command, cli.json, &mut out).map(|()| Reading::default())?
        }
        Command::Screen(input) => screen::run(*input, cli.json, &mut out)?,
        Command::Open(args) => {
            open::run(args, &cli.store, cli.json, &mut out).map(|()| Reading::default())?
        }
        Command::Serve(args) => {
            serve::run(args, &cli.store, cli.json, &mut out).map(|()| Reading::default())?
        }
    };
    out.flush()?;
    Ok(reading)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}

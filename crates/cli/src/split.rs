//! `postedit split`

use std::path::PathBuf;

use postedit_core::Share;
use postedit_core::hold_out::Split;
use postedit_files::Input;
use postedit_jobs::split::{Assignment, MtSource, Participants, Request, SplitJob};
use postedit_report::wording::count;
use postedit_test_sets::Translation;
use serde_json::json;

use crate::input::ReadingArgs;
use crate::session::{Outcome, Session};
use crate::test_set::{EngineArgs, engines_summary, environment, progress};

#[derive(clap::Args)]
#[command(
    mut_arg("engines", |arg| arg.required(false)),
    mut_arg("dry_run", |arg| arg.help("Say what would be withheld and sent, and write nothing")),
    mut_args(hide_if_about_times)
)]
pub struct Args {
    /// XLIFF, the bilingual files and packages of Trados, memoQ and Phrase, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<Input>,
    /// The folder for the new files and postedit-split.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The share of the words that gets no MT [default: 20%; half of whole files; with
    /// participants, as much as each engine]
    #[arg(long, value_name = "PERCENT")]
    share: Option<Share>,
    /// Take translations of unknown origin as raw MT
    #[arg(long)]
    drafts_are_mt: bool,
    /// Fill in the MT from a table with source or segment, and mt or an mt:NAME column for each engine
    #[arg(long, value_name = "TABLE", conflicts_with = "engines")]
    mt: Option<Input>,
    /// Write a folder for each person, so that they do the same passages in different conditions
    #[arg(long, value_name = "N|NAME,...")]
    participants: Option<Participants>,
    /// Assign whole files, and write hours.csv to type the hours into, for a tool with no clock
    #[arg(long)]
    whole_files: bool,
    #[command(flatten)]
    engines: EngineArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

/// The options for reading finished work mean nothing before it has begun.
fn hide_if_about_times(arg: clap::Arg) -> clap::Arg {
    let unused = [
        "time_unit",
        "scratch",
        "decimal",
        "pretranslated",
        "parallel",
    ];
    match arg.get_id().as_str() {
        // Taken in silence, it would pass for --participants.
        "participant" => arg.hide(true).value_parser(|_: &str| {
            Err::<postedit_core::ParticipantId, _>("did you mean --participants?")
        }),
        id if unused.contains(&id) => arg.hide(true),
        _ => arg,
    }
}

pub fn run(args: Args, session: &mut Session) -> Outcome {
    let specs = &args.engines.engines;
    let assignment = Assignment::draw(&Request {
        inputs: args.reading.inputs(&args.paths),
        share: args.share,
        seed: session.global.seed,
        drafts_are_mt: args.drafts_are_mt,
        mt: match &args.mt {
            Some(table) => MtSource::Table(table.clone()),
            None if specs.is_empty() => MtSource::Files,
            None => MtSource::Engines(specs.iter().map(|spec| spec.name.clone()).collect()),
        },
        participants: args.participants.clone(),
        whole_files: args.whole_files,
    })?;
    let mut translation = assignment.translation(specs, &args.engines.cache, &environment)?;
    if let Some(translation) = &mut translation
        && args.engines.approve(translation)?
    {
        translation.send(&progress)?;
    }
    let job = match args.engines.dry_run {
        true => assignment.preview(),
        false => assignment.apply_translated(translation.as_ref())?,
    };
    job.save(&args.out)?;
    let reports = translation
        .iter()
        .flat_map(Translation::reports)
        .collect::<Vec<_>>();
    let mut document = json!(job.manifest);
    if args.engines.dry_run {
        document["engines"] = json!(reports);
    }
    session.show(&document, || {
        let engines =
            (!reports.is_empty()).then(|| engines_summary(&reports, args.engines.dry_run));
        let parts = [
            Some(job.files_text()),
            engines,
            Some(job.totals()),
            Some(next_steps(&job, &args)),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("\n\n")
    })?;
    Ok(job.reading)
}

fn next_steps(job: &SplitJob, args: &Args) -> String {
    if args.engines.dry_run {
        return "This was a dry run, so nothing was sent or written.".into();
    }
    let path =
        |name| postedit_wording::quoted(&args.out.join(name).display().to_string()).to_string();
    let wrote = format!(
        "Wrote {} and {} to {}.\nTake the MT engine out of the tool's project: no file can switch it off.",
        count(job.summaries.len(), "file"),
        Split::FILE,
        args.out.display()
    );
    match args.whole_files {
        true => format!(
            "{wrote}\nA range needs at least {} files with MT and as many without. Type the hours for each into the table, and run:\n  postedit analyze {} --randomised\nTo weigh an offer, add its discount, as in --offer 35%.",
            SplitJob::FILES_FOR_A_RANGE,
            path(SplitJob::HOURS)
        ),
        false => format!(
            "{wrote}\nWhen the files come back, run:\n  postedit analyze RETURNED --split {}",
            path(Split::FILE)
        ),
    }
}

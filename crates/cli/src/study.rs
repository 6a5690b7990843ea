//! `postedit study`

use std::path::{Path, PathBuf};

use clap::Subcommand;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use postedit_commands::{EXAMPLE_DESIGNS, ExampleDesign, study_file};
use postedit_core::remedy::Setting;
use postedit_core::{Lang, Message};
use postedit_files::{Input, InputOptions, Reading, Rows};
use postedit_report::Section;
use postedit_studies::{
    AidFiles, Invitation, NewStudy, Overview, Studies, StudyError, StudyRequest, Whole,
};
use postedit_study::{Aid, Hints, Logging, Preset};
use serde_json::json;

use crate::backup::{BackupArgs, restore};
use crate::convert::Output;
use crate::failure::{Failure, ensure};
use crate::input::{Choices, ReadingArgs, choice};
use crate::session::{GlobalArgs, Outcome, Session};

#[derive(Subcommand)]
pub enum Command {
    /// Lay out a study, and make a private link for each participant
    New(Box<NewArgs>),
    /// Print a commented study file to start from
    Template {
        #[arg(long, value_parser = choice(PRESETS), default_value = "rotation")]
        preset: Preset,
    },
    /// Write a design that runs as it is: its study file, its texts and its aids
    Example {
        #[arg(value_parser = example_design())]
        design: &'static ExampleDesign,
        /// The folder to write it to [default: one with its name]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// List the studies, or with a name show each participant's progress, link and warnings
    #[command(alias = "list")]
    Status { name: Option<String> },
    /// Add a participant; the design stays as balanced as it can be
    Add {
        name: String,
        /// Their target language [default: the one with the fewest participants]
        #[arg(long)]
        lang: Option<Lang>,
        /// Their group, if the study has any [default: the one with the fewest participants]
        #[arg(long)]
        group: Option<String>,
    },
    /// Give a participant's assignments to someone new; the old work leaves the analysis
    Replace { name: String, participant: String },
    /// Take back the adding of a participant who has not begun
    Remove { name: String, participant: String },
    /// End a participant's link, and make them another
    Relink {
        name: String,
        participant: String,
        /// Make no other
        #[arg(long)]
        revoke: bool,
    },
    /// Erase a participant's work and answers for good, as when they ask you to
    Erase {
        name: String,
        participant: String,
        /// Confirm that this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
    /// Write the finished segments as convert does, or the answers, or the raw events
    Export {
        name: String,
        #[command(flatten)]
        output: Output,
        /// Also the warm-up, unfinished segments, and the work of those who were replaced
        #[arg(long, group = "what")]
        all: bool,
        /// The answers to the questionnaires
        #[arg(long, group = "what", conflicts_with = "into")]
        answers: bool,
    },
    /// Print the raw events as JSON Lines
    Events { name: String },
    /// Write a whole study and its reviews to one file, while people go on working
    Backup(BackupArgs),
    /// Put a backup into the store that --db names; its links work again
    Restore { file: PathBuf },
    /// Make a new key to the dashboard, which ends the old one and every login
    Key,
}

const PRESETS: &Choices<Preset> = &[
    (
        "rotation",
        Preset::Rotation,
        "Short documents, each in another condition (DivEMT)",
    ),
    (
        "blocks",
        Preset::Blocks,
        "One condition after the other, a sentence at a time (Green, Heer and Manning)",
    ),
];

const HINTS: &Choices<Hints> = &[
    (
        "compare",
        Hints::Compare,
        "Each engine is two conditions, with and without them, to measure what they are worth",
    ),
    ("always", Hints::Always, "With every engine"),
];

fn example_design() -> impl TypedValueParser<Value = &'static ExampleDesign> {
    let value = |example: &ExampleDesign| PossibleValue::new(example.name).help(example.title);
    PossibleValuesParser::new(EXAMPLE_DESIGNS.each_ref().map(value))
        .try_map(|name| ExampleDesign::named(&name).ok_or("there is no such example"))
}

#[derive(clap::Args)]
pub struct NewArgs {
    /// What to call the study: letters, digits, - and _
    name: String,
    /// The texts: a table with source, and mt or an mt:NAME column for each engine
    #[arg(long, required = true, value_name = "INPUT")]
    content: Vec<Input>,
    /// How many people take part, over all languages
    #[arg(long, value_name = "N")]
    participants: usize,
    /// The design [default: rotation]
    #[arg(long, value_parser = choice(PRESETS), conflicts_with = "file")]
    preset: Option<Preset>,
    /// A study file, as `postedit study template` prints it
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// How many documents are the warm-up [default: 5 in a rotation, and at most half]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,
    /// Ask no questions before or after the work
    #[arg(long)]
    no_questionnaires: bool,
    /// Record times and texts, but no keys, hover or focus
    #[arg(long)]
    time_only: bool,
    /// Show each machine translation's score and findings in the editor
    #[arg(long, value_parser = choice(HINTS))]
    hints: Option<Hints>,
    #[command(flatten)]
    rules: crate::check::RuleArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(command: Command, session: &mut Session) -> Outcome {
    let global = &session.global;
    let (document, text) = match command {
        Command::New(args) => return new(*args, session),
        Command::Export {
            name, output, all, ..
        } if output.into.is_some() => {
            let rows = Rows::of(global.ask(async |store| store.deliverable(&name, all).await)?);
            return output.write_into(rows, &InputOptions::default(), session);
        }
        Command::Export {
            name,
            output,
            all,
            answers,
        } => {
            let conversion = global.ask(async |store| match answers {
                true => store.export_answers(&name).await,
                false => store.export(&name, all).await,
            })?;
            return output.write(conversion, session);
        }
        Command::Events { name } => {
            global.ask(async |store| store.export_events(&name, &mut session.out).await)??;
            return Ok(Reading::default());
        }
        Command::Template { preset } => {
            let file = preset.template();
            (json!({ "file": file }), file)
        }
        Command::Example { design, out } => {
            let folder = out.unwrap_or(design.name.into());
            let files = design.save(&folder)?;
            let [file, texts] =
                [0, 1].map(|place| postedit_wording::quoted(&files[place].to_string_lossy()));
            let text = format!(
                "Wrote the example to {}. Try:\npostedit study new {} --file {file} --content {texts} --participants 12",
                folder.display(),
                design.name,
            );
            (json!({ "out": files }), text)
        }
        Command::Status { name: None } => {
            let names = global.ask(async |store| store.names().await)?;
            (json!({ "studies": names }), names.join("\n"))
        }
        Command::Status { name: Some(name) } => {
            let team = global.ask(async |store| store.overview(&name).await)?;
            (
                json!({ "participants": team }),
                team.iter().map(status_line).collect(),
            )
        }
        Command::Add { name, lang, group } => {
            let (lang, group) = (lang.as_ref(), group.as_deref());
            invited(global.ask(async |store| store.add_participant(&name, lang, group).await)?)
        }
        Command::Replace { name, participant } => {
            let new =
                global.ask(async |store| store.replace_participant(&name, &participant).await)?;
            let (document, link) = invited(new);
            let text = format!("{participant}'s work is kept, but has left the analysis.");
            (document, format!("{text} In their place:\n{link}"))
        }
        Command::Remove { name, participant } => {
            global.ask(async |store| store.remove_participant(&name, &participant).await)?;
            (
                json!({ "removed": participant }),
                format!("Removed {participant}."),
            )
        }
        Command::Relink {
            name,
            participant,
            revoke,
        } => invited(
            global
                .ask(async |store| store.relink_participant(&name, &participant, !revoke).await)?,
        ),
        Command::Erase {
            name, participant, ..
        } => {
            let what = format!("{participant}'s work and answers");
            erase(&participant, &what, global, async |store| {
                let participant = store.participant(&name, &participant).await?;
                store.withdraw_participant(&participant).await
            })?
        }
        Command::Backup(args) => args.run(Whole::Study, global)?,
        Command::Restore { file } => restore(&file, global)?,
        Command::Key => {
            let key = global.ask(async |store| store.new_key().await)?;
            (
                json!({ "key": key }),
                format!("Your new key to the dashboard, shown only this once: {key}"),
            )
        }
    };
    session.show(&document, || text)?;
    Ok(Reading::default())
}

/// Erases someone's data, and gives the JSON and the summary.
pub fn erase(
    who: &str,
    what: &str,
    global: &GlobalArgs,
    erasure: impl AsyncFnOnce(&Studies) -> Result<(), StudyError>,
) -> Result<(serde_json::Value, String), Failure> {
    let has_traces = global.ask(async |store| {
        erasure(store).await?;
        store.has_unfinished_erasure().await
    })?;
    let mut text = format!("Erased all of {what}.");
    if has_traces {
        text += " Traces are still in the database's files, because its disk is too full or another program is reading it. \
            The server, or the next command that opens it, removes them once it can.";
    }
    Ok((json!({ "erased": who, "traces_remain": has_traces }), text))
}

fn new(args: NewArgs, session: &mut Session) -> Outcome {
    let global = &session.global;
    let preset = args.preset.unwrap_or(Preset::Rotation);
    let mut settings = match &args.file {
        None => preset.settings(),
        Some(path) => study_file::read(&Input::from(&**path))?,
    };
    if args.no_questionnaires {
        (settings.before, settings.after, settings.after_document) = Default::default();
    }
    if args.time_only {
        settings.editor.logging = Logging::TimeOnly;
    }
    settings.design.hints = args.hints.unwrap_or(settings.design.hints);
    let shows_checks = settings.design.hints != Hints::Off
        || settings
            .factorial(&[])
            .is_ok_and(|design| design.offers(Aid::Checks));
    let folder = (args.file.as_deref().and_then(Path::parent)).unwrap_or(Path::new(""));
    let aids = AidFiles::named(&settings.aids, |name| Some(folder.join(name).into()));
    ensure(
        shows_checks || args.rules.options().are_default(),
        Message::new("a profile, glossary or dictionary is used only for hints")
            .with(Setting::Hints.set("compare"))
            .or(Setting::Hints.set("always")),
    )?;
    let mut planned = NewStudy::plan(StudyRequest {
        name: args.name.clone(),
        content: args.reading.inputs(&args.content),
        settings,
        aids,
        participants: args.participants,
        warmup: args.warmup,
        seed: global.seed,
    })?;
    for note in planned.add_hints(&args.rules.options())? {
        session.tell("note", &note);
    }
    let team = global.with_store(true, async |store| store.create(&planned).await)?;

    let mut text = format!("Made the study {}.\n", args.name);
    let mut detects = Vec::new();
    let study = planned.study();
    let is_priced = study.designs[0].why_no_price().is_none();
    // A declared design's own table of power follows, and a second figure would contradict it.
    let tells_savings = is_priced && !study.settings.has_contrasts();
    let mut savings = is_priced.then(|| planned.detectable_savings().into_iter());
    for (track, design) in study.tracks.iter().zip(&study.designs) {
        let people = team
            .iter()
            .filter(|it| it.target_lang == track.lang)
            .count();
        let conditions = design.balanced_team();
        text += &format!(
            "{}a team of {people} does {} documents, after {} to warm up, in the conditions {}.\n",
            track
                .lang
                .as_ref()
                .map_or("In it, ".into(), |it| format!("In {it}, ")),
            track.documents.len() - track.warmup,
            track.warmup,
            track.conditions.join(", "),
        );
        if let Some(saving) = savings.as_mut().and_then(Iterator::next) {
            if tells_savings {
                text += &format!("  {}\n", postedit_report::detects(saving));
            }
            detects.push(json!({ "target_lang": track.lang, "detectable_saving": saving }));
        }
        if people % conditions != 0 {
            text +=
                &format!("  A multiple of {conditions} participants would balance it exactly.\n");
        }
    }
    if tells_savings {
        text += "That supposes times that vary as in three public studies. `postedit plan` tries other sizes.\n";
    }
    let power = (study.settings.has_contrasts()).then(|| study.power(team.len()));
    match &power {
        Some(Ok(plan)) => text += &format!("\n{}\n", Section::of_design_plan(plan).text()),
        Some(Err(cause)) => session.tell("note", &Message::new(cause)),
        None => {}
    }
    text += &format!("\n{}\n", team.iter().map(link_line).collect::<String>());
    text += "Run `postedit serve`, and send each person its address followed by their path. Its dashboard has a preview of each seat.";
    session.show(
        &json!({ "name": args.name, "participants": team, "detects": detects, "power": power.and_then(Result::ok) }),
        || text,
    )?;
    Ok(planned.reading)
}

fn invited(invitation: Invitation) -> (serde_json::Value, String) {
    (json!(invitation), link_line(&invitation))
}

/// A seat's language, and its group if it has one.
fn place(lang: &Option<String>, group: &Option<String>) -> String {
    let group = group.as_ref().map(|group| format!("  {group}"));
    lang.clone().unwrap_or_default() + &group.unwrap_or_default()
}

fn link_line(it: &Invitation) -> String {
    let lang = place(&it.target_lang, &it.group);
    format!(
        "{}  {lang}  {}\n",
        it.id,
        it.path.as_deref().unwrap_or("(no link)")
    )
}

fn status_line(it: &Overview) -> String {
    let (lang, path) = (
        place(&it.target_lang, &it.group),
        it.path.as_deref().unwrap_or("(no link)"),
    );
    let code = it
        .completion_code
        .as_ref()
        .map_or(String::new(), |it| format!("  code {it}"));
    let warnings: String = it
        .warnings
        .iter()
        .map(|it| format!("     {it}\n"))
        .collect();
    format!(
        "{}  {lang}  {:15} {:>4} of {}  {path}{code}\n{warnings}",
        it.id,
        it.stage_label(),
        it.finished,
        it.segments
    )
}

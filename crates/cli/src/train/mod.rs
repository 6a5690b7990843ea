//! `postedit train`

mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use postedit_commands::estimates::{PastWork, TrainOptions, train};
use postedit_files::Reading;

use crate::check::RuleArgs;
use crate::input::InputArgs;
use crate::store::StoreArgs;
use crate::terminal;

#[derive(clap::Args)]
#[command(
    mut_arg("paths", |it| it.required(false).required_unless_present("study")),
    after_help = "Each row needs a source and an MT, and a post-edit (target) or an hter. \
    Rows with seconds also teach the model time."
)]
pub struct Args {
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// A study in the store, in place of files
    #[arg(long, value_name = "NAME", conflicts_with = "paths")]
    study: Option<String>,
    /// A sentence encoder's folder or name on Hugging Face, such as
    /// sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    /// Fit a small model like the built-in one, which holds no words or times and serves any languages
    #[arg(long)]
    portable: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(
    args: Args,
    store: &StoreArgs,
    seed: u64,
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<Reading> {
    let work = match &args.study {
        Some(name) => store.with(false, async |it| {
            Ok(PastWork::of(it.segments(name, false).await?))
        })?,
        None => PastWork::read(&args.input.paths, &args.input.options())?,
    };
    let options = TrainOptions {
        encoder: args.encoder,
        rules: args.rules.options(),
        portable: args.portable,
        scratch: args.input.scratch.clone(),
        seed,
    };
    let training = train(work, &options, &args.out)?;
    if json {
        serde_json::to_writer_pretty(&mut *out, &training).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{}", terminal::harmless(&summary::text(&training)))?;
    }
    Ok(training.reading)
}

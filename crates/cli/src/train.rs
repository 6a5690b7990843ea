//! `postedit train`

use std::io::{self, Write};
use std::path::PathBuf;

use postedit_commands::estimates::{
    HterAccuracy, MIN_TEXTS, PastWork, TimeAccuracy, TrainOptions, Training, train,
};
use postedit_files::Reading;

use crate::check::RuleArgs;
use crate::input::InputArgs;
use crate::store::StoreArgs;
use crate::summary::named;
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
        write!(out, "{}", terminal::harmless(&text(&training)))?;
    }
    Ok(training.reading)
}

fn text(training: &Training) -> String {
    let mut text = format!(
        "Trained on {} of {} rows.\n",
        training.rows_used, training.rows_read
    );
    for unused in &training.unused {
        let name = if unused.time_only {
            "Time left out"
        } else {
            "Left out"
        };
        text += &named(name, &format!("{}: {}", unused.rows, unused.message));
    }
    for pair in &training.pairs {
        let langs = if pair.langs.is_known() {
            format!(", {}", pair.langs)
        } else {
            String::new()
        };
        text += &format!("\n{} sources{langs}\n", pair.sources);
        if pair.hter.is_none() && pair.seconds.is_none() {
            text += &named("Not learned", &format!("It takes {MIN_TEXTS} sources."));
        }
        text.extend(pair.hter.as_ref().map(|it| named("HTER", &of_hter(it))));
        text.extend(pair.seconds.as_ref().map(|it| named("Time", &of_time(it))));
    }
    text + &format!("\nModel: {}\n", training.out)
}

fn of_hter(it: &HterAccuracy) -> String {
    let mut text = format!(
        "On held-out {} the estimates were off by {:.3} on average. Guessing the mean, {:.2}, was off by {:.3}",
        it.held_out, it.error, it.mean, it.error_of_mean
    );
    text.extend(
        it.error_of_built_in
            .map(|it| format!(", and the built-in model by {it:.3}")),
    );
    text.extend(it.pearson.map(|it| {
        format!(
            ". The correlation with the real values was {it:.2}, where 1 is perfect and 0 is chance"
        )
    }));
    text + &format!(
        ". A 90% interval is {:.2} wide on average.",
        it.interval_width
    )
}

fn of_time(it: &TimeAccuracy) -> String {
    format!(
        "On held-out {} the estimates were off by {:.1} s on average, of {:.1} s a segment. \
         A forecast from words alone was off by {:.1} s.",
        it.held_out, it.model.error, it.mean, it.words_only.error
    )
}

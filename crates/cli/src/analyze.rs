//! `postedit analyze`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use postedit_analysis::recipes::Recipe;
use postedit_analysis::{Options, Terms};
use postedit_commands::Analysis;
use postedit_core::typed::{below_all, currency, fee, rate, speed};
use postedit_core::{ConditionId, EngineId, Share};
use postedit_files::{Input, Reading, TaggedText};
use postedit_report::recipe::RecipePage;
use postedit_report::{Context, FirstPage};

use crate::input::{InputArgs, name};
use crate::judgements::QualityArgs;
use crate::recipe::{self, RecipeArgs};
use crate::store::StoreArgs;

const DEFAULT_FOLDER: &str = "postedit-report";

#[derive(clap::Args)]
#[command(mut_arg("paths", |it| it.required(false).required_unless_present("study")))]
pub struct Args {
    /// A study in the store, in place of files
    #[arg(long, value_name = "NAME", conflicts_with = "paths")]
    study: Option<String>,
    /// The folder for report.html and its tables [default: postedit-report; with --json, none]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The discount offered for post-editing, such as 35%
    #[arg(long, value_name = "SHARE", value_parser = below_all, help_heading = "Price")]
    offer: Option<Share>,
    /// The full rate for a source word, in any currency, such as 0.10
    #[arg(long, value_name = "PRICE", value_parser = rate, help_heading = "Price")]
    rate: Option<f64>,
    /// What that currency is called in the report, such as EUR
    #[arg(long, value_name = "NAME", value_parser = currency, help_heading = "Price")]
    currency: Option<String>,
    /// Show the pay for an hour on the page to share too
    #[arg(long, help_heading = "Price")]
    share_earnings: bool,
    /// Your speed without MT, such as 350wph, in place of any that the files show
    #[arg(long, value_name = "SPEED", value_parser = speed, help_heading = "Price")]
    baseline: Option<f64>,
    /// The share of a from-scratch job's time that was not timed and that MT does not shorten
    #[arg(long, value_name = "SHARE", value_parser = below_all, help_heading = "Price")]
    overhead: Option<Share>,
    /// The share of the gain that should go to the buyer, such as 50%
    #[arg(long, value_name = "SHARE", help_heading = "Price")]
    buyer_share: Option<Share>,
    /// What an engine charges for a million characters, such as deepl=25; may be repeated
    #[arg(long = "engine-price", value_name = "NAME=PRICE", value_parser = engine_price, requires = "rate", help_heading = "Price")]
    engine_prices: Vec<(EngineId, f64)>,
    /// What `postedit screen --json` printed about the engines, to show in the report
    #[arg(long, value_name = "FILE", help_heading = "Study")]
    screening: Option<Input>,
    /// What the study or its content is called
    #[arg(long, value_name = "TEXT", help_heading = "Study")]
    title: Option<String>,
    /// An engine's version or date, such as "deepl=March 2026"; may be repeated
    #[arg(long = "engine-note", value_name = "NAME=TEXT", value_parser = engine_note, help_heading = "Study")]
    engine_notes: Vec<(EngineId, String)>,
    /// More work is still to come: widen the ranges, so that the study may be stopped when it has decided
    #[arg(long, help_heading = "Study")]
    unfinished: bool,
    /// In this everyday work MT was withheld at random, so it can carry a price
    #[arg(
        long,
        alias = "randomized",
        conflicts_with = "baseline",
        help_heading = "Study"
    )]
    randomised: bool,
    /// Count all the engines within a condition as one
    #[arg(long, help_heading = "Study")]
    pool_engines: bool,
    /// A post-editing condition that is meant, though it looks like a mistake; may be repeated
    #[arg(long = "condition", value_name = "NAME", value_parser = name::<ConditionId>, help_heading = "Study")]
    conditions: Vec<ConditionId>,
    /// The sources' parts of speech, for a language other than English
    #[arg(long, value_name = "FILE", help_heading = "Study")]
    conllu: Option<Input>,
    #[command(flatten)]
    quality: QualityArgs,
    #[command(flatten)]
    recipe: RecipeArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// A study, analysed as the arguments say.
pub struct Analysed {
    /// The findings and their tables.
    pub analysis: Analysis,
    context: Context,
    recipe: Option<Recipe>,
    /// The folder that `--out` named.
    pub out: Option<PathBuf>,
}

pub fn run(
    args: Args,
    store: &StoreArgs,
    words: &[OsString],
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<Reading> {
    let analysed = analyse(args, store, words)?;
    let folder = (analysed.out.clone()).or_else(|| (!json).then(|| DEFAULT_FOLDER.into()));
    let saved = folder.map(|it| analysed.save(&it)).transpose()?;
    if json {
        analysed.write_json(out)?;
    } else if let Some((report, about_recipe)) = saved {
        writeln!(
            out,
            "{}\nReport: {}\nTo share, with no text and no names: {}",
            analysed.summary(),
            report.display(),
            report
                .with_file_name(postedit_files::report_folder::SHAREABLE)
                .display()
        )?;
        if let Some(text) = about_recipe {
            writeln!(out, "\n{text}")?;
        }
    }
    Ok(analysed.analysis.reading)
}

pub fn analyse(args: Args, store: &StoreArgs, words: &[OsString]) -> anyhow::Result<Analysed> {
    let (reviewed, judged) = args.quality.read(store)?;
    let options = Options {
        reviewed,
        scratch: args.input.scratch.clone(),
        declared_conditions: args.conditions,
        pool_engines: args.pool_engines,
        baseline: args.baseline,
        is_unfinished: args.unfinished,
        is_randomised: args.randomised,
        engine_prices: args.engine_prices,
        terms: Terms {
            rate: args.rate,
            currency: args.currency,
            offer: args.offer,
            overhead: args.overhead,
            buyer_share: args.buyer_share,
        },
        ..Options::default()
    };
    let context = Context {
        title: args.title.or(args.study.clone()),
        engine_notes: args.engine_notes,
        screening: args
            .screening
            .map(|it| postedit_commands::screening::read(&it))
            .transpose()?
            .unwrap_or_default(),
        command: command_line(words),
        shares_earnings: args.share_earnings,
    };
    let tagged = args.conllu.as_ref().map(TaggedText::read).transpose()?;
    let wanted = (args.recipe).request(&args.input.options(), tagged.as_ref())?;
    let mut analysis = match &args.study {
        Some(name) => store.with(false, async |it| {
            Ok(it.analyze(name, &options, tagged).await?)
        })?,
        None => postedit_commands::analyze(
            &args.input.paths,
            &args.input.options(),
            &options,
            tagged.as_ref(),
        )?,
    };
    analysis.reading.append(judged);
    let noted = context.engine_notes.iter().map(|it| ("note", &it.0));
    for (flag, engine) in noted.chain(options.engine_prices.iter().map(|it| ("price", &it.0))) {
        anyhow::ensure!(
            (analysis.findings.conditions.iter()).any(|it| it.condition.goes_by(engine)),
            "--engine-{flag} names \"{engine}\", which is no engine or condition in the data; correct the name"
        );
    }
    let recipe = wanted
        .map(|it| analysis.follow(&it, &options))
        .transpose()?;
    Ok(Analysed {
        analysis,
        context,
        recipe,
        out: args.out,
    })
}

impl Analysed {
    /// Writes the report's folder. Gives the report's path, and what a recipe found.
    pub fn save(&self, folder: &Path) -> anyhow::Result<(PathBuf, Option<String>)> {
        let mut about_recipe = None;
        if let Some(recipe) = &self.recipe {
            let page = RecipePage::new(recipe, &self.analysis.findings, &self.context);
            let path = self.analysis.save_recipe(recipe, &page, folder)?;
            about_recipe = Some(page.text(&path));
        }
        Ok((self.analysis.save(folder, &self.context)?, about_recipe))
    }

    /// Writes what `--json` prints.
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.recipe {
            Some(it) => serde_json::to_writer_pretty(&mut *out, &recipe::json(&self.analysis, it)),
            None => serde_json::to_writer_pretty(&mut *out, &self.analysis.findings),
        }?;
        writeln!(out)
    }

    /// Writes the report.
    pub fn write_html(&self, out: &mut impl Write) -> io::Result<()> {
        postedit_report::write_html(&self.analysis.findings, &self.context, out)
    }

    /// The report's first page, as text.
    pub fn summary(&self) -> String {
        FirstPage::new(&self.analysis.findings, &self.context).text()
    }
}

/// The command as it was typed, less what has no part in the report.
fn command_line(given: &[OsString]) -> String {
    let mut words = Vec::new();
    let mut arguments = given.iter().map(|it| it.to_string_lossy().into_owned());
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            // The database's address may hold a password.
            "--out" | "--db" => _ = arguments.next(),
            word if word == "--json" || word.starts_with("--out=") || word.starts_with("--db=") => {
            }
            _ => words.push(argument),
        }
    }
    postedit_commands::command_line(words)
}

fn engine_price(text: &str) -> anyhow::Result<(EngineId, f64)> {
    let Some((engine, price)) = text.rsplit_once('=') else {
        anyhow::bail!("write an engine and its price, as in deepl=25");
    };
    Ok((name(engine)?, fee(price).map_err(anyhow::Error::msg)?))
}

fn engine_note(text: &str) -> anyhow::Result<(EngineId, String)> {
    let Some((engine, note)) = text.split_once('=') else {
        anyhow::bail!("write an engine and a note, as in \"deepl=March 2026\"");
    };
    Ok((name(engine)?, note.trim().to_owned()))
}

//! `postedit analyze`

use std::path::PathBuf;

use postedit_analysis::{Options, Terms};
use postedit_commands::analyze::{Analysis, FrontEnd, Request, analyze};
use postedit_commands::screening;
use postedit_core::Message;
use postedit_core::remedy::Setting;
use postedit_core::typed::{below_all, currency, fee, rate, speed};
use postedit_core::{ConditionId, EngineId, Share};
use postedit_files::Input;
use postedit_files::report_folder::{FOR_PAPER, RATE_CARD};
use postedit_jobs::split::SplitJob;
use postedit_recipes::RecipePage;
use postedit_report::FirstPage;

use crate::failure::{BadValue, Failure, ensure};
use crate::input::{InputArgs, name};
use crate::judgements::ProfileArg;
use crate::recipe::RecipeArgs;
use crate::session::{GlobalArgs, Outcome, Session};

const DEFAULT_FOLDER: &str = "postedit-report";
const NO_INPUT: &str = "there is nothing to analyse; pass some timed work";

#[derive(clap::Args)]
#[command(mut_arg("paths", |it| it.required(false).required_unless_present_any(["study", "baseline"])))]
pub struct Args {
    /// A study in the store, in place of files
    #[arg(long, value_name = "NAME", conflicts_with = "paths")]
    study: Option<String>,
    /// The folder for report.html and its tables [default: postedit-report; with --json, none]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Also write a zip file of the data without texts or names, for a public repository
    #[arg(long, value_name = "FILE")]
    deposit: Option<PathBuf>,
    /// The discount offered for post-editing, such as 35%
    #[arg(long, value_name = "SHARE", value_parser = below_all, help_heading = "Price")]
    offer: Option<Share>,
    /// The full rate for a source word, in any currency, such as 0.10
    #[arg(long, value_name = "PRICE", value_parser = rate, help_heading = "Price")]
    rate: Option<f64>,
    /// What that currency is called in the report, such as EUR
    #[arg(long, value_name = "NAME", value_parser = currency, help_heading = "Price")]
    currency: Option<String>,
    /// Show the pay for an hour, and a lone translator's speeds, on the page to share too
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
    /// The postedit-split.json of the job that these files came back from, or a folder with several; may be repeated
    #[arg(long = "split", value_name = "FILE|DIR", conflicts_with_all = ["baseline", "study"], help_heading = "Real jobs")]
    splits: Vec<Input>,

    /// Give the pace and the saving for each value of these columns, such as client,engine
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', value_parser = name::<String>, help_heading = "Real jobs")]
    by: Vec<String>,

    /// Give them for each month of this column, and flag what changed. A translation tool's files have date
    #[arg(long, value_name = "COLUMN", value_parser = name::<String>, help_heading = "Real jobs")]
    over_time: Option<String>,

    /// Say what this grid of discounts does to hourly earnings: a table of origin,from,to,pay
    #[arg(long, value_name = "FILE", help_heading = "Real jobs")]
    grid: Option<Input>,

    /// The study file that these rows came from, for the contrasts of its design
    #[arg(long, value_name = "FILE", conflicts_with_all = ["study", "splits", "baseline", "pool_engines", "conditions"], help_heading = "Study")]
    design: Option<Input>,
    /// Count all the engines within a condition as one
    #[arg(long, help_heading = "Study")]
    pool_engines: bool,
    /// A post-editing condition that is meant, though it looks like a mistake; may be repeated
    #[arg(long = "condition", value_name = "NAME", value_parser = name::<ConditionId>, help_heading = "Study")]
    conditions: Vec<ConditionId>,
    /// A table of answers to a questionnaire, with a row for each participant; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Study")]
    answers: Vec<Input>,
    /// The sources' parts of speech, for a language other than English
    #[arg(long, value_name = "FILE", help_heading = "Study")]
    conllu: Option<Input>,
    /// Tables of human judgements of the final texts or of the MT; may be repeated
    #[arg(long, value_name = "FILE|DIR", help_heading = "Quality")]
    judgements: Vec<Input>,
    /// A review in the store, beside the study's own; may be repeated
    #[arg(long = "review", value_name = "NAME", help_heading = "Quality")]
    reviews: Vec<String>,
    #[command(flatten, next_help_heading = "Quality")]
    profile: ProfileArg,
    #[command(flatten)]
    recipe: RecipeArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn request(&self) -> Result<Request, Failure> {
        let inputs = self.input.inputs();
        let is_everyday_work = self.randomised && inputs.items.iter().any(SplitJob::is_hours);
        Ok(Request {
            inputs,
            study: self.study.clone(),
            reviews: self.reviews.clone(),
            options: Options {
                declared_conditions: self.conditions.clone(),
                pool_engines: self.pool_engines,
                baseline: self.baseline,
                is_unfinished: self.unfinished,
                is_randomised: self.randomised,
                is_everyday_work,
                by: self.by.clone(),
                over_time: self.over_time.clone(),
                engine_prices: self.engine_prices.clone(),
                terms: Terms {
                    rate: self.rate,
                    currency: self.currency.clone(),
                    offer: self.offer,
                    overhead: self.overhead,
                    buyer_share: self.buyer_share,
                },
                ..Options::default()
            },
            splits: self.splits.clone(),
            design: self.design.clone(),
            grid: self.grid.clone(),
            judgements: self.judgements.clone(),
            profile: self.profile.profile.clone(),
            answers: self.answers.clone(),
            conllu: self.conllu.clone(),
            screening: self.screening.as_ref().map(screening::read).transpose()?,
            title: self.title.clone(),
            engine_notes: self.engine_notes.clone(),
            shares_earnings: self.share_earnings,
            recipe: self.recipe.request()?,
        })
    }

    pub fn analysis(&self, global: &GlobalArgs, front_end: FrontEnd) -> Result<Analysis, Failure> {
        let request = self.request()?;
        ensure(
            request.study.is_some() || !request.inputs.items.is_empty(),
            NO_INPUT,
        )?;
        match request.study.is_some() || !request.reviews.is_empty() {
            true => global.ask(async |store| store.analyze(request, front_end).await),
            false => Ok(analyze(request, front_end)?),
        }
    }
}

pub fn run(args: Args, session: &mut Session) -> Outcome {
    let Request {
        inputs,
        study,
        options,
        ..
    } = args.request()?;
    if let (Some(speed), None, []) = (options.baseline, study, &inputs.items[..]) {
        let lacks_offer = || {
            Message::new(NO_INPUT).or(Setting::Offer
                .set("35%")
                .when("to see the speed at which that breaks even"))
        };
        let break_even = options
            .terms
            .break_even_for(speed)
            .ok_or_else(lacks_offer)?;
        session.show(&break_even, || {
            let section = postedit_report::break_even_section(&break_even, &options.terms);
            postedit_report::terminal::paragraph(
                [vec![section.title], section.paragraphs].concat().join(" "),
            )
        })?;
        return Ok(Default::default());
    }
    let analysis = args.analysis(&session.global, session.front_end)?;
    let folder = args
        .out
        .or_else(|| (!session.global.json).then(|| DEFAULT_FOLDER.into()));
    let saved = folder.map(|folder| analysis.save(&folder)).transpose()?;
    if let Some(path) = &args.deposit {
        analysis.save_deposit(path)?;
    }
    session.show(&analysis.to_json(), || {
        let (report, recipe_page) = saved.unwrap_or_default();
        let mut text = format!(
            "{}\nReport: {}\nTo share, with no text and no names: {}",
            first_page(&analysis),
            report.display(),
            report
                .with_file_name(postedit_files::report_folder::SHAREABLE)
                .display()
        );
        if analysis.findings.own_work.is_none() {
            let folder = report.with_file_name(FOR_PAPER);
            text += &format!(
                "\nIts tables and figures, for a paper: {}",
                folder.display()
            );
        }
        if let Some(path) = &args.deposit {
            text += &format!("\nIts data, with no text and no names: {}", path.display());
        }
        let card = report.with_file_name(RATE_CARD);
        if analysis.findings.own_work.is_some() && card.is_dir() {
            text += &format!(
                "\nThe rate card, for Excel, Phrase and MateCat: {}",
                card.display()
            );
        }
        if let Some((recipe, path)) = analysis.recipe.as_ref().zip(recipe_page) {
            let page = RecipePage::new(recipe, &analysis.findings, &analysis.context);
            text += &format!("\n\n{}", page.text(&path));
        }
        text
    })?;
    Ok(analysis.reading)
}

/// The report's first page and its sections on a design and on real jobs, as text.
pub fn first_page(analysis: &Analysis) -> String {
    let mut sections = postedit_report::experiment_sections(&analysis.findings);
    sections.extend(postedit_report::production_sections(&analysis.findings));
    let sections = sections
        .iter()
        .map(|section| format!("\n{}\n", section.text()));
    FirstPage::new(&analysis.findings, &analysis.context).text() + &String::from_iter(sections)
}

fn engine_price(text: &str) -> Result<(EngineId, f64), BadValue> {
    let Some((engine, price)) = text.rsplit_once('=') else {
        return Err("write an engine and its price, as in deepl=25".into());
    };
    Ok((name(engine)?, fee(price)?))
}

fn engine_note(text: &str) -> Result<(EngineId, String), BadValue> {
    let Some((engine, note)) = text.split_once('=') else {
        return Err("write an engine and a note, as in \"deepl=March 2026\"".into());
    };
    Ok((name(engine)?, note.trim().to_owned()))
}

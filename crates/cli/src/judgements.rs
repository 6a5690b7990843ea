//! `postedit lqa`, `postedit rank` and `postedit agreement`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::ValueEnum;
use postedit_analysis::Reviewed;
use postedit_files::judgements::{SheetOptions, ranks_per_sentence, read_profile};
use postedit_files::{Input, Reading};
use postedit_formats::Encoding;
use postedit_formats::judgements::Column;
use postedit_report::Section;
use postedit_review::{Level, Profile};
use serde_json::json;

use crate::convert::format_of;
use crate::input;
use crate::store::StoreArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Tables of judgements (CSV, TSV, xlsx, ods, JSON Lines), or folders of them; gzipped or not
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<Input>,
    #[command(flatten)]
    profile: ProfileArg,
    #[command(flatten)]
    sheet: SheetArgs,
}

#[derive(clap::Args)]
pub struct RankArgs {
    /// Write each translation's rank within its sentence, as a table for `postedit fit`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: Args,
}

#[derive(clap::Args)]
pub struct AgreementArgs {
    /// What a column `value` holds [default: every level for numbers, and nominal for words]
    #[arg(long, value_enum)]
    level: Option<LevelName>,
    #[command(flatten)]
    input: Args,
}

#[derive(Clone, Copy, ValueEnum)]
enum LevelName {
    Nominal,
    Ordinal,
    Interval,
    Ratio,
}

#[derive(clap::Args)]
pub struct ProfileArg {
    /// Thresholds, error types, weights and margins, as `postedit review template` prints them
    #[arg(long, value_name = "FILE")]
    profile: Option<Input>,
}

impl ProfileArg {
    fn given(&self) -> anyhow::Result<Option<Profile>> {
        Ok(self.profile.as_ref().map(read_profile).transpose()?)
    }

    pub fn read(&self) -> anyhow::Result<Profile> {
        Ok(self.given()?.unwrap_or_default())
    }
}

/// The judgements that `analyze` takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Quality")]
pub struct QualityArgs {
    /// Tables of human judgements of the final texts or of the MT; may be repeated
    #[arg(long, value_name = "FILE|DIR")]
    judgements: Vec<Input>,
    /// A review in the store, beside the study's own; may be repeated
    #[arg(long = "review", value_name = "NAME")]
    reviews: Vec<String>,
    #[command(flatten)]
    profile: ProfileArg,
}

impl QualityArgs {
    pub fn read(&self, store: &StoreArgs) -> anyhow::Result<(Reviewed, Reading)> {
        let (evidence, reading) =
            SheetOptions::default().read(&self.judgements, &self.profile.read()?)?;
        let mut reviewed = Reviewed {
            evidence,
            profile: self.profile.given()?,
            reviews: Vec::new(),
        };
        if !self.reviews.is_empty() {
            store.with(false, async |it| {
                Ok(it.add_reviews(&self.reviews, &mut reviewed).await?)
            })?;
        }
        Ok((reviewed, reading))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct SheetArgs {
    /// The header of a column with an unusual name, such as severity=Schwere; may be repeated
    #[arg(long = "column", value_name = "ROLE=NAME", value_parser = column)]
    columns: Vec<(Column, String)>,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = input::encoding)]
    encoding: Option<&'static Encoding>,
    /// The sheet to read of a workbook [default: those with the most known headers]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl From<SheetArgs> for SheetOptions {
    fn from(
        SheetArgs {
            columns,
            encoding,
            sheet,
        }: SheetArgs,
    ) -> Self {
        Self {
            columns,
            encoding,
            sheet,
        }
    }
}

fn column(text: &str) -> anyhow::Result<(Column, String)> {
    let (role, header) = text
        .split_once('=')
        .context("write a role and a header, as in severity=Schwere")?;
    Ok((role.parse()?, header.trim().to_owned()))
}

pub fn lqa(args: Args, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let (results, reading) =
        SheetOptions::from(args.sheet).assess(&args.paths, &args.profile.read()?)?;
    anyhow::ensure!(
        !results.systems.is_empty() || !results.forecasts.is_empty(),
        "this holds only comparisons or ranks; `postedit rank` orders pairs, and `postedit analyze --judgements` takes ranks"
    );
    present(&json!(results), &Section::of_review(&results), json, out)?;
    Ok(reading)
}

pub fn rank(
    RankArgs { out: file, input }: RankArgs,
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<Reading> {
    let (results, mut reading) =
        SheetOptions::from(input.sheet).assess(&input.paths, &input.profile.read()?)?;
    anyhow::ensure!(
        results.ranking.is_some(),
        "no comparison counts; give a and b with winner, or with a_wins and b_wins, from a rater who passed the controls"
    );
    if let Some(path) = file {
        let format = format_of(&path)
            .context("--out names no known format; end it in .csv, .tsv, .xlsx or .jsonl")?;
        let mut ranks = ranks_per_sentence(&results)?;
        ranks.reading = reading;
        ranks.save(format, &path)?;
        reading = ranks.reading;
    }
    present(&json!(results), &Section::of_review(&results), json, out)?;
    Ok(reading)
}

pub fn agreement(
    AgreementArgs { level, input }: AgreementArgs,
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<Reading> {
    let level = level.map(|it| match it {
        LevelName::Nominal => Level::Nominal,
        LevelName::Ordinal => Level::Ordinal,
        LevelName::Interval => Level::Interval,
        LevelName::Ratio => Level::Ratio,
    });
    let (found, reading) =
        SheetOptions::from(input.sheet).agreement(&input.paths, &input.profile.read()?, level)?;
    present(
        &json!({ "agreement": found }),
        &Section::of_agreement(&found, true),
        json,
        out,
    )?;
    Ok(reading)
}

pub fn present(
    document: &serde_json::Value,
    sections: &[Section],
    json: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    match json {
        true => writeln!(out, "{document:#}"),
        false => writeln!(
            out,
            "{}",
            Vec::from_iter(sections.iter().map(Section::text)).join("\n\n")
        ),
    }
}

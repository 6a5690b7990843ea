//! `postedit lqa`, `postedit rank` and `postedit agreement`

use postedit_commands::judgements::Request;
use postedit_files::judgements::SheetOptions;
use postedit_files::{Destination, Input};
use postedit_formats::Encoding;
use postedit_formats::judgements::Column;
use postedit_report::Section;
use postedit_review::Level;
use serde_json::json;

use crate::failure::BadValue;
use crate::input::{self, Choices, choice};
use crate::session::{Outcome, Session};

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
    #[arg(long, value_name = "FILE", value_parser = input::destination)]
    out: Option<Destination>,
    #[command(flatten)]
    input: Args,
}

#[derive(clap::Args)]
pub struct AgreementArgs {
    /// What a column `value` holds [default: every level for numbers, and nominal for words]
    #[arg(long, value_parser = choice(LEVELS))]
    level: Option<Level>,
    #[command(flatten)]
    input: Args,
}

const LEVELS: &Choices<Level> = &[
    ("nominal", Level::Nominal, ""),
    ("ordinal", Level::Ordinal, ""),
    ("interval", Level::Interval, ""),
    ("ratio", Level::Ratio, ""),
];

#[derive(clap::Args)]
pub struct ProfileArg {
    /// Thresholds, error types, weights and margins, as `postedit review template` prints them
    #[arg(long, value_name = "FILE")]
    pub profile: Option<Input>,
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
    fn from(args: SheetArgs) -> Self {
        Self {
            columns: args.columns,
            encoding: args.encoding,
            sheet: args.sheet,
        }
    }
}

fn column(text: &str) -> Result<(Column, String), BadValue> {
    let (role, header) = text
        .split_once('=')
        .ok_or("write a role and a header, as in severity=Schwere")?;
    Ok((role.parse()?, header.trim().to_owned()))
}

impl Args {
    fn request(self) -> Request {
        Request {
            inputs: self.paths,
            sheet: self.sheet.into(),
            profile: self.profile.profile,
        }
    }
}

pub fn lqa(args: Args, session: &mut Session) -> Outcome {
    let (results, reading) = args.request().scores()?;
    session.show(&results, || sections(&Section::of_review(&results)))?;
    Ok(reading)
}

pub fn rank(RankArgs { out, input }: RankArgs, session: &mut Session) -> Outcome {
    let (results, reading) = input.request().rank(out.as_ref())?;
    session.show(&results, || sections(&Section::of_review(&results)))?;
    Ok(reading)
}

pub fn agreement(AgreementArgs { level, input }: AgreementArgs, session: &mut Session) -> Outcome {
    let (found, reading) = input.request().agreement(level)?;
    session.show(&json!({ "agreement": found }), || {
        sections(&Section::of_agreement(&found, true))
    })?;
    Ok(reading)
}

pub fn sections(sections: &[Section]) -> String {
    Vec::from_iter(sections.iter().map(Section::text)).join("\n\n")
}

//! `postedit estimate`

mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use postedit_commands::estimates::{JobOptions, Pay, estimate};
use postedit_core::typed::{hourly_rate, rate, speed};
use postedit_files::Reading;

use crate::check::RuleArgs;
use crate::input::InputArgs;
use crate::{convert, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A model from `postedit train` [default: the built-in one, which is uncalibrated]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// The sentence encoder's folder or name on Hugging Face [default: the one that the model names]
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    /// A table to write, with a row for each segment: .csv, .tsv, .xlsx, .jsonl or .parquet
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What an hour of work costs, in any currency
    #[arg(long, value_name = "PRICE", value_parser = hourly_rate, help_heading = "Price")]
    hourly_rate: Option<f64>,
    /// The full rate for a source word, to find the discount that keeps hourly earnings as they are
    #[arg(long, value_name = "PRICE", value_parser = rate, requires = "baseline", conflicts_with = "hourly_rate", help_heading = "Price")]
    rate: Option<f64>,
    /// The speed without MT at that rate, such as 350wph
    #[arg(long, value_name = "SPEED", value_parser = speed, requires = "rate", help_heading = "Price")]
    baseline: Option<f64>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn options(&self) -> JobOptions {
        let by_words = self
            .rate
            .zip(self.baseline)
            .map(|(rate, speed)| rate * speed);
        JobOptions {
            model: self.model.clone(),
            encoder: self.encoder.clone(),
            rules: self.rules.options(),
            pay: self.hourly_rate.or(by_words).map(|hourly| Pay {
                hourly,
                full_rate: self.rate,
            }),
        }
    }
}

pub fn run(args: Args, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let format = |path| {
        convert::format_of(path)
            .context("--out names no known format; end it in .csv, .tsv, .xlsx, .jsonl or .parquet")
    };
    let format = args.out.as_deref().map(format).transpose()?;
    let options = args.options();
    let (paths, input) = (&args.input.paths, args.input.options());
    let mut estimates = estimate(paths, &input, &options)?;
    if let Some((path, format)) = args.out.as_ref().zip(format) {
        let table = estimates.table();
        table.save(format, path)?;
        estimates.reading = table.reading;
    }
    if json {
        serde_json::to_writer_pretty(&mut *out, &estimates).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{}", terminal::harmless(&summary::text(&estimates)))?;
        match &args.out {
            Some(path) => writeln!(out, "\nEvery segment: {}", path.display())?,
            None => writeln!(out, "\nFor every segment, pass --out FILE.xlsx or --json.")?,
        }
    }
    Ok(estimates.reading)
}

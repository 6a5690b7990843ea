//! `postedit estimate`

mod summary;

use std::path::PathBuf;

use postedit_commands::estimates::{JobOptions, Pay, Request, estimate};
use postedit_core::Wording;
use postedit_core::typed::{hourly_rate, rate, speed};
use postedit_files::Destination;

use crate::check::RuleArgs;
use crate::input::InputArgs;
use crate::session::{Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// A model from `postedit train` [default: the built-in one, which is uncalibrated]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// The sentence encoder's folder or name on Hugging Face [default: the one that the model names]
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    /// A table to write, with a row for each segment: .csv, .tsv, .xlsx, .jsonl or .parquet
    #[arg(long, value_name = "FILE", value_parser = crate::input::destination)]
    out: Option<Destination>,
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
    pub fn options(&self, wording: Wording) -> JobOptions {
        let by_words = self
            .rate
            .zip(self.baseline)
            .map(|(rate, speed)| rate * speed);
        JobOptions {
            wording,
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

pub fn run(args: Args, session: &mut Session) -> Outcome {
    let request = Request {
        inputs: args.input.inputs(),
        options: args.options(session.front_end.wording),
        out: args.out,
    };
    let estimates = estimate(&request)?;
    session.show(&estimates, || match &request.out {
        Some(out) => format!(
            "{}\nEvery segment: {}",
            summary::text(&estimates),
            out.path.display()
        ),
        None => summary::text(&estimates) + "\nFor every segment, pass --out FILE.xlsx or --json.",
    })?;
    Ok(estimates.reading)
}

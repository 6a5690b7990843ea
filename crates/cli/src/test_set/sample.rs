//! `postedit sample` and `postedit sites`

use std::io::Write;
use std::num::NonZeroUsize;

use postedit_core::Share;
use postedit_corpus::sample::Design;
use postedit_corpus::sample::Size;
use postedit_corpus::sample::z_of;
use postedit_files::Destination;
use postedit_files::Input;
use postedit_files::Reading;
use postedit_formats::Encoding;
use postedit_test_sets::{SampleRequest, SitesRequest};
use serde_json::json;

use super::summary;
use crate::failure::BadValue;
use crate::input::{self, InputArgs};
use crate::session::{Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The columns whose values are the strata, such as site; file stands for the input file
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    by: Vec<String>,
    /// An earlier sample of the same input; its rows stay, with all their columns
    #[arg(long, value_name = "FILE")]
    enlarge: Option<Input>,
    /// The file to write the sample to: xlsx, csv, tsv, jsonl, parquet, tmx or xliff
    #[arg(long, value_name = "FILE", value_parser = input::destination)]
    out: Option<Destination>,
    #[command(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
pub struct SitesArgs {
    /// A table of sites with a url column
    list: Input,
    /// The columns whose values are the strata, such as sector
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    by: Vec<String>,
    /// An earlier choice; its sites stay, and those marked no under approved are replaced
    #[arg(long, value_name = "FILE")]
    enlarge: Option<Input>,
    /// The table to write, with an empty approved column
    #[arg(long, value_name = "FILE", value_parser = input::destination)]
    out: Destination,
    /// The list's encoding, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = input::encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    size: SizeArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sample")]
pub struct DesignArgs {
    #[command(flatten)]
    size: SizeArgs,
    /// A budget of source words, in place of a margin
    #[arg(long, value_name = "N", conflicts_with_all = ["confidence", "z", "margin", "rounding", "size"])]
    words: Option<NonZeroUsize>,
    /// Draw whole runs of up to this many consecutive segments, so that they have context
    #[arg(long, value_name = "N", default_value = "1")]
    run: NonZeroUsize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sample")]
struct SizeArgs {
    /// The confidence level, in percent
    #[arg(long, value_name = "PERCENT", default_value = "99", value_parser = confidence)]
    confidence: f64,
    /// The normal quantile in place of a level, such as a paper's rounded 2.58
    #[arg(long, value_name = "Z", value_parser = z, conflicts_with = "confidence")]
    z: Option<f64>,
    /// The margin of error, in percent
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = margin)]
    margin: f64,
    /// How the size is rounded; only up keeps the margin
    #[arg(long, default_value = "up", value_parser = ["up", "nearest"])]
    rounding: String,
    /// How many to draw, in place of a margin
    #[arg(long, value_name = "N", conflicts_with_all = ["confidence", "z", "margin", "rounding"])]
    size: Option<NonZeroUsize>,
}

impl SizeArgs {
    fn size(&self) -> Size {
        let for_margin = Size::Margin {
            z: self.z.unwrap_or_else(|| z_of(self.confidence)),
            margin: self.margin,
            round_up: self.rounding == "up",
        };
        self.size.map_or(for_margin, |it| Size::Rows(it.get()))
    }
}

impl DesignArgs {
    pub fn design(&self, seed: u64) -> Design {
        let size = self
            .words
            .map_or_else(|| self.size.size(), |it| Size::Words(it.get()));
        Design {
            size,
            run: self.run.get(),
            seed,
        }
    }
}

impl Args {
    pub fn request(self, seed: u64) -> SampleRequest {
        SampleRequest {
            inputs: self.input.inputs(),
            by: self.by,
            earlier: self.enlarge,
            design: self.design.design(seed),
            out: self.out,
        }
    }
}

pub fn run(args: Args, session: &mut Session) -> Outcome {
    let (request, out) = (args.request(session.global.seed), &mut session.out);
    let (sample, rows) = request.draw()?;
    if session.global.json {
        writeln!(out, "{}", json!(sample))?;
    } else {
        summary::sample(&sample, "segments", out)?;
        match request.out {
            Some(destination) => writeln!(out, "Wrote them to {}", destination.path.display())?,
            None => writeln!(out, "Pass --out FILE to write them.")?,
        }
    }
    Ok(rows.reading)
}

pub fn run_sites(args: SitesArgs, session: &mut Session) -> Outcome {
    let design = Design {
        size: args.size.size(),
        run: 1,
        seed: session.global.seed,
    };
    let request = SitesRequest {
        list: args.list,
        encoding: args.encoding,
        by: args.by,
        earlier: args.enlarge,
        design,
        destination: args.out,
    };
    let (sample, out) = (
        postedit_test_sets::choose_sites(&request)?,
        &mut session.out,
    );
    if session.global.json {
        writeln!(out, "{}", json!(sample))?;
    } else {
        summary::sample(&sample, "sites", out)?;
        let path = request.destination.path.display();
        writeln!(
            out,
            "Wrote them to {path}. Look at each site's translation, write yes or no under approved,\nand pass the file to crawl as --sites."
        )?;
    }
    Ok(Reading::default())
}

fn confidence(text: &str) -> Result<f64, BadValue> {
    let level = text.parse::<Share>()?.fraction();
    if !(0.5..1.0).contains(&level) {
        return Err("write a level from 50 to below 100, such as 95".into());
    }
    Ok(level)
}

fn margin(text: &str) -> Result<f64, BadValue> {
    // A margin of a half is no margin, so from there on a bare number is in percent.
    let bare = text
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|it| *it >= 0.5);
    let margin = bare.map_or_else(|| text.parse().map(Share::fraction), |it| Ok(it / 100.0))?;
    if margin <= 0.0 || margin >= 0.5 {
        return Err("write a margin above 0 and below 50, such as 5".into());
    }
    Ok(margin)
}

fn z(text: &str) -> Result<f64, &'static str> {
    let z = text
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|it| (0.1..10.0).contains(it));
    z.ok_or("write a quantile such as 1.96 or 2.58")
}

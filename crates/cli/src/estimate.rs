//! `postedit estimate`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use comfy_table::{CellAlignment, Table, presets};
use postedit_commands::estimates::{Estimates, JobOptions, Outlook, Pay, Range, Row, estimate};
use postedit_core::typed::{hourly_rate, rate, speed};
use postedit_files::Reading;

use crate::check::RuleArgs;
use crate::input::InputArgs;
use crate::summary::named;
use crate::{convert, terminal};

/// How many of the hardest segments are shown.
const SHOWN: usize = 5;
/// The characters that are shown of a text.
const EXCERPT: usize = 160;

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
        write!(out, "{}", terminal::harmless(&text(&estimates)))?;
        match &args.out {
            Some(path) => writeln!(out, "\nEvery segment: {}", path.display())?,
            None => writeln!(out, "\nFor every segment, pass --out FILE.xlsx or --json.")?,
        }
    }
    Ok(estimates.reading)
}

fn text(estimates: &Estimates) -> String {
    let mut text = table(&estimates.jobs) + "\n\n";
    text += &named(
        "HTER",
        "The edits per word that a post-editor is expected to make: 0 is none, and 1 is a new translation. Brackets hold 90% intervals.",
    );
    for (at, caveat) in estimates.caveats.iter().enumerate() {
        text += &named(if at == 0 { "Keep in mind" } else { "" }, caveat);
    }
    let mut hardest: Vec<_> = estimates
        .segments
        .iter()
        .filter_map(|row| Some((row, row.estimate.as_ref()?)))
        .collect();
    hardest.sort_by(|a, b| b.1.hter.total_cmp(&a.1.hter));
    text += "\nMost to edit\n";
    for (row, it) in hardest.into_iter().take(SHOWN) {
        let time = it
            .seconds
            .map(|time| format!(", {} s", range(time, 0, 1.0, " ")));
        let hter = format!(
            "HTER {:.2} ({:.2} to {:.2}){}",
            it.hter,
            it.low,
            it.high,
            time.unwrap_or_default()
        );
        text += &format!("\n{}{hter}\n", place(row));
        let lines = [
            ("Source", excerpt(&row.source)),
            ("MT", excerpt(&row.mt)),
            ("Reasons", row.reasons()),
            ("Checks", excerpt(&row.findings.join("; "))),
        ];
        text.extend(
            lines
                .iter()
                .filter(|it| !it.1.is_empty())
                .map(|(name, line)| named(&format!("  {name}"), line)),
        );
    }
    text
}

fn table(jobs: &[Outlook]) -> String {
    type Cell = fn(&Outlook) -> Option<String>;
    let columns: [(&str, Cell); 9] = [
        ("Languages", |it| {
            it.langs.is_known().then(|| it.langs.to_string())
        }),
        ("Engine", |it| it.engine.as_ref().map(ToString::to_string)),
        ("Segments", |it| Some(it.segments.to_string())),
        ("Words", |it| Some(it.source_words.to_string())),
        ("HTER", |it| Some(format!("{:.2}", it.hter))),
        ("Hours", |it| {
            it.hours
                .map(|it| range(it, if it.estimate < 1.0 { 2 } else { 1 }, 1.0, "\n"))
        }),
        ("Price", |it| {
            it.price.as_ref().map(|it| {
                range(
                    it.total,
                    if it.total.estimate < 100.0 { 2 } else { 0 },
                    1.0,
                    "\n",
                )
            })
        }),
        ("Per word", |it| {
            it.price.as_ref().map(|it| range(it.per_word, 3, 1.0, "\n"))
        }),
        ("Discount, %", |it| {
            Some(range(it.price.as_ref()?.discount?, 0, 100.0, "\n"))
        }),
    ];
    let columns: Vec<_> = columns
        .iter()
        .filter(|(_, cell)| jobs.iter().any(|it| cell(it).is_some()))
        .collect();
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(columns.iter().map(|(name, _)| name));
    for job in jobs {
        table.add_row(
            columns
                .iter()
                .map(|(_, cell)| cell(job).unwrap_or("-".into())),
        );
    }
    for (column, (name, _)) in table.column_iter_mut().zip(columns) {
        column.set_padding((0, 1));
        if !["Languages", "Engine"].contains(name) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

fn range(range: Range, digits: usize, factor: f64, gap: &str) -> String {
    let Range {
        estimate,
        low,
        high,
    } = range.times(factor);
    format!("{estimate:.digits$}{gap}({low:.digits$} to {high:.digits$})")
}

/// What names a row, ready to have more put after it.
fn place(row: &Row) -> String {
    let names = [
        row.document.as_ref().map(|it| excerpt(it.as_str())),
        row.segment.as_ref().map(|it| format!("segment {it}")),
        row.engine.as_ref().map(ToString::to_string),
    ];
    names.into_iter().flatten().map(|it| it + ", ").collect()
}

fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(EXCERPT).collect();
    let ending = if start.len() < text.len() { "…" } else { "" };
    start.replace(char::is_whitespace, " ") + ending
}

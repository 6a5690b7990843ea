//! `postedit convert`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use postedit_core::Message;
use postedit_core::remedy::{Change, Setting};
use postedit_files::{Conversion, Destination};
use postedit_formats::TableFormat;
use serde_json::json;

use crate::input::InputArgs;
use crate::session::{Outcome, Session};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: InputArgs,
}

/// Where and how rows are written.
#[derive(clap::Args)]
pub struct Output {
    /// The format to write [default: as the extension of --out says]
    #[arg(long, value_name = "jsonl|csv|tsv|xlsx|parquet|arrow|tmx|xliff", value_parser = format, required_unless_present_any = ["out", "json"])]
    to: Option<TableFormat>,
    /// The file to write, gzipped if its name ends in .gz [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

pub fn run(args: Args, session: &mut Session) -> Outcome {
    args.output
        .write(postedit_files::convert(&args.input.inputs())?, session)
}

impl Output {
    pub fn write(self, conversion: Conversion, session: &mut Session) -> Outcome {
        let format = match (self.to, &self.out) {
            (Some(format), _) => format,
            (None, Some(path)) => {
                Destination::new(path)
                    .map_err(|error| Message::new(error).or(Setting::To.fix(Change::Give)))?
                    .format
            }
            (None, None) => TableFormat::JsonLines,
        };
        for origin in &conversion.too_long {
            terminal::tell(
                "note",
                &format!("{origin}: too long to align, so it has no HTER"),
            );
        }
        let rows = conversion.rows();
        match &self.out {
            Some(path) => {
                conversion.save(format, path)?;
                let path = path.display().to_string();
                session.show_compact(&json!({ "rows": rows, "out": path }), || {
                    format!("Wrote {rows} rows to {path}")
                })?;
            }
            None if session.global.json => write_document(&conversion, session.out)?,
            None if format.is_binary() && io::stdout().is_terminal() => {
                return Err(Message::new("this format cannot be shown in a terminal")
                    .with(Setting::Out.fix(Change::Give))
                    .into());
            }
            None => conversion.write(format, &mut session.out)?,
        }
        Ok(conversion.reading)
    }
}

/// The rows as one JSON document.
fn write_document(conversion: &Conversion, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = Vec::new();
    conversion.write(TableFormat::JsonLines, &mut lines)?;
    let objects: Vec<_> = lines
        .trim_ascii_end()
        .split(|&byte| byte == b'\n')
        .collect();
    writeln!(out, "{{\"rows\":{},\"segments\":[", conversion.rows())?;
    out.write_all(&objects.join(&b",\n"[..]))?;
    writeln!(out, "\n]}}")
}

fn format(text: &str) -> Result<TableFormat, &'static str> {
    TableFormat::named(text).ok_or("choose jsonl, csv, tsv, xlsx, parquet, arrow, tmx or xliff")
}

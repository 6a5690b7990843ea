//! `postedit convert`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use postedit_files::{Conversion, Reading};
use postedit_formats::TableFormat;
use serde_json::json;

use crate::input::InputArgs;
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

pub fn run(args: Args, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let conversion = postedit_files::convert(
        &args.input.paths,
        &args.input.options(),
        args.input.scratch.as_ref(),
    )?;
    args.output.write(conversion, json, out)
}

impl Output {
    pub fn write(
        self,
        conversion: Conversion,
        json: bool,
        out: &mut impl Write,
    ) -> anyhow::Result<Reading> {
        let format = match (self.to, &self.out) {
            (Some(format), _) => format,
            (None, Some(path)) => format_of(path).context(
                "--out names no known format; pass --to jsonl, csv, tsv, xlsx, parquet, arrow, tmx or xliff",
            )?,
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
                match json {
                    true => writeln!(out, "{}", json!({ "rows": rows, "out": path }))?,
                    false => writeln!(out, "Wrote {rows} rows to {path}")?,
                }
            }
            None if json => write_document(&conversion, out)?,
            None if format.is_binary() && io::stdout().is_terminal() => {
                anyhow::bail!("this format cannot be shown in a terminal; pass --out FILE")
            }
            None => conversion.write(format, out)?,
        }
        Ok(conversion.reading)
    }
}

/// The rows as one JSON document.
fn write_document(conversion: &Conversion, out: &mut impl Write) -> io::Result<()> {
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

pub fn format_of(path: &Path) -> Option<TableFormat> {
    let name = path.file_name()?.to_str()?;
    TableFormat::named(name.trim_end_matches(".gz").rsplit_once('.')?.1)
}

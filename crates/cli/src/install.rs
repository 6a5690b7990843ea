//! What an installed `postedit` carries within itself: the example, completions and the manual.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use serde_json::json;

use crate::Cli;
use crate::study::present;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a simulated study to try the other commands on
    Example {
        /// The folder to write it to
        #[arg(long, value_name = "DIR", default_value = ".")]
        out: PathBuf,
    },
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write one for every command
    Man {
        /// The folder to write them to
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

pub fn run(command: Command, json: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let mut text = Vec::new();
    match command {
        Command::Example { out: folder } => {
            let path = postedit_commands::save_example(&folder)?
                .display()
                .to_string();
            let next = format!("Wrote a simulated study. Try: postedit analyze {path} --offer 35%");
            return Ok(present(&json!({ "out": path }), &next, json, out)?);
        }
        Command::Man { out: Some(folder) } => {
            let path = folder.display().to_string();
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            written.map_err(|cause| {
                anyhow::anyhow!("{path}: cannot write ({cause}); choose another --out")
            })?;
            return Ok(present(
                &json!({ "out": path }),
                &format!("Wrote the man pages to {path}"),
                json,
                out,
            )?);
        }
        Command::Man { out: None } => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "postedit", &mut text)
        }
    }
    let text = String::from_utf8(text).context("the text is not UTF-8")?;
    let written: io::Result<()> = match json {
        true => writeln!(out, "{}", json!({ "text": text })),
        false => out.write_all(text.as_bytes()),
    };
    Ok(written?)
}

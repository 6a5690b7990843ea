//! What an installed `postedit` carries within itself: the example, completions and the manual.

use std::any::TypeId;
use std::path::PathBuf;

use clap::{Arg, CommandFactory, ValueHint};
use postedit_files::{Destination, FileError, Input, Reading};
use serde_json::json;

use crate::Cli;
use crate::session::{Outcome, Session};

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

pub fn run(command: Command, session: &mut Session) -> Outcome {
    let mut text = Vec::new();
    match command {
        Command::Example { out: folder } => {
            let path = postedit_commands::save_example(&folder)?
                .display()
                .to_string();
            let next =
                || format!("Wrote a simulated study. Try: postedit analyze {path} --offer 35%");
            session.show(&json!({ "out": path }), next)?;
        }
        Command::Man { out: Some(folder) } => {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            let path = folder.display().to_string();
            written.map_err(|cause| FileError::Write {
                path: folder,
                cause,
            })?;
            session.show(&json!({ "out": path }), || {
                format!("Wrote the man pages to {path}")
            })?;
        }
        Command::Man { out: None } => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
        Command::Completions { shell } => clap_complete::generate(
            shell,
            &mut with_paths(Cli::command()),
            "postedit",
            &mut text,
        ),
    }
    match session.global.json && !text.is_empty() {
        true => writeln!(
            session.out,
            "{}",
            json!({ "text": String::from_utf8_lossy(&text) })
        )?,
        false => session.out.write_all(&text)?,
    }
    Ok(Reading::default())
}

/// Has a shell offer files for inputs and destinations, as it does for plain paths.
fn with_paths(command: clap::Command) -> clap::Command {
    let paths = [TypeId::of::<Input>(), TypeId::of::<Destination>()];
    let hint = |arg: Arg| match paths
        .iter()
        .any(|path| arg.get_value_parser().type_id() == *path)
    {
        true => arg.value_hint(ValueHint::AnyPath),
        false => arg,
    };
    command.mut_args(hint).mut_subcommands(with_paths)
}

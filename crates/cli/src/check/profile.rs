//! `postedit profile`

use std::io::Write;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use postedit_checks::profile::{SHIPPED, TEMPLATE};
use postedit_commands::check::{ProfileOptions, Rules, import_profile};
use postedit_files::Reading;
use serde_json::json;

use super::GateFailed;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a commented profile to start from
    New,
    /// Print a shipped profile
    Show {
        #[arg(default_value = "default", value_parser = PossibleValuesParser::new(SHIPPED.map(|it| it.0)))]
        name: String,
    },
    /// Run the examples in a profile, and print its hash and changes; exit status 1 if one fails
    Test {
        #[arg(value_name = "FILE|NAME")]
        profile: PathBuf,
    },
    /// Print CheckMate's settings (.qccfg) or an Xbench checklist (.xbckl) as a profile
    Import { file: PathBuf },
}

pub fn run(command: Command, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let text = match command {
        Command::Test { profile } => return test(profile, json, out),
        Command::New => TEMPLATE.to_owned(),
        Command::Show { name } => SHIPPED
            .iter()
            .filter(|it| it.0 == name)
            .map(|it| it.1)
            .collect(),
        Command::Import { file } => {
            let imported = import_profile(&file)?;
            imported
                .left_out
                .iter()
                .for_each(|it| terminal::tell("not imported", it));
            imported.text
        }
    };
    match json {
        true => writeln!(out, "{}", json!({ "profile": text }))?,
        false => out.write_all(text.as_bytes())?,
    }
    Ok(Reading::default())
}

fn test(profile: PathBuf, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let mut rules = Rules::load(&ProfileOptions {
        profile: Some(profile),
        ..ProfileOptions::default()
    })?;
    let tested = rules.test()?;
    let failures: Vec<_> = tested.failures.iter().map(ToString::to_string).collect();
    let (name, hash, changes) = (
        rules.profile.name(),
        rules.profile.hash(),
        rules.profile.changes(),
    );
    if json {
        let profile = json!({"name": name, "hash": hash, "changes": changes});
        writeln!(
            out,
            "{}",
            json!({"profile": profile, "examples": tested.examples, "failures": failures})
        )?;
    } else {
        let passed = format!(
            "\n{} of {} examples pass.",
            tested.examples - failures.len(),
            tested.examples
        );
        let lines = [format!("{name}, hash {hash}")]
            .into_iter()
            .chain(changes.iter().map(|it| format!("  {it}")));
        for line in lines.chain([passed]).chain(failures.iter().cloned()) {
            writeln!(out, "{}", terminal::harmless(&line))?;
        }
    }
    out.flush()?;
    if failures.is_empty() {
        Ok(Reading::default())
    } else {
        Err(GateFailed.into())
    }
}

//! `postedit profile`

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use postedit_checks::profile::{SHIPPED, TEMPLATE};
use postedit_commands::check::{ProfileOptions, Rules, import_profile};
use postedit_files::Reading;
use serde_json::json;

use crate::failure::FailureKind;
use crate::session::{Outcome, Session};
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

pub fn run(command: Command, session: &mut Session) -> Outcome {
    let text = match command {
        Command::Test { profile } => return test(profile, session),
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
    match session.global.json {
        true => writeln!(session.out, "{}", json!({ "profile": text }))?,
        false => session.out.write_all(text.as_bytes())?,
    }
    Ok(Reading::default())
}

fn test(profile: PathBuf, session: &mut Session) -> Outcome {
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
    let profile = json!({"name": name, "hash": hash, "changes": changes});
    let document = json!({"profile": profile, "examples": tested.examples, "failures": failures});
    session.show_compact(&document, || {
        let changes = String::from_iter(changes.iter().map(|change| format!("  {change}\n")));
        let (passed, all) = (tested.examples - failures.len(), tested.examples);
        format!(
            "{name}, hash {hash}\n{changes}\n{passed} of {all} examples pass.\n{}",
            failures.join("\n")
        )
    })?;
    session.out.flush()?;
    match failures.len() {
        0 => Ok(Reading::default()),
        count => Err(FailureKind::Gate.with(format!("examples that fail: {count}"))),
    }
}

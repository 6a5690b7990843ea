//! `backup` and `restore`, of a study or a review.

use std::path::{Path, PathBuf};

use postedit_studies::Whole;
use serde_json::{Value, json};

use crate::store::StoreArgs;

#[derive(clap::Args)]
pub struct BackupArgs {
    name: String,
    /// The file to write [default: NAME.backup.jsonl.gz]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl BackupArgs {
    /// Gives the JSON and the summary.
    pub fn run(self, whole: Whole, store: &StoreArgs) -> anyhow::Result<(Value, String)> {
        let Self { name, out } = self;
        let path = out.unwrap_or_else(|| format!("{name}.backup.jsonl.gz").into());
        store.with(false, async |it| {
            Ok(it.save_backup(whole, &name, &path).await?)
        })?;
        let path = path.display().to_string();
        let text = format!(
            "Wrote {name} to {path}. It holds people's links and work, so keep it private."
        );
        Ok((json!({ "name": name, "out": path }), text))
    }
}

/// Gives the JSON and the summary.
pub fn restore(file: &Path, store: &StoreArgs) -> anyhow::Result<(Value, String)> {
    let name = store.with(true, async |studies| Ok(studies.restore(file).await?))?;
    Ok((json!({ "name": name }), format!("Restored {name}.")))
}

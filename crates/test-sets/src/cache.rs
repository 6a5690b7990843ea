//! Every translation that has been paid for, in a file for each engine's settings.
//!
//! The file is only appended to. Its first line is the settings, and each other line a translation
//! under the hash of its source.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use postedit_engines::{Engine, Output, Passage};
use postedit_files::output;
use serde::{Deserialize, Serialize};

use crate::TestSetError;

/// A translation as it was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    key: String,
    pub text: String,
    pub model: Option<String>,
    /// The day in UTC.
    pub date: String,
}

impl Entry {
    /// Boxed, since a growing table holds its slots up to three times over.
    fn by_key(mut self) -> (Box<str>, Box<Self>) {
        (std::mem::take(&mut self.key).into(), self.into())
    }
}

pub(crate) struct Cache {
    /// The start of the settings' hash, which also stands in the rows.
    pub id: String,
    pub path: PathBuf,
    heading: String,
    entries: Mutex<HashMap<Box<str>, Box<Entry>>>,
    file: Option<File>,
}

fn key(passage: &Passage) -> String {
    let Passage {
        text,
        context,
        terms,
        examples,
    } = passage;
    let guidance = match terms.len() + examples.len() {
        0 => String::new(),
        _ => serde_json::json!([terms, examples]).to_string(),
    };
    postedit_core::sha256(format!("{guidance}{}:{text}{context}", text.len()))
}

impl Cache {
    /// Reads what there is. A line that a crash cut short is passed over.
    pub fn read(folder: &Path, engine: &Engine) -> Result<Self, TestSetError> {
        let (settings, id) = (&engine.settings, engine.settings_id());
        let heading = serde_json::to_string(settings).expect("settings are plain data");
        let path = folder.join(format!("{}-{id}.jsonl", settings.kind.name()));
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(unusable(&path, cause));
            }
            read => read.unwrap_or_default(),
        };
        let lines = bytes.split(|&it| it == b'\n').rev();
        let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
        let entries = entries.map(Entry::by_key).collect();
        Ok(Self {
            id,
            path,
            heading,
            entries: Mutex::new(entries),
            file: None,
        })
    }

    /// Opens the file before anything is sent, so that no translation is left with nowhere to go.
    pub fn open(&mut self) -> Result<(), TestSetError> {
        let open = || {
            // It holds clients' texts.
            let is_a_cache = |path: &Path| path.extension().is_some_and(|kind| kind == "jsonl");
            output::private_folder(self.path.parent().unwrap_or(Path::new("")), is_a_cache)?;
            let mut file = File::options().create(true).append(true).open(&self.path)?;
            output::make_private(&self.path)?;
            if file.metadata()?.len() == 0 {
                file.write_all(self.heading.as_bytes())?;
            }
            Ok(file)
        };
        self.file = Some(open().map_err(|cause| unusable(&self.path, cause))?);
        Ok(())
    }

    /// Frees the memory of what was read and added. The file keeps it.
    pub fn forget(&mut self) {
        self.entries = Mutex::default();
    }

    pub fn get(&self, passage: &Passage) -> Option<Entry> {
        let entries = self.entries.lock().expect("no thread panics");
        entries.get(&*key(passage)).map(|entry| (**entry).clone())
    }

    /// Puts translations on the disk before it returns.
    pub fn add(&self, passages: &[Passage], outputs: Vec<Output>) -> Result<(), TestSetError> {
        let date = jiff::Timestamp::now().strftime("%Y-%m-%d").to_string();
        let mut entries = self.entries.lock().expect("no thread panics");
        let mut lines = String::new();
        for (passage, Output { text, model }) in passages.iter().zip(outputs) {
            let entry = Entry {
                key: key(passage),
                text,
                model,
                date: date.clone(),
            };
            // The line break comes first, so that a line cut short spoils no other.
            lines.push('\n');
            lines += &serde_json::to_string(&entry).expect("an entry is plain data");
            entries.extend([entry.by_key()]);
        }
        let mut file = self.file.as_ref().expect("the cache has been opened");
        let written = file
            .write_all(lines.as_bytes())
            .and_then(|()| file.sync_data());
        written.map_err(|cause| unusable(&self.path, cause))
    }
}

fn unusable(path: &Path, cause: io::Error) -> TestSetError {
    TestSetError::Cache {
        path: path.into(),
        cause,
    }
}

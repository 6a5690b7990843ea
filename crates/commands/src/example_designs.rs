//! The study files that come with the program, each with its texts.

use std::path::{Path, PathBuf};

use postedit_files::{FileError, Input, output};

/// A design that runs as it is.
#[derive(Debug)]
pub struct ExampleDesign {
    /// Its name in commands, and its folder's.
    pub name: &'static str,
    /// What it asks.
    pub title: &'static str,
    files: &'static [(&'static str, &'static str)],
}

macro_rules! example {
    ($name:literal, $title:literal, $($file:literal),*) => {
        ExampleDesign {
            name: $name,
            title: $title,
            files: &[$(($file, include_str!(concat!("../../../examples/designs/", $name, "/", $file)))),*],
        }
    };
}

/// All of them.
pub static EXAMPLE_DESIGNS: [ExampleDesign; 3] = [
    example!(
        "highlights",
        "Do error highlights help?",
        "study.toml",
        "texts.csv"
    ),
    example!(
        "memory",
        "Does MT add anything to a memory?",
        "study.toml",
        "texts.csv",
        "memory.tmx",
        "terms.tbx"
    ),
    example!(
        "briefs",
        "Light or full post-editing, by students and professionals",
        "study.toml",
        "texts.csv"
    ),
];

impl ExampleDesign {
    /// The one with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        EXAMPLE_DESIGNS.iter().find(|example| example.name == name)
    }

    /// Its files, in memory.
    pub fn files(&self) -> Vec<Input> {
        let input = |&(name, text): &(&str, &str)| Input::bytes(name, text.as_bytes());
        self.files.iter().map(input).collect()
    }

    /// Writes its files into a folder, and gives their paths. It overwrites none that was changed.
    pub fn save(&self, folder: &Path) -> Result<Vec<PathBuf>, FileError> {
        let (mut batch, mut paths) = (output::Batch::default(), Vec::new());
        for (name, text) in self.files {
            let path = folder.join(name);
            if std::fs::read(&path).is_ok_and(|bytes| bytes != text.as_bytes()) {
                return Err(FileError::WouldOverwrite(path));
            }
            batch.add(&path, |out| out.write_all(text.as_bytes()))?;
            paths.push(path);
        }
        batch.finish().map(|()| paths)
    }

    /// Its files as one zip file.
    pub fn zip(&self) -> Result<Vec<u8>, FileError> {
        let files = self.files.iter().map(|&(name, text)| (name, text.into()));
        output::zip_of(files.collect()).map_err(FileError::Spool)
    }
}

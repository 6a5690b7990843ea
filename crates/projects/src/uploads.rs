//! The files that come with a step.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use postedit_files::{Input, file_name, output};
use tempfile::TempDir;

use crate::ProjectError;

/// The most files in one step.
const MAX_FILES: usize = 1000;

/// Files on their way into a project. Those that no step keeps are deleted with it.
pub struct Uploads {
    pub(crate) files: Vec<PathBuf>,
    waiting: TempDir,
}

impl Uploads {
    pub(crate) fn new(beside: &Path) -> io::Result<Self> {
        // Projects hold clients' texts.
        output::private_folder(beside, |_| false)?;
        let waiting = TempDir::new_in(beside)?;
        output::private_folder(waiting.path(), |_| true)?;
        let files = Vec::new();
        Ok(Self { files, waiting })
    }

    /// An empty file to write an upload to. Of its name, only a plain last part is kept.
    pub fn attach(&mut self, name: &str) -> Result<File, ProjectError> {
        if self.files.len() == MAX_FILES {
            return Err(ProjectError::TooManyFiles(MAX_FILES));
        }
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = postedit_core::without_passwords(name);
        let name = name.replace(|it: char| it.is_control() || ":*?\"<>|".contains(it), "_");
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(200))..];
        let name = Some(name.trim_matches(['.', ' '])).filter(|it| !it.is_empty());
        let made = free_path(self.waiting.path(), name.unwrap_or("file").as_ref())
            .and_then(|path| Ok((File::create_new(&path)?, path)));
        let (file, path) = made?;
        self.files.push(path);
        Ok(file)
    }

    /// Whether no file came.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The files as inputs, if a study file is among them.
    pub fn with_a_study_file(&self) -> Option<Vec<Input>> {
        let input = |file: &PathBuf| Input::from(&**file).named(file_name(file));
        let files = Vec::from_iter(self.files.iter().map(input));
        (files.iter().any(postedit_commands::study_file::is_one)).then_some(files)
    }

    /// Puts the example in the place of any files.
    pub fn attach_example(&mut self) -> Result<(), ProjectError> {
        self.files = vec![postedit_commands::save_example(self.waiting.path())?];
        Ok(())
    }

    /// Moves the files into a folder, and gives their new paths. One that is there already, byte for
    /// byte, is not added again.
    pub(crate) fn keep_in(&mut self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let keep = |file: PathBuf| {
            let name = Path::new(file.file_name().unwrap_or_default());
            let mut namesakes = places(folder, name).take_while(|place| place.exists());
            if namesakes
                .any(|place| fs::read(place).is_ok_and(|old| fs::read(&file).ok() == Some(old)))
            {
                return Ok(None);
            }
            let place = free_path(folder, name)?;
            fs::rename(&file, &place).map(|()| Some(place))
        };
        self.files
            .drain(..)
            .map(keep)
            .filter_map(Result::transpose)
            .collect()
    }
}

/// A job as it was received and as it was delivered has one name, so the second goes a folder down.
fn places(folder: &Path, name: &Path) -> impl Iterator<Item = PathBuf> {
    (1_usize..).map(move |number| match number {
        1 => folder.join(name),
        _ => folder.join(number.to_string()).join(name),
    })
}

fn free_path(folder: &Path, name: &Path) -> io::Result<PathBuf> {
    let place = places(folder, name).find(|place| !place.exists());
    let place = place.expect("the numbers never end");
    fs::create_dir_all(place.parent().unwrap_or(folder))?;
    Ok(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let mut uploads = Uploads::new(folder.path()).unwrap();
        let long = "é".repeat(300) + ".csv";
        for name in ["../../a.csv", "C:\\b\\a.csv", "..", "/", "c:d\n.txt", &long] {
            uploads.attach(name).unwrap();
        }
        let inside = |it: &PathBuf| it.strip_prefix(uploads.waiting.path()).unwrap().to_owned();
        let names: Vec<_> = uploads.files.iter().map(inside).collect();
        let short = "é".repeat(98) + ".csv";
        let wanted = ["a.csv", "2/a.csv", "file", "2/file", "c_d_.txt", &short];
        assert_eq!(names, wanted.map(PathBuf::from));
    }
}

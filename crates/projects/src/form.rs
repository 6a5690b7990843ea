//! What someone typed and dropped into a page.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use postedit_formats::Encoding;
use tempfile::TempDir;

use crate::ProjectError;

/// The most files in one form.
const MAX_FILES: usize = 1000;

/// A form's fields and files. Files that no step keeps are deleted with it.
pub struct Form {
    fields: IndexMap<String, String>,
    pub(crate) files: Vec<PathBuf>,
    waiting: TempDir,
}

impl Form {
    pub(crate) fn new(beside: &Path) -> io::Result<Self> {
        let mut folder = fs::DirBuilder::new();
        // Projects hold clients' texts.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(beside)?;
        Ok(Self {
            fields: IndexMap::new(),
            files: Vec::new(),
            waiting: TempDir::new_in(beside)?,
        })
    }

    /// Notes a field. Of two with one name, the later counts.
    pub fn set(&mut self, name: &str, value: &str) {
        let value = value.trim().replace("\r\n", "\n");
        self.fields.insert(name.into(), value);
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
        let (file, path) = made.map_err(|it| ProjectError::disk(self.waiting.path(), it))?;
        self.files.push(path);
        Ok(file)
    }

    pub(crate) fn attach_example(&mut self) -> Result<(), ProjectError> {
        self.fields.shift_remove("site");
        self.files = vec![postedit_commands::save_example(self.waiting.path())?];
        Ok(())
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.iter().map(|it| (&**it.0, &**it.1))
    }

    /// A field that was not left empty.
    pub fn field(&self, name: &str) -> Option<&str> {
        Some(self.fields.get(name)?.as_str()).filter(|it| !it.is_empty())
    }

    pub(crate) fn is_ticked(&self, name: &str) -> bool {
        self.field(name) == Some("yes")
    }

    /// A field as `parse` reads it. An error names it by its label.
    pub fn read<T, E: Display>(
        &self,
        (name, label): (&str, &'static str),
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, ProjectError> {
        read(self.field(name), label, parse)
    }

    pub(crate) fn encoding(&self) -> Result<Option<&'static Encoding>, ProjectError> {
        // Each page remembers its own.
        let name = self.fields.keys().find(|it| it.ends_with("encoding"));
        self.read((name.map_or("", |it| it), "Encoding"), |it| {
            Encoding::for_label_no_replacement(it.as_bytes()).ok_or("choose one from the list")
        })
    }

    pub(crate) fn file_names(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|it| postedit_files::file_name(it))
    }

    /// Moves the files into a folder. One that is there already, byte for byte, is not added again.
    pub(crate) fn keep_files(&mut self, folder: &Path) -> Result<(), ProjectError> {
        let keep = |file: PathBuf| {
            let name = Path::new(file.file_name().unwrap_or_default());
            if fs::read(folder.join(name)).is_ok_and(|it| fs::read(&file).ok() == Some(it)) {
                return Ok(());
            }
            fs::rename(&file, free_path(folder, name)?)
        };
        let kept = self.files.drain(..).try_for_each(keep);
        kept.map_err(|it| ProjectError::disk(folder, it))
    }
}

pub(crate) fn read<T, E: Display>(
    text: Option<&str>,
    label: &'static str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>, ProjectError> {
    let value = text.map(str::trim).filter(|it| !it.is_empty()).map(parse);
    let named = |cause: E| ProjectError::Field(label, cause.to_string());
    value.transpose().map_err(named)
}

/// A job as it was received and as it was delivered has one name, so the second goes a folder down.
fn free_path(folder: &Path, name: &Path) -> io::Result<PathBuf> {
    let mut place = folder.to_owned();
    for number in 2.. {
        if !place.join(name).exists() {
            break;
        }
        place = folder.join(number.to_string());
    }
    fs::create_dir_all(&place)?;
    Ok(place.join(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let mut form = Form::new(folder.path()).unwrap();
        let long = "é".repeat(300) + ".csv";
        for name in ["../../a.csv", "C:\\b\\a.csv", "..", "/", "c:d\n.txt", &long] {
            form.attach(name).unwrap();
        }
        let inside = |it: &PathBuf| it.strip_prefix(form.waiting.path()).unwrap().to_owned();
        let names: Vec<_> = form.files.iter().map(inside).collect();
        let short = "é".repeat(98) + ".csv";
        let wanted = ["a.csv", "2/a.csv", "file", "2/file", "c_d_.txt", &short];
        assert_eq!(names, wanted.map(PathBuf::from));
    }
}

//! One file of a profile, and the errors that name its lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Table;
use toml::de::DeTable;

use super::Settings;

/// The largest profile that is read. Long lists of terms belong in a glossary.
const MAX_BYTES: usize = 4_000_000;

/// A profile's file, read but not yet laid over another.
#[derive(Clone)]
pub struct Layer {
    pub(super) file: String,
    text: Arc<str>,
    pub(super) table: Table,
    pub(super) settings: Arc<Settings>,
}

/// What is wrong with a profile, and where.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{file}, line {line}: {problem}")]
pub struct ProfileError {
    file: String,
    line: usize,
    problem: String,
}

impl Layer {
    /// Reads the text of a file. Its name is for messages.
    pub fn parse(file: &str, text: &str) -> Result<Self, ProfileError> {
        if text.len() > MAX_BYTES {
            let problem = "a profile may have 4 MB; move long lists of terms to a glossary";
            return Err(ProfileError::at(file, text, MAX_BYTES, problem));
        }
        let locate = |error: toml::de::Error| {
            let advice = match error.message().contains("escape") {
                true => "; write a pattern or a path between single quotes, as in '\\d+'",
                false => "",
            };
            let problem = format!("{}{advice}", error.message().trim());
            ProfileError::at(file, text, error.span().map_or(0, |it| it.start), &problem)
        };
        Ok(Self {
            file: file.into(),
            text: text.into(),
            settings: Arc::new(toml::from_str(text).map_err(locate)?),
            table: text.parse().map_err(locate)?,
        })
    }

    /// The shipped profile or the file that this one builds on.
    pub fn extends(&self) -> Option<&str> {
        self.settings.extends.as_deref()
    }

    /// The paths of its glossaries, as written.
    pub fn glossaries(&self) -> &[String] {
        &self.settings.terminology.glossaries
    }

    /// The paths of its Hunspell dictionaries as written, by language.
    pub fn dictionaries(&self) -> impl Iterator<Item = (&str, &str)> {
        let all: &BTreeMap<_, _> = &self.settings.spelling.dictionaries;
        all.iter().map(|(tag, path)| (tag.as_str(), path.as_str()))
    }

    /// An error on the line of a key, or of as much of its path as this file has.
    pub fn error(&self, path: &[&str], problem: &str) -> ProfileError {
        let document = DeTable::parse(&self.text).ok();
        let (mut table, mut at) = (document.as_ref().map(|it| it.get_ref()), 0);
        let mut list = None;
        for step in path {
            let by_key = table.and_then(|it| it.get(*step));
            let by_number =
                list.and_then(|it: &toml::de::DeArray| it.get(step.parse::<usize>().ok()?));
            let Some(value) = by_key.or(by_number) else {
                break;
            };
            (table, list) = (value.get_ref().as_table(), value.get_ref().as_array());
            at = value.span().start;
        }
        ProfileError::at(&self.file, &self.text, at, problem)
    }
}

impl ProfileError {
    fn at(file: &str, text: &str, byte: usize, problem: &str) -> Self {
        Self {
            file: file.into(),
            line: 1 + text.bytes().take(byte).filter(|&it| it == b'\n').count(),
            problem: problem.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Profile;

    #[test]
    #[rustfmt::skip]
    fn every_mistake_names_its_line() {
        for (text, line, words) in [
            ("\n[pattern.a]\ntarget = '(a'", 3, "not a regular expression"),
            ("\n[pattern.a]\ntarget = '(?<=a)\\2'", 3, "not a regular expression"),
            ("\n[pattern.a]\ntarget = 'ab[z-a]'", 3, "not a regular expression"),
            ("[pattern.a]\n\ntarget = \"\\d\"", 3, "single quotes"),
            ("\n\n[pattern.a]\nmessage = 'x'", 3, "needs a source or a target"),
            ("[points]\nnumber = 2", 2, "`numbers`"),
            ("[points]\nnumbers = -1", 2, "from 0 to"),
            ("[points]\nnumbers = nan", 2, "from 0 to"),
            ("\n[blacklist.a]\nwords = ['x']", 3, "`target`"),
            ("\n[blacklist.a]\ntarget = ['x']\ntarget_lang = 'no such'", 4, "not a language"),
            ("\n[together.a]\ntarget = ['x']", 2, "with"),
            ("\n[limits]\nlength_ratio = 0.5", 3, "above 1"),
            ("\n\nname = ", 3, ""),
        ] {
            let error = Profile::default().with_layer("p.toml", text).err().unwrap().to_string();
            assert!(error.starts_with(&format!("p.toml, line {line}: ")), "{error}");
            assert!(error.contains(words), "{error}");
        }
    }
}

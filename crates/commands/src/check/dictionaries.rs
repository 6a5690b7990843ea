//! Finds and reads Hunspell dictionaries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use postedit_checks::{Dictionary, Profile};
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Lang, Message};
use postedit_files::file_name;
use postedit_formats::Encoding;

use super::CheckError;

/// Where Linux and macOS keep dictionaries. Hunspell's own `DICPATH` goes before them.
const FOLDERS: [&str; 4] = [
    "/usr/share/hunspell",
    "/usr/share/myspell",
    "/usr/local/share/hunspell",
    "/Library/Spelling",
];

pub(super) struct Dictionaries {
    /// The latest first. One without a language is for any.
    named: Vec<(Option<Lang>, PathBuf)>,
    searches: bool,
    loaded: HashMap<PathBuf, Arc<Dictionary>>,
}

impl Dictionaries {
    pub fn new(searches: bool) -> Self {
        Self {
            named: Vec::new(),
            searches,
            loaded: HashMap::new(),
        }
    }

    /// Without a language, the file's name may give one, as `de_DE.dic` does.
    pub fn add(&mut self, lang: Option<Lang>, path: &Path) -> Result<(), CheckError> {
        let path = path.with_extension("dic");
        if let Some(file) = [path.clone(), path.with_extension("aff")]
            .into_iter()
            .find(|it| !it.is_file())
        {
            return Err(CheckError::Dictionary {
                file,
                problem: "there is no such file".into(),
            });
        }
        self.named
            .insert(0, (lang.or_else(|| lang_of(&path)), path));
        Ok(())
    }

    /// The dictionary of a language, which becomes part of the profile; or why there is none.
    pub fn for_lang(
        &mut self,
        lang: Option<&Lang>,
        profile: &mut Profile,
    ) -> Result<Result<Arc<Dictionary>, Message>, CheckError> {
        let found = choose(&self.named, lang);
        let found = found.or_else(|| choose(&installed(), Some(lang.filter(|_| self.searches)?)));
        let Some(path) = found else {
            return Ok(Err(match lang {
                _ if self.named.is_empty() && !self.searches => {
                    Message::new("Spelling was not checked: no dictionary was named or looked for.")
                        .with(Setting::Dictionary.fix(Change::Give))
                        .or(Setting::Spelling.fix(Change::TurnOn))
                }
                Some(lang) => format!(
                    "Spelling was not checked in {}: there is no Hunspell dictionary for it.",
                    lang.name()
                )
                .into(),
                None => "Spelling was not checked in rows that name no language.".into(),
            }));
        };
        if !self.loaded.contains_key(&path) {
            let dictionary = read(&path, profile).map_err(|problem| CheckError::Dictionary {
                file: path.clone(),
                problem,
            })?;
            self.loaded.insert(path.clone(), dictionary.into());
        }
        Ok(Ok(self.loaded[&path].clone()))
    }
}

/// The language's own variant if there is one, or else its home country's, as `de-DE` is for `de`.
fn choose(all: &[(Option<Lang>, PathBuf)], wanted: Option<&Lang>) -> Option<PathBuf> {
    let Some(wanted) = wanted.map(Lang::short_tag) else {
        return all
            .first()
            .filter(|_| all.len() == 1)
            .map(|it| it.1.clone());
    };
    let code = wanted.split('-').next()?;
    let home = format!(
        "{code}-{}",
        if code == "en" {
            "US".into()
        } else {
            code.to_uppercase()
        }
    );
    let rank = |lang: &Option<Lang>| match lang {
        Some(lang) if lang.code() != code => None,
        Some(lang) => Some(
            [&*wanted, code, &*home]
                .iter()
                .position(|it| *it == lang.as_str())
                .unwrap_or(3),
        ),
        None => Some(4),
    };
    let ranked = all
        .iter()
        .filter_map(|(lang, path)| Some((rank(lang)?, path)));
    ranked.min_by_key(|it| it.0).map(|it| it.1.clone())
}

fn installed() -> Vec<(Option<Lang>, PathBuf)> {
    let own = env::var_os("DICPATH").unwrap_or_default();
    let folders = env::split_paths(&own).chain(FOLDERS.map(PathBuf::from));
    let in_folder = |folder| {
        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        let mut files: Vec<_> = files
            .filter(|it| it.extension().is_some_and(|it| it == "dic"))
            .collect();
        files.sort();
        files
    };
    let with_lang = |path: PathBuf| Some((Some(lang_of(&path)?), path));
    folders.flat_map(in_folder).filter_map(with_lang).collect()
}

fn lang_of(path: &Path) -> Option<Lang> {
    let name = path.file_stem()?.to_str()?;
    Lang::recognise(name).or_else(|| Lang::recognise(name.split(['_', '-']).next()?))
}

fn read(path: &Path, profile: &mut Profile) -> Result<Dictionary, String> {
    let bytes = |path: &Path| fs::read(path).map_err(|it| it.to_string());
    let (affixes, words) = (bytes(&path.with_extension("aff"))?, bytes(path)?);
    // The line `SET` names the encoding of both files, which is otherwise Latin-1.
    let text = String::from_utf8_lossy(&affixes);
    let label = text
        .lines()
        .find_map(|it| it.trim_start_matches('\u{FEFF}').strip_prefix("SET"));
    let label = label.map_or("ISO8859-1", |it| it.trim().trim_start_matches("microsoft-"));
    let encoding = Encoding::for_label(label.as_bytes())
        .ok_or(format!("its encoding {label} is not known"))?;
    let dictionary = Dictionary::new(&encoding.decode(&affixes).0, &encoding.decode(&words).0);
    profile.attach(
        format!("dictionary {}", file_name(path)),
        &[affixes, words].concat(),
    );
    dictionary.map_err(|it| it.to_string())
}

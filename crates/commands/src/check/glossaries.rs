//! Reads the terms of a glossary for one pair of languages.

use std::io::Read;
use std::sync::Arc;

use postedit_checks::Term;
use postedit_core::{Lang, Segment, Value};
use postedit_files::{Input, file_name};
use postedit_formats::{MAX_FILE_BYTES, ReadError, ReadOptions, table};

use super::CheckError;

/// TBX, or a table with a column for each language.
pub(super) struct Glossary {
    name: String,
    pub bytes: Vec<u8>,
}

impl Glossary {
    pub fn open(input: &Input) -> Result<Self, CheckError> {
        let (name, mut bytes) = (input.to_string(), Vec::new());
        let read = input.open()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes);
        read.map_err(|cause| input.unopened(cause))?;
        let glossary = Self { name, bytes };
        let entries = glossary
            .entries(&None)
            .map_err(|cause| input.unreadable(cause))?;
        match entries
            .iter()
            .any(|it| it.source.is_some() && it.target.is_some())
        {
            true => Ok(glossary),
            false => Err(CheckError::EmptyGlossary(input.name().into())),
        }
    }

    fn entries(&self, langs: &Option<(Lang, Lang)>) -> Result<Vec<Segment>, ReadError> {
        let table = &table::Options {
            keep_other_columns: true,
            ..table::Options::default()
        };
        let options = ReadOptions {
            table,
            encoding: None,
            langs,
            takes_documents: false,
        };
        let (file, mut entries) = (self.name.as_str().into(), Vec::new());
        postedit_formats::read(&self.bytes[..], &file, options, &mut entries)?;
        Ok(entries)
    }

    /// The terms, or a note that it has none for these languages.
    pub fn terms(&self, langs: &[Option<Lang>; 2]) -> Result<Vec<Term>, String> {
        let entries = self
            .entries(&langs[0].clone().zip(langs[1].clone()))
            .unwrap_or_default();
        let term = |entry| {
            Some(Term::new(
                term_in(entry, langs, 0)?,
                term_in(entry, langs, 1)?,
            ))
        };
        let terms: Vec<_> = entries
            .iter()
            .filter(|it| !is_forbidden(it))
            .filter_map(term)
            .collect();
        if terms.is_empty() {
            let [from, into] = langs
                .each_ref()
                .map(|it| it.as_ref().map_or("?".into(), Lang::name));
            let file = file_name(&self.name);
            return Err(format!(
                "The glossary {file} has no terms from {from} to {into}, so it was not applied there."
            ));
        }
        Ok(terms)
    }
}

/// Whether a row's status says that its translation is one to avoid.
fn is_forbidden(entry: &Segment) -> bool {
    const WORDS: [&str; 7] = [
        "forbidden",
        "deprecated",
        "obsolete",
        "prohibited",
        "rejected",
        "not recommended",
        "do not use",
    ];
    let is_one_of =
        |words: &[&str], text: &str| words.iter().any(|it| it.eq_ignore_ascii_case(text.trim()));
    let says_so = |(header, cell): &(Arc<str>, Value)| match cell {
        Value::Text(text) if is_one_of(&WORDS, header) => {
            is_one_of(&["yes", "true", "x", "1"], text)
        }
        Value::Text(text) => Lang::recognise(header).is_none() && is_one_of(&WORDS, text),
        Value::Number(number) => is_one_of(&WORDS, header) && *number == 1.0,
    };
    let status = entry.provenance.status.as_deref().unwrap_or_default();
    is_one_of(&WORDS, status) || entry.other.iter().any(says_so)
}

/// The term in the language of one side: from the column that names it, or else from that side's.
fn term_in<'a>(entry: &'a Segment, langs: &[Option<Lang>; 2], side: usize) -> Option<&'a str> {
    let columns = [
        (&entry.source_lang, &entry.source),
        (&entry.target_lang, &entry.target),
    ];
    let (Some(wanted), Some(_)) = (&langs[side], columns[side].0) else {
        return columns[side].1.as_deref();
    };
    let first_two = columns
        .iter()
        .filter_map(|(lang, term)| Some(((*lang).clone()?, term.as_deref()?)));
    let others = entry
        .other
        .iter()
        .filter_map(|(header, value)| match value {
            Value::Text(term) => Some((Lang::recognise(header)?, term.as_str())),
            Value::Number(_) => None,
        });
    let code = |lang: &Lang| lang.short_tag().split('-').next().map(str::to_owned);
    let same_language = first_two
        .chain(others)
        .filter(|(lang, _)| code(lang) == code(wanted));
    same_language
        .min_by_key(|(lang, _)| (lang != wanted, !lang.agrees_with(wanted)))
        .map(|it| it.1)
}

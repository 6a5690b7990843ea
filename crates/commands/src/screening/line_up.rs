//! Which engines are compared with each other, and on which texts.

use std::mem::take;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use postedit_core::{EngineId, Lang, Segment, group_in_order, words};
use postedit_files::file_name;
use postedit_formats::table::Role;

use super::ScreenError;
use crate::check::Split;

/// Engines that all translated the same texts, in one pair of languages and one part of the input.
#[derive(Debug)]
pub struct LineUp {
    /// The source and the target language.
    pub langs: [Option<Lang>; 2],
    /// The value that the rows were split by.
    pub part: Option<String>,
    /// The engines.
    pub engines: Vec<EngineId>,
    /// A row for each text, whose `outputs` are the engines' in their order. A blank cell is an empty one.
    pub rows: Arc<Vec<Segment>>,
}

impl LineUp {
    /// What had to be left out is added to `notes`.
    pub(super) fn all(
        mut rows: Vec<Segment>,
        by: Option<&Split>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Self>, ScreenError> {
        rows.retain(|row| {
            let has_output = row.mt.is_some() || !row.outputs.is_empty();
            row.source.is_some() && has_output && row.provenance.locked != Some(true)
        });
        if rows.is_empty() {
            return Err(ScreenError::NoOutputs);
        }
        let part = |row: &Segment| part(row, by?);
        if let Some(Split::Column(name)) = by.filter(|_| rows.iter().all(|row| part(row).is_none()))
        {
            return Err(crate::check::CheckError::NoSuchColumn(name.clone()).into());
        }
        let part = |row: &Segment| by.map(|_| part(row).unwrap_or("(empty)".into()));
        let key = |row: &Segment| (row.source_lang.clone(), row.target_lang.clone(), part(row));
        // Grouping would hold the rows twice.
        let groups = match rows.windows(2).all(|pair| key(&pair[0]) == key(&pair[1])) {
            true => vec![rows],
            false => group_in_order(rows, key),
        };
        let groups = groups.into_iter();
        Ok(groups
            .flat_map(|rows| Self::of(part(&rows[0]), rows, notes))
            .collect())
    }

    fn of(part: Option<String>, rows: Vec<Segment>, notes: &mut Vec<String>) -> Vec<Self> {
        let name = [rows[0].target_lang.as_ref().map(Lang::name), part.clone()];
        let mut texts = texts(rows);
        let engines = IndexSet::<_>::from_iter(
            texts
                .iter()
                .flat_map(|row| &row.outputs)
                .map(|(engine, _)| engine.clone()),
        );
        let is_shared = |row: &Segment| row.outputs.len() == engines.len();
        let new = |engines: Vec<EngineId>, mut rows: Vec<Segment>| {
            for row in &mut rows {
                row.outputs.retain(|(engine, _)| engines.contains(engine));
                row.outputs
                    .sort_by_key(|(own, _)| engines.iter().position(|engine| engine == own));
            }
            let langs = [rows[0].source_lang.clone(), rows[0].target_lang.clone()];
            Self {
                langs,
                part: part.clone(),
                engines,
                rows: rows.into(),
            }
        };
        let name = String::from_iter(name.into_iter().flatten().map(|name| name + ": "));
        if !texts.iter().any(is_shared) {
            notes.push(format!("{name}No text has every engine’s output, so the engines’ figures cannot be compared."));
            let alone = |engine: &EngineId| {
                let own = texts
                    .iter()
                    .filter(|row| row.outputs.iter().any(|(own, _)| own == engine));
                new(vec![engine.clone()], own.cloned().collect())
            };
            return engines.iter().map(alone).collect();
        }
        let count = texts.len();
        texts.retain(is_shared);
        if let lacking @ 1.. = count - texts.len() {
            notes.push(format!(
                "{name}Texts that some engine did not translate are left out: {lacking}."
            ));
        }
        vec![new(engines.into_iter().collect(), texts)]
    }

    /// The source words of some of its rows.
    pub(super) fn words(&self, is_counted: fn(&Segment) -> bool) -> usize {
        self.rows
            .iter()
            .filter(|row| is_counted(row))
            .map(|row| words::count(source(row)))
            .sum()
    }
}

/// A line-up's rows all have a source.
pub(super) fn source(row: &Segment) -> &str {
    row.source.as_deref().unwrap_or_default()
}

/// A row for each text, with all its outputs. Rows of one text for several people or engines become one.
fn texts(rows: Vec<Segment>) -> Vec<Segment> {
    let mut columns = IndexMap::<_, IndexSet<_>>::new();
    for row in &rows {
        let own = columns.entry(row.origin.file.clone()).or_default();
        own.extend(row.outputs.iter().map(|(engine, _)| engine.clone()));
    }
    let numbers = text_numbers(&rows);
    let mut texts = Vec::with_capacity(numbers.iter().max().map_or(0, |last| last + 1));
    for (number, mut row) in numbers.into_iter().zip(rows) {
        let edited =
            (row.engine.clone()).or(row.condition.as_ref().map(|name| name.as_str().into()));
        let has_one_output = row.outputs.is_empty() && row.mt.is_some();
        let mut outputs = take(&mut row.outputs);
        outputs.extend(row.mt.map(|mt| (edited.unwrap_or("mt".into()), mt)));
        outputs.extend(
            columns[&row.origin.file]
                .iter()
                .map(|engine| (engine.clone(), String::new())),
        );
        if number == texts.len() {
            texts.push(Segment {
                origin: row.origin,
                document: row.document,
                segment: row.segment,
                source_lang: row.source_lang,
                target_lang: row.target_lang,
                source: row.source,
                tags: row.tags.clone(),
                ..Segment::default()
            });
        }
        let text = &mut texts[number];
        text.reference = text.reference.take().or(row.reference);
        for (engine, output) in outputs {
            let is_new = |(own, known): &(EngineId, String)| *own != engine || known.is_empty();
            if text.outputs.iter().all(is_new) {
                let tags = row.tags.of_output(engine.as_str(), &output).cloned();
                text.set_output(&engine, output, tags);
            }
        }
        // Beside a row's one output, a cell is about that engine.
        let engine = row.engine.as_ref().filter(|_| has_one_output);
        for (header, value) in &row.other {
            let header = match engine {
                Some(engine) if !header.contains(':') => format!("{header}:{engine}").into(),
                _ => header.clone(),
            };
            if text.other.iter().all(|(own, _)| *own != header) {
                text.other.push((header, value.clone()));
            }
        }
    }
    texts
}

/// The number of each row's text, in the order in which the texts first occur.
fn text_numbers(rows: &[Segment]) -> Vec<usize> {
    let mut texts = IndexSet::with_capacity(rows.len());
    let mut repeats = IndexMap::with_capacity(rows.len());
    Vec::from_iter(rows.iter().map(|row| {
        // A sentence that one person or engine meets twice is two texts.
        let key = (&row.document, &row.segment, &row.source);
        let whose = (
            key,
            &row.origin.file,
            &row.participant,
            &row.engine,
            &row.condition,
        );
        let repeat = *repeats
            .entry(whose)
            .and_modify(|count| *count += 1)
            .or_insert(0);
        texts.insert_full((key, repeat)).0
    }))
}

fn part(row: &Segment, by: &Split) -> Option<String> {
    let Split::Column(header) = by else {
        return Some(file_name(&*row.origin.file));
    };
    match header.parse() {
        Ok(Role::Document) => row.document.as_ref().map(ToString::to_string),
        Ok(Role::Participant) => row.participant.as_ref().map(ToString::to_string),
        Ok(Role::Condition) => row.condition.as_ref().map(ToString::to_string),
        Ok(Role::Engine) => row.engine.as_ref().map(ToString::to_string),
        Ok(Role::Status) => row.provenance.status.as_deref().map(Into::into),
        _ => row.cell(&[header]).map(|cell| cell.trim().into()),
    }
}

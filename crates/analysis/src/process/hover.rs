//! Where the pointer rested on the source: a cheap and rough sign of where people looked.

use std::time::Duration;

use postedit_core::{Action, ConditionId, Lang, group_by, words};
use serde::Serialize;

use super::{PartOfSpeech, ProcessInputs};
use crate::dataset::{Dataset, Row};

/// A pointer that rests for longer has been parked, and the rest does not count.
const LONGEST_REST: Duration = Duration::from_secs(3);

const MAPS: usize = 5;

/// How long the pointer rested on words of one part of speech.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HoverByPart {
    /// The condition.
    pub condition: ConditionId,
    /// The part of speech.
    pub part: PartOfSpeech,
    /// The mean over all such words, pointed at or not.
    pub ms_per_word: f64,
}

/// One sentence's words in each condition.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HoverMap {
    /// The sentence's language.
    pub source_lang: Option<Lang>,
    /// The conditions in which it was done.
    pub conditions: Vec<ConditionId>,
    /// Its words.
    pub words: Vec<HoveredWord>,
}

/// One word of a hover map.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HoveredWord {
    /// The word.
    pub text: String,
    /// Its part of speech, if the source is tagged.
    pub part: Option<PartOfSpeech>,
    /// The mean rest on it in each of the map's conditions.
    pub ms: Vec<f64>,
}

/// Each rest of the pointer: the word, and its milliseconds.
fn rests(row: &Row) -> impl Iterator<Item = (usize, f64)> {
    row.segment.visits.iter().flat_map(|visit| {
        let ends_a_rest = |action: &Action| {
            matches!(
                action,
                Action::Hover(_) | Action::Focus(false) | Action::Stop
            )
        };
        let moves = visit
            .events
            .iter()
            .filter(move |it| ends_a_rest(&it.action));
        moves.clone().zip(moves.skip(1)).filter_map(|(from, to)| {
            let rest = to.at.saturating_sub(from.at).min(LONGEST_REST);
            match from.action {
                Action::Hover(Some(word)) => Some((word, rest.as_secs_f64() * 1000.0)),
                _ => None,
            }
        })
    })
}

fn all_rests(rows: &[&Row]) -> impl Iterator<Item = (usize, f64)> {
    rows.iter().flat_map(|row| rests(row))
}

pub(super) fn by_part(data: &Dataset, rows: &[Row], inputs: &ProcessInputs) -> Vec<HoverByPart> {
    let mut found = Vec::new();
    let tagged = rows
        .iter()
        .filter_map(|row| Some((row, inputs.parts(row)?)));
    for (condition, rows) in group_by(tagged, |(row, _)| row.condition) {
        let [mut words, mut ms] = [[0.0; PartOfSpeech::ALL.len()]; 2];
        for (row, parts) in rows {
            parts.iter().for_each(|&part| words[part as usize] += 1.0);
            let on_a_word = rests(row).filter_map(|(word, rest)| Some((*parts.get(word)?, rest)));
            on_a_word.for_each(|(part, rest)| ms[part as usize] += rest);
        }
        let present = PartOfSpeech::ALL
            .into_iter()
            .filter(|&part| words[part as usize] > 0.0);
        found.extend(present.map(|part| HoverByPart {
            condition: data.conditions[condition].id.clone(),
            ms_per_word: ms[part as usize] / words[part as usize],
            part,
        }));
    }
    if found.iter().all(|it| it.ms_per_word == 0.0) {
        Vec::new()
    } else {
        found
    }
}

pub(super) fn maps(data: &Dataset, rows: &[Row], inputs: &ProcessInputs) -> Vec<HoverMap> {
    let total = |rows: &[&Row]| all_rests(rows).map(|(_, ms)| ms).sum::<f64>();
    let mut texts: Vec<_> = group_by(rows, |row| row.text)
        .into_values()
        .map(|rows| (total(&rows), rows))
        .collect();
    texts.retain(|(total, _)| *total > 0.0);
    texts.sort_by(|a, b| b.0.total_cmp(&a.0));
    texts
        .iter()
        .take(MAPS)
        .filter_map(|(_, rows)| map(data, rows, inputs))
        .collect()
}

fn map(data: &Dataset, rows: &[&Row], inputs: &ProcessInputs) -> Option<HoverMap> {
    let conditions = group_by(rows.iter().copied(), |row| row.condition);
    let parts = inputs.parts(rows[0]).unwrap_or_default();
    let word = |(index, text): (usize, &str)| {
        let mean_rest = |rows: &Vec<&Row>| {
            let on_it = all_rests(rows).filter(|(word, _)| *word == index);
            on_it.fold(0.0, |sum, it| sum + it.1) / rows.len() as f64
        };
        HoveredWord {
            text: text.into(),
            part: parts.get(index).copied(),
            ms: conditions.values().map(mean_rest).collect(),
        }
    };
    Some(HoverMap {
        source_lang: rows[0].segment.source_lang.clone(),
        conditions: conditions
            .keys()
            .map(|&it| data.conditions[it].id.clone())
            .collect(),
        words: words::split(rows[0].segment.source.as_ref()?)
            .into_iter()
            .enumerate()
            .map(word)
            .collect(),
    })
}

//! Joins the action logs of Green, Heer and Manning (2013) with the files that lie around them.
//!
//! `de/25.tgt.actionlog.txt` has a line for each sentence. So have `25.tgt.txt` and, under a
//! header, `25.tgt.meta.txt` beside it, and the source and its documents in `en-source`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use postedit_core::{Origin, Segment};
use postedit_formats::{Problem, action_log};

use crate::{Input, InputError};

const ENDING: &str = ".tgt.actionlog.txt";

pub(crate) fn is_one(path: &Path) -> bool {
    user(path).is_some()
}

fn user(path: &Path) -> Option<&str> {
    path.file_name()?
        .to_str()?
        .trim_end_matches(".gz")
        .strip_suffix(ENDING)
}

pub(crate) fn read(path: &Path) -> Result<Vec<Segment>, InputError> {
    let file = path.display().to_string();
    let failure = |cause| InputError::Read {
        file: file.clone(),
        cause,
    };
    let visits = action_log::visits(&text(path)?).map_err(failure)?;
    let folder = std::path::absolute(path)
        .ok()
        .and_then(|it| Some(it.parent()?.to_owned()))
        .unwrap_or_default();
    let (user, lang) = (
        user(path).unwrap_or_default(),
        folder.file_name().unwrap_or_default().to_string_lossy(),
    );
    let beside = |name: String| folder.join(name);
    let targets = text(&beside(format!("{user}.tgt.txt")))?;
    let metadata = text(&beside(format!("{user}.tgt.meta.txt")))?;
    let sources = text(&beside("../en-source/source.en.txt".into()))?;
    let places = text(&beside("../en-source/source.en.meta.txt".into()))?;

    let (mut targets, mut metadata, mut sources, mut places) = (
        targets.lines(),
        metadata.lines().skip(1),
        sources.lines(),
        places.lines(),
    );
    let mut outputs: HashMap<PathBuf, String> = HashMap::new();
    let mut segments = Vec::new();
    for (line, visit) in (1..).zip(visits) {
        let mismatch = || {
            failure(postedit_formats::ReadError {
                line: Some(line),
                problem: Problem::ActionLogWithoutText,
            })
        };
        let (document, number) = places
            .next()
            .and_then(|it| it.split_once('\t'))
            .ok_or_else(mismatch)?;
        let is_post_edit = metadata
            .next()
            .and_then(|it| it.split('\t').nth(2))
            .ok_or_else(mismatch)?
            == "2";
        let mut segment = Segment {
            origin: Origin {
                file: file.as_str().into(),
                line,
            },
            participant: Some(format!("{lang}{user}").as_str().into()),
            source_lang: "en".parse().ok(),
            target_lang: lang.parse().ok(),
            document: Some(document.into()),
            segment: Some(number.into()),
            condition: Some(if is_post_edit { "pe" } else { "ht" }.into()),
            source: Some(sources.next().ok_or_else(mismatch)?.trim().into()),
            target: Some(targets.next().ok_or_else(mismatch)?.trim().into()),
            ..Segment::default()
        };
        if is_post_edit {
            let path = beside(format!("../google-translate/{document}.{lang}"));
            if !outputs.contains_key(&path) {
                outputs.insert(path.clone(), text(&path)?);
            }
            let index = number
                .parse::<usize>()
                .ok()
                .and_then(|it| it.checked_sub(1));
            segment.mt = Some(
                index
                    .and_then(|it| outputs[&path].lines().nth(it))
                    .ok_or_else(mismatch)?
                    .trim()
                    .into(),
            );
        }
        postedit_study::apply_visits(&mut segment, &[visit]);
        segments.push(segment);
    }
    Ok(segments)
}

fn text(path: &Path) -> Result<String, InputError> {
    Input::from(path).text(None)
}

/// Drops each table row whose work is also in a log, which knows all that the row does and more.
pub(crate) fn prefer_to_table_rows(segments: &mut Vec<Segment>) {
    let work = |it: &Segment| {
        (
            it.participant.clone(),
            it.document.clone(),
            it.segment.clone(),
            it.seconds.map(f64::to_bits),
        )
    };
    let from_a_log = |it: &Segment| !it.visits.is_empty() && is_one(Path::new(&*it.origin.file));
    let logged: std::collections::HashSet<_> = segments
        .iter()
        .filter(|it| from_a_log(it))
        .map(work)
        .collect();
    if !logged.is_empty() {
        segments.retain(|it| from_a_log(it) || !logged.contains(&work(it)));
    }
}

//! Joins the action logs of Green, Heer and Manning (2013) with the files that lie around them.
//!
//! `de/25.tgt.actionlog.txt` has a line for each sentence. So have `25.tgt.txt` and, under a
//! header, `25.tgt.meta.txt` beside it, and the source and its documents in `en-source`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use itertools::izip;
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
    let log = Input::from(path);
    let visits = action_log::visits(&log.text(None)?).map_err(|cause| log.unreadable(cause))?;
    let absolute = std::path::absolute(path).unwrap_or_default();
    let folder = absolute.parent().unwrap_or(Path::new(""));
    let user = user(path).unwrap_or_default();
    let lang = folder.file_name().unwrap_or_default().to_string_lossy();
    let beside = |name: &str| Input::from(folder.join(name)).text(None);
    let targets = beside(&format!("{user}.tgt.txt"))?;
    let metadata = beside(&format!("{user}.tgt.meta.txt"))?;
    let sources = beside("../en-source/source.en.txt")?;
    let places = beside("../en-source/source.en.meta.txt")?;

    let mut rows = izip!(
        places.lines(),
        metadata.lines().skip(1),
        sources.lines(),
        targets.lines()
    );
    let mut outputs = HashMap::new();
    let mut segments = Vec::new();
    for (line, visit) in (1..).zip(visits) {
        let mismatch = || log.unreadable(Problem::ActionLogWithoutText.at(line));
        let (place, metadata, source, target) = rows.next().ok_or_else(mismatch)?;
        let (document, number) = place.split_once('\t').ok_or_else(mismatch)?;
        let is_post_edit = metadata.split('\t').nth(2).ok_or_else(mismatch)? == "2";
        let mut segment = Segment {
            origin: Origin::new(log.to_string(), line),
            participant: Some(format!("{lang}{user}").into()),
            source_lang: "en".parse().ok(),
            target_lang: lang.parse().ok(),
            document: Some(document.into()),
            segment: Some(number.into()),
            condition: Some(if is_post_edit { "pe" } else { "ht" }.into()),
            source: Some(source.trim().into()),
            target: Some(target.trim().into()),
            ..Segment::default()
        };
        if is_post_edit {
            if !outputs.contains_key(document) {
                let name = format!("../google-translate/{document}.{lang}");
                outputs.insert(document, beside(&name)?);
            }
            let index = (number.parse::<usize>().ok()).and_then(|number| number.checked_sub(1));
            let mt = index.and_then(|index| outputs[document].lines().nth(index));
            segment.mt = Some(mt.ok_or_else(mismatch)?.trim().into());
        }
        postedit_study::apply_visits(&mut segment, &[visit]);
        segments.push(segment);
    }
    Ok(segments)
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
    let logs = segments.iter().filter(|it| from_a_log(it));
    let logged: HashSet<_> = logs.map(work).collect();
    if !logged.is_empty() {
        segments.retain(|it| from_a_log(it) || !logged.contains(&work(it)));
    }
}

//! Tells Translog studies apart. Each has a `P01` and a text 1, and only its folder names it.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::path::Path;

use itertools::Itertools;
use postedit_core::Segment;
use postedit_formats::{Format, Session};

/// Where the TPR-DB keeps the logs in a study's folder.
pub(crate) const LOGS: &str = "Translog-II";

/// The session of an XML file that is named as one.
pub(crate) fn session(file: &str) -> Option<Session<'_>> {
    Session::of_file(file).filter(|_| Format::of_name(file) == Some(Format::Xml))
}

/// Names people and texts within their studies, as `KTHJ08/P01`, if the logs are of several.
pub(crate) fn tell_apart(segments: &mut [Segment], notes: &mut Vec<String>) {
    let logs = Vec::from_iter(segments.iter().filter_map(|row| {
        let file = Some(&*row.origin.file).filter(|_| !row.visits.is_empty())?;
        Some((row, session(file)?, Path::new(file).parent()?))
    }));
    let folders: BTreeSet<_> = logs.iter().map(|(.., folder)| *folder).collect();
    // One study may also be filed by task, or by person.
    let opening = |row: &Segment| {
        let source = row.source.as_deref().unwrap_or("");
        source.split_whitespace().take(3).join(" ")
    };
    let are_several = folders.iter().all(|it| it.ends_with(LOGS))
        || clash(logs.iter().map(|(row, session, _)| (*session, row.seconds)))
        || clash(
            logs.iter()
                .map(|(row, session, _)| (session.text, opening(row))),
        )
        || clash(logs.iter().filter_map(|(row, session, _)| {
            Some((session.participant, row.target_lang.as_ref()?))
        }));
    if folders.len() < 2 || !are_several {
        return;
    }
    let names = names(&folders);
    notes.push(format!(
        "the logs are taken as {} studies, one for each folder, each with its own people and texts",
        folders.len()
    ));
    for segment in segments.iter_mut().filter(|it| !it.visits.is_empty()) {
        let file = segment.origin.file.clone();
        let study = Path::new(&*file).parent().and_then(|it| names.get(it));
        if let Some((session, study)) = session(&file).zip(study) {
            segment.participant = Some(format!("{study}/{}", session.participant).into());
            segment.document = Some(format!("{study}/{}", session.text).into());
        }
    }
}

/// Whether one name stands for two things.
fn clash<K: Hash + Eq, V: PartialEq + Clone>(mut pairs: impl Iterator<Item = (K, V)>) -> bool {
    let mut first = HashMap::new();
    pairs.any(|(name, thing)| *first.entry(name).or_insert_with(|| thing.clone()) != thing)
}

/// Each folder's own name, or its whole path if two have one name.
fn names(folders: &BTreeSet<&Path>) -> HashMap<std::path::PathBuf, String> {
    let study = |folder: &Path| match folder.parent() {
        Some(study) if folder.ends_with(LOGS) => study.to_owned(),
        _ => folder.to_owned(),
    };
    let short = |folder: &Path| crate::file_name(study(folder));
    let are_distinct = folders.iter().map(|folder| short(folder)).all_unique();
    let name = |folder: &Path| match are_distinct {
        true => short(folder),
        false => study(folder).display().to_string(),
    };
    HashMap::from_iter(folders.iter().map(|&it| (it.to_owned(), name(it))))
}

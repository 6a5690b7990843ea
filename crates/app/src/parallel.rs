//! Parallel text: a file for each column, and a line for each segment.

use std::path::{Path, PathBuf};

use postedit_core::{Lang, Segment};
use postedit_formats::table::Role;
use postedit_formats::{add_parallel_text, decode};

use crate::{AppError, InputError, InputOptions, Reading, inputs};

/// The column that each input is, if the user says so or two names differ only in their language.
pub(crate) fn columns(
    paths: &[PathBuf],
    options: &InputOptions,
) -> Result<Option<Vec<Role>>, AppError> {
    let (columns, files) = (options.parallel.len(), paths.len());
    match (columns, languages(paths), &options.langs) {
        (1.., ..) if columns == files => Ok(Some(options.parallel.clone())),
        (1.., ..) => Err(AppError::ParallelColumns { columns, files }),
        (_, Some([_, second]), Some((source, _))) if second == *source => {
            Ok(Some(vec![Role::Target, Role::Source]))
        }
        (_, langs, _) => Ok(langs.map(|_| vec![Role::Source, Role::Target])),
    }
}

pub(crate) fn read(
    paths: &[PathBuf],
    columns: &[Role],
    options: &InputOptions,
) -> Result<(Vec<Segment>, Reading), AppError> {
    let mut segments = Vec::new();
    let mut add = |(path, &role): (&PathBuf, &Role)| {
        let file = path.display().to_string();
        decode(inputs::open(path)?, options.encoding)
            .and_then(|text| add_parallel_text(&mut segments, &text, role, &file.as_str().into()))
            .map_err(|cause| InputError::Read { file, cause })
    };
    let added = paths.iter().zip(columns).try_for_each(&mut add);
    added.map_err(|error| AppError::NothingRead(vec![error]))?;
    for (lang, role) in languages(paths).into_iter().flatten().zip(columns) {
        for segment in &mut segments {
            match role {
                Role::Source => segment.source_lang = Some(lang.clone()),
                _ => segment.target_lang = Some(lang.clone()),
            }
        }
    }
    let files = paths.to_vec();
    Ok((
        segments,
        Reading {
            files,
            ..Reading::default()
        },
    ))
}

/// The languages of two files that are named like `news.en` and `news.de`, or `news.en.txt`.
fn languages(paths: &[PathBuf]) -> Option<[Lang; 2]> {
    let split = |path: &Path| {
        let name = path.file_name().filter(|_| !path.is_dir())?.to_str()?;
        let (stem, tag) = name
            .trim_end_matches(".gz")
            .trim_end_matches(".txt")
            .rsplit_once('.')?;
        // `.sg` is a table of the TPR-DB more often than it is Sango.
        Some((
            stem.to_owned(),
            Lang::recognise(tag).filter(|_| tag != "sg")?,
        ))
    };
    let [first, second] = paths else { return None };
    let (first, second) = (split(first)?, split(second)?);
    (first.0 == second.0 && first.1 != second.1).then_some([first.1, second.1])
}

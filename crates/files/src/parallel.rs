//! Parallel text: a file for each column, and a line for each segment.

use postedit_core::{Lang, Segment};
use postedit_formats::add_parallel_text;
use postedit_formats::table::Role;

use crate::{FileError, Input, InputOptions, Reading};

/// The column that each input is, if the user says so or two names differ only in their language.
pub(crate) fn columns(
    inputs: &[Input],
    options: &InputOptions,
) -> Result<Option<Vec<Role>>, FileError> {
    let (columns, files) = (options.parallel.len(), inputs.len());
    match (columns, languages(inputs), &options.langs) {
        (1.., ..) if columns == files => Ok(Some(options.parallel.clone())),
        (1.., ..) => Err(FileError::ParallelColumns { columns, files }),
        (_, Some([_, second]), Some((source, _))) if second == *source => {
            Ok(Some(vec![Role::Target, Role::Source]))
        }
        (_, langs, _) => Ok(langs.map(|_| vec![Role::Source, Role::Target])),
    }
}

pub(crate) fn read(
    inputs: &[Input],
    columns: &[Role],
    options: &InputOptions,
) -> Result<(Vec<Segment>, Reading), FileError> {
    let mut segments = Vec::new();
    for (input, &role) in inputs.iter().zip(columns) {
        let (text, file) = (input.text(options.encoding)?, input.to_string().into());
        add_parallel_text(&mut segments, &text, role, &file).map_err(|it| input.unreadable(it))?;
    }
    for (lang, role) in languages(inputs).into_iter().flatten().zip(columns) {
        for segment in &mut segments {
            match role {
                Role::Source => segment.source_lang = Some(lang.clone()),
                _ => segment.target_lang = Some(lang.clone()),
            }
        }
    }
    Ok((segments, Reading::of(inputs.to_vec())))
}

/// The languages of two files that are named like `news.en` and `news.de`, or `news.en.txt`.
fn languages(inputs: &[Input]) -> Option<[Lang; 2]> {
    let split = |input: &Input| {
        let name = input
            .name()
            .file_name()
            .filter(|_| input.folder().is_none())?;
        let name = name.to_str()?.trim_end_matches(".gz");
        let (stem, tag) = name.trim_end_matches(".txt").rsplit_once('.')?;
        // `.sg` is a table of the TPR-DB more often than it is Sango.
        let lang = Lang::recognise(tag).filter(|_| tag != "sg")?;
        Some((stem.to_owned(), lang))
    };
    let [first, second] = inputs else { return None };
    let (first, second) = (split(first)?, split(second)?);
    (first.0 == second.0 && first.1 != second.1).then_some([first.1, second.1])
}

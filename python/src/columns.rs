//! Batches of rows as they cross to and from Python: Arrow files in memory.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Float64Array, RecordBatch, StringArray};
use arrow_ipc::reader::FileReader;
use arrow_ipc::writer::FileWriter;
use postedit::call::{Failure, FailureKind};
use postedit_core::{Lang, Origin, Segment};

/// A segment for every row, empty or not, from columns of large strings under the table's names.
pub(crate) fn segments(file: &[u8]) -> Result<Vec<Segment>, Failure> {
    let (mut segments, mut langs) = (Vec::new(), HashMap::<String, Lang>::new());
    let name: Arc<str> = "the batch".into();
    for batch in FileReader::try_new(Cursor::new(file), None).map_err(refusal)? {
        let batch = batch.map_err(refusal)?;
        let columns = [
            "source",
            "mt",
            "reference",
            "participant",
            "source_lang",
            "target_lang",
        ];
        let columns = columns.map(|it| batch.column_by_name(it)?.as_string_opt::<i64>());
        for row in 0..batch.num_rows() {
            let [source, mt, reference, participant, source_lang, target_lang] =
                columns.map(|it| it.filter(|it| it.is_valid(row)).map(|it| it.value(row)));
            let mut lang = |tag: Option<&str>| -> Result<_, Failure> {
                let Some(tag) = tag.filter(|it| !it.trim().is_empty()) else {
                    return Ok(None);
                };
                if !langs.contains_key(tag) {
                    langs.insert(tag.into(), tag.parse()?);
                }
                Ok(langs.get(tag).cloned())
            };
            segments.push(Segment {
                source: source.map(String::from),
                mt: mt.map(String::from),
                reference: reference.map(String::from),
                participant: participant.map(Into::into),
                source_lang: lang(source_lang)?,
                target_lang: lang(target_lang)?,
                origin: Origin {
                    file: name.clone(),
                    line: segments.len() as u64 + 1,
                },
                ..Segment::default()
            });
        }
    }
    Ok(segments)
}

pub(crate) fn numbers<T>(rows: &[T], cell: impl Fn(&T) -> Option<f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter(rows.iter().map(cell)))
}

pub(crate) fn texts<T>(rows: &[T], cell: impl Fn(&T) -> String) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(rows.iter().map(cell)))
}

pub(crate) fn file<'a>(
    columns: impl IntoIterator<Item = (&'a str, ArrayRef)>,
) -> Result<Vec<u8>, Failure> {
    // Whether a column may hold nulls must not depend on the batch.
    let write = || {
        let batch = RecordBatch::try_from_iter_with_nullable(
            columns.into_iter().map(|(name, it)| (name, it, true)),
        )?;
        let mut writer = FileWriter::try_new(Vec::new(), &batch.schema())?;
        writer.write(&batch)?;
        writer.into_inner()
    };
    write().map_err(refusal)
}

fn refusal(cause: impl ToString) -> Failure {
    FailureKind::Input.with(cause.to_string())
}

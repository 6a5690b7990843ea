//! Reads files that tests write out in full.

use std::io::{BufRead, BufReader, Cursor, Write};

use postedit_core::Segment;

use crate::{ReadError, ReadOptions, table};

pub(crate) fn try_read(
    name: &str,
    bytes: impl AsRef<[u8]>,
    langs: Option<(&str, &str)>,
) -> Result<(Vec<Segment>, Vec<String>), ReadError> {
    let options = ReadOptions {
        table: &table::Options::default(),
        encoding: None,
        langs: &langs.map(|(source, target)| (source.parse().unwrap(), target.parse().unwrap())),
        takes_documents: true,
    };
    read_with(name, bytes.as_ref(), options)
}

/// A table's rows, read in blocks as from a file.
pub(crate) fn try_read_table(
    name: &str,
    bytes: &[u8],
    table: &table::Options,
) -> Result<Vec<Segment>, ReadError> {
    let options = ReadOptions {
        table,
        encoding: None,
        langs: &None,
        takes_documents: false,
    };
    Ok(read_with(name, BufReader::new(bytes), options)?.0)
}

fn read_with(
    name: &str,
    input: impl BufRead,
    options: ReadOptions,
) -> Result<(Vec<Segment>, Vec<String>), ReadError> {
    let mut segments = Vec::new();
    let notes = crate::read(input, &name.into(), options, &mut segments)?;
    Ok((segments, notes.iter().map(ToString::to_string).collect()))
}

#[track_caller]
pub(crate) fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Segment> {
    try_read(name, bytes, None).unwrap().0
}

/// Each segment as `source = target`, or as its source alone.
#[track_caller]
pub(crate) fn check(name: &str, bytes: impl AsRef<[u8]>, expected: &[&str]) {
    let pair = |it: Segment| {
        [it.source, it.target]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" = ")
    };
    assert_eq!(
        read(name, bytes).into_iter().map(pair).collect::<Vec<_>>(),
        expected
    );
}

#[track_caller]
pub(crate) fn refused(name: &str, bytes: impl AsRef<[u8]>, message: &str) {
    let error = try_read(name, bytes, None).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

pub(crate) fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

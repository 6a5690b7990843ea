//! Inputs of each kind, and outputs that fail.

use std::{fs, io};

use crate::{Destination, FileError, Input, Inputs, Rows, output};

const TABLE: &[u8] = b"source,target\nHello.,Hallo.\n";

#[test]
fn a_path_its_bytes_and_its_rows_read_alike() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, TABLE).unwrap();
    let read = |input: Input| Rows::read(&input.into()).unwrap().segments;
    let rows = read(Input::from(path).named("a.csv"));
    assert_eq!(rows[0].target.as_deref(), Some("Hallo."));
    assert_eq!(read(Input::bytes("a.csv", TABLE)), rows);
    assert_eq!(read(Input::segments("rows", rows.clone())), rows);
}

#[test]
fn a_named_folder_shows_no_path_and_a_broken_file_spares_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a.csv", TABLE),
        ("b.tmx", b"<tmx><body><tu>"),
        ("c.png", b""),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let Rows { segments, reading } =
        Rows::read(&Input::from(folder.path()).named("upload").into()).unwrap();
    assert_eq!(&*segments[0].origin.file, "upload/a.csv");
    assert_eq!(reading.failures[0].file(), "upload/b.tmx");
    assert_eq!(reading.skipped[0].0, *"upload/c.png");
}

#[test]
fn an_input_is_never_overwritten_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, TABLE).unwrap();
    let rows = Rows::read(&Inputs::from(Input::from(&*path).named("other.csv"))).unwrap();
    let saved = rows.save(&Destination::new(&folder.path().join("./a.csv")).unwrap());
    assert!(matches!(saved, Err(FileError::WouldOverwriteInput(_))));
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, TABLE).unwrap();
    let written = output::replace(&path, |out| {
        out.write_all(&[b'x'; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(written.is_err());
    assert_eq!(fs::read(path).unwrap(), TABLE);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

//! One thing to read: a file, a folder, standard input, or what is in memory already.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use postedit_core::{Segment, natural_order, without_passwords};
use postedit_formats::{Encoding, ReadError};

use crate::InputError;

/// Content with the name that messages call it by. The name's extension suggests the format.
#[derive(Debug, Clone)]
pub struct Input {
    name: PathBuf,
    pub(crate) content: Content,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Path(PathBuf),
    StandardInput,
    Bytes(Arc<[u8]>),
    Segments(Arc<Vec<Segment>>),
    Files(Arc<[Input]>),
}

impl Input {
    /// A file's bytes.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        let (name, content) = (name.into(), Content::Bytes(bytes.into()));
        Self { name, content }
    }

    /// Rows that need no parsing.
    pub fn segments(name: impl Into<PathBuf>, segments: impl Into<Arc<Vec<Segment>>>) -> Self {
        let (name, content) = (name.into(), Content::Segments(segments.into()));
        Self { name, content }
    }

    /// Files in memory that are read as a folder's are, so that some may be irrelevant.
    pub fn files(mut files: Vec<Self>) -> Self {
        files.sort_by(|a, b| natural_order(&a.to_string(), &b.to_string()));
        let (name, content) = (PathBuf::new(), Content::Files(files.into()));
        Self { name, content }
    }

    /// The same content under another name, such as an upload without the server's folder.
    pub fn named(self, name: impl Into<PathBuf>) -> Self {
        let name = name.into();
        Self { name, ..self }
    }

    /// What messages call it.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Whether its name has this extension, in any letter case.
    pub fn has_extension(&self, extension: &str) -> bool {
        (self.name.extension()).is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    /// Where it is on the disk, if it is there.
    pub fn path(&self) -> Option<&Path> {
        match &self.content {
            Content::Path(path) => Some(path),
            _ => None,
        }
    }

    /// Its path, if it is a folder.
    pub fn folder(&self) -> Option<&Path> {
        self.path().filter(|path| path.is_dir())
    }

    /// Whether it can be read only once.
    pub fn is_standard_input(&self) -> bool {
        matches!(self.content, Content::StandardInput)
    }

    /// Its bytes, which count as progress.
    pub fn open(&self) -> Result<Box<dyn BufRead>, InputError> {
        let stream: Box<dyn Read> = match &self.content {
            Content::Path(path) => Box::new(File::open(path).map_err(|it| self.unopened(it))?),
            Content::StandardInput => Box::new(io::stdin().lock()),
            Content::Bytes(bytes) => Box::new(io::Cursor::new(bytes.clone())),
            Content::Segments(_) | Content::Files(_) => {
                return Err(self.unopened(io::ErrorKind::Unsupported.into()));
            }
        };
        Ok(Box::new(BufReader::with_capacity(1 << 16, Counted(stream))))
    }

    /// All its text. With no `encoding` it is UTF-8, or as a byte-order mark says.
    pub fn text(&self, encoding: Option<&'static Encoding>) -> Result<String, InputError> {
        postedit_formats::decode(self.open()?, encoding).map_err(|cause| self.unreadable(cause))
    }

    /// The error of opening it.
    pub fn unopened(&self, cause: io::Error) -> InputError {
        let file = self.to_string();
        InputError::Open { file, cause }
    }

    /// The error of parsing it.
    pub fn unreadable(&self, cause: impl Into<ReadError>) -> InputError {
        let (file, cause) = (self.to_string(), Box::new(cause.into()));
        InputError::Read { file, cause }
    }

    pub(crate) fn size(&self) -> Option<u64> {
        match &self.content {
            Content::Path(path) => Some(path.metadata().ok()?.len()),
            Content::Bytes(bytes) => Some(bytes.len() as u64),
            _ => None,
        }
    }
}

/// A path as a user types it, in which `-` is standard input.
impl From<PathBuf> for Input {
    fn from(name: PathBuf) -> Self {
        let content = match name == *"-" {
            true => Content::StandardInput,
            false => Content::Path(name.clone()),
        };
        Self { name, content }
    }
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<OsString> for Input {
    fn from(path: OsString) -> Self {
        PathBuf::from(path).into()
    }
}

impl fmt::Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.display().fmt(out)
    }
}

/// A report is mailed, so it names files without their folders.
pub fn file_name(path: impl AsRef<Path>) -> String {
    let name = path.as_ref().file_name();
    without_passwords(&name.unwrap_or(path.as_ref().as_os_str()).to_string_lossy()).into_owned()
}

struct Counted(Box<dyn Read>);

impl Read for Counted {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(bytes)?;
        postedit_work::advance(count);
        Ok(count)
    }
}

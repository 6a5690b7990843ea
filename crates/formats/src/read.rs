//! Finds out what a file is, and passes its segments on one by one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use postedit_core::{DocumentId, Lang, Message, Origin, Segment, without_passwords};

use crate::decode::{decode, gunzip, unpack};
use crate::error::excerpt;
use crate::limits::{MAX_FILE_BYTES, MAX_TEXT_BYTES};
use crate::xml::{self, Cursor, Element};
use crate::{
    Encoding, Format, Problem, ReadError, archive, documents, pet, po, qualitivity, table, tbx,
    tmx, translog, xliff,
};

/// How much of a file is looked at to tell its kind and its encoding.
pub(crate) const HEAD_BYTES: u64 = 4096;

/// What the user says about a file, and what the command needs of it.
#[derive(Debug, Clone, Copy)]
pub struct ReadOptions<'a> {
    /// How to read a table.
    pub table: &'a table::Options,
    /// The encoding of a file that states none, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The two languages to take from a file that has more.
    pub langs: &'a Option<(Lang, Lang)>,
    /// Whether a document with no translations is of use.
    pub takes_documents: bool,
}

/// Takes each segment.
pub trait Sink {
    /// Takes the next one.
    fn add(&mut self, segment: Segment);

    /// Takes a table's rows.
    fn add_all(&mut self, rows: Vec<Segment>) {
        rows.into_iter().for_each(|row| self.add(row));
    }
}

impl<F: FnMut(Segment)> Sink for F {
    fn add(&mut self, segment: Segment) {
        self(segment);
    }
}

impl Sink for Vec<Segment> {
    fn add(&mut self, segment: Segment) {
        self.push(segment);
    }

    /// A long table is not copied.
    fn add_all(&mut self, rows: Vec<Segment>) {
        match self.is_empty() {
            true => *self = rows,
            false => self.extend(rows),
        }
    }
}

/// Reads a file of any format into `sink`, and gives notes on what was left out.
///
/// XML is streamed, so on an error the sink may have had some of the segments.
pub fn read(
    input: impl BufRead,
    file: &Arc<str>,
    options: ReadOptions,
    sink: &mut dyn Sink,
) -> Result<Vec<Message>, ReadError> {
    let mut out = Output::new(file, options, sink);
    let (head, input) = peek(gunzip(input)?)?;
    let format = Format::of_name(file);
    let is_markup = xml::looks_like_xml(&head);
    let stated_encoding = || options.encoding.or_else(|| po::charset(&head));
    match format {
        _ if head.starts_with(archive::SIGNATURE) => {
            archive::read(&unpack(input, MAX_FILE_BYTES)?, &mut out)?
        }
        _ if table::is_columnar(&head) || format == Some(Format::Columnar) => {
            table::Columnar::in_memory(unpack(input, MAX_FILE_BYTES)?)?.read(&mut out)?
        }
        // The compound file of Excel 2003, and of any workbook with a password.
        _ if head.starts_with(b"\xD0\xCF\x11\xE0") => {
            table::read_workbook(&unpack(input, MAX_FILE_BYTES)?, &mut out)?
        }
        Some(Format::Html) => {
            out.expect_document()?;
            documents::read_html(&decode(input, stated_encoding())?, &mut out)?;
        }
        Some(Format::Po) => po::read(&decode(input, stated_encoding())?, &mut out)?,
        Some(Format::Xliff | Format::Xml | Format::PetLog | Format::PetJob) => {
            read_xml(&head, input, &mut out)?
        }
        None | Some(Format::Archive) if is_markup => read_xml(&head, input, &mut out)?,
        None | Some(Format::Delimited | Format::JsonLines)
            if (options.table.only_texts || options.table.only_figures)
                && !table::is_tool_log(&head) =>
        {
            let pieces = table::Pieces::new(input, options.encoding, options.table.only_figures)?;
            match pieces.whole() {
                Some(text) => read_text(text.into(), format, &mut out)?,
                None => pieces.read_table(&mut out)?,
            }
        }
        _ => read_text(decode(input, options.encoding)?.into(), format, &mut out)?,
    }
    out.finish()
}

/// As [`read`], for a Parquet file of any size, of which it holds only a part at a time.
pub fn read_parquet(
    input: std::fs::File,
    file: &Arc<str>,
    options: ReadOptions,
    sink: &mut dyn Sink,
) -> Result<Vec<Message>, ReadError> {
    let mut out = Output::new(file, options, sink);
    table::Columnar::parquet(input)?.read(&mut out)?;
    out.finish()
}

/// The first bytes of a stream, and the whole stream.
pub(crate) fn peek(mut input: impl BufRead) -> Result<(Vec<u8>, impl BufRead), Problem> {
    let mut head = Vec::new();
    (&mut input).take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), io::Cursor::new(head).chain(input)))
}

pub(crate) fn read_xml(
    head: &[u8],
    input: impl BufRead,
    out: &mut Output,
) -> Result<(), ReadError> {
    let mut xml = Cursor::new(xml::in_utf8(head, input, out.options.encoding));
    // Files that were joined into one have several roots.
    while let Some(start) = xml.child()? {
        let root = Element::from(start.clone());
        match root.name() {
            "xliff" => xliff::read(&mut xml, &root, out)?,
            "tmx" => tmx::read(&mut xml, out)?,
            "martif" | "tbx" | "TBX" => tbx::read(&mut xml, &root, out)?,
            "LogFile" => translog::read(&mut xml, out)?,
            "QualitivityProfessional" => qualitivity::read_xml(&mut xml, out)?,
            "job" => out.add_rows(pet::read(&mut xml, start, &out.file)?)?,
            name => return Err(Problem::UnknownXml(excerpt(name)).at(xml.line())),
        }
    }
    Ok(())
}

fn read_text(whole: Cow<str>, format: Option<Format>, out: &mut Output) -> Result<(), ReadError> {
    let (text, options) = (&*whole, out.options.table);
    let segments = match format {
        _ if table::is_json_lines(text, format) => {
            table::read_json_lines(text, &out.file, options)?
        }
        None if table::is_json_array(text) => {
            table::read_json_lines(&table::json_array_as_lines(text)?, &out.file, options)?
        }
        None if text.lines().any(|it| it.starts_with("msgid \"")) => return po::read(text, out),
        // Excel saves its "Unicode text" as .txt.
        Some(Format::Text) if !table::is_table(text, options) => {
            out.expect_document()?;
            return documents::read_text(text, out);
        }
        _ => table::read_delimited(whole, &out.file, options)?,
    };
    out.add_rows(segments)
}

/// Where a reader puts what it finds.
pub(crate) struct Output<'a, 's> {
    pub(crate) file: Arc<str>,
    pub(crate) options: ReadOptions<'a>,
    sink: &'a mut (dyn Sink + 's),
    count: usize,
    notes: Vec<Message>,
}

impl<'a, 's> Output<'a, 's> {
    pub(crate) fn new(
        file: &Arc<str>,
        options: ReadOptions<'a>,
        sink: &'a mut (dyn Sink + 's),
    ) -> Self {
        Self {
            file: without_passwords(file).into(),
            options,
            sink,
            count: 0,
            notes: Vec::new(),
        }
    }

    fn finish(self) -> Result<Vec<Message>, ReadError> {
        match self.count {
            0 => Err(Problem::Empty.into()),
            _ => Ok(self.notes),
        }
    }

    pub(crate) fn add(&mut self, mut segment: Segment, line: u64) -> Result<(), ReadError> {
        segment.origin = Origin::new(self.file.clone(), line);
        self.check(&segment)?;
        self.count += 1;
        self.sink.add(segment);
        Ok(())
    }

    /// Adds segments that know their place in the file.
    pub(crate) fn add_rows(&mut self, rows: Vec<Segment>) -> Result<(), ReadError> {
        rows.iter().try_for_each(|row| self.check(row))?;
        self.count += rows.len();
        self.sink.add_all(rows);
        Ok(())
    }

    fn check(&self, segment: &Segment) -> Result<(), ReadError> {
        let texts = [
            &segment.source,
            &segment.mt,
            &segment.target,
            &segment.reference,
        ];
        for text in texts.into_iter().flatten() {
            check_length(text).map_err(|it| it.at(segment.origin.line))?;
        }
        if self.options.table.only_figures && texts.iter().any(|text| text.is_some()) {
            return Err(Problem::NotOnlyFigures.into());
        }
        Ok(())
    }

    pub(crate) fn note(&mut self, note: impl Into<Message>) {
        self.notes.push(note.into());
    }

    /// The document of a file that names none.
    pub(crate) fn document(&self) -> DocumentId {
        document_name(&self.file)
    }

    pub(crate) fn expect_document(&self) -> Result<(), Problem> {
        self.options
            .takes_documents
            .then_some(())
            .ok_or(Problem::OnlyADocument)
    }
}

/// A file's name without its folders and its extension.
pub(crate) fn document_name(file: &str) -> DocumentId {
    let name = file
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(file)
        .trim_end_matches(".gz");
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).into()
}

pub(crate) fn check_length(text: &str) -> Result<(), Problem> {
    match text.len() {
        0..=MAX_TEXT_BYTES => Ok(()),
        _ => Err(Problem::SegmentTooLong(MAX_TEXT_BYTES / 1_000_000)),
    }
}

/// The language that a file names. Tools add private parts, as in `sr@latin`, which are dropped.
pub(crate) fn language(tag: &str) -> Option<Lang> {
    let tag = tag.trim().split(['@', '.']).next()?;
    let cuts = tag
        .rmatch_indices(['-', '_'])
        .map(|(index, _)| &tag[..index]);
    let lang: Lang = [tag]
        .into_iter()
        .chain(cuts)
        .take(8)
        .find_map(|it| it.parse().ok())?;
    (lang.as_str() != "und").then_some(lang)
}

/// Reads each spelling of a language once.
#[derive(Default)]
pub(crate) struct Languages(HashMap<String, Option<Lang>>);

impl Languages {
    pub(crate) fn get(&mut self, tag: &str) -> Option<Lang> {
        if let Some(lang) = self.0.get(tag) {
            return lang.clone();
        }
        self.0.entry(tag.into()).or_insert(language(tag)).clone()
    }
}

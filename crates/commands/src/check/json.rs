//! The JSON of a run. Its segments wait in a temporary file, since the score comes before them.

use std::io::{self, Seek, SeekFrom, Write};

use postedit_checks::{Check, Finding, Group, Row, Side, Triage, Version};
use postedit_core::{DocumentId, SegmentId};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tempfile::SpooledTempFile;

use super::Checked;

const BYTES_IN_MEMORY: usize = 4_000_000;
const BYTES_PER_WRITE: usize = 1 << 16;

pub(super) struct Segments {
    store: SpooledTempFile,
    pending: Vec<u8>,
    /// The bytes of the files that were sound.
    kept: u64,
}

#[derive(Serialize)]
struct Segment<'a> {
    row: u64,
    file: &'a str,
    line: u64,
    document: Option<&'a DocumentId>,
    segment: Option<&'a SegmentId>,
    version: &'a str,
    part: Option<&'a str>,
    words: usize,
    score: f64,
    triage: Triage,
    flags: Vec<Flag<'a>>,
}

#[derive(Serialize)]
struct Flag<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    group: &'static str,
    text: Option<&'a str>,
}

impl Default for Segments {
    fn default() -> Self {
        Self {
            store: SpooledTempFile::new(BYTES_IN_MEMORY),
            pending: Vec::new(),
            kept: 0,
        }
    }
}

impl Segments {
    pub fn push(&mut self, row: &Row) -> io::Result<()> {
        for translation in &row.translations {
            let flag = |finding| {
                let Finding {
                    side, span, check, ..
                }: &Finding = finding;
                let text = if *side == Side::Source {
                    &row.source
                } else {
                    &translation.text
                };
                Flag {
                    finding,
                    group: check.group().id(),
                    text: text.get(span.clone()),
                }
            };
            let segment = Segment {
                row: row.number,
                file: &row.origin.file,
                line: row.origin.line,
                document: row.document.as_ref(),
                segment: row.segment.as_ref(),
                version: &translation.name,
                part: row.part.as_deref(),
                words: row.words,
                score: translation.score,
                triage: translation.triage,
                flags: translation.findings.iter().map(flag).collect(),
            };
            self.pending.extend(b",\n");
            serde_json::to_writer(&mut self.pending, &segment)?;
        }
        if self.pending.len() > BYTES_PER_WRITE {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.store.write_all(&self.pending)?;
        self.pending.clear();
        Ok(())
    }

    pub fn end_file(&mut self, is_sound: bool) -> io::Result<()> {
        self.flush()?;
        if is_sound {
            self.kept = self.store.stream_position()?;
        }
        self.store.set_len(self.kept)?;
        self.store.seek(SeekFrom::Start(self.kept)).map(drop)
    }
}

impl Checked {
    /// Writes the run as one JSON document.
    pub fn write_json(&mut self, out: &mut impl Write) -> io::Result<()> {
        let report = &self.report;
        let head = json!({
            "score": report.tally.score(),
            "rows": report.tally.rows,
            "profile": {"name": report.profile_name, "hash": report.profile_hash, "changes": report.profile_changes},
            "notes": report.notes,
            "gate": report.gate.as_ref().map(|it| json!({"passed": it.is_empty(), "failures": it})),
            "versions": Vec::from_iter(report.tally.versions.iter().map(version)),
        });
        let head = head.to_string();
        write!(out, "{},\"segments\":[", &head[..head.len() - 1])?;
        if let Some(segments) = &mut self.json {
            // Past the comma before the first segment.
            segments.store.seek(SeekFrom::Start(1))?;
            io::copy(&mut segments.store, out)?;
        }
        writeln!(out, "\n]}}")
    }
}

fn version(version: &Version) -> Value {
    let object = |pairs: &mut dyn Iterator<Item = (&str, Value)>| {
        Map::from_iter(pairs.map(|(key, value)| (key.to_owned(), value)))
    };
    json!({
        "name": version.name,
        "part": version.part,
        "source_lang": version.langs[0],
        "target_lang": version.langs[1],
        "segments": version.segments,
        "flagged": version.flagged,
        "words": version.words,
        "score": version.score(),
        "low": version.interval().map(|it| it[0]),
        "high": version.interval().map(|it| it[1]),
        "groups": object(&mut Group::ALL.iter().map(|&it| (it.id(), version.group_score(it).into()))),
        "triage": object(&mut Triage::ALL.iter().map(|&it| (it.id(), version.triage[it as usize].into()))),
        "findings": object(&mut Check::ALL.iter().map(|&it| (it.id(), version.findings[it as usize].into()))),
    })
}

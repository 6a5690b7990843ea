//! Scores for other programs: one JSON document, or a table with a row for each segment.

use std::io::{self, Write};

use postedit_core::Value;
use postedit_formats::{Record, TableFormat, write_table};
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::{Map, Value as Json, json};

use super::board::TextName;
use super::{Board, Scores};

/// One system on one board.
#[derive(Clone, Copy)]
struct System<'a>(&'a Board, usize);

/// A system's segments. They are made as they are written, since there may be millions.
struct Segments<'a>(System<'a>);

impl Scores {
    fn systems(&self) -> impl Iterator<Item = System<'_>> {
        self.boards
            .iter()
            .flat_map(|board| (0..board.systems().len()).map(move |it| System(board, it)))
    }

    /// Writes a row for each system and segment.
    pub fn write_segments(&self, format: TableFormat, out: impl Write) -> io::Result<()> {
        let mut records = Vec::new();
        for system @ System(board, index) in self.systems() {
            for (name, row) in system.segments() {
                let mut record = Record::default();
                record
                    .text("system", Some(&board.systems()[index]))
                    .number("line", Some(name.line as f64))
                    .text("target_lang", board.langs()[1].map(|it| it.as_str()))
                    .text("document", name.document)
                    .text("segment", name.segment);
                for (position, metric) in board.metrics().iter().enumerate() {
                    let score = metric.segment_score(board.sheet.statistics(row, position, index));
                    record.fill(metric.name().into(), score.map(Value::Number));
                }
                records.push(record);
            }
        }
        write_table(&["system", "line"], &records, format, out)
    }
}

impl<'a> System<'a> {
    /// Each segment that the system translated, and its row of statistics.
    fn segments(self) -> impl Iterator<Item = (TextName, &'a [f64])> {
        let Self(
            Board {
                sheet,
                subject,
                has_segments,
                ..
            },
            system,
        ) = self;
        let rows = sheet
            .rows
            .chunks(sheet.totals.len())
            .take_while(|_| *has_segments);
        rows.enumerate()
            .filter_map(move |(index, row)| match subject.texts.get(index) {
                Some(name) => name.systems.contains(&system).then(|| (name.clone(), row)),
                None => Some((
                    TextName {
                        line: index as u64 + 1,
                        document: None,
                        segment: None,
                        systems: Vec::new(),
                    },
                    row,
                )),
            })
    }

    fn corpus_scores(self) -> Map<String, Json> {
        let Self(board, system) = self;
        let mut scores = Map::new();
        for (index, (metric, cells)) in board.metrics().iter().zip(&board.cells).enumerate() {
            let cell = cells[system];
            let mut fields = json!({
                "score": cell.score,
                "signature": board.signature(metric, false),
                "lower_is_better": metric.lower_is_better(),
                "low": cell.interval.map(|it| it.low),
                "high": cell.interval.map(|it| it.high),
                "mean": cell.interval.map(|it| it.mean),
                "p_value": cell.p_value,
                "standing": cell.standing,
            });
            if let Some(segments) = board.compared[index] {
                fields["segments_compared"] = segments.into();
            }
            if board.has_segments {
                fields["segment_signature"] = board.signature(metric, true).into();
            }
            scores.insert(
                metric.name().into(),
                with_details(fields, board.details(index, system)),
            );
        }
        scores
    }
}

/// Counts are written as whole numbers.
pub(super) fn with_details(mut fields: Json, details: Vec<(&str, f64)>) -> Json {
    for (name, value) in details {
        fields[name] = if value.fract() == 0.0 {
            (value as i64).into()
        } else {
            value.into()
        };
    }
    fields
}

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut document = serializer.serialize_map(None)?;
        document.serialize_entry("systems", &self.systems().collect::<Vec<_>>())?;
        document.serialize_entry(
            "notes",
            &Vec::from_iter(self.notes.iter().map(|note| note.worded(self.wording))),
        )?;
        document.end()
    }
}

impl Serialize for System<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(board, system) = *self;
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("name", &board.systems()[system])?;
        fields.serialize_entry("source_lang", &board.langs()[0])?;
        fields.serialize_entry("target_lang", &board.langs()[1])?;
        fields.serialize_entry("against", &board.against().map(|it| it.name()))?;
        fields.serialize_entry("segments_scored", &board.segments_of(system))?;
        fields.serialize_entry("scores", &self.corpus_scores())?;
        if board.has_segments {
            fields.serialize_entry("segments", &Segments(*self))?;
        }
        fields.end()
    }
}

impl Serialize for Segments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let System(board, system) = self.0;
        serializer.collect_seq(self.0.segments().map(|(name, row)| {
            let mut segment =
                json!({ "line": name.line, "document": name.document, "segment": name.segment });
            for (index, metric) in board.metrics().iter().enumerate() {
                let statistics = board.sheet.statistics(row, index, system);
                let score = json!({ "score": metric.segment_score(statistics) });
                segment["scores"][metric.name()] = with_details(score, metric.details(statistics));
            }
            segment
        }))
    }
}

//! Other tools' logs that are tables, each known by its header and laid out as a segment table.

use std::sync::Arc;

use indexmap::IndexMap;
use postedit_core::{Segment, Start};

use super::{Dialect, Grid, Options, Row, numbers, rows};
use crate::error::excerpt;
use crate::inline::{Inline, Markup};
use crate::xml::Cursor;
use crate::{Problem, ReadError};

#[derive(Clone, Copy)]
pub(super) enum Tool {
    /// MateCat's edit log.
    Matecat,
    /// A segment table (`.sg`) of the CRITT TPR-DB (Carl, Schaeffer and Bangalore 2016).
    TprDb,
    /// GroTE's events (Sarti and colleagues).
    Grote,
}

/// MateCat's headers and ours. Its `Source` and `Target` are languages.
const MATECAT: [(&str, &str); 12] = [
    ("Source", "source_lang"),
    ("Target", "target_lang"),
    ("Job ID", "document"),
    ("Segment ID", "segment"),
    ("Suggestion Source", "origin"),
    ("Match percentage", "match_percent"),
    ("Time-to-edit", "time_ms"),
    ("Segment", "source"),
    ("Suggestion", "mt"),
    ("Translation", "target"),
    ("User ID", "participant"),
    ("ID Translator", "participant"),
];

const TPR_DB: [(&str, &str); 9] = [
    ("SL", "source_lang"),
    ("TL", "target_lang"),
    ("Part", "participant"),
    ("Text", "document"),
    ("STseg", "segment"),
    ("Task", "condition"),
    ("Dur", "time_ms"),
    ("TokS", "source_words"),
    ("LenS", "source_chars"),
];

impl Tool {
    pub(super) fn of(grid: &Grid) -> Option<Self> {
        let signatures: [(Self, &[&str]); 3] = [
            (
                Self::Matecat,
                &["Suggestion Source", "Time-to-edit", "Segment"],
            ),
            (Self::TprDb, &["STseg", "Task", "Dur", "TokS"]),
            (
                Self::Grote,
                &["time", "login_code", "text_id", "event_type"],
            ),
        ];
        let mut all = signatures.into_iter();
        all.find_map(|(tool, names)| {
            names
                .iter()
                .all(|it| column(grid, it).is_some())
                .then_some(tool)
        })
    }

    pub(super) fn segments(
        self,
        mut grid: Grid,
        file: &Arc<str>,
        options: &Options,
    ) -> Result<Vec<Segment>, ReadError> {
        let options = Options {
            required: Vec::new(),
            // A tool has its own words for origins.
            takes_own_work: false,
            ..options.clone()
        };
        match self {
            Self::Matecat => {
                rename(&mut grid, &MATECAT);
                let mut segments = rows::segments(&grid, file, &options)?;
                for (segment, row) in segments.iter_mut().zip(&grid.rows) {
                    describe_matecat(segment, cell(&grid, row, "origin"));
                }
                Ok(segments)
            }
            Self::TprDb => {
                rename(&mut grid, &TPR_DB);
                let mut segments = rows::segments(&grid, file, &options)?;
                for (segment, row) in segments.iter_mut().zip(&grid.rows) {
                    describe_tpr_db(segment, cell(&grid, row, "Study"));
                }
                Ok(segments)
            }
            Self::Grote => rows::segments(&add_up_grote(&grid)?, file, &options),
        }
    }
}

fn column(grid: &Grid, name: &str) -> Option<usize> {
    grid.header
        .cells
        .iter()
        .position(|it| it.trim().eq_ignore_ascii_case(name))
}

fn cell<'a>(grid: &Grid, row: &'a Row, name: &str) -> &'a str {
    column(grid, name).map_or("", |it| grid.text(row, it))
}

fn rename(grid: &mut Grid, names: &[(&str, &str)]) {
    let ours = |theirs: &str| {
        names
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(theirs.trim()))
            .map(|it| it.1)
    };
    grid.header.cells = grid
        .header
        .cells
        .iter()
        .map(|it| ours(it).unwrap_or(it))
        .collect();
}

fn describe_matecat(segment: &mut Segment, origin: &str) {
    // Its texts are XLIFF's, with the tags and the escapes left in.
    let inline = |text: &Option<String>| {
        let wrapped = format!("<text>{}</text>", text.as_ref()?);
        let mut xml = Cursor::new(wrapped.as_bytes());
        let root = xml.child().ok()??;
        Some(Inline::of(&xml.element(root).ok()?, Markup::default()))
    };
    if let Some(source) = inline(&segment.source) {
        source.make_source(segment);
    }
    if let Some(target) = inline(&segment.target) {
        target.make_target(segment);
    }
    let suggestion = inline(&segment.mt).map_or(segment.mt.take(), Inline::into_text);
    segment.other.retain(|(name, _)| &**name != "origin");
    if Start::named(origin.trim()) == Some(Start::Mt) {
        segment.start_from(Start::Mt);
        (segment.mt, segment.provenance.match_percent) = (suggestion, None);
    } else {
        segment.start_from(if suggestion.is_some() {
            Start::Memory
        } else {
            Start::Typed
        });
        segment.provenance.memory_match = suggestion;
    }
}

/// Every study numbers its people and its texts from 1.
fn describe_tpr_db(segment: &mut Segment, study: &str) {
    let within = |name: &str| format!("{study}/{name}").trim_start_matches('/').to_owned();
    segment.participant = segment
        .participant
        .as_ref()
        .map(|it| within(it.as_str()).as_str().into());
    segment.document = segment
        .document
        .as_ref()
        .map(|it| within(it.as_str()).as_str().into());
    match segment.condition.as_ref().map(|it| it.as_str()) {
        Some("T") => segment.condition = Some("ht".into()),
        Some("P") => segment.condition = Some("pe".into()),
        _ => {}
    }
}

#[derive(Default)]
struct GroteWork<'a> {
    line: u64,
    entered: Option<f64>,
    seconds: Option<f64>,
    visits: u32,
    text: &'a str,
}

/// A row for each text box: the time from each `enter` to its `exit`, and the last text.
fn add_up_grote(events: &Grid) -> Result<Grid, ReadError> {
    let mut sessions = IndexMap::new();
    let mut boxes: IndexMap<_, GroteWork> = IndexMap::new();
    for row in &events.rows {
        let get = |name| cell(events, row, name);
        // Text ids start again with each file that is loaded.
        let session = sessions.entry(get("login_code")).or_insert(0_u32);
        *session += u32::from(get("event_type") == "start");
        if get("text_id").is_empty() {
            continue;
        }
        let document = match get("filename") {
            "" => (*session).max(1).to_string(),
            name => name.into(),
        };
        let work = boxes.entry((get("login_code"), document, get("text_id")));
        let work = work.or_insert_with(|| GroteWork {
            line: row.line,
            ..GroteWork::default()
        });
        let at = timestamp(get("time").trim())
            .ok_or_else(|| Problem::BadTimestamp(excerpt(get("time"))).at(row.line))?;
        match get("event_type") {
            "enter" => {
                work.entered = Some(at);
                work.visits += 1;
            }
            "exit" => {
                if let Some(entered) = work.entered.take() {
                    *work.seconds.get_or_insert(0.0) += at - entered;
                }
            }
            "change" | "remove_highlights" => work.text = get("text"),
            _ => {}
        }
    }
    let row = |((participant, document, segment), work): ((&str, String, &str), GroteWork)| {
        let seconds = work
            .seconds
            .map(|it| format!("{it:.3}"))
            .unwrap_or_default();
        let target = work.text.replace("<h>", "").replace("</h>", "");
        let cells = vec![
            participant,
            &document,
            segment,
            "pe",
            &seconds,
            &work.visits.to_string(),
            &target,
        ]
        .into();
        Row {
            line: work.line,
            cells,
        }
    };
    let names = [
        "participant",
        "document",
        "segment",
        "condition",
        "time_s",
        "num_annotations",
        "target",
    ];
    Ok(Grid {
        header: Row {
            line: events.header.line,
            cells: names.iter().collect(),
        },
        rows: boxes.into_iter().map(row).collect(),
        dialect: Dialect::Typed,
    })
}

/// The seconds from some fixed day to a time such as `2024-05-17 09:30:12.345`.
fn timestamp(text: &str) -> Option<f64> {
    let (date, time) = text.split_once([' ', 'T'])?;
    let mut parts = date
        .split('-')
        .map(|it| it.parse::<u16>().ok().map(i64::from));
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    // With March as the first month, the leap day is the last of the year.
    let (year, month) = if month > 2 {
        (year, month - 3)
    } else {
        (year - 1, month + 9)
    };
    let days =
        365 * (year - 2000) + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    Some(days as f64 * 86_400.0 + numbers::clock(time, super::TimeUnit::Seconds)?)
}

#[cfg(test)]
mod tests {
    use postedit_core::Start;

    use crate::testing::{check, read};

    #[test]
    fn matecat_calls_languages_source_and_target() {
        let log = "Source;Target;\"Job ID\";\"Segment ID\";\"Suggestion Source\";Words;\"Match percentage\";Time-to-edit;Segment;Suggestion;Translation\n\
            en-US;it-IT;7;1;\"Machine Translation\";2;85%;4200;\"<g id=\"\"1\"\">Go</g> &amp; see\";Va;Vai\n\
            en-US;it-IT;7;2;TM;1;92%;900;Stop;Alt;Alt\n";
        check("log.csv", log, &["Go & see = Vai", "Stop = Alt"]);
        let [first, second] = read("log.csv", log).try_into().unwrap();
        assert_eq!(
            (first.seconds, first.mt, first.condition),
            (Some(4.2), Some("Va".into()), Some("pe".into()))
        );
        assert_eq!(
            (
                second.provenance.start,
                second.provenance.match_percent,
                second.mt
            ),
            (Some(Start::Memory), Some(92.0), None)
        );
    }

    #[test]
    fn tpr_db_tasks_are_conditions() {
        let table = "Id\tStudy\tSession\tSL\tTL\tTask\tText\tPart\tSTseg\tDur\tTokS\n1\tAB12\tP01_T3\ten\tes\tT\t3\tP01\t2+3\t61500\t20\n";
        let row = read("P01_T3.sg", table).remove(0);
        assert_eq!(
            (row.participant, row.segment),
            (Some("AB12/P01".into()), Some("2+3".into()))
        );
        assert_eq!(
            (row.condition, row.seconds, row.stated_words),
            (Some("ht".into()), Some(61.5), Some(20.0))
        );
    }

    #[test]
    fn grote_adds_up_visits_even_over_midnight() {
        let log = "time,login_code,text_id,event_type,text\n2024-02-29 23:59:00.000,ann,,start,\n\
            2024-02-29 23:59:50.000,ann,0,enter,\n2024-02-29 23:59:55.000,ann,0,change,Ciao <h>a</h> te\n\
            2024-03-01 00:00:02.500,ann,0,exit,\n2024-03-01 00:01:00.000,ann,0,enter,\n2024-03-01 00:01:01.000,ann,0,exit,\n";
        let [row] = read("data.csv", log).try_into().unwrap();
        assert_eq!(
            (row.seconds, row.target),
            (Some(13.5), Some("Ciao a te".into()))
        );
    }
}

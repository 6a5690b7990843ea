//! Which column of a table plays which role.

use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use postedit_core::{EngineId, Measure, composed, names};

use super::{ColumnRole, Headers, Options, TimeUnit, Unclear};
use crate::Problem;
use crate::error::excerpt;

/// What a column of the segment table means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the column of that name")]
pub enum Role {
    Document,
    Segment,
    SourceLang,
    TargetLang,
    Participant,
    Condition,
    Seconds,
    Source,
    SourceWords,
    SourceChars,
    Mt,
    Engine,
    Target,
    Reference,
    OverlappingLog,
    Unfinished,
    Origin,
    MatchPercent,
    MemoryMatch,
    Status,
    Confirmed,
    Locked,
    BeforeChanges,
    Tags,
    Hter,
    Effort(Measure),
}

/// Each role's own name, then other usual headers from the best to the worst.
///
/// They are compared without letter case, spaces and punctuation.
#[rustfmt::skip]
const HEADERS: [(Role, &[&str]); 25] = [
    (Role::Document, &["document", "document_id", "doc_id", "doc", "document_name", "text_id", "job", "job_id"]),
    (Role::Segment, &["segment", "segment_id", "seg_id", "seg", "segment_number", "segment_no", "seg_no", "item_id",
        "item", "sentence_id", "sent_id", "unit_id", "id"]),
    (Role::SourceLang, &["source_lang", "source_language", "src_lang"]),
    (Role::TargetLang, &["target_lang", "target_language", "tgt_lang", "trg_lang", "lang_id", "language", "lang"]),
    (Role::Participant, &["participant", "participant_id", "translator", "translator_id", "subject_id", "subject",
        "post_editor", "editor", "linguist", "user_id", "user", "who"]),
    (Role::Condition, &["condition", "task_type", "modality", "mode", "task", "translation_type"]),
    (Role::Seconds, &["seconds", "edit_time", "editing_time", "time", "duration", "time_spent", "time_taken",
        "time_to_edit", "secs", "minutes", "hours", "decimal_hours", "hours_decimal", "minutes_decimal", "decimal_minutes",
        "milliseconds", "ev_time", "log_time"]),
    (Role::Source, &["source", "source_text", "src_text", "source_segment", "source_sentence", "src", "source_term",
        "term"]),
    (Role::SourceWords, &["source_words", "src_len_wrd", "len_sl_wrd", "src_words", "source_word_count",
        "word_count", "words", "n_words"]),
    (Role::SourceChars, &["source_chars", "src_len_chr", "len_sl_chr", "source_characters", "characters"]),
    (Role::Mt, &["mt", "mt_text", "raw_mt", "mt_output", "machine_translation"]),
    (Role::Engine, &["engine", "mt_engine", "mt_system", "system", "sys"]),
    (Role::Target, &["target", "target_text", "tgt_text", "tgt", "post_edit", "post_edited", "final_translation",
        "translation", "target_term"]),
    (Role::Reference, &["reference", "reference_translation", "ref_text", "ref"]),
    (Role::OverlappingLog, &["overlapping_log"]),
    (Role::Unfinished, &["unfinished"]),
    (Role::Origin, &["origin"]),
    (Role::MatchPercent, &["match_percent", "match_percentage", "match_rate", "match_score", "fuzzy_match", "match"]),
    (Role::MemoryMatch, &["memory_match"]),
    (Role::Status, &["status"]),
    (Role::Confirmed, &["confirmed"]),
    (Role::Locked, &["locked"]),
    (Role::BeforeChanges, &["before_changes"]),
    (Role::Tags, &["tags"]),
    (Role::Hter, &["hter"]),
];

/// Headers that mean something else where a better one stands beside them: a row's own number, a
/// person's job, a text's topic, a login, a term in a sentence, or a figure derived from the time.
const LAST_RESORTS: [&str; 8] = [
    "id", "unitid", "job", "jobid", "subject", "who", "term", "logtime",
];

/// Toral's names for the fields that DivEMT renamed.
const TORAL_HEADERS: [(Measure, &str); 5] = [
    (Measure::ShortPauses, "np_300"),
    (Measure::ShortPauseMs, "lp_300"),
    (Measure::LongPauses, "np_1000"),
    (Measure::LongPauseMs, "lp_1000"),
    (Measure::LastEventMs, "ev_time_ms"),
];

impl ColumnRole for Role {
    /// Twins are compared row by row, and refused only where they differ.
    const REFUSES_TWINS: bool = false;

    fn aliases() -> impl Iterator<Item = (Self, &'static str)> {
        let measures = Measure::COLUMNS.into_iter().chain(TORAL_HEADERS);
        HEADERS
            .into_iter()
            .flat_map(|(role, names)| names.iter().map(move |name| (role, *name)))
            .chain(measures.map(|(measure, name)| (Role::Effort(measure), name)))
    }

    fn stem(header: &str) -> Option<String> {
        split_unit(header).map(|(stem, _)| stem)
    }

    fn takes_remark(self) -> bool {
        self == Self::Seconds
    }
}

impl Role {
    /// The role's own column name.
    pub fn name(self) -> &'static str {
        self.own_name()
    }

    /// The role that each of a table's headers has by its name alone.
    pub fn of_headers(cells: &[&str]) -> Vec<Option<Self>> {
        let roles = assign_roles(cells, &Options::default()).unwrap_or_default();
        let role = |column| roles.iter().find(|it| it.1 == column).map(|it| it.0);
        (0..cells.len()).map(role).collect()
    }

    /// The role whose own column name this is.
    pub(crate) fn with_name(name: &str) -> Option<Self> {
        let own = HEADERS.iter().map(|(role, names)| (*role, names[0]));
        let measures = Measure::COLUMNS
            .iter()
            .map(|(it, name)| (Self::Effort(*it), *name));
        own.chain(measures)
            .find_map(|(role, own)| (own == name).then_some(role))
    }
}

/// Text that names no role.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a role; choose one of: {roles}", roles = HEADERS.map(|(_, it)| it[0]).join(", "))]
pub struct UnknownRole(String);

impl FromStr for Role {
    type Err = UnknownRole;

    fn from_str(text: &str) -> Result<Self, UnknownRole> {
        Self::of_header(text).ok_or_else(|| UnknownRole(text.to_owned()))
    }
}

/// A header's words and numbers, with a clock's pattern such as `mm:ss` as the name of its unit.
fn header_parts(header: &str) -> Vec<String> {
    #[rustfmt::skip]
    const CLOCKS: [(&str, &str); 9] = [
        ("mm.ss", "mss"), ("m.ss", "mss"), ("hh.mm", "hmm"), ("h.mm", "hmm"), ("hh:", "h:"),
        ("h:mm:ss", "s"), ("h:mm", "h"), ("mm:ss", "min"), ("m:ss", "min"),
    ];
    let lower = composed(header).to_lowercase();
    let lower = (CLOCKS.iter()).fold(lower, |text, (clock, unit)| text.replace(clock, unit));
    let parts = lower.split(|character: char| !character.is_alphanumeric());
    Vec::from_iter(parts.filter(|part| !part.is_empty()).map(str::to_owned))
}

/// A header without the unit at its end, and that unit: `Time (ms)` is `time` in milliseconds.
fn split_unit(header: &str) -> Option<(String, TimeUnit)> {
    let mut parts = header_parts(header);
    parts.pop_if(|last| last == "decimal");
    let unit = TimeUnit::named(&parts.pop()?)?;
    parts.pop_if(|last| last == "in");
    Some((parts.concat(), unit))
}

/// The unit of times that a header states.
pub(super) fn header_unit(header: &str) -> Option<TimeUnit> {
    let logarithm = names::is_same_name(header, "log_time").then_some(TimeUnit::LogSeconds);
    logarithm.or_else(|| split_unit(header).map(|(_, unit)| unit))
}

/// The role that a header would have if no better one stood beside it.
fn second_choice(header: &str) -> Option<Role> {
    let key = header_parts(header).concat();
    // Shorter ones, such as `m` and `mm`, have many meanings.
    let is_plain = key.chars().count() > 2 || key == "ms";
    let is_a_unit = is_plain && TimeUnit::named(&key).is_some();
    let role = Role::of_header(header).or(is_a_unit.then_some(Role::Seconds));
    role.filter(|_| !LAST_RESORTS.contains(&&*key))
}

/// Counts how many of a row's cells could be headers of the segment table.
pub(super) fn header_counter(options: &Options) -> impl Fn(&csv::StringRecord) -> usize {
    let named = options.columns.iter().map(|(_, name)| names::key(name));
    let named: std::collections::HashSet<_> = named.filter(|it| !it.is_empty()).collect();
    move |cells| {
        let is_header = |cell: &&str| {
            cell.len() < 100
                && (Role::of_header(cell).is_some()
                    || output_engine(cell).is_some()
                    || named.contains(&names::key(cell)))
        };
        cells.iter().filter(is_header).count()
    }
}

/// The engine of a column named `mt:NAME`.
pub(super) fn output_engine(header: &str) -> Option<EngineId> {
    let (prefix, engine) = header.trim().split_once(':')?;
    (prefix.eq_ignore_ascii_case("mt") && !engine.is_empty())
        .then(|| (*composed(engine.trim())).into())
}

/// The meaning of each column of one table.
#[derive(Default)]
pub(super) struct Columns {
    pub(super) roles: Vec<(Role, usize)>,
    pub(super) outputs: Vec<(EngineId, usize)>,
    pub(super) other: Vec<(Arc<str>, usize)>,
    /// Later columns with the same name as one that has a role, each beside that one.
    pub(super) twins: Vec<(usize, usize)>,
    /// Ids such as `novel-003-mt2-4`, which name the document where no column does.
    pub(super) unit_id: Option<usize>,
    /// The unit that the header of the times states.
    pub(super) time_unit: Option<TimeUnit>,
    /// A stopwatch's hours and minutes, which are added to the column of times.
    pub(super) time_parts: Vec<(usize, TimeUnit)>,
    /// The column that names the unit of each row's time.
    pub(super) row_units: Option<usize>,
    /// The columns that are neither read nor the twin of one that is.
    pub(super) unassigned: Vec<usize>,
    /// Those of them whose header is a usual one for a role.
    rivals: Vec<(Role, usize)>,
}

impl Columns {
    pub(super) fn find(cells: &[&str], options: &Options) -> Result<Self, Problem> {
        let is_unit_id = |cell: &&str| matches!(&*names::key(cell), "unitid" | "id");
        let mut columns = Self {
            roles: assign_roles(cells, options)?,
            unit_id: cells.iter().position(is_unit_id),
            ..Self::default()
        };
        columns.time_unit = (columns.of(Role::Seconds)).and_then(|index| header_unit(cells[index]));
        for (index, cell) in cells.iter().enumerate() {
            let same_name = |used: &usize| cells[*used].trim().eq_ignore_ascii_case(cell.trim());
            let used = || columns.roles.iter().map(|(_, used)| *used);
            if used().any(|used| used == index) {
                continue;
            } else if let Some(first) = used().find(same_name) {
                columns.twins.push((first, index));
            } else if let Some(engine) = output_engine(cell) {
                columns.outputs.push((engine, index));
            } else {
                columns.unassigned.push(index);
                (columns.rivals).extend(second_choice(cell).map(|role| (role, index)));
                // They may tell what a further row of a segment is.
                if !options.keep_other_columns && !options.uses_times() {
                    continue;
                }
                let name = match cell.trim() {
                    name if name.is_empty() || cells[..index].contains(cell) => {
                        format!("{name}_column_{}", index + 1)
                            .trim_start_matches('_')
                            .into()
                    }
                    name => name.into(),
                };
                columns.other.push((name, index));
            }
        }
        Ok(columns)
    }

    /// The columns that could have had a role, and are not read.
    pub(super) fn rivals(&self, role: Role) -> impl Iterator<Item = usize> {
        let rivals = self.rivals.iter().filter(move |it| it.0 == role);
        rivals.map(|(_, column)| *column)
    }

    /// Reads the time as the sum of these columns, of which the last has the smallest unit.
    pub(super) fn add_up_time(&mut self, mut parts: Vec<(usize, TimeUnit)>) {
        let is_left = |column: usize| parts.iter().all(|it| it.0 != column);
        self.unassigned.retain(|&it| is_left(it));
        self.rivals.retain(|it| is_left(it.1));
        self.other.retain(|it| is_left(it.1));
        self.roles.retain(|it| it.0 != Role::Seconds);
        if let Some((column, unit)) = parts.pop() {
            self.roles.push((Role::Seconds, column));
            (self.time_unit, self.time_parts) = (Some(unit), parts);
        }
    }

    /// Reads each time in the unit that this column names.
    pub(super) fn take_units_from(&mut self, column: usize) {
        self.unassigned.retain(|&it| it != column);
        self.other.retain(|it| it.1 != column);
        self.row_units = Some(column);
    }

    /// Keeps a role's column as one without a role.
    pub(super) fn set_aside(&mut self, role: Role, names: &[&str]) {
        let column = self.of(role);
        (self.other).extend(column.map(|it| (names[it].trim().into(), it)));
        self.roles.retain(|it| it.0 != role);
    }

    pub(super) fn of(&self, wanted: Role) -> Option<usize> {
        let mut roles = self.roles.iter();
        roles.find_map(|&(role, index)| (role == wanted).then_some(index))
    }
}

pub(super) fn two_columns(role: Role, columns: [usize; 2], headers: &[&str]) -> Problem {
    let [first, second] = columns.map(|column| excerpt(headers[column].trim()));
    Problem::TwoColumns {
        role: role.name(),
        first,
        second,
    }
}

fn assign_roles(cells: &[&str], options: &Options) -> Result<Vec<(Role, usize)>, Problem> {
    let found = || {
        let mut names = cells.iter().take(70).map(|it| excerpt(it.trim()));
        names.join(", ")
    };
    let headers = Headers::new(cells.iter().copied(), Role::stem);
    let roles = (headers.assign(&options.columns)).map_err(|unclear| match unclear {
        Unclear::Missing(wanted) => Problem::NoSuchColumn {
            wanted,
            found: found(),
        },
        Unclear::Twins(name) => Problem::TwinColumns(name),
        Unclear::Rivals(role, columns) => two_columns(role, columns, cells),
    })?;
    let present = Vec::from_iter(roles.iter().map(|(role, _)| *role));
    let mut wanted = lacking(&present, options);
    if wanted.is_empty() && !roles.is_empty() {
        return Ok(roles);
    }
    // A translator's own record may be one column short, however many a study's table would need.
    let completes = |role: &Role| lacking(&[&present[..], &[*role]].concat(), options).is_empty();
    let is_a_list_of_jobs = !present.contains(&Role::Source) && !present.contains(&Role::Target);
    if wanted.len() > 1
        && is_a_list_of_jobs
        && let Some(role) = [Role::Origin, Role::Document].into_iter().find(completes)
    {
        wanted = vec![role];
    } else if wanted.len() > 1
        && let Some(role) = [Role::Source, Role::Target].into_iter().find(completes)
    {
        wanted.retain(|other| *other != role);
        wanted.insert(0, role);
    }
    if wanted.is_empty() {
        wanted.push(Role::Source);
    }
    let found = found();
    Err(Problem::MissingColumns { wanted, found })
}

/// The roles that a table needs besides those that it has.
fn lacking(present: &[Role], options: &Options) -> Vec<Role> {
    let has = |role: &Role| present.contains(role);
    let unmet = (options.required.iter()).filter(|choice| !choice.iter().any(has));
    let wanted = Vec::from_iter(unmet.map(|choice| choice[0]));
    let is_own_work = [Role::Origin, Role::Source, Role::Target].iter().all(has)
        || has(&Role::Origin)
            && !has(&Role::Condition)
            && (wanted.iter()).all(|role| matches!(role, Role::Condition | Role::Participant))
        || [Role::Mt, Role::Target].iter().all(has)
            && !has(&Role::Condition)
            && (!has(&Role::Seconds) || !wanted.contains(&Role::Source));
    match options.takes_own_work && is_own_work {
        true => Vec::new(),
        false => wanted,
    }
}

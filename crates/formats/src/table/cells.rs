//! Puts one cell into its field of a segment.

use std::borrow::Cow;
use std::collections::HashMap;

use postedit_core::{Lang, Segment, Start, Value, composed};

use super::columns::output_engine;
use super::numbers::{self, NotRead};
use super::{DecimalMark, Role, TimeUnit};
use crate::Problem;
use crate::error::excerpt;

/// The languages that have been read, by their spelling.
pub(super) type Langs<'a> = HashMap<&'a str, Lang>;

/// Sets a column that we wrote into a unit of TMX or XLIFF.
///
/// Text that XML cannot hold is written as a JSON string.
pub(crate) fn set_field(segment: &mut Segment, name: &str, text: &str) -> Result<(), Problem> {
    let unquoted = text
        .starts_with('"')
        .then(|| serde_json::from_str::<String>(text).ok());
    let text = unquoted.as_ref().and_then(Option::as_deref).unwrap_or(text);
    match (Role::with_name(name), output_engine(name)) {
        (Some(role), _) => set_role(segment, role, text)?,
        (_, Some(engine)) => segment.outputs.push((engine, text.into())),
        _ => segment.other.push((name.into(), value(text))),
    }
    Ok(())
}

/// Sets a field from text whose numbers have a decimal point and whose times are seconds.
pub(crate) fn set_role(segment: &mut Segment, role: Role, text: &str) -> Result<(), Problem> {
    let cell = Cell {
        text,
        header: role.name(),
        mark: Some(DecimalMark::Point),
        unit: TimeUnit::Seconds,
    };
    match text.trim() {
        "" => Ok(()),
        _ => cell.fill(segment, role, &mut Langs::new()),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) text: &'a str,
    pub(super) header: &'a str,
    pub(super) mark: Option<DecimalMark>,
    pub(super) unit: TimeUnit,
}

impl<'a> Cell<'a> {
    pub(super) fn fill(
        self,
        segment: &mut Segment,
        role: Role,
        langs: &mut Langs<'a>,
    ) -> Result<(), Problem> {
        let name = self.text.trim();
        let known = &mut segment.provenance;
        // Headers as common as `origin` and `tags` may mean something else in someone's table.
        let other = &mut segment.other;
        let mut keep = || other.push((self.header.trim().into(), value(self.text)));
        match role {
            Role::Document => segment.document = Some((*id(name)).into()),
            Role::Segment => segment.segment = Some((*id(name)).into()),
            Role::SourceLang => segment.source_lang = Some(self.lang(langs)?),
            Role::TargetLang => segment.target_lang = Some(self.lang(langs)?),
            Role::Participant => segment.participant = Some((*id(name)).into()),
            Role::Condition => segment.condition = Some((*composed(name)).into()),
            Role::Engine => segment.engine = Some((*composed(name)).into()),
            Role::Source => segment.source = Some(self.text.into()),
            Role::Mt => segment.mt = Some(self.text.into()),
            Role::Target => segment.target = Some(self.text.into()),
            Role::Reference => segment.reference = Some(self.text.into()),
            Role::MemoryMatch => known.memory_match = Some(self.text.into()),
            Role::BeforeChanges => known.before_changes = Some(self.text.into()),
            Role::Status => known.status = Some(name.into()),
            Role::Origin => Start::named(name).map_or_else(&mut keep, |it| known.start = Some(it)),
            Role::Tags => {
                serde_json::from_str(name).map_or_else(|_| keep(), |it| segment.tags = it)
            }
            Role::Confirmed => flag(name).map_or_else(keep, |it| known.confirmed = Some(it)),
            Role::Locked => flag(name).map_or_else(keep, |it| known.locked = Some(it)),
            // Everywhere but in training it is one score among others, and stays with them.
            Role::Hter if self.header.parse() == Ok(role) => keep(),
            Role::Hter => other.push((role.name().into(), value(self.text))),
            Role::MatchPercent => {
                let percent = numbers::number(name.trim_end_matches('%').trim(), self.mark).ok();
                percent.map_or_else(&mut keep, |it| known.match_percent = Some(it));
            }
            _ if numbers::is_missing(name) => {}
            Role::Seconds => segment.seconds = Some(self.seconds()?),
            Role::SourceWords => segment.stated_words = Some(self.count()?),
            Role::SourceChars => segment.stated_chars = Some(self.count()?),
            Role::Effort(measure) => segment.effort[measure] = Some(self.count()?),
            Role::OverlappingLog => segment.overlapping_log = Some(self.flag()?),
            Role::Unfinished => segment.unfinished = Some(self.flag()?),
        }
        Ok(())
    }

    fn lang(self, langs: &mut Langs<'a>) -> Result<Lang, Problem> {
        if let Some(lang) = langs.get(self.text) {
            return Ok(lang.clone());
        }
        let lang: Lang = excerpt(self.text).parse().map_err(|cause| Problem::Lang {
            column: excerpt(self.header),
            cause,
        })?;
        langs.insert(self.text, lang.clone());
        Ok(lang)
    }

    fn seconds(self) -> Result<f64, Problem> {
        numbers::seconds(self.text.trim(), self.unit, self.mark).map_err(|cause| {
            self.problem(cause, |column, value| Problem::NotATime { column, value })
        })
    }

    fn count(self) -> Result<f64, Problem> {
        numbers::number(self.text.trim(), self.mark)
            .and_then(|it| (0.0..1e15).contains(&it).then_some(it).ok_or(NotRead::Text))
            .map_err(|cause| {
                self.problem(cause, |column, value| Problem::NotACount { column, value })
            })
    }

    fn flag(self) -> Result<bool, Problem> {
        let not_a_flag = |column, value| Problem::NotAFlag { column, value };
        flag(self.text.trim()).ok_or_else(|| self.problem(NotRead::Text, not_a_flag))
    }

    fn problem(self, cause: NotRead, text_found: fn(String, String) -> Problem) -> Problem {
        let (column, value) = (excerpt(self.header), excerpt(self.text));
        match cause {
            NotRead::Text => text_found(column, value),
            NotRead::Ambiguous => Problem::AmbiguousNumber { column, value },
        }
    }
}

fn flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "1" | "1.0" | "true" | "yes" => Some(true),
        "0" | "0.0" | "false" | "no" => Some(false),
        _ => None,
    }
}

/// A name with its accents composed, or a numbered id as it was before a data frame with gaps turned
/// `7` into `7.0`, or an input method into `７`.
fn id(name: &str) -> Cow<'_, str> {
    let digit = |wide: char| char::from_digit(u32::from(wide).checked_sub('０'.into())?, 10);
    if let Some(digits) = name.chars().map(digit).collect::<Option<String>>() {
        return digits.into();
    }
    let whole = name.strip_suffix(".0");
    composed(whole.filter(|it| it.parse::<u64>().is_ok()).unwrap_or(name))
}

/// A cell of a column without a role: a number only if writing it gives the same text again.
pub(super) fn value(cell: &str) -> Value {
    match cell.parse::<f64>() {
        Ok(number) if number.is_finite() && number.to_string() == cell => Value::Number(number),
        _ => Value::Text(cell.to_owned()),
    }
}

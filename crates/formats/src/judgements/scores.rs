//! Tables of scores and errors: a row for each judgement, or for each error within one.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use postedit_core::names::is_same_name;
use postedit_core::{Lang, Origin, words};
use postedit_review::{
    Author, BadAnswer, Judgement, MarkedError, Measure, Severity, Span, Translation,
};

use super::{Column, JudgementSheet, Problem, Reader, Row, SheetError, columns};

/// What WMT and CREAMT write in place of a severity, where the row is no error.
const NO_ERROR: [&str; 5] = ["no-error", "no errors", "none", "kudos", "hotw-test"];

/// How many repeated rows are named before the rest are only counted.
const REPEATS_NAMED: usize = 5;

pub(super) fn is_no_error(name: &str) -> bool {
    NO_ERROR.iter().any(|it| is_same_name(it, name))
}

fn is_wmts_no_error(name: &str) -> bool {
    is_same_name(name, NO_ERROR[0])
}

/// A text without WMT's `<v>` and `</v>`, and the bytes that they enclosed.
pub(super) fn unmarked(text: &str) -> (Cow<'_, str>, Option<(usize, usize)>) {
    let split_at_tag = |from: usize, tag: &str| {
        let mut brackets = memchr::memchr_iter(b'<', &text.as_bytes()[from..]).map(|at| from + at);
        let start = brackets.find(|&at| text[at..].starts_with(tag))?;
        Some((&text[from..start], start + tag.len()))
    };
    let Some((before, opened)) = split_at_tag(0, "<v>") else {
        return (text.into(), None);
    };
    let (inside, closed) = split_at_tag(opened, "</v>").unwrap_or((&text[opened..], text.len()));
    (
        [before, inside, &text[closed..]].concat().into(),
        Some((before.len(), before.len() + inside.len())),
    )
}

impl Reader<'_> {
    /// Gives the number of rows that held something.
    pub(super) fn add_judgements(&mut self, sheet: &JudgementSheet) -> Result<usize, SheetError> {
        let is_holistic = sheet.has(Column::Intelligibility);
        let mut measures = match is_holistic {
            true => vec![Measure::HolisticAdequacy, Measure::Intelligibility],
            false => vec![
                Measure::Adequacy,
                Measure::Fluency,
                Measure::Esa,
                Measure::Rank,
            ],
        };
        if is_holistic {
            sheet.require(Column::Adequacy)?;
        }
        if sheet.has(Column::Category) {
            sheet.require(Column::Severity)?;
        }
        measures.retain(|&it| sheet.has(Column::of(it)));
        if measures.is_empty() && !sheet.has(Column::Severity) {
            return Err(sheet.error(Problem::NoJudgements(columns::list(sheet.table))));
        }
        let (mut added, mut repeats, mut counted) = (0, Vec::new(), HashMap::default());
        let columns = Vec::from_iter(measures.iter().map(|&it| (it, Column::of(it))));
        for row in sheet.rows() {
            let mut scores = Vec::new();
            for &(measure, column) in &columns {
                if let Some(value) = row.number(column)? {
                    let score = measure.check(value, self.profile);
                    scores.push((measure, score.map_err(|it| row.error(it))?));
                }
            }
            if scores.is_empty() && !measures.is_empty() && row.text(Column::Severity).is_none() {
                continue;
            }
            added += 1;
            let (mut text, span) = translation(row, &mut counted, self.keeps_texts)?;
            text.author = self.names.author(text.author);
            let error = self
                .error(row, is_holistic)?
                .map(|it| MarkedError { span, ..it });
            let seeks_errors =
                sheet.has(Column::Severity) && (error.is_some() || text.place.sample.is_none());
            let rater = self
                .names
                .usual(row.name(Column::Rater).unwrap_or_default());
            let (judgements, line) = (&mut self.evidence.judgements, sheet.table.line(row.index));
            let (index, file, first) = match self.judged.entry(key(&rater, &text)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert((judgements.len(), self.files.len(), line));
                    let errors = seeks_errors.then(|| error.into_iter().collect());
                    judgements.push(Judgement {
                        rater,
                        text,
                        scores,
                        errors,
                    });
                    continue;
                }
            };
            // A further row of the same judgement brings another error, and at most the same scores.
            let known = &mut judgements[*index];
            scores.retain(|it| !known.scores.contains(it));
            let conflicts = scores.iter().any(|it| known.value(it.0).is_some());
            let is_idle =
                error.is_none() && row.text(Column::Severity).is_none() && scores.is_empty();
            if *file != self.files.len()
                || conflicts
                || !seeks_errors
                || is_idle && !measures.is_empty()
            {
                let (file, line) = (self.files[*file - 1].clone(), *first);
                return Err(row.error(Problem::Duplicate(Origin { file, line })));
            }
            known.scores.extend(scores);
            let errors = known.errors.get_or_insert_default();
            let is_repeat = match &error {
                Some(error) => error.span.is_some() && errors.contains(error),
                None => {
                    errors.is_empty() && row.text(Column::Severity).is_some_and(is_wmts_no_error)
                }
            };
            if is_repeat {
                repeats.push(format!("line {line} (first on line {first})"));
            }
            errors.extend(error);
        }
        if !repeats.is_empty() {
            let more = repeats.split_off(repeats.len().min(REPEATS_NAMED)).len();
            repeats.extend((more > 0).then(|| format!("and {more} more")));
            let note = "a rater's judgement is a duplicate, and a repeated error counts again, as in WMT's scores";
            self.note(sheet, &format!("{note}; check {}", repeats.join(", ")));
        }
        Ok(added)
    }

    /// The row's error, if it has one.
    fn error(&self, row: Row, is_holistic: bool) -> Result<Option<MarkedError>, SheetError> {
        let category = match (row.text(Column::Category), row.text(Column::Subcategory)) {
            (Some(top), Some(below)) => Some(format!("{top}/{below}").into()),
            (top, _) => top.map(Cow::from),
        };
        let severity = match row.text(Column::Severity) {
            Some(name) if is_no_error(name) => return Ok(None),
            Some(name) => name,
            None if category.as_deref().is_none_or(is_no_error) => return Ok(None),
            None if row.number(Column::Points)? == Some(0.0) => return Ok(None),
            None => return Err(row.error(BadAnswer::Missing("severity"))),
        };
        let known = self.profile.severities(is_holistic);
        let severity = Severity::named(severity, known).map_err(|it| row.error(it))?;
        if category.as_deref().is_some_and(is_wmts_no_error) {
            return Ok(None);
        }
        let mut error = self.profile.error(severity, category.as_deref());
        if let Some(points) = row.number(Column::Points)?
            && !self.profile.has_own_points
        {
            let points = Measure::ErrorPoints.check(points, self.profile);
            error.points = points.map_err(|it| row.error(it))?;
        }
        Ok(Some(error))
    }
}

/// What tells one judgement from all others.
fn key(rater: &str, Translation { place, author, .. }: &Translation) -> String {
    let names = [
        &place.target_lang,
        &place.document,
        &place.segment,
        &place.sample,
        &author.translator,
    ];
    let [a, b, c, d, e] = names.map(|it| it.as_deref().unwrap_or_default());
    let kind = if author.is_raw { "raw" } else { "" };
    [rater, &author.system, kind, a, b, c, d, e].join("\0")
}

/// What a row is about, and the span that it marks. `counted` holds the words of each source.
fn translation<'a>(
    row: Row<'a>,
    counted: &mut HashMap<Cow<'a, str>, f64>,
    keeps_texts: bool,
) -> Result<(Translation, Option<Span>), SheetError> {
    let mut place = row.place()?;
    if place.segment.is_none() && place.sample.is_none() {
        place.segment = Some(format!("{}", row.origin()));
    }
    let mut span = None;
    let [source, target] = [Column::Source, Column::Target].map(|column| {
        let (text, marked) = unmarked(row.text(column)?);
        let in_source = column == Column::Source;
        span = marked
            .map(|(start, end)| Span {
                in_source,
                start,
                end,
            })
            .or(span);
        Some(text)
    });
    let count = |source: &Cow<'a, str>| match counted.get(source) {
        Some(&words) => words,
        None => *counted
            .entry(source.clone())
            .or_insert(words::count(source) as f64),
    };
    let words = row
        .count(Column::Words)?
        .map(f64::from)
        .or_else(|| source.as_ref().map(count));
    let translator = row.name(Column::Participant);
    let author = match (
        row.name(Column::Condition),
        row.name(Column::Engine),
        row.name(Column::Interface),
    ) {
        (Some(condition), ..) => Author {
            is_raw: is_same_name(condition, "mt"),
            ..Author::named(condition, translator)
        },
        (_, Some(engine), _) => Author::named(engine, translator),
        // Green's tables number the conditions, and have the language in their names.
        (.., Some(number @ ("1" | "2"))) => {
            let mut name_parts = row.sheet.file.trim_end_matches(".gz").rsplit('.');
            let lang = name_parts.nth(1).and_then(Lang::recognise);
            place.target_lang = place.target_lang.or(lang.map(|it| it.to_string()));
            Author::named(if number == "1" { "ht" } else { "pe" }, translator)
        }
        _ if row.sheet.has(Column::Condition) => {
            return Err(row.error(BadAnswer::Missing("condition")));
        }
        _ if row.sheet.has(Column::Engine) => return Err(row.error(BadAnswer::Missing("engine"))),
        _ => Author::named(translator.unwrap_or("mt"), translator),
    };
    let subject = row.name(Column::Subject).map(str::to_owned);
    let translation = Translation {
        place,
        author,
        subject,
        source: source.filter(|_| keeps_texts).map(Cow::into_owned),
        target: target.filter(|_| keeps_texts).map(Cow::into_owned),
        words,
        ..Translation::default()
    };
    Ok((translation, span))
}

//! Logs (`.per`) and jobs (`.pej`) of PET (Aziz, Castilho and Specia 2012).

use std::sync::Arc;
use std::time::Duration;

use postedit_core::{Action, EngineId, Event, Key, Measure, Origin, Segment, Visit};
use quick_xml::events::BytesStart;

use crate::error::excerpt;
use crate::xml::Cursor;
use crate::{Problem, ReadError};

/// Reads a log or a job. The job's id becomes the document, and each unit's id the segment.
///
/// Times and keys are those that PET added up. A unit has its visits only if PET logged the events
/// of every one.
pub(crate) fn read(
    xml: &mut Cursor,
    root: BytesStart<'static>,
    file: &Arc<str>,
) -> Result<Vec<Segment>, ReadError> {
    let mut units = Vec::new();
    let mut next = Some(root);
    // Logs that were joined into one file have several roots.
    while let Some(root) = next {
        if root.name().0 != "job" {
            return Err(Problem::NotPet(excerpt(root.name().0)).at(xml.line()));
        }
        units.extend(job(xml, &root, file)?);
        next = xml.child()?;
    }
    if units.is_empty() {
        return Err(Problem::Empty.into());
    }
    Ok(units)
}

fn job(xml: &mut Cursor, root: &BytesStart, file: &Arc<str>) -> Result<Vec<Segment>, ReadError> {
    let id = xml.required_attribute(root, "id")?;
    let mut units = Vec::new();
    while let Some(element) = xml.child()? {
        match element.name().0 {
            "unit" | "task" => units.push(unit(xml, &element, &id, file)?),
            _ => xml.skip()?,
        }
    }
    // A unit that was never opened names nobody, but belongs to whoever did the job.
    let worker = units.iter().find_map(|it| it.participant.clone());
    for segment in &mut units {
        segment.participant = segment.participant.take().or_else(|| worker.clone());
    }
    Ok(units)
}

fn unit(
    xml: &mut Cursor,
    element: &BytesStart,
    job: &str,
    file: &Arc<str>,
) -> Result<Segment, ReadError> {
    let line = xml.line();
    let kind = xml.required_attribute(element, "type")?;
    let condition = match kind.to_lowercase().as_str() {
        "ht" => "ht",
        "pe" => numbered_engine(job).unwrap_or("pe"),
        _ => return Err(Problem::UnknownUnitType(excerpt(&kind)).at(line)),
    };
    let mut segment = Segment {
        origin: Origin::new(file.clone(), line),
        document: Some(job.into()),
        segment: Some((*xml.required_attribute(element, "id")?).into()),
        condition: Some(condition.into()),
        unfinished: xml.attribute(element, "status")?.map(|it| it != "FINISHED"),
        ..Segment::default()
    };
    let mut work = Work::default();
    while let Some(child) = xml.child()? {
        match child.name().0 {
            "S" if segment.source.is_none() => segment.source = Some(xml.text()?.into()),
            "R" if segment.reference.is_none() => segment.reference = Some(xml.text()?.into()),
            "MT" => {
                let engine = xml.attribute(&child, "producer")?.unwrap_or("mt".into());
                segment.outputs.push(((*engine).into(), xml.text()?.into()));
            }
            "annotations" => {
                while xml.child()?.is_some() {
                    annotation(xml, &mut segment, &mut work)?;
                }
            }
            _ => xml.skip()?,
        }
    }
    name_worker_and_engine(&mut segment, work.producer.as_deref());
    segment.seconds = work.editing.map(|time| time.as_millis() as f64 / 1000.0);
    if work.visits.iter().all(|visit| !visit.events.is_empty()) {
        segment.visits = work.visits.into();
    }
    Ok(segment)
}

/// DivEMT and Toral name the engine only at the end of the job's id, as in `flores101-3-pe2`.
fn numbered_engine(job: &str) -> Option<&str> {
    let (_, last) = job.rsplit_once('-')?;
    let number = last.strip_prefix("pe").or(last.strip_prefix("mt"))?;
    matches!(number.as_bytes(), [b'0'..=b'9']).then_some(last)
}

/// What a unit's annotations, one per visit, add up to.
#[derive(Default)]
struct Work {
    producer: Option<String>,
    editing: Option<Duration>,
    visits: Vec<Visit>,
}

fn annotation(xml: &mut Cursor, segment: &mut Segment, work: &mut Work) -> Result<(), ReadError> {
    let mut visit = Visit::default();
    while let Some(child) = xml.child()? {
        match child.name().0 {
            "PE" | "HT" => {
                work.producer = xml.attribute(&child, "producer")?.map(String::from);
                segment.target = Some(xml.text()?.into());
            }
            "indicator" => indicator(xml, &child, segment, work)?,
            "events" => {
                while let Some(element) = xml.child()? {
                    visit.events.push(event(xml, &element)?);
                }
            }
            _ => xml.skip()?,
        }
    }
    segment.effort.add(Measure::Visits, 1.0);
    work.visits.push(visit);
    Ok(())
}

fn indicator(
    xml: &mut Cursor,
    element: &BytesStart,
    segment: &mut Segment,
    work: &mut Work,
) -> Result<(), ReadError> {
    let key = match &*xml.required_attribute(element, "id")? {
        "editing" => {
            let text = xml.text()?;
            let time = period(&text).ok_or_else(|| bad_value(xml, "the editing time", &text))?;
            work.editing = Some(work.editing.unwrap_or_default().saturating_add(time));
            return Ok(());
        }
        // The translator gave up on this visit; a later one may still finish the unit.
        "impossible" => {
            segment.unfinished = Some(xml.text()? == "true");
            return Ok(());
        }
        "letter-keys" => Key::Letter,
        "digit-keys" => Key::Digit,
        "white-keys" => Key::White,
        "symbol-keys" => Key::Symbol,
        "navigation-keys" => Key::Navigation,
        "erase-keys" => Key::Erase,
        "copy-keys" => Key::Copy,
        "cut-keys" => Key::Cut,
        "paste-keys" => Key::Paste,
        "do-keys" => Key::Undo,
        _ => return xml.skip(),
    };
    let text = xml.text()?;
    let count = text.trim().parse::<u32>();
    let count = count.map_err(|_| bad_value(xml, "a key count", &text))?;
    segment.effort.add_keys(key, count.into());
    Ok(())
}

fn event(xml: &mut Cursor, element: &BytesStart) -> Result<Event, ReadError> {
    let time = xml.required_attribute(element, "t")?;
    let at = time.parse::<u32>();
    let at = at.map_err(|_| bad_value(xml, "an event's time", &time))?;
    let action = match (element.name().0, &*xml.text()?) {
        ("flow", "EDITING_START") => Action::Start,
        ("flow", "EDITING_END") => Action::Stop,
        ("keystroke", typed) => Action::Key(Key::typing(typed.chars().next().unwrap_or(' '))),
        ("navigation", _) => Action::Key(Key::Navigation),
        ("command", "BACKSPACE" | "DELETE") => Action::Key(Key::Erase),
        ("command", "COPY") => Action::Key(Key::Copy),
        ("command", "CUT") => Action::Key(Key::Cut),
        ("command", "PASTE") => Action::Key(Key::Paste),
        ("command", "UNDO" | "REDO") => Action::Key(Key::Undo),
        _ => Action::Other,
    };
    let at = Duration::from_millis(at.into());
    Ok(Event { at, action })
}

/// PET signs a post-edit `translator.engine`, and a translation `translator`.
fn name_worker_and_engine(segment: &mut Segment, producer: Option<&str>) {
    let worker_before =
        |engine: &EngineId| producer?.strip_suffix(engine.as_str())?.strip_suffix('.');
    let signed = segment
        .outputs
        .iter()
        .find_map(|output| Some((worker_before(&output.0)?, output)));
    let (worker, chosen) = match (signed, &segment.outputs[..]) {
        (Some((worker, output)), _) => (Some(worker), Some(output.clone())),
        (None, [only]) => (producer, Some(only.clone())),
        (None, _) => (producer, None),
    };
    segment.participant = worker.map(Into::into);
    (segment.engine, segment.mt) = chosen.unzip();
    if segment.outputs.len() == 1 {
        segment.outputs.clear();
    }
}

/// Reads PET's `1h2m3s,45`. The part after the comma is a count of milliseconds, not a fraction.
fn period(text: &str) -> Option<Duration> {
    let (mut rest, millis) = text.trim().split_once(',').unwrap_or((text.trim(), "0"));
    let mut total = u64::from(millis.parse::<u32>().ok()?);
    for (unit, length) in [('h', 3_600_000), ('m', 60_000), ('s', 1000)] {
        if let Some((count, after)) = rest.split_once(unit) {
            total += u64::from(count.parse::<u32>().ok()?) * length;
            rest = after;
        }
    }
    rest.is_empty().then(|| Duration::from_millis(total))
}

fn bad_value(xml: &mut Cursor, what: &'static str, value: &str) -> ReadError {
    let value = excerpt(value);
    Problem::BadPetValue { what, value }.at(xml.line())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = r#"<job id="news">
  <unit id="7" status="FINISHED" type="pe">
    <S producer="x">Tom &amp; Ann</S>
    <MT producer="a">Tom e Ann</MT>
    <MT producer="b.v2">Tom y Ann</MT>
    <annotations revisions="2">
      <annotation r="1">
        <PE producer="j.doe.b.v2">Tom y An</PE>
        <indicator id="editing" type="time">11s,45</indicator>
        <indicator id="erase-keys" type="count">1</indicator>
        <events><flow t="0">EDITING_START</flow><command t="900">BACKSPACE</command></events>
      </annotation>
      <annotation r="2">
        <PE producer="j.doe.b.v2">Tom y Ana</PE>
        <indicator id="editing" type="time">2m,5</indicator>
        <events><keystroke t="40"> </keystroke></events>
      </annotation>
    </annotations>
  </unit>
  <unit id="8" status="NEVER_STARTED" type="ht"><S>Later</S></unit>
</job>"#;

    fn units(text: &str) -> Result<Vec<Segment>, ReadError> {
        let mut xml = Cursor::new(text.as_bytes());
        let root = xml.child()?.ok_or(Problem::Empty)?;
        read(&mut xml, root, &"log.per".into())
    }

    #[test]
    fn visits_add_up_and_the_last_text_counts() {
        let segment = units(LOG).unwrap().remove(0);
        let visits = segment.visits;
        assert_eq!(segment.source.unwrap(), "Tom & Ann");
        assert_eq!(segment.target.unwrap(), "Tom y Ana");
        assert_eq!(segment.seconds, Some(131.05));
        assert_eq!(visits[0].events[1].action, Action::Key(Key::Erase));
        assert_eq!(visits[1].events[0].action, Action::Key(Key::White));
    }

    #[test]
    fn the_signature_names_the_translator_and_the_chosen_engine() {
        let segment = units(LOG).unwrap().remove(0);
        assert_eq!(segment.participant, Some("j.doe".into()));
        assert_eq!(segment.engine, Some("b.v2".into()));
        assert_eq!(segment.mt.unwrap(), "Tom y Ann");
    }

    #[test]
    fn an_unopened_unit_is_unfinished_and_has_no_time() {
        let segment = units(LOG).unwrap().remove(1);
        assert_eq!((segment.unfinished, segment.seconds), (Some(true), None));
        assert_eq!(segment.participant, Some("j.doe".into()));
        assert_eq!(segment.origin.line, 20);
    }

    #[test]
    fn a_job_id_may_name_the_engine() {
        let segment = units(&LOG.replace("news", "news-pe2")).unwrap().remove(0);
        assert_eq!(segment.condition, Some("pe2".into()));
    }

    #[test]
    fn periods_count_milliseconds_after_the_comma() {
        for (text, millis) in [(",7", 7), ("91m56s,252", 5_516_252), ("1h3s", 3_603_000)] {
            assert_eq!(period(text), Some(Duration::from_millis(millis)));
        }
        assert_eq!(period("soon"), None);
    }

    #[test]
    fn characters_are_classed_as_java_classes_them() {
        let classes = ['ß', '中', '٣', '²', '\u{64E}', '\u{A0}', '\n'].map(Key::typing);
        use Key::{Digit, Letter, Symbol, White};
        assert_eq!(
            classes,
            [Letter, Letter, Digit, Symbol, Symbol, Symbol, White]
        );
    }

    #[test]
    fn a_log_cut_at_any_place_is_called_truncated() {
        for end in LOG.find('>').unwrap() + 1..LOG.len() {
            let error = units(&LOG[..end]).unwrap_err();
            assert!(
                matches!(error.problem, Problem::TruncatedXml(_)),
                "{end}: {error}"
            );
            assert_eq!(
                error.line,
                Some(LOG[..end].split('\n').count() as u64),
                "{end}"
            );
        }
    }

    #[test]
    fn bad_values_name_their_line() {
        for (good, bad, line) in [
            ("11s,45", "long", 9),
            ("900", "late", 11),
            ("\"ht\"", "\"mt\"", 20),
        ] {
            assert_eq!(units(&LOG.replace(good, bad)).unwrap_err().line, Some(line));
        }
    }
}

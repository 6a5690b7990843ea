//! Logs of Translog-II (Carl 2012). It times a text as a whole, so each log is one segment.

use std::time::Duration;

use postedit_core::{Action, Event, Key, Segment, Visit};

use crate::ReadError;
use crate::inline::filled;
use crate::read::{Output, language};
use crate::xml::{Cursor, Element};

pub(crate) fn read(xml: &mut Cursor, out: &mut Output) -> Result<(), ReadError> {
    let line = xml.line();
    let mut segment = Segment::default();
    let mut events = Vec::new();
    while let Some(start) = xml.descendant()? {
        let name = start.local_name().into_inner().to_owned();
        let text = match &*name {
            "SourceTextUTF8" | "SourceTextChar" => &mut segment.source,
            "TargetTextUTF8" | "TargetTextChar" | "TranslationChar" => &mut segment.mt,
            "FinalTextUTF8" | "FinalTextChar" | "FinalText" => &mut segment.target,
            "Subject" => {
                segment.participant = filled(xml.text()?.into()).map(|it| it.trim().into());
                continue;
            }
            "Languages" => {
                let languages = Element::from(start);
                segment.source_lang = languages.get("source").and_then(|it| language(&it));
                segment.target_lang = languages.get("target").and_then(|it| language(&it));
                continue;
            }
            "System" | "Key" | "Mouse" => {
                events.extend(event(&start.into()));
                continue;
            }
            _ => continue,
        };
        // A text is there whole, or as the characters on the screen, or both.
        let element = xml.element(start)?;
        let found = match name.ends_with("Char") {
            true => element
                .all("CharPos")
                .filter_map(|it| it.get("Value"))
                .collect(),
            false => element.text().into_owned(),
        };
        if !found.starts_with("{\\rtf") && (text.is_none() || name.ends_with("UTF8")) {
            *text = filled(found).or(text.take());
        }
    }
    if segment.source.is_none() {
        return Ok(());
    }
    segment.condition = Some(if segment.mt.is_some() { "pe" } else { "ht" }.into());
    segment.segment = Some("1".into());
    let file = out.document();
    segment.document = Some(file.clone());
    if let Some((participant, text)) = session(file.as_str()) {
        segment.participant = Some(participant.into());
        segment.document = Some(text.into());
    }
    if !events.is_empty() {
        segment.visits.push(Visit { events });
    }
    out.add(segment, line)
}

/// The participant and the text of a file that is named as the TPR-DB asks: `P01_T3`.
fn session(name: &str) -> Option<(&str, &str)> {
    let (participant, task) = name.split_once('_')?;
    let text = task.trim_start_matches(|it: char| it.is_ascii_uppercase());
    let is_number = |it: &str| it.parse::<u32>().is_ok();
    (is_number(participant.strip_prefix('P')?) && is_number(text)).then_some((participant, text))
}

fn event(element: &Element) -> Option<Event> {
    let at = Duration::from_millis(element.get("Time")?.parse::<u32>().ok()?.into());
    let (kind, value) = (element.get("Type"), element.get("Value"));
    let action = match (element.name(), kind.as_deref(), value.as_deref()) {
        ("System", _, Some("START")) => Action::Start,
        ("System", _, Some("STOP")) => Action::Stop,
        ("Key", Some("insert"), Some(typed)) => Action::Key(Key::typing(typed.chars().next()?)),
        ("Key", Some("return"), _) => Action::Key(Key::White),
        ("Key", Some("delete"), _) => Action::Key(Key::Erase),
        ("Key", Some("navi"), _) => Action::Key(Key::Navigation),
        ("Key", Some("edit"), Some("[Ctrl+C]")) => Action::Key(Key::Copy),
        ("Key", Some("edit"), Some("[Ctrl+X]")) => Action::Key(Key::Cut),
        ("Key", Some("edit"), Some("[Ctrl+V]")) => Action::Key(Key::Paste),
        ("Mouse", _, Some("Down")) => Action::Click,
        _ => Action::Other,
    };
    Some(Event { at, action })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_is_one_segment_with_its_events() {
        let log = r#"<LogFile><Subject>x</Subject><Project><Languages source="en" target="da" task="post-editing"/></Project>
            <Events><System Time="0" Value="START"/><Fix Time="5"/><Key Time="900" Type="insert" Value="j"/><System Time="4000" Value="STOP"/></Events>
            <SourceTextChar><CharPos Value="H"/><CharPos Value="i"/></SourceTextChar>
            <TargetTextChar><CharPos Value="H"/><CharPos Value="e"/></TargetTextChar><FinalText>Hej</FinalText></LogFile>"#;
        crate::testing::check("P07_P2.xml", log, &["Hi = Hej"]);
        let segment = crate::testing::read("P07_P2.xml", log).remove(0);
        assert_eq!(
            (segment.participant, segment.document),
            (Some("P07".into()), Some("2".into()))
        );
        assert_eq!(
            (segment.condition, segment.mt),
            (Some("pe".into()), Some("He".into()))
        );
        let actions: Vec<_> = segment.visits[0]
            .events
            .iter()
            .map(|it| it.action.clone())
            .collect();
        assert_eq!(
            actions,
            [Action::Start, Action::Key(Key::Letter), Action::Stop]
        );
    }
}

//! Logs of Translog-II (Carl 2012), and CASMACAT's exports in its format.
//!
//! A text is timed as a whole, so each log is one segment.

use std::time::Duration;

use postedit_core::{Action, Event, Key, Segment, Start, Visit, words};

use crate::ReadError;
use crate::action_log::is_typing;
use crate::inline::filled;
use crate::read::{Output, language};
use crate::session::{Session, apply_task};
use crate::xml::{Cursor, Element};

/// What a log shows of its task, besides its texts.
#[derive(Default)]
struct Setup {
    /// The `task` of `Languages`, which the TPR-DB asks for.
    task: Option<String>,
    /// Whether the log says what the target box began with, be that nothing.
    has_first_target: bool,
    is_source_hidden: bool,
}

pub(crate) fn read(xml: &mut Cursor, out: &mut Output) -> Result<(), ReadError> {
    let line = xml.line();
    let (mut segment, mut setup) = (Segment::default(), Setup::default());
    let mut events = Vec::new();
    while let Some(start) = xml.descendant()? {
        let name = start.local_name().into_inner().to_owned();
        let text = match &*name {
            "SourceTextUTF8" | "SourceTextChar" | "SourceText" => &mut segment.source,
            "TargetTextUTF8" | "TargetTextChar" | "TargetText" | "TranslationChar" => {
                &mut segment.mt
            }
            "FinalTextUTF8" | "FinalTextChar" | "FinalText" => &mut segment.target,
            "Subject" => {
                segment.participant = filled(xml.text()?.into()).map(|it| it.trim().into());
                continue;
            }
            "Languages" => {
                let languages = Element::from(start);
                let get =
                    |name, capitalised| languages.get(name).or_else(|| languages.get(capitalised));
                segment.source_lang = get("source", "Source").and_then(|it| language(&it));
                segment.target_lang = get("target", "Target").and_then(|it| language(&it));
                setup.task = get("task", "Task").map(|it| it.to_lowercase());
                continue;
            }
            "SourceField" => {
                let field = Element::from(start);
                setup.is_source_hidden = field.has("Height", "0") || field.has("Width", "0");
                continue;
            }
            "System" | "Key" | "Mouse" | "MouseUp" => {
                events.extend(event(&start.into()));
                continue;
            }
            _ => continue,
        };
        let found = plain_text(&xml.element(start)?);
        if !found.trim_start().starts_with("{\\rtf") {
            setup.has_first_target |= name.starts_with('T');
            if text.is_none() || name.ends_with("UTF8") {
                *text = filled(found).or(text.take());
            }
        }
    }
    if segment.source.is_none() {
        return Ok(());
    }
    segment.segment = Some("1".into());
    segment.document = Some(out.document());
    let file = out.file.clone();
    let session = Session::of_file(&file);
    if let Some(session) = session {
        segment.participant = Some(session.participant.into());
        segment.document = Some(session.text.into());
    }
    if !events.is_empty() {
        segment.visits = [Visit { events }].into();
    }
    let named = session.map(|it| it.task).filter(|it| !it.is_empty());
    settle_task(named, &setup, &mut segment);
    if segment.condition.is_none() && segment.provenance.start.is_none() {
        out.note("the log does not show that the target began empty, so it is not taken as translated from scratch");
    }
    out.add(segment, line)
}

/// A text is there whole, as the characters on the screen, or as CASMACAT's sentences.
fn plain_text(element: &Element) -> String {
    if element.name().ends_with("Char") {
        (element.all("CharPos").filter_map(|it| it.get("Value"))).collect()
    } else if element.child("Seg").is_some() {
        Vec::from_iter(element.all("Seg").map(Element::text)).join("\n")
    } else {
        element.text().into_owned()
    }
}

/// The task is the one in the file's name, or else in the log, or else the one that the log shows.
fn settle_task(named: Option<&str>, setup: &Setup, segment: &mut Segment) {
    let length = |text: &Option<String>| text.as_deref().map_or(0, words::count);
    // A heading or a prompt in the box is no draft.
    let began_filled = 10 * length(&segment.mt) > length(&segment.source);
    let stated = setup.task.as_deref().and_then(|task| {
        let stems = [
            ("transl", "T"),
            ("post", "P"),
            ("edit", "E"),
            ("cop", "C"),
            ("revis", "R"),
        ];
        let mut stems = stems.into_iter();
        stems.find_map(|(stem, letter)| task.starts_with(stem).then_some(letter))
    });
    match named.or(stated) {
        Some("T") if began_filled => segment.provenance.before_changes = segment.mt.take(),
        Some(task) if apply_task(task, segment) => {}
        Some(task) if began_filled => segment.condition = Some(task.into()),
        Some(_) => segment.start_from(Start::OtherTask),
        None if began_filled && setup.is_source_hidden => segment.start_from(Start::Monolingual),
        None if began_filled => segment.condition = Some("pe".into()),
        None if is_a_copy(segment) => segment.start_from(Start::Copying),
        None if setup.has_first_target || was_all_typed(segment) => {
            segment.condition = Some("ht".into())
        }
        None => {}
    }
    if segment.provenance.start == Some(Start::Revision) {
        segment.provenance.before_changes = segment.mt.take();
    }
}

/// Whether the two languages are one, or most of the final words are the source's.
fn is_a_copy(segment: &Segment) -> bool {
    let (source, target) = (segment.source.as_deref(), segment.target.as_deref());
    let known: std::collections::HashSet<_> =
        words::split(source.unwrap_or("")).into_iter().collect();
    let typed = words::split(target.unwrap_or(""));
    segment.source_lang.is_some() && segment.source_lang == segment.target_lang
        || 5 * typed.iter().filter(|it| known.contains(*it)).count() > 4 * typed.len()
}

/// Whether there was a key for each character of the final text.
fn was_all_typed(segment: &Segment) -> bool {
    let events = segment.visits.iter().flat_map(|visit| &visit.events);
    let keys = events.filter(|event| is_typing(&event.action)).count();
    segment
        .target
        .as_ref()
        .is_some_and(|target| keys >= target.trim().chars().count())
}

fn event(element: &Element) -> Option<Event> {
    let at = Duration::from_millis(element.get("Time")?.parse::<u32>().ok()?.into());
    let (kind, value) = (element.get("Type"), element.get("Value"));
    let action = match (element.name(), kind.as_deref(), value.as_deref()) {
        ("System", _, Some("START")) => Action::Start,
        ("System", _, Some("STOP")) => Action::Stop,
        ("Key", Some("IME"), Some(key)) => Action::Key(input_method_key(key)),
        ("Key", Some("insert"), Some(typed)) => Action::Key(Key::typing(typed.chars().next()?)),
        ("Key", Some("return"), _) => Action::Key(Key::White),
        ("Key", Some("delete"), _) => Action::Key(Key::Erase),
        ("Key", Some("navi"), _) => Action::Key(Key::Navigation),
        ("Key", Some("edit"), Some("[Ctrl+C]")) => Action::Key(Key::Copy),
        ("Key", Some("edit"), Some("[Ctrl+X]")) => Action::Key(Key::Cut),
        ("Key", Some("edit"), Some("[Ctrl+V]")) => Action::Key(Key::Paste),
        ("Mouse", _, Some("Down")) | ("MouseUp", ..) => Action::Click,
        _ => Action::Other,
    };
    Some(Event { at, action })
}

/// A key that went to an input method, which the log names as Windows Forms does: `[A]`, `[Back]`.
fn input_method_key(value: &str) -> Key {
    let name = value.trim_start_matches('[').trim_end_matches(']');
    match (name, &Vec::from_iter(name.chars())[..]) {
        ("Back" | "Delete", _) => Key::Erase,
        ("Space" | "Return" | "Enter" | "Tab", _) => Key::White,
        ("Left" | "Right" | "Up" | "Down" | "Home" | "End" | "Next" | "PageUp", _) => {
            Key::Navigation
        }
        (_, ['D', '0'..='9']) => Key::Digit,
        (_, [only]) => Key::typing(*only),
        _ => Key::Symbol,
    }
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

    /// The condition or else the origin of a log with these settings and this final text.
    fn task(name: &str, settings: &str, last: &str) -> String {
        let log = format!(
            "<LogFile><SourceTextUTF8>The cat sat</SourceTextUTF8>{settings}<FinalTextUTF8>{last}</FinalTextUTF8></LogFile>"
        );
        let segment = crate::testing::read(name, log).remove(0);
        let origin = segment.provenance.start.map_or("unknown", Start::name);
        segment.condition.map_or(origin.into(), |it| it.to_string())
    }

    #[test]
    fn the_task_is_named_or_stated_or_shown() {
        let (empty, filled) = (
            "<TargetTextUTF8> </TargetTextUTF8>",
            "<TargetTextUTF8>Kat sad</TargetTextUTF8>",
        );
        let hidden = format!(r#"{filled}<SourceField Width="900" Height="0"/>"#);
        let stated = format!(r#"{filled}<Languages source="en" target="da" task="revision"/>"#);
        for (name, settings, expected) in [
            ("P01_T1.xml", empty, "ht"),
            ("P01_T1.xml", filled, "unknown"),
            ("P01_E1.xml", filled, "monolingual-editing"),
            ("P01_C1.xml", empty, "copying"),
            ("P01_R1.xml", filled, "revision"),
            ("P01_A1.xml", empty, "other-task"),
            ("P01_PQ1.xml", filled, "PQ"),
            ("log.xml", empty, "ht"),
            ("log.xml", filled, "pe"),
            ("log.xml", &hidden, "monolingual-editing"),
            ("log.xml", &stated, "revision"),
            (
                "log.xml",
                r"<TargetText>{\rtf1 Kat sad}</TargetText>",
                "unknown",
            ),
        ] {
            assert_eq!(
                task(name, settings, "Katten sad"),
                expected,
                "{name} {settings}"
            );
        }
        assert_eq!(task("log.xml", empty, "The cat sat"), "copying");
    }

    #[test]
    fn casmacat_writes_sentences_and_an_input_method_has_keys() {
        let log = r#"<LogFile><Languages Source="en" Target="zh"/><SourceText><Seg>One.</Seg> <Seg>Two.</Seg></SourceText>
            <TargetText><Seg/><Seg/></TargetText><Events><Key Time="1" Type="IME" Value="[Y]"/><Key Time="2" Type="IME" Value="[Back]"/>
            <Key Time="3" Type="IME" Value="[D1]"/></Events><FinalText><Seg>一。</Seg> <Seg>二。</Seg></FinalText></LogFile>"#;
        crate::testing::check("a.xml", log, &["One.\nTwo. = 一。\n二。"]);
        let segment = crate::testing::read("a.xml", log).remove(0);
        assert_eq!(
            (segment.target_lang, segment.condition),
            ("zh".parse().ok(), Some("ht".into()))
        );
        let keys: Vec<_> = segment.visits[0]
            .events
            .iter()
            .map(|it| it.action.clone())
            .collect();
        assert_eq!(keys, [Key::Letter, Key::Erase, Key::Digit].map(Action::Key));
    }
}

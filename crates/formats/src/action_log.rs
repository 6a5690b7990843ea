//! The browser logs of Green, Heer and Manning (2013): a line for each sentence, on which events
//! such as `keydown 27763 id:id_txt k:13` are joined by `|`.
//!
//! They hold keys but not the changes to the text, so they cannot be replayed.

use std::time::Duration;

use postedit_core::{Action, Event, Key, Visit};

use crate::{Problem, ReadError};

/// The key codes of Ctrl, and of Command in the browsers of the time.
const COMMAND_KEYS: [u32; 4] = [17, 91, 93, 224];

/// A visit for each line.
pub fn visits(text: &str) -> Result<Vec<Visit>, ReadError> {
    let lines = (1..).zip(text.trim_end().lines());
    lines
        .map(|(line, events)| visit(events).ok_or(Problem::NotAnActionLog.at(line)))
        .collect()
}

fn visit(line: &str) -> Option<Visit> {
    let mut events: Vec<Event> = Vec::new();
    let (mut last_key, mut has_ended) = (0, false);
    for entry in line.split('|') {
        let mut fields = entry.split(' ');
        let name = fields.next()?;
        let at = Duration::from_millis(fields.next()?.parse::<u32>().ok()?.into());
        let field = |prefix: &str| fields.clone().find_map(|it| it.strip_prefix(prefix));
        let code = field("k:")
            .and_then(|it| it.parse::<u32>().ok())
            .unwrap_or(0);
        let word = field("id:src-tok-").and_then(|it| it.parse().ok());
        let action = match name {
            "start" => Some(Action::Start),
            "end" => Some(Action::Stop),
            "keydown" => special_key(std::mem::replace(&mut last_key, code), code).map(Action::Key),
            // Some browsers report a character for Backspace and for a shortcut too.
            "keypress"
                if events.last().is_some_and(|it| {
                    at.abs_diff(it.at) < Duration::from_millis(5) && is_special(&it.action)
                }) =>
            {
                None
            }
            "keypress" => char::from_u32(code)
                .filter(|&it| it == '\r' || !it.is_control())
                .map(|it| Action::Key(Key::typing(it))),
            "mouseover" => word.map(|it| Action::Hover(Some(it))),
            "mouseout" => word.map(|_: usize| Action::Hover(None)),
            "mousedown" => Some(Action::Click),
            "focus" | "blur" => Some(Action::Focus(name == "focus")),
            _ => None,
        };
        has_ended = name == "end";
        events.extend(action.map(|action| Event { at, action }));
    }
    has_ended.then_some(Visit { events })
}

/// The log has no key-up events, so a shortcut is a letter straight after Ctrl or Command.
fn special_key(before: u32, code: u32) -> Option<Key> {
    match (COMMAND_KEYS.contains(&before), code) {
        (_, 8 | 46) => Some(Key::Erase),
        (_, 33..=40) => Some(Key::Navigation),
        (true, 67) => Some(Key::Copy),
        (true, 86) => Some(Key::Paste),
        (true, 88) => Some(Key::Cut),
        (true, 89 | 90) => Some(Key::Undo),
        _ => None,
    }
}

fn is_special(action: &Action) -> bool {
    matches!(action, Action::Key(_)) && !is_typing(action)
}

/// Whether it is a key that types a character.
pub(crate) fn is_typing(action: &Action) -> bool {
    use Key::{Digit, Letter, Symbol, White};
    matches!(action, Action::Key(Letter | Digit | White | Symbol))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_count_once_and_words_are_hovered() {
        let log = "start 0 133|mouseover 5 id:src-tok-2 x:1 y:1 k:1|keydown 10 id:id_txt k:222|keypress 10 id:id_txt k:228|\
                   keydown 90 id:id_txt k:17|keydown 200 id:id_txt k:86|keypress 200 id:id_txt k:118|scroll 300|end 900\n";
        let actions: Vec<_> = visits(log)
            .unwrap()
            .remove(0)
            .events
            .into_iter()
            .map(|it| it.action)
            .collect();
        use Action::{Hover, Start, Stop};
        assert_eq!(
            actions,
            [
                Start,
                Hover(Some(2)),
                Action::Key(Key::Letter),
                Action::Key(Key::Paste),
                Stop
            ]
        );
    }

    #[test]
    fn a_line_that_is_cut_short_is_named() {
        assert_eq!(
            visits("start 0|end 5\nstart 0|keydown 3 k:8")
                .unwrap_err()
                .line,
            Some(2)
        );
    }
}

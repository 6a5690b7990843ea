//! What an editor records while someone works on a segment.

use std::ops::Range;
use std::time::Duration;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// One stay in a segment, from opening it to leaving it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Visit {
    /// What happened, in order.
    pub events: Vec<Event>,
}

/// One thing that happened during a visit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// The time since the visit began.
    pub at: Duration,
    /// What happened.
    pub action: Action,
}

/// The kinds of event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// The clock starts.
    Start,
    /// The clock stops.
    Stop,
    /// A key or shortcut was pressed.
    Key(Key),
    /// The box holds this text as the visit begins.
    Text(String),
    /// The text in the box changed.
    Edit(Edit),
    /// The pointer is now over this word of the source, counted from 0, or over none.
    Hover(Option<usize>),
    /// A mouse button was pressed.
    Click,
    /// The window gained or lost the user's attention.
    Focus(bool),
    /// Something that takes no part in effort, such as a rating.
    Other,
}

/// One change to the text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// The bytes that were replaced.
    pub range: Range<usize>,
    /// What replaced them.
    pub text: String,
    /// Whether it came without a key, as from dictation, autocorrection or a drop.
    pub keyless: bool,
}

/// The classes of key that DivEMT counts (Sarti et al. 2022, Table 9).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// A letter of any script.
    Letter,
    /// A digit.
    Digit,
    /// A space, tab or line break.
    White,
    /// Any other character.
    Symbol,
    /// An arrow, Home, End and the like.
    Navigation,
    /// Backspace or Delete.
    Erase,
    /// The copy shortcut.
    Copy,
    /// The cut shortcut.
    Cut,
    /// The paste shortcut.
    Paste,
    /// Undo or redo.
    Undo,
}

impl Key {
    /// Classes a character as PET does, by Java's `isDigit`, `isLetter` and `isWhitespace`.
    ///
    /// So a vowel mark or a no-break space is a symbol.
    pub fn typing(typed: char) -> Self {
        let category = CodePointMapData::<GeneralCategory>::new().get(typed);
        match typed {
            '\u{85}' | '\u{A0}' | '\u{2007}' | '\u{202F}' => Self::Symbol,
            '\u{1C}'..='\u{1F}' => Self::White,
            _ if typed.is_whitespace() => Self::White,
            _ if category == GeneralCategory::DecimalNumber => Self::Digit,
            _ if GeneralCategoryGroup::Letter.contains(category) => Self::Letter,
            _ => Self::Symbol,
        }
    }
}

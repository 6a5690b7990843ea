//! What an editor records while someone works on a segment.

use std::time::Duration;

/// One stay in a segment, from opening it to leaving it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Visit {
    /// What happened, in order.
    pub events: Vec<Event>,
}

/// One thing that happened during a visit.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// The time since the visit began.
    pub at: Duration,
    /// What happened.
    pub action: Action,
}

/// The kinds of event.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// The clock starts.
    Start,
    /// The clock stops.
    Stop,
    /// A key or shortcut was pressed.
    Key(Key),
    /// Something that takes no part in effort, such as a rating.
    Other,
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

//! The words that every part of postedit shares. This crate does no I/O.

mod effort;
mod event;
mod groups;
mod ids;
mod lang;
mod layout;
mod message;
pub mod names;
mod passwords;
mod provenance;
pub mod remedy;
pub mod script;
mod segment;
mod share;
pub mod typed;
mod unicode;
pub mod words;

pub use effort::{Effort, Measure};
pub use event::{Action, Edit, Event, Key, Visit};
pub use groups::{group_by, group_in_order};
pub use ids::{ConditionId, DocumentId, EngineId, ParticipantId, SegmentId, natural_order};
pub use lang::{Lang, UnknownLang};
pub use layout::{Layout, UnitSource, UnitTaken, UnreadColumn, role_in_words};
pub use message::{Explain, Message, Wording};
pub use passwords::without_passwords;
pub use provenance::{Provenance, Start, Tag, TagKind, Tags};
pub use segment::{Origin, Segment, Value};
pub use share::{BadShare, Share};
pub use unicode::{composed, folded_name, is_same_text, text_key};

//! The only SQL: studies, participants and their logs. This crate holds no rule of a study, and
//! treats settings, schedules and events as text.

mod credentials;
mod database;
mod logs;
mod participants;
mod studies;
mod uploads;

pub use credentials::Credential;
pub use database::{Store, StoreError};
pub use logs::{Activity, SessionRecord, StoredDraft};
pub use participants::{ParticipantRecord, Status};
pub use studies::StudyRecord;
pub use uploads::{Draft, Receipt, Upload};

//! The only SQL: studies, participants and their logs.

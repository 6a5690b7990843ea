//! Protocols for judging translations, and their scores. This crate does no I/O.
//!
//! Texts are drawn ([`draw`]) and dealt to raters as tasks ([`deal`]). Their answers, or the rows
//! of a spreadsheet, become [`Evidence`], and [`assess`] scores that.

mod agreement;
mod controls;
mod deal;
mod draw;
mod evidence;
mod form;
mod holistic;
mod levels;
mod mean;
mod profile;
mod protocol;
mod ranks;
mod results;
mod scores;

pub use agreement::{Agreement, Coefficient};
pub use controls::{CONTROL, nonsense};
pub use deal::{Deal, DealError, Pairs, Rater, Seat, Task, deal};
pub use draw::{Draw, DrawError, Texts, draw};
pub use evidence::{
    Author, Evidence, Judgement, MarkedError, Measure, Place, Span, Translation, Vote,
};
pub use form::{Answer, BadAnswer, Choice, Form, Question, Scale};
pub use holistic::{Band, Forecast, LimitedReview};
pub use mean::Mean;
pub use postedit_stats::agreement::Level;
pub use profile::{Margins, Profile, ProfileError, Severity};
pub use protocol::{Content, Protocol, Use};
pub use ranks::{MOST_ITEMS, Order, Ranked, Rankings, TooManyItems};
pub use results::{Results, assess};
pub use scores::{ErrorScores, SystemScores};

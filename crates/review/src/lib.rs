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

use std::collections::BTreeMap;
use std::hash::Hash;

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

/// The items that share each key, in the order of the keys.
fn groups<T, K: Ord + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> BTreeMap<K, Vec<T>> {
    let mut groups: foldhash::HashMap<_, Vec<_>> = Default::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_iter().collect()
}

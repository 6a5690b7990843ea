//! All of a participant's sessions, joined into their work on each segment.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use postedit_core::{Action, Event, Visit};

use crate::log::{Closing, Happening, Logged, SessionLog, Task};
use crate::replay::{Stay, Tally, replay, since};

/// An open page reports every few seconds, or every minute while it is hidden. A longer silence
/// means that the computer slept, and only this much of it counts.
const LONGEST_SILENCE: Duration = Duration::from_secs(150);

/// What a participant did on one segment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Work {
    /// Each stay in it.
    pub visits: Vec<Visit>,
    /// The last text that they typed or confirmed.
    pub text: Option<String>,
    /// Whether it was confirmed, or submitted by the idle timer.
    pub finished: bool,
    /// Whether it was the idle timer.
    pub timed_out: bool,
    /// Whether in some stay the changes did not add up to the text.
    pub replay_failed: bool,
    /// Whether two computers changed it without seeing each other's text.
    pub conflicting: bool,
    /// Input that keys do not account for.
    pub tally: Tally,
    /// Its place among the segments as they were first opened, from 1.
    pub order: usize,
}

/// A stay, and when it lasted by the server's clock, in milliseconds.
struct Timed {
    task: Task,
    stay: Stay,
    span: Range<f64>,
    /// The text at its start.
    first_text: String,
    /// When its text was last changed or submitted, if it was.
    written: Option<f64>,
}

/// Joins sessions, which are in the order in which the server granted them.
pub fn work(sessions: &[SessionLog]) -> BTreeMap<Task, Work> {
    let mut stays: Vec<_> = sessions.iter().map(stays).collect();
    yield_to_later_sessions(&mut stays);
    let mut stays: Vec<_> = stays.into_iter().flatten().collect();
    let mut all: BTreeMap<Task, Work> = BTreeMap::new();
    for Timed {
        task, stay, span, ..
    } in &mut stays
    {
        let order = all.len() + 1;
        let work = all.entry(*task).or_insert_with(|| Work {
            order,
            ..Work::default()
        });
        let at = since(span.start, span.end);
        stay.visit.events.push(Event {
            at,
            action: Action::Stop,
        });
        work.visits.push(std::mem::take(&mut stay.visit));
        work.tally += stay.tally;
        work.replay_failed |= stay.replay_failed;
        work.finished |= stay.closing.is_some_and(Closing::submits);
        work.timed_out |= stay.closing == Some(Closing::Idle);
    }
    choose_texts(stays, &mut all);
    all
}

/// The text that was written last counts, whichever computer it was on. A tab that only showed
/// an old text undoes nothing.
fn choose_texts(mut stays: Vec<Timed>, all: &mut BTreeMap<Task, Work>) {
    stays.retain(|timed| timed.written.is_some());
    let written = |timed: &Timed| timed.written.unwrap_or_default();
    stays.sort_by(|a, b| written(a).total_cmp(&written(b)));
    for timed in stays {
        let (work, text) = (all.entry(timed.task).or_default(), timed.stay.text);
        let is_unseen = |before: &String| *before != timed.first_text && *before != text;
        work.conflicting |= work.text.as_ref().is_some_and(is_unseen);
        work.text = Some(text);
    }
}

fn stays(session: &SessionLog) -> Vec<Timed> {
    let events = without_sleep(&session.events);
    let mut granted_at = None;
    let mut stays = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let (task, text, wall) = match &event.what {
            Happening::Hello { wall } => {
                granted_at = Some(*wall);
                continue;
            }
            Happening::Open { task, text, wall } => (*task, text, *wall),
            _ => continue,
        };
        let rest = &events[index + 1..];
        let end = rest
            .iter()
            .enumerate()
            .find_map(|(place, it)| match it.what {
                Happening::Close { .. } => Some(place + 1),
                Happening::Open { .. } => Some(place),
                _ => None,
            });
        let inside = &rest[..end.unwrap_or(rest.len())];
        let start = session.started_ms + wall - granted_at.unwrap_or(wall);
        let elapsed = |later: &Logged| (later.t - event.t).max(0.0);
        let length = inside.last().map_or(0.0, elapsed);
        let stay = replay(event.t, text, inside);
        let writes = |it: &&Logged| match it.what {
            Happening::Close { reason, .. } => reason.submits(),
            _ => matches!(it.what, Happening::Input { .. }),
        };
        let last_write = inside.iter().rfind(writes).map(|it| start + elapsed(it));
        stays.push(Timed {
            task,
            // A study of times alone knows that the text changed, but not when.
            written: match (stay.changed, stay.closing.is_some_and(Closing::submits)) {
                (false, false) => None,
                _ => last_write.or(Some(start)),
            },
            first_text: text.clone(),
            span: start..start + length,
            stay,
        });
    }
    stays
}

/// Moves events earlier by the time that the page was silent for too long. Some systems stop the
/// browser's clock during sleep, and for those there is nothing to do.
fn without_sleep(events: &[Logged]) -> Vec<Logged> {
    let longest = LONGEST_SILENCE.as_secs_f64() * 1000.0;
    let (mut slept, mut last) = (0.0, events.first().map_or(0.0, |it| it.t));
    let shift = |event: &Logged| {
        slept += (event.t - last - longest).max(0.0);
        last = event.t;
        Logged {
            t: event.t - slept,
            what: event.what.clone(),
        }
    };
    events.iter().map(shift).collect()
}

/// No time counts twice: a tab that has not yet heard that another took over has its clock
/// stopped where the other's runs. Its events stay.
fn yield_to_later_sessions(sessions: &mut [Vec<Timed>]) {
    let mut claimed: Vec<Range<f64>> = Vec::new();
    for stays in sessions.iter_mut().rev() {
        for Timed { span, .. } in stays.iter_mut() {
            let overlapping = claimed
                .iter()
                .filter(|it| it.start < span.end && span.start < it.end);
            let first = overlapping.map(|it| it.start).reduce(f64::min);
            span.end = first.map_or(span.end, |it| it.max(span.start));
        }
        claimed.extend(
            stays
                .iter()
                .map(|it| it.span.clone())
                .filter(|it| !it.is_empty()),
        );
    }
}

#[cfg(test)]
mod tests {
    use postedit_core::Segment;
    use serde_json::json;

    use super::*;

    /// A session granted at `started` seconds. Each step is its second, its kind and its text.
    fn session(started: f64, steps: &[(f64, &str, &str)]) -> SessionLog {
        let event = |&(second, kind, text): &(f64, &str, &str)| {
            let t = second * 1000.0;
            let (kind, reason) = match kind {
                "hello" | "open" | "beat" => (kind, "move"),
                reason => ("close", reason),
            };
            let json = json!({"t": t, "wall": 7e9 + t, "type": kind, "task": [0, 0], "text": text, "reason": reason});
            serde_json::from_value(json).unwrap()
        };
        SessionLog {
            started_ms: started * 1000.0,
            events: [(0.0, "hello", "")]
                .iter()
                .chain(steps)
                .map(event)
                .collect(),
        }
    }

    #[track_caller]
    fn check(sessions: &[SessionLog], seconds: f64, text: &str) {
        let work = work(sessions).remove(&(0, 0)).unwrap();
        let mut segment = Segment::default();
        crate::apply_visits(&mut segment, &work.visits);
        assert_eq!(
            (segment.seconds, work.text.as_deref()),
            (Some(seconds), Some(text))
        );
    }

    #[test]
    fn a_pause_stops_the_clock() {
        let steps = [
            (1.0, "open", ""),
            (5.0, "pause", "a"),
            (65.0, "open", "a"),
            (67.5, "confirm", "ab"),
        ];
        check(&[session(0.0, &steps)], 6.5, "ab");
    }

    #[test]
    fn a_page_that_vanished_counts_until_it_was_last_heard() {
        let crashed = session(0.0, &[(0.0, "open", ""), (5.0, "beat", "")]);
        check(
            &[
                crashed,
                session(600.0, &[(0.0, "open", ""), (3.0, "confirm", "a")]),
            ],
            8.0,
            "a",
        );
    }

    #[test]
    fn two_tabs_count_no_time_twice() {
        let first = session(0.0, &[(0.0, "open", ""), (14.0, "leave", "old")]);
        check(
            &[
                first,
                session(10.0, &[(0.0, "open", ""), (8.0, "confirm", "new")]),
            ],
            18.0,
            "new",
        );
    }

    #[test]
    fn a_tab_that_only_looked_undoes_nothing() {
        let offline = session(0.0, &[(0.0, "open", ""), (9.0, "confirm", "typed")]);
        check(
            &[
                offline,
                session(60.0, &[(0.0, "open", ""), (2.0, "leave", "")]),
            ],
            11.0,
            "typed",
        );
    }

    #[test]
    fn of_two_computers_the_later_text_counts_and_the_conflict_is_marked() {
        let offline = session(0.0, &[(0.0, "open", ""), (90.0, "confirm", "later")]);
        let sessions = [
            offline,
            session(60.0, &[(0.0, "open", ""), (9.0, "leave", "earlier")]),
        ];
        let work = work(&sessions).remove(&(0, 0)).unwrap();
        assert_eq!(
            (work.text.as_deref(), work.conflicting),
            (Some("later"), true)
        );
    }

    #[test]
    fn a_night_of_sleep_is_not_work_but_minutes_in_another_window_are() {
        let night = [
            (0.0, "open", ""),
            (5.0, "beat", ""),
            (30_000.0, "beat", ""),
            (30_002.0, "confirm", "a"),
        ];
        check(&[session(0.0, &night)], 157.0, "a");
        let research = [
            (0.0, "open", ""),
            (60.0, "beat", ""),
            (120.0, "beat", ""),
            (180.0, "confirm", "a"),
        ];
        check(&[session(0.0, &research)], 180.0, "a");
    }
}

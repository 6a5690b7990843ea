//! Time, keys and pauses from raw events, as DivEMT defines them (Sarti et al. 2022, Table 9).

use std::time::Duration;

use postedit_core::{Action, Event, Key, Measure, Segment, Visit};

/// The thresholds of DivEMT's two kinds of pause, each with its count and its length.
const PAUSES: [(Duration, Measure, Measure); 2] = [
    (
        Duration::from_millis(300),
        Measure::ShortPauses,
        Measure::ShortPauseMs,
    ),
    (
        Duration::from_millis(1000),
        Measure::LongPauses,
        Measure::LongPauseMs,
    ),
];

/// Replaces a segment's time and effort by what its events show.
///
/// An editor may be set to log no keys, or no clock. Then what it added up itself stays.
pub fn apply_visits(segment: &mut Segment, visits: &[Visit]) {
    if visits.is_empty() {
        return;
    }
    if let Some(time) = visits.iter().map(editing_time).sum::<Option<Duration>>() {
        segment.seconds = Some(milliseconds(time) / 1000.0);
    }
    segment.visits = visits.into();
    segment.overlapping_log = Some(visits.iter().any(overlaps));

    let effort = &mut segment.effort;
    let last_events = visits.iter().filter_map(|visit| visit.events.last());
    effort[Measure::LastEventMs] = Some(milliseconds(last_events.map(|event| event.at).sum()));
    effort[Measure::Visits] = Some(visits.len() as f64);

    let mut pressed = visits.iter().flat_map(keys).peekable();
    if pressed.peek().is_none() && effort[Measure::AllKeys].is_some_and(|keys| keys > 0.0) {
        return;
    }
    for (measure, _) in Measure::COLUMNS {
        if matches!(measure, Measure::AllKeys | Measure::Keys(_)) {
            effort[measure] = Some(0.0);
        }
    }
    pressed.for_each(|key| effort.add_keys(key, 1.0));
    for (threshold, count, length) in PAUSES {
        let gaps = || visits.iter().flat_map(|visit| pauses(visit, threshold));
        effort[count] = Some(gaps().count() as f64);
        effort[length] = Some(milliseconds(gaps().sum()));
    }
}

/// Gaps of at least `threshold` before a key, the first counted from the start of the visit.
///
/// Moving the cursor does not end a pause. Text that arrives without a key does.
pub fn pauses(visit: &Visit, threshold: Duration) -> impl Iterator<Item = Duration> {
    inputs(visit)
        .scan(Duration::ZERO, |last, at| {
            Some(at.saturating_sub(std::mem::replace(last, at)))
        })
        .filter(move |&gap| gap >= threshold)
}

/// When the participant did something to the text.
pub fn inputs(visit: &Visit) -> impl Iterator<Item = Duration> {
    let is_input = |event: &&Event| match &event.action {
        Action::Key(key) => *key != Key::Navigation,
        Action::Edit(edit) => edit.keyless,
        _ => false,
    };
    visit.events.iter().filter(is_input).map(|event| event.at)
}

fn keys(visit: &Visit) -> impl Iterator<Item = Key> {
    visit.events.iter().filter_map(|event| match event.action {
        Action::Key(key) => Some(key),
        _ => None,
    })
}

/// The time up to each stop of the clock, from the start or stop before it.
pub fn editing_time(visit: &Visit) -> Option<Duration> {
    let mut total = None;
    let mut since = Duration::ZERO;
    for event in &visit.events {
        if event.action == Action::Stop {
            *total.get_or_insert_default() += event.at.saturating_sub(since);
        }
        if matches!(event.action, Action::Start | Action::Stop) {
            since = event.at;
        }
    }
    total
}

/// A visit that starts twice went on recording while another segment was opened.
fn overlaps(visit: &Visit) -> bool {
    let starts = visit.events.iter().filter(|it| it.action == Action::Start);
    starts.count() > 1
}

fn milliseconds(time: Duration) -> f64 {
    time.as_millis() as f64
}

#[cfg(test)]
mod tests {
    use postedit_core::Action::{Other, Start, Stop};

    use super::*;

    const LETTER: Action = Action::Key(Key::Letter);
    const ARROW: Action = Action::Key(Key::Navigation);

    fn visit(events: &[(u64, Action)]) -> Visit {
        let event = |(at, action): &(u64, Action)| Event {
            at: Duration::from_millis(*at),
            action: action.clone(),
        };
        Visit {
            events: events.iter().map(event).collect(),
        }
    }

    fn measured(visits: &[Visit]) -> Segment {
        let mut segment = Segment::default();
        apply_visits(&mut segment, visits);
        segment
    }

    #[test]
    fn visits_add_up_and_rating_is_not_editing() {
        let segment = measured(&[
            visit(&[(0, Start), (500, LETTER), (2000, Stop), (9000, Other)]),
            visit(&[(0, Start), (100, ARROW), (1500, Stop), (1500, Stop)]),
        ]);
        assert_eq!(segment.seconds, Some(3.5));
        assert_eq!(segment.effort[Measure::LastEventMs], Some(10_500.0));
        assert_eq!(segment.effort[Measure::AllKeys], Some(2.0));
        assert_eq!(segment.effort[Measure::Keys(Key::Paste)], Some(0.0));
        assert_eq!(segment.overlapping_log, Some(false));
    }

    #[test]
    fn a_pause_runs_from_zero_and_through_cursor_moves() {
        let events = [
            (300, LETTER),
            (599, LETTER),
            (1000, ARROW),
            (1599, LETTER),
            (9000, Stop),
        ];
        let effort = measured(&[visit(&events)]).effort;
        assert_eq!(effort[Measure::ShortPauses], Some(2.0));
        assert_eq!(effort[Measure::ShortPauseMs], Some(1300.0));
        assert_eq!(effort[Measure::LongPauses], Some(1.0));
    }

    #[test]
    fn a_second_start_marks_an_overlapping_log() {
        let segment = measured(&[visit(&[(0, Start), (50, Start), (90, Stop)])]);
        assert_eq!(segment.overlapping_log, Some(true));
    }

    #[test]
    fn a_log_without_keys_keeps_the_editors_own_count() {
        let mut segment = Segment::default();
        segment.effort.add_keys(Key::Letter, 12.0);
        apply_visits(&mut segment, &[visit(&[(0, Start), (90, Stop)])]);
        assert_eq!(segment.effort[Measure::AllKeys], Some(12.0));
        assert_eq!(segment.effort[Measure::ShortPauses], None);
    }
}

use std::sync::Arc;

use postedit_core::{Measure, Origin, Segment};

use super::Repeats;
use crate::Reason;

fn row(file: &str, person: &str, segment: usize, seconds: f64) -> Segment {
    Segment {
        origin: Origin {
            file: file.into(),
            line: segment as u64 + 2,
        },
        layout: Some(Arc::default()),
        participant: Some(person.into()),
        document: Some("manual".into()),
        segment: Some(segment.to_string().as_str().into()),
        condition: Some("pe".into()),
        source: Some(format!("Sentence number {segment}")),
        seconds: Some(seconds),
        ..Segment::default()
    }
}

/// Twenty segments, whose times all differ.
fn job(file: &str, person: &str, first_seconds: f64) -> Vec<Segment> {
    let timed = |it: usize| row(file, person, it, first_seconds + it as f64);
    (0..20).map(timed).collect()
}

/// The rows that are left, their total time, and the reasons of those that were dropped.
fn settle(parts: &[Vec<Segment>]) -> Result<(usize, f64, Vec<Reason>), String> {
    let mut rows = parts.concat();
    let repeats = Repeats::settle(&mut rows).map_err(|it| it.to_string())?;
    let mut reasons = Vec::from_iter(repeats.dropped.iter().map(|it| it.1));
    reasons.dedup();
    Ok((
        rows.len(),
        rows.iter().flat_map(|it| it.seconds).sum(),
        reasons,
    ))
}

#[test]
fn a_segment_has_the_first_mt_the_last_text_and_all_the_time_and_keys() {
    let visit = |person, seconds, mt: &str, target: &str| {
        let mut visit = row("a", person, 0, seconds);
        (visit.mt, visit.target) = (Some(mt.into()), Some(target.into()));
        visit.effort[Measure::AllKeys] = Some(4.0);
        visit
    };
    let mut rows = vec![
        visit("René", 10.5, "raw", "better"),
        visit("RENE\u{301}", 2.0, "better", "best"),
    ];
    let repeats = Repeats::settle(&mut rows).unwrap();
    let [row] = rows.try_into().unwrap();
    assert_eq!(
        (row.seconds, row.effort[Measure::AllKeys]),
        (Some(12.5), Some(8.0))
    );
    assert_eq!(
        (row.mt.as_deref(), row.target.as_deref()),
        (Some("raw"), Some("best"))
    );
    assert_eq!((repeats.summed[0].visits, repeats.dropped.len()), (2, 0));
}

#[test]
fn equal_times_are_visits_only_as_often_as_chance_allows() {
    let (first, mut second) = (job("a", "ann", 30.0), job("a", "ann", 1.0));
    (second[0].seconds, second[0].origin.line) = (Some(30.0), 22);
    let total = 790.0 + 210.0 + 29.0;
    assert_eq!(settle(&[first.clone(), second]), Ok((20, total, vec![])));
    assert_eq!(
        settle(&[first.clone(), first]),
        Ok((20, 790.0, vec![Reason::Duplicate]))
    );
}

#[test]
fn a_later_export_of_a_log_adds_only_its_new_visits() {
    let parts = [
        job("a", "ann", 30.0),
        job("b", "ann", 30.0),
        job("b", "ann", 1.0),
    ];
    assert_eq!(settle(&parts), Ok((20, 1000.0, vec![Reason::Duplicate])));
}

#[test]
fn the_next_days_file_may_go_back_to_a_segment_but_a_corrected_table_is_refused() {
    let tuesday = vec![row("b", "ann", 3, 5.0), row("b", "ann", 20, 7.0)];
    assert_eq!(
        settle(&[job("a", "ann", 30.0), tuesday]),
        Ok((21, 802.0, vec![]))
    );
    let mut corrected = job("b", "ann", 30.0);
    corrected[4].seconds = Some(9.0);
    let message = settle(&[job("a", "ann", 30.0), corrected]).unwrap_err();
    assert!(
        message.starts_with("b, line 6") && message.contains("versions"),
        "{message}"
    );
}

#[test]
fn another_condition_another_source_and_a_tools_totals_are_no_visits() {
    let changes: [fn(&mut Segment); 4] = [
        |it| it.condition = Some("ht".into()),
        |it| it.source = Some("Another sentence".into()),
        |it| it.layout = None,
        |it| it.effort[Measure::Visits] = Some(2.0),
    ];
    for change in changes {
        let mut again = job("a", "ann", 1.0);
        again.iter_mut().for_each(change);
        assert_eq!(
            settle(&[job("a", "ann", 30.0), again]),
            Ok((40, 1000.0, vec![]))
        );
    }
}

#[test]
fn rows_that_may_be_about_other_texts_are_refused() {
    let refusal = |change: fn(&mut Segment)| {
        let mut parts = [job("a", "ann", 30.0), job("a", "ann", 1.0)];
        parts.iter_mut().flatten().for_each(change);
        settle(&parts).unwrap_err()
    };
    let two_languages = refusal(|it| it.mt = Some(format!("MT {:?}", it.seconds)));
    assert!(
        two_languages.contains("document or language"),
        "{two_languages}"
    );
    let two_documents = refusal(|it| (it.source, it.stated_words) = (None, it.seconds));
    assert!(
        two_documents.contains("document or language"),
        "{two_documents}"
    );
    assert!(refusal(|it| it.segment = None).contains("add a segment column"));
}

#[test]
fn the_same_times_under_another_name_are_a_copy() {
    let copied = Ok((40, 2580.0, vec![Reason::Copy]));
    let team = [job("a", "ann", 30.0), job("a", "bob", 80.0)].concat();
    for file in ["a", "b"] {
        assert_eq!(settle(&[job(file, "cara", 30.0), team.clone()]), copied);
    }
    let mut renamed = job("b", "bob", 80.0);
    (renamed.iter_mut()).for_each(|it| it.document = Some("manual v2".into()));
    assert_eq!(settle(&[team, renamed]), copied);
}

#[test]
fn a_few_equal_times_and_times_from_a_formula_are_no_copy() {
    let mut bob = job("b", "bob", 80.0);
    (0..6).for_each(|it| bob[it].seconds = Some(30.0 + it as f64));
    assert_eq!(settle(&[job("a", "ann", 30.0), bob]).unwrap().0, 40);
    let model = ["p1", "p2", "p3", "p4"].map(|it| job("a", it, 30.0));
    assert_eq!(settle(&model).unwrap().0, 80);
}

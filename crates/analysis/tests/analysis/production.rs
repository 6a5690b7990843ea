//! Groups, changes, the rate card and grids, against simulated agencies.

use postedit_analysis::plan::{Request, plan_hold_out};
use postedit_analysis::{
    AnalysisError, Caveat, Findings, Grid, GridLine, Options, Origin, Sums, Withheld, analyze,
};
use postedit_core::{Segment, Start, Value};

use crate::jobs::{Agency, month};
use crate::{caveats, scale};

fn small() -> Agency {
    Agency {
        months: 4,
        words_a_month: 10_000.0,
        people: 3,
        has_matches: true,
        has_texts: true,
        ..Agency::default()
    }
}

/// MT saves 35%, and from the fifth month on 2%.
fn with_a_fall() -> Agency {
    Agency {
        saving: 0.35,
        change: Some((4, 0.02)),
        ..Agency::default()
    }
}

fn report(agency: Agency, seed: u64, change: impl FnOnce(&mut Vec<Segment>)) -> Findings {
    let mut rows = agency.draw(seed).rows;
    change(&mut rows);
    analyze(&rows, &agency.options()).unwrap()
}

fn is_in(row: &Segment, months: std::ops::Range<usize>) -> bool {
    months
        .map(month)
        .any(|month| row.cell(&["date"]).unwrap().starts_with(&month))
}

fn is_mt(row: &Segment) -> bool {
    row.provenance.start == Some(Start::Mt)
}

fn periods(findings: &Findings) -> Vec<&str> {
    findings
        .production
        .changes
        .iter()
        .map(|change| change.period.as_str())
        .collect()
}

#[test]
fn the_ranges_hold_their_truth_and_steady_work_is_seldom_flagged() {
    let record = small().record(0..40);
    for coverage in [
        record.hold_out,
        record.savings,
        record.paces,
        record.matches,
        record.edits,
        record.grid,
    ] {
        assert!(coverage.1 >= 40 && coverage.share() >= 0.9, "{record:?}");
    }
    assert!(record.with_a_flag <= 4, "{record:?}");
}

#[test]
fn an_engine_that_falls_is_flagged_within_two_months() {
    let record = Agency {
        change: Some((4, 0.02)),
        ..Agency::default()
    }
    .record(0..6);
    assert_eq!(record.with_the_change, 6, "{record:?}");
}

#[test]
fn a_fall_lowers_the_discount_to_what_is_saved_now() {
    let agency = with_a_fall();
    let rows = agency.draw(1).rows;
    let unaware = analyze(
        &rows,
        &Options {
            over_time: None,
            ..agency.options()
        },
    )
    .unwrap();
    let aware = analyze(&rows, &agency.options()).unwrap();
    assert!(unaware.advice[0].discount >= Some(0.15));
    assert_eq!(aware.advice[0].discount, None);
    assert!(caveats(&aware).contains(&Caveat::SAVING_FELL));
    // Four fifths of the words have MT, which now saves next to nothing.
    let [then, now] = [unaware, aware].map(|it| it.production.grid.unwrap().overall.share_of_rate);
    assert!(then.unwrap().estimate < 0.85 && now.unwrap().estimate > 0.92);
}

#[test]
fn after_a_fall_an_offer_is_weighed_by_what_is_saved_now() {
    let agency = with_a_fall();
    let rows = agency.draw(1).rows;
    let mut options = agency.options();
    (options.terms.offer, options.terms.rate) = (Some("15%".parse().unwrap()), Some(0.1));
    let aware = analyze(&rows, &options).unwrap();
    options.over_time = None;
    let unaware = analyze(&rows, &options).unwrap();
    assert!(unaware.comparisons[0].earnings_change.unwrap().estimate > 0.0);
    for comparison in &aware.comparisons {
        // At the true saving of 2%, 15% off pays 0.85 / 0.98 of what an hour did.
        let (change, truth) = (comparison.earnings_change.unwrap(), 0.85 / 0.98 - 1.0);
        assert!(
            change.low < Some(truth) && change.estimate < 0.0,
            "{change:?}"
        );
        let last = aware.production.changes.last().unwrap().time_saved.unwrap();
        assert!(comparison.counter_offer.unwrap().discount <= last.after.max(0.0));
        assert!(comparison.break_even_discount.estimate <= last.after + 1e-9);
        let cost = comparison.cost.unwrap().translator;
        assert!(cost.low < Some(cost.estimate) && Some(cost.estimate) < cost.high);
    }
}

#[test]
fn slower_people_are_no_change() {
    let record = Agency {
        has_turnover: true,
        ..Agency::default()
    }
    .record(0..5);
    assert!(
        record.with_a_flag == 0 && record.paces.share() > 0.85,
        "{record:?}"
    );
}

#[test]
fn a_change_that_was_undone_is_flagged_at_both_ends() {
    let findings = report(Agency::default(), 2, |rows| {
        scale(rows, 1.5, |row| is_mt(row) && is_in(row, 2..4))
    });
    assert_eq!(periods(&findings), ["2027-03", "2027-05"]);
}

#[test]
fn one_clients_change_is_that_clients_alone() {
    let is_hit = |row: &Segment| {
        is_mt(row) && is_in(row, 3..6) && row.cell(&["client"]).unwrap() == "client1"
    };
    let findings = report(
        Agency {
            clients: 3,
            ..Agency::default()
        },
        3,
        |rows| scale(rows, 1.6, is_hit),
    );
    let [change] = &findings.production.changes[..] else {
        panic!("{:?}", findings.production.changes)
    };
    assert_eq!(
        (change.by.0[0].1.as_deref(), change.period.as_str()),
        (Some("client1"), "2027-04")
    );
    let shared = serde_json::to_string(&findings.shareable(false).production).unwrap();
    assert!(!shared.contains("client1") && shared.contains("Group 1"));
}

#[test]
fn a_new_engine_version_is_a_change_and_is_not_pooled_with_the_old() {
    let agency = Agency {
        clients: 3,
        change: Some((4, -0.1)),
        ..Agency::default()
    };
    let mut rows = agency.draw(5).rows;
    for row in &mut rows {
        let version = if is_in(row, 0..4) { "v1" } else { "v2" };
        row.other
            .push(("version".into(), Value::Text(version.into())));
    }
    let mut options = agency.options();
    options.by.push("version".into());
    let findings = analyze(&rows, &options).unwrap();
    assert_eq!(periods(&findings), ["2027-05"]);
    for group in &findings.production.groups {
        let is_new = group.by.0[1].1.as_deref() == Some("v2");
        let saves = group.time_saved.map(|saved| saved.estimate > 0.05);
        assert_ne!(saves, Some(is_new), "{group:?}");
    }
}

#[test]
fn naming_the_engines_version_hides_no_change() {
    let agency = Agency {
        words_a_month: 20_000.0,
        change: Some((4, 0.02)),
        ..Agency::default()
    };
    let mut flagged = [0, 0];
    for seed in 0..10 {
        let (mut rows, mut options) = (agency.draw(seed).rows, agency.options());
        for row in &mut rows {
            let version = if is_in(row, 0..4) { "v1" } else { "v2" };
            row.other
                .push(("engine_version".into(), Value::Text(version.into())));
        }
        for count in &mut flagged {
            *count += usize::from(!periods(&analyze(&rows, &options).unwrap()).is_empty());
            options.by = vec!["engine_version".into()];
        }
    }
    assert!(
        flagged[0] >= 5 && flagged[1] + 1 >= flagged[0],
        "{flagged:?}"
    );
}

#[test]
fn a_match_in_a_second_file_of_its_job_counts_once() {
    let mut rows = small().draw(1).rows;
    for row in &mut rows {
        row.source = Some(format!("Sentence {:?} of {:?}", row.segment, row.document));
    }
    let card = |rows: &[Segment]| {
        analyze(rows, &small().options())
            .unwrap()
            .production
            .rate_card
    };
    let words = |rows: &[Segment]| Vec::from_iter(card(rows).iter().map(|line| line.source_words));
    assert_eq!(words(&[&rows[..], &rows[..200]].concat()), words(&rows));
}

#[test]
fn work_from_scratch_that_names_no_engine_is_each_engines_baseline() {
    let agency = Agency {
        months: 4,
        change: Some((2, -0.2)),
        ..Agency::default()
    };
    let mut rows = agency.draw(4).rows;
    for row in rows.iter_mut().filter(|row| is_mt(row)) {
        row.engine = Some(if is_in(row, 0..2) { "v1" } else { "v2" }.into());
    }
    let options = Options {
        by: vec!["Engine".into()],
        over_time: None,
        ..agency.options()
    };
    let groups = analyze(&rows, &options).unwrap().production.groups;
    let saved = Vec::from_iter(
        groups
            .iter()
            .filter_map(|group| Some((group.by.0[0].1.as_deref()?, group.time_saved?.estimate))),
    );
    assert!(
        matches!(saved[..], [("v1", 0.12..0.32), ("v2", -0.32..-0.08)]),
        "{saved:?}"
    );
}

#[test]
fn dates_that_read_two_ways_are_refused_and_others_are_cut_into_months() {
    let with_dates = |spell: fn(usize) -> String| {
        let mut rows = small().draw(5).rows;
        for row in &mut rows {
            let index = (0..4).find(|&index| is_in(row, index..index + 1)).unwrap();
            row.other[1].1 = Value::Text(spell(index));
        }
        analyze(&rows, &small().options()).map(|findings| findings.production.periods)
    };
    let months = Ok(Vec::from_iter((0..4).map(month)));
    assert_eq!(
        with_dates(|index| format!("01.0{}.2027", index + 1)),
        months
    );
    assert_eq!(
        with_dates(|index| format!("{}/{}/2027 9:00", index + 1, 10 + index)),
        months
    );
    assert!(matches!(
        with_dates(|index| format!("01/0{}/2027", index + 1)),
        Err(AnalysisError::AmbiguousDate { .. })
    ));
    assert!(matches!(
        with_dates(|index| ["2027-01-05", "2027-02-05", "2027-03-05", "soon"][index].into()),
        Err(AnalysisError::NotADate { .. })
    ));
    let quarters = ["Q3 2026", "Q4 2026", "Q1 2027", "Q2 2027"];
    assert_eq!(
        with_dates(|index| ["Q3 2026", "Q4 2026", "Q1 2027", "Q2 2027"][index].into()).unwrap(),
        quarters
    );
}

#[test]
fn paid_by_the_card_an_hour_pays_what_it_does_from_scratch() {
    let agency = Agency {
        people: 1,
        ..small()
    };
    let findings = report(agency, 6, |_| ());
    let card = &findings.production.rate_card;
    for line in card {
        // With one translator, nothing needs adjusting.
        let time = line.seconds_per_word / card[0].seconds_per_word;
        assert!(
            (line.share_of_rate.estimate - time).abs() < 1e-6,
            "{line:?}"
        );
        assert_eq!(
            line.randomised,
            line.origin != Origin::Tm && line.band.is_none()
        );
    }
    assert_eq!(card.len(), 9);
}

#[test]
fn the_card_is_the_same_in_any_order_of_rows() {
    assert_eq!(
        report(small(), 7, |_| ()).production,
        report(small(), 7, |rows| rows.reverse()).production
    );
}

#[test]
fn mt_that_was_not_withheld_at_random_is_measured_and_paid_in_full() {
    let options = Options {
        is_randomised: false,
        ..small().options()
    };
    let production = analyze(
        &Agency {
            saving: 0.5,
            ..small()
        }
        .draw(8)
        .rows,
        &options,
    )
    .unwrap()
    .production;
    for line in production
        .rate_card
        .iter()
        .filter(|line| line.origin == Origin::Mt)
    {
        assert!(
            line.share_of_rate.estimate < 1.0 && line.pay == 1.0 && !line.randomised,
            "{line:?}"
        );
    }
    assert_eq!(
        production.grid.unwrap().withheld,
        Some(Withheld::NotRandomised)
    );
}

#[test]
fn a_saving_that_moves_to_the_reviser_is_none() {
    let agency = Agency {
        months: 2,
        people: 1,
        saving: 0.3,
        ..Agency::default()
    };
    let revised = |after_mt: f64| {
        report(agency, 9, |rows| {
            for row in rows {
                let seconds = row.stated_words.unwrap() * if is_mt(row) { after_mt } else { 1.5 };
                row.other
                    .push((Segment::REVISION_SECONDS.into(), Value::Number(seconds)));
            }
        })
    };
    let unrevised = report(agency, 9, |_| ());
    let saved = unrevised.production.rate_card[0].seconds_per_word
        * unrevised.comparisons[0].time_saved.estimate;
    let (unchanged, moved) = (revised(1.5), revised(1.5 + saved));
    assert_eq!(unchanged.advice[0].discount, unrevised.advice[0].discount);
    assert!(unchanged.advice[0].discount >= Some(0.1));
    assert_eq!(moved.advice[0].discount, None);
    let total = moved.production.rate_card[1]
        .revision
        .unwrap()
        .total_share
        .unwrap();
    assert!(total.low < Some(1.0) && total.high > Some(1.0), "{total:?}");
}

#[test]
fn a_grid_works_against_a_stated_speed_and_by_how_much_was_changed() {
    let line = |band, pay| GridLine {
        origin: Origin::Mt,
        band,
        pay,
    };
    let grid = Grid(vec![line(None, 0.8), line(Some((100.0, 100.0)), 0.2)]);
    let rows = Agency {
        hold_out: 0.0,
        people: 1,
        has_matches: false,
        ..small()
    }
    .draw(10)
    .rows;
    let options = Options {
        baseline: Some(600.0),
        grid: Some(grid),
        ..Options::default()
    };
    let pay = analyze(&rows, &options)
        .unwrap()
        .production
        .grid
        .unwrap()
        .overall;
    let paid: f64 = rows
        .iter()
        .map(|row| row.stated_words.unwrap() * if row.mt == row.target { 0.2 } else { 0.8 })
        .sum();
    let hours = rows.iter().map(|row| row.seconds.unwrap()).sum::<f64>() / 3600.0;
    assert!(
        (pay.earnings_change.unwrap().estimate - (paid / hours / 600.0 - 1.0)).abs() < 1e-9,
        "{pay:?}"
    );
}

#[test]
fn a_large_team_is_not_asked_whether_it_is_one_person() {
    let asks = |people| {
        caveats(&report(
            Agency {
                people,
                months: 1,
                ..Agency::default()
            },
            11,
            |_| (),
        ))
        .contains(&"several-names")
    };
    assert!(asks(2) && !asks(42));
}

#[test]
fn a_planned_hold_out_has_about_its_power() {
    let plan = plan_hold_out(&Request::default(), 0.2).unwrap();
    let record = Agency {
        months: 1,
        words_a_month: plan.words,
        people: 1,
        saving: 0.2,
        ..Agency::default()
    }
    .record(0..80);
    assert!(
        (56..=76).contains(&record.with_a_verdict),
        "{plan:?} {record:?}"
    );
}

#[test]
fn adding_up_a_long_table_changes_no_saving_and_no_price() {
    let agency = Agency {
        words_a_month: 400_000.0,
        clients: 2,
        has_matches: true,
        ..Agency::default()
    };
    let mut rows = agency.draw(12).rows;
    for (index, row) in rows.iter_mut().enumerate().step_by(997) {
        row.seconds = Some([0.0, 0.1, 1700.0, 9000.0][index % 4]);
    }
    let options = agency.options();
    let mut sums = Sums::new(&options);
    assert!(
        rows.iter()
            .chain(&rows[..5])
            .all(|row| sums.add(row.clone()))
    );
    let (summed_rows, table) = sums.finish().unwrap();
    assert!(summed_rows.len() * 20 < rows.len() && table.repeats.dropped[0].0.rows() == 5);
    let (mut summed, single) = (
        analyze(&summed_rows, &options).unwrap(),
        analyze(&rows, &options).unwrap(),
    );
    table.record(&mut summed);
    assert_eq!(
        (&summed.data_hash, summed.rows, &summed.advice),
        (&single.data_hash, single.rows, &single.advice)
    );
    let figures = |findings: &Findings| {
        let production = &findings.production;
        let savings = findings
            .comparisons
            .iter()
            .map(|comparison| comparison.time_saved);
        let groups = production
            .groups
            .iter()
            .flat_map(|group| [Some(group.seconds_per_word), group.time_saved])
            .flatten();
        Vec::from_iter(
            savings
                .chain(groups)
                .chain(production.rate_card.iter().map(|line| line.share_of_rate)),
        )
    };
    assert_eq!(figures(&summed).len(), figures(&single).len());
    for (summed, single) in figures(&summed).into_iter().zip(figures(&single)) {
        assert!(
            (summed.estimate - single.estimate).abs() < 1e-4,
            "{summed:?} {single:?}"
        );
        assert!(
            (summed.low.unwrap() - single.low.unwrap()).abs() < 0.02,
            "{summed:?} {single:?}"
        );
    }

    let mut visited = Sums::new(&options);
    assert!(
        visited.add(rows[1].clone())
            && !visited.add(Segment {
                seconds: Some(3.0),
                ..rows[1].clone()
            })
    );
}

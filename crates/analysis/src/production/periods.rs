//! Cuts a column into periods: dates into months, and anything else into its values, in order.

use std::borrow::Cow;

use jiff::civil::Date;
use postedit_core::{SegmentId, group_in_order};

use crate::dataset::Row;
use crate::names::{Names, ranks};
use crate::{AnalysisError, dates};

/// The period of each cell, and the periods' names from the earliest.
pub(super) fn of(
    cells: &[Option<Cow<str>>],
    rows: &[Row],
    column: &str,
) -> Result<(Vec<Option<usize>>, Vec<String>), AnalysisError> {
    let text = |row: usize| cells[row].as_deref().unwrap_or_default();
    let filled = (0..cells.len()).filter(|&row| cells[row].is_some());
    let days = group_in_order(filled, |&row| dates::day_of(text(row)));
    let texts = Vec::from_iter(days.iter().map(|rows| text(rows[0])));
    let readings = [true, false]
        .map(|day_first| Vec::from_iter(texts.iter().map(|text| dates::read(text, day_first))));
    let count = |dates: &[Option<Date>]| dates.iter().flatten().count();
    let best = usize::from(count(&readings[1]) > count(&readings[0]));
    let (best, other) = (&readings[best], &readings[1 - best]);
    let origin = |row: usize| rows[row].segment.origin.clone();

    let (numbers, names) = if 2 * count(best) < texts.len() {
        labels(&texts)
    } else if let Some(day) = best.iter().position(Option::is_none) {
        return Err(AnalysisError::NotADate {
            origin: origin(days[day][0]),
            column: column.into(),
            value: texts[day].into(),
        });
    } else if let Some(row) = (ambiguous(&readings, &texts).map(|day| days[day][0]))
        .or_else(|| in_another_order(&days, rows, &texts, [best, other]))
    {
        return Err(AnalysisError::AmbiguousDate {
            origin: origin(row),
            column: column.into(),
            value: dates::day_of(text(row)).into(),
        });
    } else {
        let month = |date: &Date| format!("{:04}-{:02}", date.year(), date.month());
        ranks(&Vec::from_iter(best.iter().flatten().map(month)))
    };
    let mut periods = vec![None; cells.len()];
    for (rows, number) in days.iter().zip(numbers) {
        rows.iter().for_each(|&row| periods[row] = Some(number));
    }
    Ok((periods, names))
}

/// A cell whose month depends on the reading, if both readings fit all cells. With full stops the day comes first.
fn ambiguous([day_first, month_first]: &[Vec<Option<Date>>; 2], texts: &[&str]) -> Option<usize> {
    let both_fit = day_first.iter().chain(month_first).all(Option::is_some);
    let differs = |&day: &usize| {
        day_first[day] != month_first[day] && !dates::day_of(texts[day]).contains('.')
    };
    (0..texts.len()).find(differs).filter(|_| both_fit)
}

/// A row of a file whose own dates fit both orders, and fall into fewer months in the one that the other files rule out.
fn in_another_order(
    days: &[Vec<usize>],
    rows: &[Row],
    texts: &[&str],
    readings: [&[Option<Date>]; 2],
) -> Option<usize> {
    let cells = days
        .iter()
        .enumerate()
        .flat_map(|(day, own)| own.iter().map(move |&row| (day, row)));
    let files = group_in_order(cells, |&(_, row)| &rows[row].segment.origin.file);
    files.into_iter().find_map(|cells| {
        let [taken, other] = readings.map(|dates| {
            let months = cells
                .iter()
                .map(|&(day, _)| Some(dates[day]?.first_of_month()));
            Some(months.collect::<Option<foldhash::HashSet<_>>>()?.len())
        });
        let (day, row) = cells[0];
        (other? < taken? && !dates::day_of(texts[day]).contains('.')).then_some(row)
    })
}

/// Such as weeks, quarters or versions: by any year in them, then by any month, then in natural order.
fn labels(texts: &[&str]) -> (Vec<usize>, Vec<String>) {
    let names = Names::new(texts.iter().copied());
    let place = |text: &&str| {
        let name = names.usual_spelling(text);
        let year = name
            .split(|sign: char| !sign.is_ascii_digit())
            .find(|run| run.len() == 4 && run.starts_with("20"));
        let month = dates::month_named(&name.to_lowercase());
        (year, month, SegmentId::from(name))
    };
    let (numbers, places) = ranks(&Vec::from_iter(texts.iter().map(place)));
    (
        numbers,
        places.iter().map(|(.., name)| name.to_string()).collect(),
    )
}

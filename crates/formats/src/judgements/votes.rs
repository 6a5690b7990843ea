//! Tables of comparisons: a row for each judgement, or for each pair with its counts.

use foldhash::HashSet;
use postedit_core::names::is_same_name;
use postedit_review::{Author, Choice, Vote};

use super::{Column, JudgementSheet, Problem, Reader, Row, SheetError};

/// What people write for each choice.
const CHOICES: [(Choice, &[&str]); 3] = [
    (Choice::First, &["a", "1", "first", "left", "a_wins"]),
    (Choice::Second, &["b", "2", "second", "right", "b_wins"]),
    (
        Choice::Equal,
        &[
            "tie", "equal", "=", "0", "3", "same", "draw", "ties", "tied",
        ],
    ),
];

/// The choice in a row's `winner`, which may also be one of `names`.
pub(super) fn choice(row: Row, names: &[&str]) -> Result<Option<Choice>, SheetError> {
    let Some(cell) = row.name(Column::Winner) else {
        return Ok(None);
    };
    let named = |is_it: fn(&str, &str) -> bool| {
        let side = names.iter().position(|name| is_it(name, cell))?;
        Some(CHOICES[side].0)
    };
    let found = named(|a, b| a == b)
        .or_else(|| side(cell))
        .or_else(|| named(is_same_name));
    found
        .map(Some)
        .ok_or_else(|| row.bad_cell(Column::Winner, "a, b or tie"))
}

fn side(cell: &str) -> Option<Choice> {
    let is_written = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(cell));
    CHOICES.iter().find(|it| is_written(it.1)).map(|it| it.0)
}

/// Whether winners such as `A` mean a side, where systems have such names too. All rows decide.
fn names_sides(sheet: &JudgementSheet) -> Result<bool, SheetError> {
    let (mut unclear, mut by_side, mut by_name) = (None, false, false);
    for row in sheet.rows() {
        let Some(cell) = row.name(Column::Winner) else {
            continue;
        };
        let named = [Column::A, Column::B]
            .iter()
            .position(|&it| row.name(it) == Some(cell));
        match (named.map(|it| CHOICES[it].0), side(cell)) {
            (None, Some(Choice::First | Choice::Second)) => by_side = true,
            (Some(_), None) => by_name = true,
            (Some(named), Some(side)) if named != side => {
                unclear.get_or_insert_with(|| row.error(Problem::NameOrSide(cell.into())));
            }
            _ => {}
        }
    }
    match unclear {
        Some(error) if by_side == by_name => Err(error),
        unclear => Ok(unclear.is_some() && by_side),
    }
}

impl Reader<'_> {
    /// Gives the number of rows that held something.
    pub(super) fn add_votes(&mut self, sheet: &JudgementSheet) -> Result<usize, SheetError> {
        let sides = match sheet.has(Column::Loser) {
            true => [Column::Winner, Column::Loser],
            false => [Column::A, Column::B],
        };
        let has_counts = sheet.has(Column::AWins) || sheet.has(Column::BWins);
        let outcome = match sheet.has(Column::ARank) {
            _ if has_counts => [Column::AWins, Column::BWins],
            true => [Column::ARank, Column::BRank],
            false => [Column::Winner; 2],
        };
        sides
            .into_iter()
            .chain(outcome)
            .try_for_each(|it| sheet.require(it))?;
        let by_side = sides[0] == Column::A && outcome[0] == Column::Winner && names_sides(sheet)?;
        let (before, mut mirrored) = (self.evidence.votes.len(), HashSet::default());
        for row in sheet.rows() {
            let names = [row.required(sides[0])?, row.required(sides[1])?];
            let Some((wins, ties)) = result(row, if by_side { &[] } else { &names }, outcome[0])?
            else {
                continue;
            };
            let pair =
                [(0, Column::AParticipant), (1, Column::BParticipant)].map(|(side, translator)| {
                    self.names
                        .author(Author::named(names[side], row.name(translator)))
                });
            if pair[0] == pair[1] {
                return Err(row.error(Problem::SamePair(names[0].into())));
            }
            let rater = row.name(Column::Rater).map(|it| self.names.usual(it));
            let vote = Vote {
                rater,
                place: row.place()?,
                pair,
                wins,
                ties,
            };
            // Without a rater and a sentence, like rows are different people's votes.
            let is_named = vote.rater.is_some() && vote.place.segment.is_some();
            if (has_counts || is_named) && vote.nonsense().is_none() {
                let mut key = (vote.rater.clone(), vote.place.clone(), vote.pair.clone());
                key.2.sort();
                // Counts from several files add up.
                let first = self.voted.get(&key);
                if let Some((first, index)) =
                    first.filter(|it| is_named || *it.0.file == *sheet.file)
                {
                    let earlier = &self.evidence.votes[*index];
                    let is_turned =
                        has_counts && earlier.pair != vote.pair && *first.file == *sheet.file;
                    if !is_turned || !mirrored.insert(*index) {
                        return Err(row.error(Problem::Duplicate(first.clone())));
                    } else if (earlier.wins, earlier.ties) != ([wins[1], wins[0]], ties) {
                        return Err(row.error(Problem::NotMirrored(first.clone())));
                    }
                    continue;
                }
                self.voted
                    .insert(key, (row.origin(), self.evidence.votes.len()));
            }
            self.evidence.votes.push(vote);
        }
        if !mirrored.is_empty() {
            let count = mirrored.len();
            let note = format!("pairs that are listed both ways round count once ({count})");
            self.note(sheet, &note);
        }
        Ok(self.evidence.votes.len() - before + mirrored.len())
    }
}

/// The wins of each side and the ties, unless the row has no result.
fn result(
    row: Row,
    names: &[&str],
    outcome: Column,
) -> Result<Option<([u32; 2], u32)>, SheetError> {
    let choice = match outcome {
        Column::AWins => {
            // A blank is none, but a count that is said to be missing is not.
            let count = |column| match (row.count(column)?, row.text(column)) {
                (None, Some(text)) if text.contains(char::is_alphabetic) => {
                    Err(row.bad_cell(column, "a count"))
                }
                (count, _) => Ok(count.unwrap_or(0)),
            };
            let wins = [count(Column::AWins)?, count(Column::BWins)?];
            return Ok(Some((wins, count(Column::Ties)?)));
        }
        Column::ARank => row
            .count(Column::ARank)?
            .zip(row.count(Column::BRank)?)
            .map(|(a, b)| match a.cmp(&b) {
                std::cmp::Ordering::Less => Choice::First,
                std::cmp::Ordering::Greater => Choice::Second,
                std::cmp::Ordering::Equal => Choice::Equal,
            }),
        _ => choice(row, names)?,
    };
    Ok(choice.map(|it| match it {
        Choice::First => ([1, 0], 0),
        Choice::Second => ([0, 1], 0),
        Choice::Equal => ([0, 0], 1),
    }))
}

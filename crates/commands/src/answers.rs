//! Reads questionnaires that were asked elsewhere: a row for each participant, a column for each question.

use std::collections::HashMap;

use postedit_analysis::{Answer, Person, SPEEDS};
use postedit_core::{Message, Segment, folded_name, group_by};
use postedit_files::{Input, InputError, Reading};
use postedit_formats::Encoding;
use postedit_formats::table::{PlainTable, Role};

/// What DivEMT's questionnaire calls the two [`SPEEDS`].
const DIVEMT_SPEEDS: [&str; 2] = ["mt_rank_speed_pe", "mt_rank_speed_ht"];

/// An answer that is longer is a comment, and not a choice.
const LONGEST_CHOICE: usize = 80;

/// Why a table of answers cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum AnswersError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{file}: no column says who answered; call one of these \"participant\": {found}")]
    NoParticipant { file: String, found: String },
    #[error("{file}, lines {first} and {line}: {who} has answered twice; keep one of the lines")]
    Repeated {
        file: String,
        first: u64,
        line: u64,
        who: String,
    },
    #[error(
        "{file}: nobody in it is in the timed work; write the participants as they are there, such as {example}"
    )]
    NoMatch { file: String, example: String },
    #[error(
        "{file}, line {line}: {column} holds numbers, but here it is {cell:?}; correct it or leave it empty"
    )]
    NotANumber {
        file: String,
        line: u64,
        column: String,
        cell: String,
    },
}

/// Adds a table's answers to `people`, in place of any earlier ones to the same questions.
pub(crate) fn add(
    people: &mut Vec<Person>,
    input: &Input,
    segments: &[Segment],
    encoding: Option<&'static Encoding>,
) -> Result<Reading, AnswersError> {
    let file = input.to_string();
    let headers = ["participant", "subject_id", "translator"];
    let table = PlainTable::read(input.open()?, &file, &headers, encoding, None)
        .map_err(|cause| input.unreadable(cause))?;
    let role = |header: &str| header.trim().parse::<Role>().ok();
    let named = table.columns_named("participant").first().copied();
    let Some(key) =
        named.or_else(|| (table.header()).position(|name| role(name) == Some(Role::Participant)))
    else {
        let found = Vec::from_iter(table.header()).join(", ");
        return Err(AnswersError::NoParticipant { file, found });
    };

    let workers = group_by(segments.iter().flat_map(|row| &row.participant), |&who| who);
    let workers = HashMap::<_, _>::from_iter(
        workers
            .into_keys()
            .map(|who| (folded_name(who.as_str()), who)),
    );
    let (mut rows, mut seen, mut strangers) = (Vec::new(), HashMap::new(), Vec::new());
    for row in 0..table.rows() {
        let who = table.text(row, key).trim();
        let Some(&participant) = workers.get(&folded_name(who)) else {
            strangers.push(table.line(row).to_string());
            continue;
        };
        if let Some(first) = seen.insert(participant, table.line(row)) {
            let (line, who) = (table.line(row), who.into());
            return Err(AnswersError::Repeated {
                file,
                first,
                line,
                who,
            });
        }
        rows.push((row, participant));
    }
    if rows.is_empty() {
        let example = workers
            .values()
            .min()
            .map_or("P01".into(), ToString::to_string);
        return Err(AnswersError::NoMatch { file, example });
    }

    let ids = Vec::from_iter(table.header().map(question_id));
    // A table does not say when it was filled in, but the speeds can only be rated afterwards.
    let has_speeds = SPEEDS.iter().all(|speed| ids.iter().any(|id| id == speed));
    let mut comments = Vec::new();
    for (column, id) in ids.iter().enumerate() {
        if column == key || id.is_empty() || role(id) == Some(Role::TargetLang) {
            continue;
        }
        let cells = Vec::from_iter(rows.iter().map(|&(row, _)| table.text(row, column).trim()));
        let numbers = Vec::from_iter(rows.iter().map(|&(row, _)| table.number(row, column)));
        let count = numbers
            .iter()
            .filter(|number| matches!(number, Ok(Some(_))))
            .count();
        let others = Vec::from_iter(numbers.iter().filter_map(|number| number.err()));
        let is_a_scale = count > others.len() && !others.iter().any(|cell| is_open_ended(cell));
        if !is_a_scale && !are_choices(&cells) {
            comments.extend(
                cells
                    .iter()
                    .any(|cell| !cell.is_empty())
                    .then_some(id.as_str()),
            );
            continue;
        }
        for ((&(row, participant), cell), number) in rows.iter().zip(cells).zip(numbers) {
            let on_a_scale = match number {
                _ if cell.is_empty() => continue,
                _ if !is_a_scale => None,
                Ok(None) => continue,
                Ok(number) => number,
                Err(_) => {
                    let (line, column, cell) =
                        (table.line(row), id.clone(), cell.chars().take(40).collect());
                    return Err(AnswersError::NotANumber {
                        file,
                        line,
                        column,
                        cell,
                    });
                }
            };
            let person = match people
                .iter()
                .position(|person| person.participant == *participant)
            {
                Some(place) => &mut people[place],
                None => people.push_mut(Person {
                    participant: participant.clone(),
                    answers: Vec::new(),
                    notes: Vec::new(),
                }),
            };
            person.answers.retain(|answer| answer.id != *id);
            person.answers.push(Answer {
                id: id.clone(),
                is_after: has_speeds && is_a_scale,
                text: cell.into(),
                on_a_scale,
                is_free_text: false,
            });
        }
    }

    let notes = [
        (!comments.is_empty()).then(|| {
            format!(
                "these columns hold free text, and are not used: {}",
                comments.join(", ")
            )
        }),
        (!strangers.is_empty()).then(|| {
            format!(
                "these lines are of nobody in the timed work, and are not used: {}",
                strangers.join(", ")
            )
        }),
        (rows.len() < workers.len()).then(|| {
            format!(
                "it has no answers of {} of the {} participants",
                workers.len() - rows.len(),
                workers.len()
            )
        }),
        (!has_speeds && ids.iter().any(|id| id.contains("speed"))).then(|| {
            format!(
                "the perceived gain needs two columns, called {}",
                SPEEDS.join(" and ")
            )
        }),
    ];
    let notes = table
        .notes()
        .iter()
        .cloned()
        .chain(notes.into_iter().flatten());
    Ok(Reading {
        notes: notes.map(|note| Message::new(note).at(&file)).collect(),
        ..Reading::of([input.clone()])
    })
}

fn question_id(header: &str) -> String {
    let is_it = |name: &&str| postedit_core::names::is_same_name(name, header);
    let speed = (SPEEDS.iter().position(is_it)).or_else(|| DIVEMT_SPEEDS.iter().position(is_it));
    speed.map_or(header.trim(), |place| SPEEDS[place]).into()
}

/// Whether it is the first or last of some numbered choices, such as `3 or more`.
fn is_open_ended(cell: &str) -> bool {
    cell.contains(char::is_numeric)
        && (cell.contains(['+', '<', '>'])
            || postedit_core::names::has_word(cell, &["more", "less", "fewer", "over", "under"]))
}

/// Choices are short, and on average at least two people make each.
fn are_choices(cells: &[&str]) -> bool {
    let given = Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()));
    given
        .iter()
        .all(|cell| cell.chars().count() <= LONGEST_CHOICE)
        && group_by(&given, |cell| ***cell).len() <= (given.len() / 2).max(3)
}

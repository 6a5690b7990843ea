//! Dealing tasks to raters: blind, shuffled, and never their own work.

use postedit_core::names::is_same_name;
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Explain, Message, group_by};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Profile, Protocol, Translation};

/// Where one rater is enough, every fifth source goes to a second, to measure their agreement.
const SECOND_OPINION_EVERY: usize = 5;

/// The most tasks for one rater: about a month's work.
const MOST_TASKS: usize = 20_000;

/// One screen of a rater's work. The numbers are those of the review's texts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// Judging one text.
    One(usize),
    /// Comparing two, in this order.
    Pair(usize, usize),
    /// Comparing one with nonsense.
    Control {
        /// The text.
        text: usize,
        /// Whether the nonsense is shown first.
        nonsense_first: bool,
    },
}

/// Which pairs of a source's translations are compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pairs {
    /// Each with four others, which is every pair of up to five.
    #[default]
    Usual,
    /// Each with every other.
    All,
    /// Each with two others, in a ring.
    Connected,
}

/// Someone who is to judge.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rater {
    /// Their name. They get no text by a translator of this name.
    pub name: String,
    /// The language whose translations they judge.
    pub lang: Option<String>,
}

/// A rater's work, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Seat {
    /// The rater.
    pub rater: Rater,
    /// Their tasks.
    pub tasks: Vec<Task>,
}

/// Everyone's work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deal {
    /// Each rater's.
    pub seats: Vec<Seat>,
    /// The tasks that have fewer raters than were asked for, since the others wrote their texts.
    pub short: usize,
}

/// Why the work cannot be dealt.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum DealError {
    #[error(
        "{judgements} judgements of each task take as many raters, and {lang} has {raters}; add raters"
    )]
    TooFewRaters {
        lang: String,
        raters: usize,
        judgements: usize,
    },
    #[error(
        "some texts could be judged only by those who wrote them; add a rater who did not translate"
    )]
    OnlyAuthors,
    #[error("a rater would have over {MOST_TASKS} tasks; add raters")]
    TooMuch,
}

impl Explain for DealError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::TooFewRaters { .. } => text.or(Setting::Judgements.fix(Change::Lower)),
            Self::TooMuch => text.or(Setting::Words.fix(Change::Lower)),
            Self::OnlyAuthors => text,
        }
    }
}

impl Task {
    /// The texts that it shows. Where there is only one, it is given twice.
    pub fn texts(self) -> [usize; 2] {
        match self {
            Self::One(text) | Self::Control { text, .. } => [text, text],
            Self::Pair(first, second) => [first, second],
        }
    }
}

/// Gives each task to `judgements` raters of its language.
///
/// As far as can be, all translations of a source go to the same raters, so that a strict rater
/// does not fall on one system.
pub fn deal(
    texts: &[Translation],
    raters: Vec<Rater>,
    (protocol, profile): (Protocol, &Profile),
    (judgements, pairs): (usize, Pairs),
    seed: u64,
) -> Result<Deal, DealError> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let seat = |rater| Seat {
        rater,
        tasks: Vec::new(),
    };
    let mut deal = Deal {
        seats: raters.into_iter().map(seat).collect(),
        short: 0,
    };
    let mut sources = Vec::from_iter(group_by(0..texts.len(), |&text| &texts[text].place));
    sources.shuffle(&mut rng);
    sources.sort_by_key(|(place, _)| (&place.target_lang, place.sample.is_some()));
    for (index, (place, mut versions)) in sources.into_iter().enumerate() {
        let speaks = |it: &&mut Seat| it.rater.lang == place.target_lang;
        let mut team: Vec<_> = deal.seats.iter_mut().filter(speaks).collect();
        if team.len() < judgements {
            let lang = place.target_lang.clone().unwrap_or("the review".into());
            return Err(DealError::TooFewRaters {
                lang,
                raters: team.len(),
                judgements,
            });
        }
        team.sort_by_key(|it| it.tasks.len());
        versions.shuffle(&mut rng);
        let tasks = match protocol {
            Protocol::Ranking => pairs.of(&versions),
            _ => versions.into_iter().map(Task::One).collect(),
        };
        let wanted = judgements.max(1 + usize::from(index % SECOND_OPINION_EVERY == 0));
        for task in tasks {
            let is_own = |seat: &Seat| {
                let mut authors = task
                    .texts()
                    .into_iter()
                    .flat_map(|it| &texts[it].author.translator);
                authors.any(|it| is_same_name(it, &seat.rater.name))
            };
            let mut given = 0;
            for seat in team.iter_mut().filter(|it| !is_own(it)).take(wanted) {
                seat.tasks.push(task);
                given += 1;
                if seat.tasks.len() > MOST_TASKS {
                    return Err(DealError::TooMuch);
                }
            }
            if given == 0 {
                return Err(DealError::OnlyAuthors);
            }
            deal.short += usize::from(given < judgements);
        }
    }
    for Seat { tasks, .. } in &mut deal.seats {
        for task in tasks.iter_mut() {
            if let Task::Pair(one, other) = *task {
                let mut sides = [one, other];
                sides.shuffle(&mut rng);
                *task = Task::Pair(sides[0], sides[1]);
            }
        }
        tasks.shuffle(&mut rng);
        // A first impression of the whole must come before the search for errors.
        tasks.sort_by_key(|it| texts[it.texts()[0]].place.sample.is_none());
        if protocol == Protocol::Ranking {
            add_controls(tasks, texts, profile, &mut rng);
        }
    }
    Ok(deal)
}

impl Pairs {
    /// Each of a ring against its next few neighbours.
    fn of(self, ring: &[usize]) -> Vec<Task> {
        let size = ring.len();
        let reach = match self {
            Self::Connected => 1,
            Self::Usual => 2,
            Self::All => size,
        };
        let all = (0..size).flat_map(|a| (0..a).map(move |b| (a, b)));
        let near = all.filter(|(a, b)| (a - b).min(size - (a - b)) <= reach);
        near.map(|(a, b)| Task::Pair(ring[a], ring[b])).collect()
    }
}

/// Spreads controls over the tasks, the first ones closer together so that little work is wasted.
///
/// Of each two the nonsense is first in one, so always pressing the same key fails half of them.
fn add_controls(
    tasks: &mut Vec<Task>,
    texts: &[Translation],
    profile: &Profile,
    rng: &mut ChaCha8Rng,
) {
    let mut long: Vec<_> = tasks.iter().map(|it| it.texts()[0]).collect();
    long.sort_by_key(|&it| std::cmp::Reverse(texts[it].side(false).len()));
    long.truncate(long.len().div_ceil(2));
    let (real, early) = (tasks.len(), 2 * profile.controls.fails);
    let count = (real / profile.controls.every).max(early);
    let early_tasks = real.min(early * profile.controls.every / 2);
    let mut sides = [true, false];
    for index in (0..count).rev() {
        let (from, stretch, step, steps) = match index.checked_sub(early) {
            None => (0, early_tasks, index, early),
            Some(later) => (early_tasks, real - early_tasks, later, count - early),
        };
        let places = Vec::from_iter(stretch * step / steps..=stretch * (step + 1) / steps);
        let (Some(&text), Some(place)) = (long.choose(rng), places.choose(rng)) else {
            return;
        };
        if index % 2 == 1 {
            sides.shuffle(rng);
        }
        let nonsense_first = sides[index % 2];
        tasks.insert(
            from + place,
            Task::Control {
                text,
                nonsense_first,
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::tests::content;
    use crate::{Choice, draw};

    fn ranking(texts: &[Translation], names: &[&str], pairs: Pairs) -> Result<Deal, DealError> {
        let raters = names.iter().map(|&it| Rater {
            name: it.into(),
            lang: None,
        });
        let rules = (Protocol::Ranking, &Profile::default());
        deal(texts, raters.collect(), rules, (3, pairs), 7)
    }

    fn texts(rows: usize, authors: &[&str]) -> Vec<Translation> {
        let mut texts = draw(&content(rows, authors), Protocol::Ranking, None, None, 1)
            .unwrap()
            .texts;
        texts
            .iter_mut()
            .for_each(|it| it.author.translator = Some(it.author.system.clone()));
        texts
    }

    #[test]
    fn each_pair_goes_to_three_people_who_wrote_neither_side() {
        let team = ["a", "b", "c", "d", "e", "f"];
        let texts = texts(10, &team);
        for (pairs, each) in [(Pairs::All, 15), (Pairs::Usual, 12), (Pairs::Connected, 6)] {
            let mut given = Vec::new();
            for Seat { rater, tasks } in ranking(&texts, &team, pairs).unwrap().seats {
                for task in tasks {
                    assert!(
                        task.texts()
                            .iter()
                            .all(|&it| texts[it].author.system != rater.name)
                    );
                    if let Task::Pair(one, other) = task {
                        given.push((one.min(other), one.max(other)));
                    }
                }
            }
            let given = group_by(given, |it| *it);
            assert_eq!(given.len(), 10 * each);
            assert!(given.values().all(|it| it.len() == 3));
        }
    }

    #[test]
    fn any_one_key_fails_enough_controls() {
        for rows in [1, 7, 200] {
            for seat in ranking(&texts(rows, &["x", "y"]), &["a", "b", "c"], Pairs::All)
                .unwrap()
                .seats
            {
                for choice in [Choice::First, Choice::Second, Choice::Equal] {
                    let early = seat.tasks.iter().take(40);
                    assert!(early.filter(|it| it.is_failed_by(Some(choice))).count() >= 3);
                }
            }
        }
    }

    #[test]
    fn too_few_raters_are_refused() {
        let refusal = ranking(&texts(2, &["x", "y"]), &["a", "b"], Pairs::All).unwrap_err();
        assert!(refusal.to_string().contains("has 2; add raters"));
    }
}

//! From votes on pairs to orders: of the systems, and of each sentence's translations.

use std::collections::{BTreeMap, BTreeSet};

use postedit_core::{group_by, natural_order};
use postedit_stats::ranking::{Ranking, Tournament};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::{Author, Judgement, Place, Vote};

/// The most items in one ranking.
pub const MOST_ITEMS: usize = 1000;

/// WMT's name for the human reference, which is a control and no competitor.
const REFERENCE: &str = "_ref";

/// More items than can be ranked.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "the pairs name {0} items, and {MOST_ITEMS} can be ranked; check that a and b hold the systems' names, not their texts"
)]
pub struct TooManyItems(usize);

/// The orders that votes give.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rankings {
    /// The systems, over all votes.
    #[serde(flatten)]
    pub overall: Order,
    /// The same for each language, if there are several.
    pub languages: BTreeMap<String, Order>,
    /// The rank of each translation among those of its sentence.
    #[serde(skip)]
    pub sentences: Vec<Judgement>,
}

/// The order of some systems.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Order {
    /// Their names, the best first.
    pub order: Vec<String>,
    /// The net wins that the order goes against.
    pub feedback_weight: i64,
    /// Whether no order goes against fewer. If not, it is a heuristic's.
    pub optimal: bool,
    /// Whether votes link every system with every other. If not, the order of the parts is unfounded.
    pub connected: bool,
    /// Each system's record, in the same order.
    pub ranks: Vec<Ranked>,
}

/// One system's record against the others.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the fields are their names")]
pub struct Ranked {
    pub name: String,
    /// Systems that no vote separates have the same rank.
    pub rank: usize,
    pub wins: u64,
    pub ties: u64,
    pub losses: u64,
}

/// Ranks the votes, leaving out controls and WMT's reference. With no votes there is no ranking.
pub(crate) fn rank(
    votes: &[&Vote],
    notes: &mut Vec<String>,
) -> Result<Option<Rankings>, TooManyItems> {
    let is_control = |it: &&Vote| it.pair.iter().any(|it| it.system == REFERENCE);
    let (controls, mut votes): (Vec<&Vote>, Vec<_>) = votes.iter().copied().partition(is_control);
    if !controls.is_empty() {
        notes.push(format!(
            "Pairs with {REFERENCE}, the human reference, are left out."
        ));
    }
    votes.retain(|it| it.nonsense().is_none());
    if votes.is_empty() {
        return Ok(None);
    }
    let by_lang = group_by(votes.iter().copied(), |it| &it.place.target_lang);
    let mut languages = BTreeMap::new();
    for (lang, votes) in by_lang.iter().filter(|_| by_lang.len() > 1) {
        languages.insert(lang.as_deref().unwrap_or("und").into(), order(votes)?);
    }
    Ok(Some(Rankings {
        overall: order(&votes)?,
        languages,
        sentences: sentences(&votes)?,
    }))
}

/// Ranks `items`, which must hold each vote's two.
fn tournament<'a, K: Ord + Copy>(
    items: &[K],
    votes: &[&'a Vote],
    key: impl Fn(&'a Author) -> K,
) -> Result<Ranking, TooManyItems> {
    if items.len() > MOST_ITEMS {
        return Err(TooManyItems(items.len()));
    }
    let numbers: BTreeMap<_, _> = items.iter().copied().zip(0..).collect();
    let mut tournament = Tournament::new(items.len());
    for vote in votes {
        let [a, b] = vote.pair.each_ref().map(|it| numbers[&key(it)]);
        tournament.add(a, b, i64::from(vote.wins[0]) - i64::from(vote.wins[1]));
    }
    Ok(tournament.rank())
}

fn order(votes: &[&Vote]) -> Result<Order, TooManyItems> {
    let mut records: BTreeMap<&str, (Ranked, BTreeSet<&str>)> = BTreeMap::new();
    for (vote, side) in votes.iter().flat_map(|it| [(it, 0), (it, 1)]) {
        let (name, other) = (&vote.pair[side].system, &vote.pair[1 - side].system);
        let (record, opponents) = records.entry(name).or_default();
        if name != other {
            record.wins += u64::from(vote.wins[side]);
            record.ties += u64::from(vote.ties);
            record.losses += u64::from(vote.wins[1 - side]);
            opponents.extend((vote.wins != [0, 0] || vote.ties > 0).then_some(other.as_str()));
        }
    }
    let names: Vec<_> = records.keys().copied().collect();
    let ranking = tournament(&names, votes, |it| it.system.as_str())?;
    let (mut linked, mut next) = (BTreeSet::from([names[0]]), vec![names[0]]);
    while let Some(name) = next.pop() {
        next.extend(records[name].1.iter().filter(|it| linked.insert(it)));
    }
    let ranked = |&item: &usize| Ranked {
        name: names[item].into(),
        rank: ranking.ranks[item],
        ..records[names[item]].0
    };
    Ok(Order {
        order: ranking.order.iter().map(|&it| names[it].into()).collect(),
        feedback_weight: ranking.feedback_weight,
        optimal: ranking.optimal,
        connected: linked.len() == names.len(),
        ranks: ranking.order.iter().map(ranked).collect(),
    })
}

fn sentences(votes: &[&Vote]) -> Result<Vec<Judgement>, TooManyItems> {
    let placed = votes
        .iter()
        .copied()
        .filter(|it| it.place.segment.is_some());
    let mut sentences: Vec<_> = group_by(placed, |it| &it.place).into_iter().collect();
    sentences.sort_by(|(a, _), (b, _)| {
        let by = |part: fn(&Place) -> &Option<String>| {
            let [a, b] = [a, b].map(|it| part(it).as_deref().unwrap_or_default());
            natural_order(a, b)
        };
        by(|it| &it.target_lang)
            .then(by(|it| &it.document))
            .then(by(|it| &it.segment))
    });
    let (mut rng, mut ranks) = (ChaCha8Rng::seed_from_u64(0), Vec::new());
    for (place, votes) in sentences {
        let authors: BTreeSet<_> = votes.iter().flat_map(|it| &it.pair).collect();
        let mut authors = Vec::from_iter(authors);
        // Among equally good orders the numbering decides, so it must not follow the condition.
        authors.shuffle(&mut rng);
        let ranking = tournament(&authors, &votes, |it| it)?;
        for &item in &ranking.order {
            let (author, rank) = (authors[item].clone(), ranking.ranks[item] as f64);
            ranks.push(Judgement::of_rank(place.clone(), author, rank));
        }
    }
    Ok(ranks)
}

#[cfg(test)]
mod tests {
    use crate::{Author, CONTROL, Evidence, Place, Profile, Results, Vote, assess};

    fn vote(rater: Option<&str>, segment: usize, pair: [&str; 2], wins: [u32; 2]) -> Vote {
        Vote {
            rater: rater.map(str::to_owned),
            place: Place {
                segment: Some(segment.to_string()),
                ..Place::default()
            },
            pair: pair.map(|name| Author::named(name, None)),
            wins,
            ties: u32::from(wins == [0, 0]),
        }
    }

    fn results(votes: impl IntoIterator<Item = Vote>) -> Results {
        let mut evidence = Evidence::default();
        evidence.votes.extend(votes);
        assess(&evidence, &Profile::default()).unwrap()
    }

    #[test]
    fn a_cycle_favours_no_name() {
        let cycle = |segment| {
            [["x", "y"], ["y", "z"], ["z", "x"]].map(|pair| vote(None, segment, pair, [1, 0]))
        };
        let ranks = results((0..300).flat_map(cycle)).ranking.unwrap().sentences;
        for name in ["x", "y", "z"] {
            let firsts = ranks
                .iter()
                .filter(|it| it.text.author.system == name && it.scores[0].1 == 1.0);
            assert!((70..130).contains(&firsts.count()));
        }
    }

    #[test]
    fn a_careless_raters_votes_are_set_aside() {
        let raters = [
            ("ann", [1, 0], [1, 0]),
            ("bob", [0, 1], [0, 0]),
            ("cy", [0, 1], [0, 1]),
        ];
        let found = results(raters.into_iter().flat_map(|(name, real, control)| {
            (1..=3).flat_map(move |segment| {
                [("y", real), (CONTROL, control)]
                    .map(|(other, wins)| vote(Some(name), segment, ["x", other], wins))
            })
        }));
        assert_eq!(found.set_aside, ["bob", "cy"]);
        assert_eq!(found.ranking.unwrap().overall.order, ["x", "y"]);
    }

    #[test]
    fn systems_that_never_met_are_known_to_be_unlinked() {
        let found = results([["w", "x"], ["y", "z"]].map(|pair| vote(None, 1, pair, [1, 0])));
        assert!(!found.ranking.unwrap().overall.connected);
    }
}

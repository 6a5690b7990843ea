//! Statistics of past work: how familiar its words are, what translates what, what was changed.

use serde::{Deserialize, Serialize};

use super::lexicon::Lexicon;
use super::table::{self, Table};
use super::tokens::{self, hash};
use super::{Description, Feature, Topic, mean};

/// How many sightings of a word count as much as what is true of words in general.
const PRIOR_SIGHTINGS: f32 = 8.0;
/// Stands for the start and the end of a text.
const EDGE: u32 = 1;

/// One text's stems.
pub(crate) struct Stems {
    source: Vec<u32>,
    mt: Vec<u32>,
    post_edits: Vec<Vec<u32>>,
}

impl Stems {
    pub fn new(text: &Description, post_edits: &[&str]) -> Self {
        Self {
            source: tokens::stems(&text.source_tokens),
            mt: tokens::stems(&text.mt_tokens),
            post_edits: post_edits
                .iter()
                .map(|it| tokens::stems(&tokens::split(it)))
                .collect(),
        }
    }

    /// The best translation at hand. Without a post-edit, the engine's habits stand in.
    fn target(&self) -> &[u32] {
        self.post_edits.first().unwrap_or(&self.mt)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Corpus {
    source: Bigrams,
    target: Bigrams,
    lexicon: Lexicon,
    /// For a stem of the MT, and for a pair of them, how much more often than others it was changed.
    #[serde(with = "table")]
    changes: Table<f32>,
}

impl Corpus {
    pub fn learn(texts: &[&Stems]) -> Self {
        Self {
            source: Bigrams::count(texts.iter().map(|it| &it.source[..])),
            target: Bigrams::count(texts.iter().map(|it| it.target())),
            lexicon: Lexicon::learn(texts.iter().map(|it| (&it.source[..], it.target()))),
            changes: changes(texts),
        }
    }

    pub fn features(&self, text: &Stems) -> Vec<Feature> {
        let mut features: Vec<_> = self.lexicon.features(&text.source, &text.mt).collect();
        features.extend(self.source.features(&text.source));
        features.extend(self.target.features(&text.mt));
        let change = |key| table::value(&self.changes, key);
        let of_stems = mean(text.mt.iter().copied().map(change));
        let of_pairs = mean(pairs(&text.mt).map(hash).map(change));
        features.extend([(Topic::PastEdits, of_stems), (Topic::PastEdits, of_pairs)]);
        features
    }
}

fn changes(texts: &[&Stems]) -> Table<f32> {
    let mut tallies = Table::<[f32; 2]>::default();
    for text in texts {
        for post_edit in &text.post_edits {
            let weight = 1.0 / text.post_edits.len() as f32;
            let mut tally = |mt: Vec<u32>, kept: Vec<u32>| {
                let changed = |key: &u32| f32::from(!kept.contains(key));
                for key in &mt {
                    let [changes, sightings] = tallies.entry(*key).or_default();
                    *changes += weight * changed(key);
                    *sightings += weight;
                }
            };
            tally(text.mt.clone(), post_edit.clone());
            tally(
                pairs(&text.mt).map(hash).collect(),
                pairs(post_edit).map(hash).collect(),
            );
        }
    }
    let lost = |text: &&Stems| {
        let kept = text.post_edits.first()?;
        Some(mean(text.mt.iter().map(|it| f32::from(!kept.contains(it)))))
    };
    let usual = mean(texts.iter().filter_map(lost));
    let excess = |(key, [changes, sightings]): (&u32, &[f32; 2])| {
        (
            *key,
            (changes - usual * sightings) / (sightings + PRIOR_SIGHTINGS),
        )
    };
    tallies.iter().map(excess).collect()
}

/// Each stem with the one before it, and the end with the last.
fn pairs(stems: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    let before = std::iter::once(&EDGE).chain(stems);
    before
        .zip(stems.iter().chain([&EDGE]))
        .map(|(a, b)| [*a, *b])
}

/// A language model of stems and pairs of stems.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Bigrams {
    #[serde(with = "table")]
    counts: Table<u32>,
    total: u32,
}

impl Bigrams {
    fn count<'a>(texts: impl Iterator<Item = &'a [u32]>) -> Self {
        let (mut counts, mut total) = (Table::<u32>::default(), 0);
        for pair in texts.flat_map(pairs) {
            *counts.entry(pair[1]).or_default() += 1;
            *counts.entry(hash(pair)).or_default() += 1;
            total += 1;
        }
        Self { counts, total }
    }

    fn features(&self, stems: &[u32]) -> [Feature; 4] {
        let mut sums = [0.0; 4];
        for pair in pairs(stems) {
            let [before, alone, together] =
                [pair[0], pair[1], hash(pair)].map(|key| table::value(&self.counts, key) as f32);
            let anywhere = (alone + 0.3) / (self.total as f32 + 1.0);
            let here = (together + PRIOR_SIGHTINGS * anywhere) / (before + PRIOR_SIGHTINGS);
            let values = [
                (alone == 0.0).into(),
                (together == 0.0).into(),
                anywhere.ln(),
                (here / anywhere).ln(),
            ];
            sums.iter_mut()
                .zip(values)
                .for_each(|(sum, it): (&mut f32, f32)| *sum += it);
        }
        sums.map(|sum| (Topic::Familiarity, sum / (stems.len() + 1) as f32))
    }
}

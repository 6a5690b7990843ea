//! A translation memory's closest matches for a source, for a translator or a language model.

use std::collections::HashMap;

use itertools::Itertools;
use postedit_core::{Lang, Segment, Tag, sha256, words};

/// How many of the entries that share most words are compared in full.
const CANDIDATES: usize = 50;

/// Longer texts are not compared, since that takes the square of their length.
const MAX_WORDS: usize = 1000;

/// The entries of one pair of languages.
pub struct Memory {
    entries: Vec<Entry>,
    /// The entries that have each word.
    by_word: HashMap<String, Vec<usize>>,
}

struct Entry {
    source: String,
    target: String,
    words: Vec<String>,
    /// Those of the source, and those of the target.
    tags: [Vec<Tag>; 2],
}

impl Memory {
    /// Takes the finished translations in these languages, either way round. Of one source's, the last counts.
    pub fn new(rows: &[Segment], [from, into]: [&Lang; 2]) -> Self {
        let mut translations = std::collections::BTreeMap::new();
        for row in rows
            .iter()
            .filter(|row| row.provenance.confirmed != Some(false))
        {
            let fits = |wanted: [&Lang; 2]| {
                let langs = [&row.source_lang, &row.target_lang];
                (0..2).all(|side| {
                    langs[side]
                        .as_ref()
                        .is_none_or(|own| own.is_same_language(wanted[side]))
                })
            };
            let texts = [
                row.source.as_ref(),
                row.target.as_ref().or(row.reference.as_ref()),
            ];
            let tags = |side: usize| {
                let text = texts[side].map_or("", String::as_str);
                let lead = text.len() - text.trim_start().len();
                let tags = [&row.tags.source, &row.tags.target][side].iter();
                Vec::from_iter(tags.map(|tag| Tag {
                    at: tag.at.saturating_sub(lead),
                    ..tag.clone()
                }))
            };
            match texts.map(|text| text.map(|text| text.trim()).filter(|text| !text.is_empty())) {
                [Some(source), Some(target)] if fits([from, into]) => {
                    translations.insert(source, (target, [0, 1].map(tags)))
                }
                [Some(target), Some(source)] if fits([into, from]) => {
                    translations.insert(source, (target, [1, 0].map(tags)))
                }
                _ => None,
            };
        }
        let entries = translations
            .into_iter()
            .map(|(source, (target, tags))| Entry {
                tags,
                source: source.into(),
                target: target.into(),
                words: folded_words(source),
            });
        let entries = Vec::from_iter(entries.filter(|entry| entry.words.len() <= MAX_WORDS));
        let mut by_word = HashMap::<_, Vec<_>>::new();
        for (index, entry) in entries.iter().enumerate() {
            for word in entry.words.iter().unique() {
                by_word.entry(word.clone()).or_default().push(index);
            }
        }
        Self { entries, by_word }
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// A short hash of its entries.
    pub fn id(&self) -> String {
        let pairs = Vec::from_iter(
            self.entries
                .iter()
                .map(|entry| [&entry.source, &entry.target]),
        );
        sha256(serde_json::json!(pairs).to_string())[..12].into()
    }

    /// Each source with its translation.
    pub fn entries(&self) -> impl Iterator<Item = [&str; 2]> {
        self.entries.iter().map(Entry::texts)
    }

    /// Whether it has this very source.
    pub fn has(&self, source: &str) -> bool {
        self.entry(source).is_some()
    }

    fn entry(&self, source: &str) -> Option<&Entry> {
        let place = (self.entries).binary_search_by_key(&source, |entry| &entry.source);
        place.ok().map(|place| &self.entries[place])
    }

    /// The tags of an entry's translation, as those of a segment that it matches.
    ///
    /// If the two sources have the same kinds of tag in the same order, each stands for the other's.
    /// Otherwise they go by their codes, and those that the segment lacks are left out.
    pub(crate) fn target_tags(&self, entry: &str, segment: &[Tag]) -> Vec<Tag> {
        let Some([source, target]) = self.entry(entry).map(|entry| &entry.tags) else {
            return Vec::new();
        };
        let are_parallel =
            (source.iter().map(|tag| tag.kind)).eq(segment.iter().map(|tag| tag.kind));
        let mut unused = Vec::from_iter(0..segment.len());
        let own = |tag: &Tag| {
            let stands_for = |&place: &usize| {
                segment[place].kind == tag.kind
                    && match are_parallel {
                        true => source[place].id == tag.id,
                        false => !tag.code.is_empty() && segment[place].code == tag.code,
                    }
            };
            let place = unused.remove(unused.iter().position(stands_for)?);
            Some(Tag {
                at: tag.at,
                ..segment[place].clone()
            })
        };
        target.iter().filter_map(own).collect()
    }

    /// Up to `most` entries whose sources are at least `least` like this one, the closest first.
    ///
    /// The likeness is one less the edit distance in words over the longer length, without letter
    /// case and punctuation.
    pub fn closest(&self, source: &str, most: usize, least: f64) -> Vec<(f64, [&str; 2])> {
        let words = folded_words(source);
        let mut shared = vec![0_u16; self.entries.len()];
        for word in words.iter().take(MAX_WORDS).unique() {
            (self.by_word.get(word).into_iter().flatten()).for_each(|&index| shared[index] += 1);
        }
        let longer = |index: usize| words.len().max(self.entries[index].words.len()) as f64;
        let best = |count, scores: &mut dyn Iterator<Item = (usize, f64)>| {
            scores.k_smallest_by(count, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)))
        };
        let sharing =
            (0..shared.len()).filter(|&index| shared[index] > 0 && words.len() <= 2 * MAX_WORDS);
        let candidates = best(
            CANDIDATES,
            &mut sharing.map(|index| (index, f64::from(shared[index]) / longer(index))),
        );
        let similarity = |index: usize| {
            1.0 - strsim::generic_levenshtein(&words, &self.entries[index].words) as f64
                / longer(index)
        };
        let alike = candidates.map(|(index, _)| (index, similarity(index)));
        let closest = best(
            most,
            &mut alike.filter(|&(_, similarity)| similarity >= least),
        );
        let entry = |(index, similarity): (usize, f64)| (similarity, self.entries[index].texts());
        closest.map(entry).collect()
    }
}

impl Entry {
    fn texts(&self) -> [&str; 2] {
        [&self.source, &self.target]
    }
}

fn folded_words(text: &str) -> Vec<String> {
    let bare = |word: &str| {
        word.trim_matches(|letter: char| !letter.is_alphanumeric())
            .to_lowercase()
    };
    (words::split(text).into_iter().map(bare))
        .filter(|word| !word.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_matches_come_first_and_distant_ones_not_at_all() {
        let row = |langs: [&str; 2], source: &str, target: &str| Segment {
            source_lang: langs[0].parse().ok(),
            target_lang: langs[1].parse().ok(),
            source: Some(source.into()),
            target: Some(target.into()),
            ..Segment::default()
        };
        let rows = [
            row(["en-US", "de-DE"], "Open the red door.", "3 of 4"),
            row(["de", "en"], "2 of 4", "Close the red door"),
            row(
                ["en", "de"],
                "Window red the open",
                "the same words in another order",
            ),
            row(["en", "fr"], "Open the red window!", "another language"),
            row(["en", "de"], "打开红色的门", "5 of 6"),
        ];
        let memory = Memory::new(
            &rows,
            ["en", "de"].map(|tag| tag.parse().unwrap()).each_ref(),
        );
        let found = |source| {
            Vec::from_iter(
                memory
                    .closest(source, 3, 0.5)
                    .into_iter()
                    .map(|(_, [_, target])| target),
            )
        };
        assert_eq!(found("Open the red window."), ["3 of 4", "2 of 4"]);
        assert_eq!(found("打开红色的窗"), ["5 of 6"]);
        assert!(found("Thank you.").is_empty() && memory.has("Close the red door"));
    }
}

//! Whether two pages say the same, by what survives translation: names, numbers, images and shape.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Evidence, Languages, Page, Text};
use crate::align;

/// How many sentences of each page are aligned to judge a pair.
const SENTENCES: usize = 120;

/// How many pages of the other language are tried for each page.
const CANDIDATES: usize = 3;

/// A feature of more pages than this finds no candidates, and would make the search quadratic.
const COMMONEST: usize = 100;

/// The least similarity, and the least log likelihood ratio for each sentence, of a pair that
/// nothing but its content speaks for.
const LEAST_SIMILARITY: f32 = 0.25;
const LEAST_FIT: f32 = 2.0;

/// Whether the pages could be a pair, given what else speaks for them.
pub(super) fn is_plausible(pages: [&Page; 2], evidence: Evidence, languages: &Languages) -> bool {
    let [own, other] = pages.map(|page| page.prose().map(str::len).sum::<usize>());
    // A translation may lag years behind, but a line in place of a page says that there is none.
    let is_stub = own.min(other) < 200 && own.min(other) * 5 < own.max(other);
    !is_stub && (evidence != Evidence::Link || fit(pages, languages) > 0.0)
}

fn fit(pages: [&Page; 2], languages: &Languages) -> f32 {
    let texts = [0, 1].map(|side| {
        let prose = pages[side].blocks.iter().filter(|it| !it.is_boilerplate);
        Text::of(prose.take(SENTENCES), &languages.tags[side])
    });
    let [source, target] = texts
        .each_ref()
        .map(|it| &it.sentences[..it.sentences.len().min(SENTENCES)]);
    align::fit(source, target)
}

/// The pages of the two sides that are each other's best match, and good enough.
pub(super) fn matches(
    pages: &[Page],
    sides: &[Vec<usize>; 2],
    languages: &Languages,
) -> Vec<[usize; 2]> {
    if sides.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let features = sides.each_ref().map(|side| {
        side.par_iter()
            .map(|&it| features(&pages[it], languages))
            .collect::<Vec<_>>()
    });
    let mut holders: HashMap<&str, [Vec<usize>; 2]> = HashMap::default();
    for (side, features) in features.iter().enumerate() {
        for (page, features) in features.iter().enumerate() {
            for feature in features {
                holders.entry(feature).or_default()[side].push(page);
            }
        }
    }
    // The square of a feature's inverse document frequency. A word of one language alone has none.
    let count = (sides[0].len() + sides[1].len()) as f32;
    let weight = |feature: &str| match holders[feature].each_ref().map(Vec::len) {
        [0, _] | [_, 0] if !feature.starts_with(|it: char| it.is_ascii_digit()) => 0.0,
        [own, other] => (1.0 + count / (own + other) as f32).ln().powi(2),
    };
    let norms = features.each_ref().map(|side| {
        side.iter()
            .map(|all| all.iter().map(|it| weight(it)).sum::<f32>().sqrt())
            .collect::<Vec<_>>()
    });
    let candidates = |(source, all): (usize, &Vec<String>)| {
        let mut products: HashMap<usize, f32> = HashMap::default();
        for feature in all {
            let targets = &holders[feature.as_str()][1];
            for &target in targets.iter().filter(|_| targets.len() <= COMMONEST) {
                *products.entry(target).or_default() += weight(feature);
            }
        }
        let similarity = |(target, product): (usize, f32)| {
            (product / (norms[0][source] * norms[1][target]), target)
        };
        let mut best: Vec<_> = products
            .into_iter()
            .map(similarity)
            .filter(|it| it.0 >= LEAST_SIMILARITY)
            .collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        best.into_iter()
            .take(CANDIDATES)
            .map(move |(similarity, target)| {
                let pair = [sides[0][source], sides[1][target]];
                let fit = fit(pair.map(|it| &pages[it]), languages);
                (similarity * fit, fit, pair)
            })
    };
    let mut scored: Vec<_> = features[0]
        .par_iter()
        .enumerate()
        .flat_map_iter(candidates)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.2.cmp(&b.2)));
    let mut seen = HashSet::default();
    let is_best_for_both = |&(_, fit, [source, target]): &(f32, f32, [usize; 2])| {
        seen.insert(source) & seen.insert(target) && fit >= LEAST_FIT
    };
    scored
        .into_iter()
        .filter(is_best_for_both)
        .map(|it| it.2)
        .collect()
}

/// The page's numbers, the starts of its words, its images and anchors, where its links lead, and
/// the kinds of its blocks in threes.
fn features(page: &Page, languages: &Languages) -> Vec<String> {
    let mut features: Vec<_> = page.landmarks.iter().map(|it| format!("#{it}")).collect();
    features.extend(
        page.links
            .iter()
            .map(|it| format!("/{}", languages.address(&it.url).key)),
    );
    features.extend(page.blocks.windows(3).map(|it| {
        format!(
            "<{}{}{}",
            it[0].kind as u8, it[1].kind as u8, it[2].kind as u8
        )
    }));
    for text in page.prose() {
        let plain = any_ascii::any_ascii(text).to_ascii_lowercase();
        let words = plain.split(|it: char| !it.is_ascii_alphanumeric());
        let telling =
            words.filter(|it| it.len() >= 4 || it.starts_with(|it: char| it.is_ascii_digit()));
        features.extend(telling.map(|it| it[..it.len().min(5)].to_owned()));
    }
    features.sort_unstable();
    features.dedup();
    features
}

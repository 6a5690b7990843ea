//! Which page is the translation of which.
//!
//! Links and addresses propose pairs, the most trustworthy first, and the text has to bear each one
//! out. Pages that are left over are then matched by what they contain.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};
use postedit_core::group_in_order;
use rayon::prelude::*;
use serde::Serialize;
use url::Url;

use super::address::Address;
use super::language::{Found, Identifier};
use super::{Languages, Link, Page, likeness};

/// What stands in place of the language of a page that has no text.
pub const NO_TEXT: &str = "no known language";

/// A page and its translation, by their places in the list of pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PagePair {
    /// The source page, then the target page.
    pub pages: [usize; 2],
    /// What led to the pair.
    pub evidence: Evidence,
}

/// What suggests that two pages belong together, from the most trustworthy to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Each names the other as its translation.
    MutualLinks,
    /// Their addresses differ only in the language.
    Address,
    /// One names the other as its translation.
    Link,
    /// They have the same structure, names and numbers.
    Content,
}

/// Why two pages that were proposed are no pair.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    /// The two have the same text, or nearly.
    Untranslated,
    /// The page of this side is in the language named.
    WrongLanguage(usize, String),
    /// The two do not say the same.
    Unlike,
}

/// The pairs, and what became of the other pages.
#[derive(Debug, Default)]
pub struct Pairing {
    /// The pairs, in the order of their source pages.
    pub pairs: Vec<PagePair>,
    /// The proposed pairs that were refused.
    pub refused: Vec<([usize; 2], Refusal)>,
    /// How many pages are in each language, by its name.
    pub languages: BTreeMap<String, usize>,
}

/// Pairs the pages, after marking the text that many pages of a site repeat as boilerplate.
pub fn pair_pages(pages: &mut [Page], languages: &Languages) -> Pairing {
    let hasher = foldhash::fast::FixedState::default();
    let content = |page: &Page| hasher.hash_one((&page.site, page.prose().collect::<Vec<_>>()));
    let contents: Vec<_> = pages.par_iter().map(content).collect();
    mark_repeated(pages, &contents);
    let pages = &*pages;
    let identifier = Identifier::new(languages);
    let identify = |page: &Page| identifier.identify(page.prose(), page.declared.as_ref());
    let found: Vec<_> = pages.par_iter().map(identify).collect();
    let judge = |pair: &PagePair| judge(pair, pages, &identifier, languages);

    let proposed = proposals(pages, languages);
    let verdicts: Vec<_> = proposed.par_iter().map(judge).collect();
    let mut pairing = Pairing::default();
    // A copy of a page under another address is the same page.
    let (mut paired, mut spoken_for) = (HashSet::default(), HashSet::default());
    for (pair, verdict) in proposed.into_iter().zip(verdicts) {
        let keys = pair.pages.map(|it| contents[it]);
        match verdict {
            _ if keys.iter().any(|it| paired.contains(it)) => {}
            Ok(()) => {
                paired.extend(keys);
                pairing.pairs.push(pair);
            }
            Err(refusal) => {
                if pair.evidence == Evidence::MutualLinks {
                    spoken_for.extend(keys);
                }
                pairing.refused.push((pair.pages, refusal));
            }
        }
    }

    let is_free = |it: &usize| !paired.contains(&contents[*it]) && spoken_for.insert(contents[*it]);
    let free: Vec<_> = (0..pages.len()).filter(is_free).collect();
    // A site in one language only may have its translation on another of the sites.
    let is_on = |side: usize, page: &usize| found[*page] == Found::Side(side);
    let has = |side| -> HashSet<_> {
        let on_side = (0..pages.len()).filter(|page| is_on(side, page));
        on_side.map(|page| &pages[page].site).collect()
    };
    let [with_source, with_target] = [0, 1].map(has);
    let bilingual = |it: &usize| {
        Some(&pages[*it].site).filter(|it| with_source.contains(it) && with_target.contains(it))
    };
    for group in group_in_order(free, bilingual) {
        let on_side = |side| group.iter().copied().filter(move |page| is_on(side, page));
        let sides = [0, 1].map(|side| on_side(side).collect());
        let matches = likeness::matches(pages, &sides, languages).into_iter();
        let pairs = matches.map(|pages| PagePair {
            pages,
            evidence: Evidence::Content,
        });
        pairing.pairs.extend(pairs.filter(|it| judge(it).is_ok()));
    }
    pairing.pairs.sort_by_key(|it| it.pages);
    for found in found {
        *pairing.languages.entry(name(found, languages)).or_default() += 1;
    }
    pairing
}

fn name(found: Found, languages: &Languages) -> String {
    match found {
        Found::Side(side) => languages.tags[side].name(),
        Found::Other(name) => name,
        Found::Unknown => NO_TEXT.into(),
    }
}

/// Text on at least three pages and a fifth of its site's is boilerplate. That is two fifths of the
/// pages in its language.
fn mark_repeated(pages: &mut [Page], contents: &[u64]) {
    for site in group_in_order(0..pages.len(), |&it| pages[it].site.clone()) {
        let mut seen = HashSet::default();
        let mut counts: HashMap<&str, usize> = HashMap::default();
        for &page in site.iter().filter(|&&it| seen.insert(contents[it])) {
            for text in pages[page].prose().collect::<HashSet<_>>() {
                *counts.entry(text).or_default() += 1;
            }
        }
        let least = (seen.len() / 5).clamp(3, 20);
        let repeated = counts.into_iter().filter(|it| it.1 >= least);
        let repeated: HashSet<String> = repeated.map(|it| it.0.into()).collect();
        for page in site {
            for block in &mut pages[page].blocks {
                block.is_boilerplate |= repeated.contains(&block.text);
            }
        }
    }
}

impl Link {
    /// The side whose language the link says that it leads to.
    pub fn side(&self, languages: &Languages) -> Option<usize> {
        match &self.lang {
            Some(tag) => languages.side_of_tag(tag),
            None => self
                .labels
                .iter()
                .find_map(|it| languages.side_of_label(it)),
        }
    }
}

/// The pairs that links and addresses suggest, the most trustworthy first.
fn proposals(pages: &[Page], languages: &Languages) -> Vec<PagePair> {
    let mut places: HashMap<Url, usize> = HashMap::default();
    for (index, page) in pages.iter().enumerate() {
        // A folder of saved pages has no server to add `index.html`.
        let folder = page
            .url
            .join("./")
            .ok()
            .filter(|_| page.url.path().ends_with("/index.html"));
        for alias in page.aliases.iter().cloned().chain(folder) {
            places.entry(alias).or_insert(index);
        }
        places.insert(page.url.clone(), index);
    }
    let addresses: Vec<Address> = pages.iter().map(|it| languages.address(&it.url)).collect();
    // For each pair, whether its source and its target page link to the other.
    let mut linked: BTreeMap<[usize; 2], [bool; 2]> = BTreeMap::new();
    for (from, page) in pages.iter().enumerate() {
        for link in &page.links {
            if let Some((side, &to)) = link
                .side(languages)
                .zip(places.get(&link.url))
                .filter(|it| *it.1 != from)
            {
                let pair = if side == 1 { [from, to] } else { [to, from] };
                linked.entry(pair).or_default()[1 - side] = true;
            }
        }
    }
    // Many sites send every page's reader to the other language's home page.
    let mut pointed_at: HashMap<usize, usize> = HashMap::default();
    let destination = |pair: [usize; 2], ways: [bool; 2]| pair[usize::from(ways[0])];
    for (&pair, &ways) in &linked {
        *pointed_at.entry(destination(pair, ways)).or_default() += 1;
    }
    let propose = |(pages, ways): ([usize; 2], [bool; 2])| {
        let evidence = match ways {
            [true, true] => Evidence::MutualLinks,
            _ if pointed_at[&destination(pages, ways)] <= 2 => Evidence::Link,
            _ => return None,
        };
        Some(PagePair { pages, evidence })
    };
    let mut proposed: Vec<_> = linked.into_iter().filter_map(propose).collect();
    let addresses = &addresses;
    for same in group_in_order(0..pages.len(), |&it| &addresses[it].key) {
        let may_be = |side: usize| {
            same.iter()
                .copied()
                .filter(move |&it| addresses[it].side != Some(1 - side))
                .take(8)
        };
        for pages in may_be(0).flat_map(|source| may_be(1).map(move |target| [source, target])) {
            if pages.iter().any(|&it| addresses[it].side.is_some()) {
                proposed.push(PagePair {
                    pages,
                    evidence: Evidence::Address,
                });
            }
        }
    }
    let misnamed = |pair: &PagePair| {
        (0..2)
            .filter(|&it| addresses[pair.pages[it]].side != Some(it))
            .count()
    };
    proposed.sort_by_key(|it| (it.evidence, misnamed(it), it.pages));
    let mut seen = HashSet::default();
    proposed.retain(|it| seen.insert(it.pages));
    proposed
}

/// Looks at the text that the two pages do not share, since a translation may be unfinished.
fn judge(
    pair: &PagePair,
    pages: &[Page],
    identifier: &Identifier,
    languages: &Languages,
) -> Result<(), Refusal> {
    let both = pair.pages.map(|it| &pages[it]);
    let texts = both.map(|page| {
        page.blocks
            .iter()
            .map(|it| it.text.as_str())
            .collect::<HashSet<_>>()
    });
    for side in [1, 0] {
        let own = both[side]
            .prose()
            .filter(|it| !texts[1 - side].contains(it));
        let (size, whole) = (
            own.clone().map(str::len).sum::<usize>(),
            both[side].prose().map(str::len).sum::<usize>(),
        );
        // A title or a notice in the other language does not make a translation.
        if size == 0 || size < 400 && size * 3 < whole {
            return Err(Refusal::Untranslated);
        }
        match identifier.identify(own, both[side].declared.as_ref()) {
            found if found == Found::Side(side) => {}
            Found::Side(_) if side == 1 => return Err(Refusal::Untranslated),
            found => return Err(Refusal::WrongLanguage(side, name(found, languages))),
        }
    }
    match likeness::is_plausible(both, pair.evidence, languages) {
        true => Ok(()),
        false => Err(Refusal::Unlike),
    }
}

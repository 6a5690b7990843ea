//! From sites to pairs of sentences.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Message, Segment, Value};
use postedit_corpus::site::{
    self, Dropped, Evidence, Languages, Page, PagePair, Pairing, Refusal, Row, Text,
};
use postedit_files::Rows;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    AlignOptions, CrawlOptions, Progress, SiteDescription, SiteReport, Start, TestSetError,
    corpora, crawler, rows,
};

/// What a crawl found.
#[derive(Debug, Default, Serialize)]
pub struct Harvest {
    /// The pages that translate each other.
    pub page_pairs: Vec<PairReport>,
    /// How many proposed pairs of pages were refused, for each reason.
    pub refused_pairs: BTreeMap<String, usize>,
    /// How many pages are in each language.
    pub languages: BTreeMap<String, usize>,
    /// How each site's crawl went.
    pub sites: Vec<SiteReport>,
    /// How many pairs of sentences are sure enough to be rows.
    pub segments: usize,
    /// How many more are left to the review page.
    pub doubtful: usize,
    /// How many were dropped, for each reason.
    pub dropped: Dropped,
    /// The figures of the rows, for each site and then for all.
    pub corpus: Vec<SiteDescription>,
    /// The review page, if there is anything to review.
    pub review: Option<PathBuf>,
    /// If there are no rows, why.
    #[serde(serialize_with = "crate::as_text")]
    pub why_empty: Option<Message>,
    /// The rows.
    #[serde(skip)]
    pub rows: Rows,
}

/// A page and its translation.
#[derive(Debug, Serialize)]
pub struct PairReport {
    /// The page in the source language.
    pub source_url: String,
    /// Its translation.
    pub target_url: String,
    /// The source page's site.
    pub site: String,
    /// What led to the pair.
    pub evidence: Evidence,
    /// How many rows it gave.
    pub segments: usize,
}

/// Crawls, pairs and aligns, and writes the corpora and the review page to the work folder.
pub fn harvest(
    starts: &[Start],
    crawl: &CrawlOptions,
    options: &AlignOptions,
    progress: Progress,
) -> Result<Harvest, TestSetError> {
    let [source, target] = options.langs.clone();
    let languages = Languages::new(source, target);
    let (mut pages, sites) = crawler::collect(starts, &languages, crawl, progress)?;
    let pairing = site::pair_pages(&mut pages, &languages);
    if options.encoder.is_some() {
        progress(&format!(
            "encoding the sentences of {} pairs of pages",
            pairing.pairs.len()
        ));
    }
    postedit_work::stage("Aligning pages", Some(pairing.pairs.len() as u64));
    let align = |(number, pair): (usize, &PagePair)| {
        postedit_work::advance(1);
        let texts = [0, 1]
            .map(|side| Text::of(pages[pair.pages[side]].blocks.iter(), &options.langs[side]));
        let vectors = options.encode([&texts[0].sentences, &texts[1].sentences])?;
        let vectors = vectors.as_ref().map(|it| [&it[0][..], &it[1][..]]);
        Ok(site::align_pair(number, &texts, vectors))
    };
    let aligned: Result<Vec<_>, TestSetError> =
        pairing.pairs.par_iter().enumerate().map(align).collect();
    let (found, dropped) =
        site::keep_translations(aligned?.concat(), &languages, options.least_confidence);

    let report = |pair: &PagePair| PairReport {
        source_url: pages[pair.pages[0]].url.to_string(),
        target_url: pages[pair.pages[1]].url.to_string(),
        site: pages[pair.pages[0]].site.clone(),
        evidence: pair.evidence,
        segments: 0,
    };
    let mut harvest = Harvest {
        page_pairs: pairing.pairs.iter().map(report).collect(),
        refused_pairs: refusals(&pairing, &pages, &languages),
        languages: pairing.languages,
        sites,
        dropped,
        ..Harvest::default()
    };
    let segments = harvest.segments(&found, options);
    if !segments.is_empty() {
        let path = crawl.work.join("review.html");
        rows::save_review(&segments, options.least_confidence, &path)?;
        harvest.review = Some(path);
    }
    let total = found.len();
    let all = segments.into_iter().zip(found);
    let sure = all.filter(|(_, row)| options.is_sure(row.confidence));
    let (segments, found): (Vec<_>, Vec<_>) = sure.unzip();
    (harvest.segments, harvest.doubtful) = (found.len(), total - found.len());
    harvest.rows.segments = segments;
    for row in &found {
        harvest.page_pairs[row.pair].segments += 1;
    }
    if found.is_empty() {
        harvest.why_empty = Some(harvest.explain(&languages));
    } else {
        let folder = crawl.work.join("corpus");
        harvest.corpus = corpora::export(&found, &harvest.page_pairs, &options.langs, &folder)?;
    }
    Ok(harvest)
}

/// Counts each page that is in no pair once, under the reason of its best proposal.
fn refusals(pairing: &Pairing, pages: &[Page], languages: &Languages) -> BTreeMap<String, usize> {
    let (mut counts, mut is_counted) = (BTreeMap::new(), vec![false; pages.len()]);
    for ([source, _], refusal) in &pairing.refused {
        let reason = match refusal {
            Refusal::Untranslated => format!(
                "the {} page has the original's text",
                languages.tags[1].name()
            ),
            Refusal::WrongLanguage(side, found) => {
                format!("the {} page is in {found}", languages.tags[*side].name())
            }
            Refusal::Unlike => "the two pages say different things".into(),
        };
        if !std::mem::replace(&mut is_counted[*source], true) {
            *counts.entry(reason).or_default() += 1;
        }
    }
    counts
}

impl Harvest {
    fn segments(&self, found: &[Row], options: &AlignOptions) -> Vec<Segment> {
        let by_page = found.chunk_by(|a, b| a.pair == b.pair);
        let segment = |(number, row): (usize, &Row)| {
            let pair = &self.page_pairs[row.pair];
            // The address from the site's name on, also for a folder.
            let start = pair.source_url.find(&format!("{}/", pair.site));
            let place = (&pair.source_url[start.unwrap_or(0)..], number);
            let mut segment =
                rows::aligned(place, row.texts.clone(), &options.langs, row.confidence);
            let cells = [
                ("site", &pair.site),
                ("source_url", &pair.source_url),
                ("target_url", &pair.target_url),
            ];
            segment
                .other
                .extend(cells.map(|(column, text)| (column.into(), Value::Text(text.clone()))));
            segment
        };
        by_page
            .flat_map(|rows| (1..).zip(rows))
            .map(segment)
            .collect()
    }

    /// Why there are no rows, and what to try.
    fn explain(&self, languages: &Languages) -> Message {
        let names = languages.tags.each_ref().map(|it| it.name());
        let sum = |count: fn(&SiteReport) -> usize| self.sites.iter().map(count).sum::<usize>();
        let listed = |counts: &BTreeMap<String, usize>| {
            let each = |(what, count)| format!("{what}: {count}");
            counts.iter().map(each).join("; ")
        };
        let lacking = names.iter().find(|it| !self.languages.contains_key(*it));
        let mut why = match lacking {
            _ if sum(|it| it.pages) == 0 => Message::new("No page could be read."),
            _ if self.doubtful > 0 => return Message::new("No alignment is sure enough.").with(Setting::MinConfidence.fix(Change::Lower).when("unless you review them")),
            _ if !self.page_pairs.is_empty() => return "The paired pages have no translated sentence outside their navigation.".into(),
            _ if self.languages.keys().all(|it| it == site::NO_TEXT) => {
                "The pages have no text. If scripts add it, save the pages from a browser and pass their folder.".into()
            }
            Some(name) => Message::new(format!("No page is in {name} ({}). Add the address of a page in {name}.", listed(&self.languages))).or(Setting::Langs.fix(Change::Check)),
            None => format!("No page in {} has the links, address or content of a translation of one in {}.", names[1], names[0]).into(),
        };
        if !self.refused_pairs.is_empty() {
            let reasons = listed(&self.refused_pairs);
            why = why.then(format!(" Pairs were refused ({reasons})."));
        }
        if let forbidden @ 1.. = sum(|it| it.forbidden) {
            why = why.then(format!(
                " Forbidden by robots.txt or a robots tag: {forbidden}."
            ));
        }
        if let deeper @ 1.. = sum(|it| it.too_deep) {
            why = why
                .then(format!(
                    " Addresses beyond the depth of the crawl: {deeper}."
                ))
                .with(Setting::Depth.fix(Change::Raise));
        }
        why
    }
}

//! `postedit crawl`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use postedit_files::{Destination, Input, Reading};
use postedit_test_sets::{CrawlOptions, Harvest, SiteReport, Start};
use serde_json::json;

use super::align::AligningArgs;
use crate::terminal;

/// How many of a site's failed pages are named.
const FAILURES_NAMED: usize = 3;

#[derive(clap::Args)]
#[group(id = "crawling")]
pub struct Args {
    /// Pages to start from, or folders of saved pages; no other site is visited
    #[arg(value_name = "URL|DIR", required_unless_present = "sites")]
    starts: Vec<Start>,
    /// A table of sites with a url column; if it has an approved column, only those marked yes
    #[arg(long, value_name = "FILE")]
    sites: Option<Input>,
    /// The file to write: xlsx, csv, tsv, jsonl, parquet, tmx or xliff
    #[arg(long, value_name = "FILE", value_parser = super::destination)]
    pub out: Destination,
    #[command(flatten)]
    pub aligning: AligningArgs,
    /// How many links away from the start to go; redirects and links between languages are free
    #[arg(long, value_name = "N", default_value_t = CrawlOptions::DEPTH)]
    depth: usize,
    /// The wait between two requests to a site, unless its robots.txt asks for more
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = delay)]
    delay: Duration,
    /// The most addresses to ask a site for
    #[arg(long, value_name = "N", default_value_t = CrawlOptions::MAX_PAGES)]
    max_pages: usize,
    /// The folder for the fetched pages, the corpora and the review page [default: NAME-crawl beside --out]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
}

pub fn run(args: Args, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let harvest = args.harvest(json, out)?;
    harvest.rows.save(&args.out)?;
    match json {
        true => writeln!(out, "{}", json!(harvest))?,
        false => summarise(&harvest, &args.out, out)?,
    }
    Ok(Reading::default())
}

impl Args {
    pub fn work(&self) -> PathBuf {
        self.work
            .clone()
            .unwrap_or_else(|| self.out.beside("-crawl"))
    }

    /// Crawls, and fails with the reason if that gives no rows.
    pub fn harvest(&self, json: bool, out: &mut impl Write) -> anyhow::Result<Harvest> {
        let [source, target] = &self.aligning.langs;
        anyhow::ensure!(
            source != target,
            "--langs names {source} twice; name two languages"
        );
        let mut starts = self.starts.clone();
        if let Some(list) = &self.sites {
            self.out.spare(&Reading::of([list.clone()]))?;
            let (approved, waiting) = postedit_test_sets::approved_sites(list)?;
            if waiting > 0 {
                terminal::tell(
                    "note",
                    &format!(
                        "{}: sites left out because they are not approved yet: {waiting}",
                        list
                    ),
                );
            }
            starts.extend(approved);
        }
        let options = CrawlOptions {
            depth: self.depth,
            delay: self.delay,
            max_pages: self.max_pages,
            work: self.work(),
        };
        let harvest = postedit_test_sets::harvest(
            &starts,
            &options,
            &self.aligning.options()?,
            &super::progress,
        )?;
        for site in &harvest.sites {
            tell_of(
                site,
                harvest.page_pairs.iter().any(|it| it.site == site.site),
                &options,
            );
        }
        if let Some(why) = &harvest.why_empty {
            if json {
                writeln!(out, "{}", json!(harvest))?;
            }
            anyhow::bail!("no pairs were found, so nothing was written. {why}");
        }
        Ok(harvest)
    }
}

fn tell_of(report: &SiteReport, has_pairs: bool, options: &CrawlOptions) {
    let note = |label, text: String| terminal::tell(label, &format!("{}: {text}", report.site));
    if let Some(reason) = &report.stopped {
        note(
            "warning",
            format!("the crawl stopped early: {reason}. The same command goes on from here"),
        );
    }
    for failure in report.failures.iter().take(FAILURES_NAMED) {
        terminal::tell("note", failure);
    }
    if let more @ 1.. = report.failures.len().saturating_sub(FAILURES_NAMED) {
        note(
            "note",
            format!("{more} more pages could not be read; --json lists them"),
        );
    }
    if !has_pairs && !report.elsewhere.is_empty() {
        note(
            "note",
            format!(
                "it sends its readers on to {}; pass that address too",
                report.elsewhere.join(", ")
            ),
        );
    }
    if report.resumed > 0 {
        let pages = options.work.join("pages");
        note(
            "note",
            format!(
                "{} answers are from an earlier run; delete {} to fetch them again",
                report.resumed,
                pages.display()
            ),
        );
    }
}

pub fn summarise(
    harvest: &Harvest,
    destination: &Destination,
    out: &mut impl Write,
) -> io::Result<()> {
    let sites = harvest.sites.iter().map(|site| {
        let pairs = harvest.page_pairs.iter().filter(|it| it.site == site.site);
        let figures = [
            site.pages,
            site.forbidden,
            site.failures.len(),
            pairs.clone().count(),
            pairs.map(|it| it.segments).sum(),
        ];
        let [pages, forbidden, failed, pairs, segments] = figures.map(|it| it.to_string());
        [site.site.clone(), pages, forbidden, failed, pairs, segments]
    });
    writeln!(
        out,
        "{}\n",
        super::table(
            [
                "Site",
                "Pages",
                "Forbidden",
                "Failed",
                "Page pairs",
                "Segments"
            ],
            1,
            sites
        )
    )?;
    // With one site, all of them together are that site again.
    let parts = harvest
        .corpus
        .iter()
        .filter(|it| it.site.is_some() || harvest.corpus.len() > 4);
    let corpus = parts.map(|part| {
        let it = &part.figures;
        let [tokens, words, sentences, paragraphs] =
            [it.tokens, it.words, it.sentences, it.paragraphs].map(|it| it.to_string());
        let ratio = it
            .type_token_ratio
            .map_or("-".into(), |it| format!("{:.1}%", 100.0 * it));
        [
            part.site.clone().unwrap_or("All".into()),
            part.lang.to_string(),
            tokens,
            words,
            sentences,
            paragraphs,
            ratio,
        ]
    });
    writeln!(
        out,
        "{}\n",
        super::table(
            [
                "Corpus",
                "",
                "Tokens",
                "Words",
                "Sentences",
                "Paragraphs",
                "Type-token ratio"
            ],
            2,
            corpus
        )
    )?;
    for (reason, count) in &harvest.refused_pairs {
        writeln!(out, "Pages left unpaired because {reason}: {count}")?;
    }
    let dropped = harvest.dropped;
    writeln!(
        out,
        "Segments dropped: {} untranslated, {} repeated, {} with no counterpart, {} with no usable text",
        dropped.untranslated, dropped.duplicate, dropped.unmatched, dropped.unusable
    )?;
    writeln!(
        out,
        "Wrote {} segments to {}",
        harvest.segments,
        destination.path.display()
    )?;
    match &harvest.review {
        Some(page) => writeln!(
            out,
            "Review them, and {} doubtful ones, in {}",
            harvest.doubtful,
            page.display()
        ),
        None => Ok(()),
    }
}

fn delay(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|it| (0.0..=86_400.0).contains(it));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("write a number of seconds, such as 0.5")
}

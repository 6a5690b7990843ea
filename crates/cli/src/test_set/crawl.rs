//! `postedit crawl`

use std::path::PathBuf;
use std::time::Duration;

use postedit_core::Message;
use postedit_core::remedy::{Change, Fix, Setting};
use postedit_files::{Destination, Input, Reading};
use postedit_test_sets::{CrawlOptions, Harvest, SiteReport, Start};
use serde_json::json;

use super::align::AligningArgs;
use crate::failure::{Failure, ensure};
use crate::session::{Outcome, Session};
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
    #[arg(long, value_name = "FILE", value_parser = crate::input::destination)]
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

pub fn run(args: Args, session: &mut Session) -> Outcome {
    let harvest = args.harvest(session)?;
    harvest.rows.save(&args.out)?;
    match session.global.json {
        true => writeln!(session.out, "{}", json!(harvest))?,
        false => super::summary::harvest(&harvest, &args.out, &mut session.out)?,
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
    pub fn harvest(&self, session: &mut Session) -> Result<Harvest, Failure> {
        let [source, target] = &self.aligning.langs;
        ensure(
            source != target,
            Message::new(format!("the source and the target are both {source}"))
                .with(Setting::Langs.fix(Change::Check)),
        )?;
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
                session,
            );
        }
        if let Some(why) = &harvest.why_empty {
            if session.global.json {
                writeln!(session.out, "{}", json!(harvest))?;
            }
            return Err(
                Message::new("no pairs were found, so nothing was written. ")
                    .then(why.clone())
                    .into(),
            );
        }
        Ok(harvest)
    }
}

fn tell_of(report: &SiteReport, has_pairs: bool, options: &CrawlOptions, session: &Session) {
    let note = |label, text: String| terminal::tell(label, &format!("{}: {text}", report.site));
    if let Some(reason) = &report.stopped {
        let text = Message::new("the crawl stopped early: ")
            .then(reason.clone())
            .then(".")
            .with(Fix::Resume);
        session.tell("warning", &text.at(&report.site));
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

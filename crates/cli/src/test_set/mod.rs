//! The commands that make a test set, and `postedit testset`, which runs them all.

mod align;
mod crawl;
mod sample;
mod summary;
mod translate;

use std::io::Write;

use postedit_files::{Destination, Reading};
use postedit_test_sets::Translation;
use serde_json::json;

use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Go from bilingual sites to a test set with every engine's output: crawl, sample and translate
    #[command(alias = "test-set")]
    Testset(Box<Args>),
    /// Choose sites to crawl from a list, at random within strata
    Sites(sample::SitesArgs),
    /// Turn bilingual sites into aligned sentences
    Crawl(crawl::Args),
    /// Align the sentences of a document with those of its translation
    Align(align::Args),
    /// Draw a random sample of segments, in proportion to strata
    Sample(Box<sample::Args>),
    /// Add the output of MT engines to segments
    Translate(Box<translate::Args>),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    crawl: crawl::Args,
    #[command(flatten)]
    design: sample::DesignArgs,
    #[command(flatten)]
    engines: translate::EngineArgs,
}

pub fn run(
    command: Command,
    seed: u64,
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<Reading> {
    match command {
        Command::Testset(args) => whole_way(*args, seed, json, out),
        Command::Sites(args) => sample::run_sites(args, seed, json, out),
        Command::Crawl(args) => crawl::run(args, json, out),
        Command::Align(args) => align::run(args, json, out),
        Command::Sample(args) => sample::run(*args, seed, json, out),
        Command::Translate(args) => translate::run(*args, json, out),
    }
}

fn whole_way(args: Args, seed: u64, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let Args {
        crawl,
        design,
        engines,
    } = args;
    // A crawl can take hours, and a missing key should not wait until its end.
    if !engines.dry_run {
        Translation::check(
            &engines.engines,
            crawl.aligning.langs.each_ref(),
            &translate::environment,
        )?;
    }
    let mut harvest = crawl.harvest(json, out)?;
    let whole = Destination::new(&crawl.work().join("all.jsonl"))?;
    harvest.rows.save(&whole)?;
    let rows = std::mem::take(&mut harvest.rows);
    let (sample, rows) =
        postedit_test_sets::sample(rows, &["site".into()], None, &design.design(seed))?;
    if !json {
        summary::harvest(&harvest, &whole, out)?;
        writeln!(out)?;
        summary::sample(&sample, "segments", out)?;
        writeln!(out)?;
        out.flush()?;
    }
    let translation = engines.translate(rows, &crawl.out)?;
    let mut document = json!(harvest);
    document["sample"] = json!(sample);
    engines.present(translation, &crawl.out, json.then_some(document), out)
}

fn destination(text: &str) -> anyhow::Result<Destination> {
    Ok(Destination::new(text.as_ref())?)
}

fn progress(message: &str) {
    terminal::tell("progress", message);
}

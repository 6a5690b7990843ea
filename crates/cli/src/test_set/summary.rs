//! What was crawled, drawn and sent, for a terminal.

use std::io::{self, Write};

use postedit_corpus::sample::Sample;
use postedit_files::Destination;
use postedit_report::table::Table;
use postedit_test_sets::{EngineReport, Harvest, SiteReport};

/// Of more strata than this, only the largest are shown.
const STRATA_SHOWN: usize = 60;

pub fn harvest(
    harvest: &Harvest,
    destination: &Destination,
    out: &mut impl Write,
) -> io::Result<()> {
    let pairs = |report: &SiteReport| {
        Vec::from_iter((harvest.page_pairs.iter()).filter(|pair| pair.site == report.site))
    };
    let sites = Table::of(&harvest.sites)
        .text("Site", |report| report.site.as_str())
        .figure("Pages", |report| report.pages.to_string())
        .figure("Forbidden", |report| report.forbidden.to_string())
        .figure("Failed", |report| report.failures.len().to_string())
        .figure("Page pairs", |report| pairs(report).len().to_string())
        .figure("Segments", |report| {
            let segments: usize = pairs(report).iter().map(|pair| pair.segments).sum();
            segments.to_string()
        })
        .build_in_full();
    // With one site, all of them together are that site again.
    let parts =
        (harvest.corpus.iter()).filter(|part| part.site.is_some() || harvest.corpus.len() > 4);
    let corpus = Table::of(parts)
        .text("Corpus", |part| part.site.as_deref().unwrap_or("All"))
        .text("", |part| part.lang.to_string())
        .figure("Tokens", |part| part.figures.tokens.to_string())
        .figure("Words", |part| part.figures.words.to_string())
        .figure("Sentences", |part| part.figures.sentences.to_string())
        .figure("Paragraphs", |part| part.figures.paragraphs.to_string())
        .figure("Type-token ratio", |part| {
            Some(format!("{:.1}%", 100.0 * part.figures.type_token_ratio?))
        })
        .build_in_full();
    writeln!(out, "{}\n\n{}\n", sites.text(), corpus.text())?;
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

pub fn sample(sample: &Sample, things: &str, out: &mut impl Write) -> io::Result<()> {
    if sample.strata.len() > 1 {
        let mut strata = Vec::from_iter(&sample.strata);
        strata.sort_by_key(|stratum| std::cmp::Reverse(stratum.size));
        let table = Table::of(strata.iter().take(STRATA_SHOWN))
            .text("Stratum", |stratum| stratum.name.as_str())
            .figure("Size", |stratum| stratum.size.to_string())
            .figure("Drawn", |stratum| stratum.drawn.to_string());
        writeln!(out, "{}", table.build_in_full().text())?;
        if let more @ 1.. = strata.len().saturating_sub(STRATA_SHOWN) {
            writeln!(out, "and {more} smaller strata, which --json lists")?;
        }
        writeln!(out)?;
    }
    write!(
        out,
        "Drew {} of {} {things}",
        sample.drawn, sample.population
    )?;
    if sample.words > 0 {
        write!(out, ", with {} source words", sample.words)?;
    }
    write!(out, ".")?;
    if let Some(required) = sample.required.filter(|it| *it != sample.drawn) {
        write!(out, " Required: {required}.")?;
    }
    if sample.kept > 0 {
        write!(out, " Kept from the earlier sample: {}.", sample.kept)?;
    }
    writeln!(out)
}

pub fn engines(reports: &[&EngineReport], is_dry_run: bool) -> String {
    let sent = if is_dry_run { "To send" } else { "Sent" };
    Table::of(reports)
        .text("Engine", |report| report.name.to_string())
        .text("Languages", |report| {
            format!("{} to {}", report.settings.source, report.settings.target)
        })
        .text("Where", |report| report.settings.place.as_str())
        .figure("Segments", |report| report.segments.to_string())
        .figure(sent, |report| report.to_send.to_string())
        .figure("Characters", |report| report.characters.to_string())
        .build_in_full()
        .text()
}

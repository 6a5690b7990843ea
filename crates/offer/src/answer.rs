//! The answer as a page shows it.

use postedit_analysis::Verdict;
use postedit_commands::analyze::Analysis;
use postedit_commands::is_a_split;
use postedit_core::{Explain, Message};
use postedit_report::FirstPage;
use serde::{Deserialize, Serialize};

use crate::Offer;

/// The heart of a report's first page.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Answer {
    /// What must be read first.
    pub warnings: Vec<String>,
    /// The answer in a few words.
    pub headline: String,
    /// Whether that is good news, if it is either.
    pub is_good: Option<bool>,
    /// The answer in sentences and figures, and the limits of the data, as HTML.
    pub details: String,
    /// Whether a report goes with it.
    pub has_report: bool,
    /// Whether that has a rate card.
    pub has_card: bool,
    /// Whether its page to share shows the speeds and the pay for an hour.
    pub shares_earnings: bool,
}

impl Answer {
    /// Why there is none, with neither files nor a speed.
    pub const NOTHING_GIVEN: &str =
        "Drop in some finished jobs, or type the discount and your speed without MT.";

    /// The class of its headline.
    pub fn tone(&self) -> &'static str {
        self.is_good
            .map_or("", |is_good| if is_good { "good" } else { "bad" })
    }

    /// What someone must know before they pass on the page to share.
    pub fn what_is_shared(&self) -> String {
        let earnings = match self.shares_earnings {
            true => ". As you asked, it shows your speeds and your pay an hour. It also shows",
            false => {
                ", and leaves out your pay an hour and, if the work is yours alone, your speeds. It does show"
            }
        };
        format!(
            "It has none of the text or names in your files{earnings} your rate and the highest discount that you can afford, if there is one"
        )
    }

    /// That of an analysis.
    pub fn of(analysis: &Analysis) -> Self {
        let findings = &analysis.findings;
        let page = FirstPage::new(findings, &analysis.context);
        let mut first = page.section();
        first.notes.extend(postedit_report::tables_read(findings));
        let sections = [vec![first], postedit_report::production_sections(findings)].concat();
        Self {
            details: sections.iter().map(ToString::to_string).collect(),
            is_good: (page.verdict != Verdict::Undecided)
                .then_some(page.verdict == Verdict::SavesTime),
            warnings: page.warnings,
            headline: page.headline,
            has_report: true,
            has_card: !findings.production.rate_card.is_empty(),
            shares_earnings: analysis.context.shares_earnings,
        }
    }

    /// The arithmetic for someone who has no files, if they gave the discount and their speed.
    pub fn break_even(offer: &Offer) -> Option<Self> {
        let break_even = offer.terms.break_even_for(offer.baseline?)?;
        let mut section = postedit_report::break_even_section(&break_even, &offer.terms);
        let unused =
            "The grid was not used. What it pays depends on the kinds of word in your files.";
        Some(Self {
            warnings: Vec::from_iter(offer.grid.table().map(|_| unused.into())),
            headline: std::mem::take(&mut section.title),
            details: section.to_string(),
            ..Self::default()
        })
    }

    /// What a page says of an analysis's files, above its answer.
    pub fn notes(analysis: &Analysis) -> Vec<Message> {
        let reading = &analysis.reading;
        let skipped = reading.skipped.iter().filter(|(path, _)| !is_a_split(path));
        (reading.failures.iter().map(Explain::explain))
            .chain(skipped.map(crate::skipped))
            .chain(reading.notes.iter().cloned())
            .collect()
    }
}

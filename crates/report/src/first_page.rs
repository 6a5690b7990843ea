//! The page that buyer and translator both read. The terminal shows the same words.

use postedit_analysis::{Caveat, Comparison, Findings, Outcome, Verdict};

use crate::own_work::Answer;
use crate::table::{Cell, Table, Tone};
use crate::terminal::{hanging, harmless, named, named_list, paragraph};
use crate::wording::{Labels, given_percent, percent, share_cell, signed_percent, whole};
use crate::{Context, Decision, Section, answer, decision, facts, production, quality, tables};

/// The first page, in plain text.
#[derive(Debug, Clone)]
pub struct FirstPage {
    /// What must be read before the answer: that the data is simulated or incomplete, or that
    /// quality is worse.
    pub warnings: Vec<String>,
    /// The answer in a few words.
    pub headline: String,
    /// The verdict that the headline stands for.
    pub verdict: Verdict,
    /// The decision for each language, where there are several.
    pub decisions: Vec<Decision>,
    /// The answer in sentences.
    pub paragraphs: Vec<String>,
    /// The result for each language and engine; without any, the effort in each condition.
    pub table: Table,
    /// What the savings borrow, if anything.
    pub borrowed: Option<String>,
    /// How to read the rows of results. Empty if the rows are not results.
    pub key: Vec<String>,
    /// Scope, quality and exclusions, each under its name.
    pub facts: Vec<(&'static str, String)>,
    /// The limits of the data.
    pub caveats: Vec<String>,
}

impl FirstPage {
    /// Words the findings.
    pub fn new(findings: &Findings, context: &Context) -> Self {
        let is_urgent = |it: &&Caveat| {
            [
                Caveat::SIMULATED,
                Caveat::UNREAD_FILES,
                Caveat::MANY_EXCLUDED,
                Caveat::UNUSED_BASELINE,
                Caveat::NEEDS_TIMES,
                Caveat::NO_PRICE,
                Caveat::UNDATED,
                Caveat::UNPRICED,
                Caveat::UNTIMED_JOBS,
                Caveat::UNUSUAL_SPEED,
                Caveat::LITTLE_WORK,
            ]
            .contains(&it.id)
        };
        let (warnings, caveats): (Vec<_>, Vec<_>) = findings.caveats.iter().partition(is_urgent);
        let (lowered, caveats): (Vec<_>, Vec<_>) = caveats
            .into_iter()
            .partition(|caveat| [Caveat::REVISION, Caveat::SAVING_FELL].contains(&caveat.id));
        let (advice, caveats) = caveats
            .into_iter()
            .partition(|it| it.id == Caveat::NO_BASELINE);
        let messages = |caveats: Vec<&Caveat>| {
            Vec::from_iter(caveats.into_iter().map(|it| it.message.clone()))
        };
        let own = Answer::of(findings).filter(|it| it.is_enough());
        let (mut decisions, mut paragraphs) = (Vec::new(), messages(advice));
        let (headline, verdict) = match (own, Decision::all(findings)) {
            (Some(own), _) => own.headline(),
            _ if findings.comparisons.is_empty() => (
                "No saving can be measured from this data.".into(),
                Verdict::Undecided,
            ),
            (None, mut all) if all.len() == 1 => {
                let only = all.remove(0);
                let is_explained = findings.advice[0].outcome == Outcome::Withheld;
                paragraphs.extend(Some(only.detail).filter(|it| !it.is_empty() && !is_explained));
                (only.line, only.verdict)
            }
            (None, all) => {
                decisions = all;
                decision::summary(findings)
            }
        };
        let paragraphs = own.map_or_else(
            || [paragraphs, answer::paragraphs(findings)].concat(),
            Answer::paragraphs,
        );
        let paragraphs = [
            Vec::from_iter(production::grid_sentence(findings)),
            paragraphs,
        ]
        .concat();
        let mut caveats: Vec<_> = messages(caveats);
        caveats.retain(|it| !paragraphs.contains(it));
        let has_results = findings.comparisons.iter().any(Comparison::has_range)
            && (own.is_none() || Labels(findings).has_several_langs());
        let table = match own {
            _ if has_results => results(findings),
            Some(own) => own.table(),
            None => effort(findings),
        };
        let mut page = Self {
            warnings: [
                messages(warnings),
                Vec::from_iter(quality::warning(findings)),
                production::change_sentences(findings),
                messages(lowered),
            ]
            .concat(),
            headline,
            verdict,
            decisions,
            paragraphs,
            borrowed: borrowed(findings),
            table,
            key: if has_results {
                key(findings)
            } else {
                Vec::new()
            },
            facts: facts::facts(findings, context),
            caveats,
        };
        if let Some(experiment) = crate::experiment::unpriced(findings) {
            crate::experiment::answer(&mut page, experiment);
        }
        page
    }

    /// Its sentences, its table and its caveats, for a page that has its own heading.
    pub fn section(&self) -> Section {
        let rows = Table::of(&self.table.rows).languages(|row| Some(row.group.clone()));
        let columns = self.table.columns.iter().enumerate();
        let table = rows.each(columns, |table, (index, column)| match column.is_text {
            true => table.text(column.heading.clone(), |row| row.cells[index].clone()),
            false => table.figure(column.heading.clone(), |row| row.cells[index].clone()),
        });
        Section::new("", table.build())
            .says(&self.paragraphs)
            .notes(self.borrowed.iter().chain(&self.key).chain(&self.caveats))
    }

    /// The page for a terminal.
    pub fn text(&self) -> String {
        let mut blocks = Vec::from_iter(self.warnings.iter().map(paragraph));
        blocks.push(self.headline.clone());
        let decisions = self.decisions.iter().map(|Decision { line, detail, .. }| {
            hanging("", 2, format!("{line} {detail}").trim_end())
        });
        blocks.push(Vec::from_iter(decisions).join("\n"));
        blocks.extend(self.paragraphs.iter().map(paragraph));
        blocks.push(self.narrow_table().text());
        blocks.push(paragraph(
            [&self.key, self.borrowed.as_slice()].concat().join(" "),
        ));
        let facts = String::from_iter(self.facts.iter().map(|(name, text)| named(name, text)));
        blocks.push(facts + &named_list("Keep in mind", &self.caveats));
        blocks.retain(|block| !block.is_empty());
        harmless(&blocks.join("\n\n"))
    }

    /// The table with each verdict under its engine, so that it fits a terminal.
    fn narrow_table(&self) -> Table {
        let mut table = self.table.clone();
        if table
            .columns
            .get(1)
            .is_some_and(|verdicts| verdicts.is_text)
        {
            table.columns.remove(1);
            for row in &mut table.rows {
                row.cells[0].detail = row.cells.remove(1).text();
            }
        }
        table
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::SavesTime => Self::Good,
            Verdict::CostsTime => Self::Bad,
            Verdict::Undecided => Self::Doubtful,
        }
    }
}

fn heading(name: &str, detail: &str) -> Cell {
    Cell::stacked(name, Some(detail))
}

/// The heading of a column of speeds, if the reader may see them.
fn speeds(findings: &Findings, detail: &str) -> Option<Cell> {
    (!findings.hides_speeds).then(|| heading("Words an hour", detail))
}

fn results(findings: &Findings) -> Table {
    type Figure<'a> = &'a dyn Fn(&Comparison) -> Option<Cell>;
    let saved = |range| Some(share_cell(range, percent));
    let anyone: Figure = &|row| saved(row.time_saved);
    let for_one = [("Time saved", "by this translator", anyone)];
    let for_a_team: [(_, _, Figure); 4] = [
        ("Time saved", "by any translator", anyone),
        ("Time saved", "by this team", &|row| {
            saved(row.time_saved_by_these_participants)
        }),
        ("Time saved", "in this row alone", &|row| {
            saved(row.time_saved_alone)
        }),
        ("Faster", "least to most saved", &faster),
    ];
    let savings = if findings.scope.is_one_person() {
        &for_one[..]
    } else {
        &for_a_team
    };
    let ranged = |row: &Comparison, cell: Option<Cell>| cell.filter(|_| row.has_range());
    tables::of_comparisons(findings, |_| true)
        .text("Verdict", |row| {
            Cell::toned(answer::verdict(row), row.verdict)
        })
        .each(speeds(findings, "without → with MT"), |table, heading| {
            table.figure(heading, |row| {
                let (without, with) = row.words_per_hour_from_scratch.zip(row.words_per_hour)?;
                Some(format!("{} → {}", whole(without), whole(with)))
            })
        })
        .each(savings, |table, (name, detail, figure)| {
            table.figure(heading(name, detail), |row| ranged(row, figure(row)))
        })
        .figure(heading("Discount", "supported"), |row| {
            ranged(row, discount(row, findings))
        })
        .each(findings.terms.offer, |table, offer| {
            let detail = format!("at {} off", given_percent(offer));
            table.figure(heading("Pay an hour", &detail), |row| {
                ranged(row, Some(share_cell(row.earnings_change?, signed_percent)))
            })
        })
        .build_in_full()
}

fn faster(comparison: &Comparison) -> Option<Cell> {
    let spread = comparison.spread?;
    let ends = format!("{} to {}", percent(spread.least), percent(spread.most));
    let count = format!("{} of {}", spread.faster, spread.participants);
    Some(Cell::stacked(count, Some(ends)))
}

fn discount(comparison: &Comparison, findings: &Findings) -> Option<Cell> {
    let team =
        (comparison.discount_for_these_participants).filter(|_| !findings.scope.is_one_person());
    let detail = match comparison.verdict {
        // Rates are agreed language by language.
        _ if comparison.langs.is_all() && Labels(findings).has_several_langs() => return None,
        Verdict::CostsTime => {
            let surcharge = percent(-comparison.break_even_discount.estimate);
            Some(format!("pay {surcharge} more"))
        }
        _ if findings.has_worse_quality(comparison) => Some("worse quality".into()),
        _ => team.map(|discount| format!("team: {}", percent(discount))),
    };
    let discount = comparison.discount.map_or("none".into(), percent);
    Some(Cell::stacked(discount, detail))
}

fn effort(findings: &Findings) -> Table {
    Table::of(&findings.conditions)
        .text("", |row| Labels(findings).condition(&row.condition.id))
        .figure("Segments", |row| row.effort.segments)
        .each(speeds(findings, "as measured"), |table, heading| {
            table.figure(heading, |row| row.effort.words_per_hour.map(whole))
        })
        .figure(heading("Words changed", "HTER"), |row| {
            row.effort.hter.map(percent)
        })
        .figure(heading("Left unedited", "share of segments"), |row| {
            row.effort.unedited_share.map(percent)
        })
        .build_in_full()
}

fn key(findings: &Findings) -> Vec<String> {
    let ranges = match findings.scope.is_one_person() {
        true => "Small figures are 95% confidence intervals, for this translator on new text.",
        false => {
            "Small figures are 95% confidence intervals, for new text. The one for any translator \
             gives the verdict. “This row alone” borrows nothing."
        }
    };
    vec![
        ranges.into(),
        "Speeds and savings allow for who translated what.".into(),
    ]
}

fn borrowed(findings: &Findings) -> Option<String> {
    findings.pooling?;
    let labels = Labels(findings);
    let (sources, pooled) = match (labels.has_several_langs(), labels.engines().count() > 1) {
        (true, true) => (
            "the other languages and from published studies",
            Some("languages and engines"),
        ),
        (true, false) => (
            "the other languages and from published studies",
            Some("languages"),
        ),
        (false, several) => ("published studies", several.then_some("engines")),
    };
    let pooled = pooled.map(|it| {
        format!(" Savings are pooled over this study’s {it}, so that a lucky result sets no price.")
    });
    Some(format!(
        "How much translators differ is partly borrowed from {sources}; no saving is taken from other studies.{}",
        pooled.unwrap_or_default()
    ))
}

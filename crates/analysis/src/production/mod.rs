//! What work in real jobs shows beyond one saving: by group and by month, and band by band.

mod bands;
mod changes;
mod columns;
mod discounts;
mod grid;
mod group_savings;
mod groups;
mod pace;
mod periods;
mod pieces;
mod rate_card;
mod ratio;
mod revision;

use postedit_core::Segment;
use serde::Serialize;

pub use bands::Origin;
pub(crate) use bands::band_of;
pub use changes::{BeforeAndAfter, Change};
pub(crate) use columns::{cell, names_column};
pub use grid::{Grid, GridLine, GridPay, GridReport};
pub use groups::{By, Group};
pub use rate_card::CardLine;
pub use revision::Revision;
pub(crate) use revision::stated as revision_seconds;

use crate::dataset::{Dataset, Row};
use crate::{AnalysisError, Caveat, Comparison, Findings, Options, Reason, Rule, Withheld};

/// The findings by group, by period and by band.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Production {
    /// The pace and the saving of each group in each period, if any columns were named.
    pub groups: Vec<Group>,
    /// The periods, from the earliest.
    #[serde(skip)]
    pub periods: Vec<String>,
    /// Where those changed by more than chance.
    pub changes: Vec<Change>,
    /// What each kind of word costs, in each language that has a baseline.
    pub rate_card: Vec<CardLine>,
    /// What someone else's grid pays, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<GridReport>,
    /// The periods without groups, with only their large falls.
    #[serde(skip)]
    ungrouped: Option<Box<Self>>,
}

/// A fall of this much in the saving is not put down to a change in the mix of groups.
const LARGE_FALL: f64 = 0.1;

/// The share of the words that may lack a date without a warning.
const MOST_UNDATED: f64 = 0.05;

impl Production {
    /// Small groups cannot show a fall that the whole shows clearly, and naming them must not hide it.
    fn add_large_falls(&mut self, mut ungrouped: Self) {
        let is_large = |change: &Change| {
            change
                .time_saved
                .is_some_and(|saved| saved.before - saved.after > LARGE_FALL)
        };
        let series = |change: &Change| (change.langs.clone(), change.condition.clone());
        let fallen = Vec::from_iter(
            ungrouped
                .changes
                .iter()
                .filter(|change| is_large(change))
                .map(series),
        );
        ungrouped
            .changes
            .retain(|change| fallen.contains(&series(change)));
        let known = Vec::from_iter(self.changes.iter().map(series));
        let missed = ungrouped
            .changes
            .iter()
            .filter(|change| !known.contains(&series(change)));
        self.changes.extend(missed.cloned());
        self.ungrouped = Some(ungrouped.into());
    }

    fn undated(&self) -> Vec<Caveat> {
        let words = |has_period: bool| {
            let groups = self
                .groups
                .iter()
                .filter(|group| group.period.is_some() == has_period);
            groups.map(|group| group.source_words).sum::<f64>()
        };
        let (dated, undated) = (words(true), words(false));
        let text = format!(
            "{undated:.0} words have no date, so a change in them would go unnoticed. Fill in their dates, under the same header in every file."
        );
        Caveat::those_that_hold([(
            Caveat::UNDATED,
            dated > 0.0 && undated > MOST_UNDATED * dated,
            text,
        )])
    }
}

/// Adds to findings whose comparisons are made. `apart` are the rows of other kinds of work.
pub(crate) fn add(
    findings: &mut Findings,
    (data, used): (&Dataset, &[Row]),
    apart: &[(&Segment, Reason)],
    options: &Options,
) -> Result<(), AnalysisError> {
    let production = &mut findings.production;
    if !options.by.is_empty() || options.over_time.is_some() {
        let unassigned = Rule::Standard.partition(&data.unassigned).0;
        *production = groups::find(data, used, &unassigned, options)?;
        if !options.by.is_empty() && options.over_time.is_some() {
            let by = Vec::new();
            production.add_large_falls(groups::find(
                data,
                used,
                &unassigned,
                &Options {
                    by,
                    ..options.clone()
                },
            )?);
        }
        findings.caveats.extend(production.undated());
    }
    let languages = pieces::by_language(data, used, apart, options);
    let benefit_sd = findings
        .pooling
        .map_or(0.0, |pooling| pooling.translator_sd);
    for work in &languages {
        let lines = rate_card::lines(
            work,
            data,
            &findings.comparisons,
            benefit_sd,
            &options.terms,
        );
        production.rate_card.extend(lines);
    }
    if let Some(grid) = &options.grid {
        let (report, caveats) = grid.apply(&languages, production, &options.terms);
        production.grid = Some(report);
        findings.caveats.extend(caveats);
    }
    discounts::lower(findings);
    Ok(())
}

/// Passes on to the groups and the card what was finally decided of each comparison.
pub(crate) fn follow_comparisons(findings: &mut Findings) {
    let (comparisons, production) = (&findings.comparisons, &mut findings.production);
    for group in production
        .groups
        .iter_mut()
        .filter(|group| group.time_saved.is_some())
    {
        let whole = Comparison::among(comparisons, &group.langs, &group.condition);
        let flaw = whole
            .and_then(|whole| whole.withheld)
            .filter(|reason| !reason.is_lack_of_data());
        group.withheld = flaw.or(group.withheld);
    }
    let is_observational = (findings.own_work.as_ref()).is_some_and(|own| !own.is_randomised);
    rate_card::set_pay(
        &mut production.rate_card,
        comparisons,
        &findings.terms,
        is_observational,
    );
    if let Some(grid) = &mut production.grid {
        let flaws = comparisons
            .iter()
            .filter_map(|comparison| comparison.withheld);
        grid.withheld = flaws
            .filter(|reason| !Withheld::is_lack_of_data(*reason))
            .min();
    }
}

/// For work without times, which can have no groups and no card.
pub(crate) fn unused_options(options: &Options) -> Vec<Caveat> {
    let asked = options.grid.is_some() || !options.by.is_empty() || options.over_time.is_some();
    let text = "Groups, months and grids need editing times, and these files have none for MT or for work from scratch.";
    Caveat::those_that_hold([(Caveat::NEEDS_TIMES, asked, text)])
}

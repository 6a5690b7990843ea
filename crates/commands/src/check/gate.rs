//! What translations must meet for a pipeline to go on.

use postedit_checks::{Check, Triage, Version};
use postedit_core::Share;
use postedit_report::checks::CheckReport;

/// Limits, each of which every engine, language and part must keep.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gate {
    /// The highest score.
    pub max_score: Option<f64>,
    /// The largest share of segments to discard.
    pub max_discard: Option<Share>,
    /// The checks that may find nothing.
    pub checks: Vec<Check>,
    /// The hash that the profile must have.
    pub profile_hash: Option<String>,
}

impl Gate {
    /// Each limit that was broken, or `None` if there are no limits.
    pub(super) fn failures(&self, report: &CheckReport) -> Option<Vec<String>> {
        let hash = &report.profile_hash;
        let other_hash = self
            .profile_hash
            .iter()
            .filter(|it| !it.eq_ignore_ascii_case(hash));
        let mut failures: Vec<_> = other_hash
            .map(|it| format!("the profile's hash is {hash}, not {it}"))
            .collect();
        for version in &report.tally.versions {
            let name = report.full_name(version);
            failures.extend(self.broken_by(version).map(|it| format!("{name}: {it}")));
        }
        (*self != Self::default()).then_some(failures)
    }

    fn broken_by(&self, version: &Version) -> impl Iterator<Item = String> {
        let (score, discarded) = (version.score(), version.share(Triage::Discard));
        let score = self
            .max_score
            .filter(|&it| score > it)
            .map(|it| format!("the score {score:.4} is above {it}"));
        let discarded = (self.max_discard.filter(|it| discarded > it.fraction())).map(|it| {
            format!(
                "{:.1}% of the segments are to be discarded, above {:.1}%",
                100.0 * discarded,
                100.0 * it.fraction()
            )
        });
        let found =
            self.checks
                .iter()
                .filter_map(|&check| match version.findings[check as usize] {
                    0 => None,
                    count => Some(format!(
                        "the check {} has {count} finding{}",
                        check.id(),
                        if count == 1 { "" } else { "s" }
                    )),
                });
        score.into_iter().chain(discarded).chain(found)
    }
}

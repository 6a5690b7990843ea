//! Post-editing against a speed that the user states, where nothing was timed without MT.

use postedit_core::group_by;
use postedit_stats::{Estimate, mean, sum_pairs};
use strum::VariantArray;

use crate::dataset::{Dataset, Row, distinct};
use crate::design::passages;
use crate::savings::saved;
use crate::{Comparison, ConditionKind, Langs, Range, Rule, Sensitivity, Terms, Withheld};

/// Each engine against `words_per_hour`: in all languages together, and then in each.
pub(crate) fn compare(
    data: &Dataset,
    used: &[Row],
    words_per_hour: f64,
    terms: &Terms,
) -> Vec<Comparison> {
    let named = distinct(used, |row| row.lang)
        .into_iter()
        .filter(|&it| !data.langs[it].is_all());
    let under_rules = Rule::VARIANTS
        .iter()
        .copied()
        .filter(|&rule| rule != Rule::KeepDamaged && rule.suits(used));
    let under_rules: Vec<_> = under_rules
        .map(|rule| (rule, rule.partition_borrowed(&data.rows).0))
        .collect();
    let mut comparisons = Vec::new();
    for lang in [None].into_iter().chain(named.map(Some)) {
        for condition in data.conditions_in(used, ConditionKind::PostEdit) {
            let belongs = |row: &&Row| {
                row.condition == condition
                    && row.words.is_some()
                    && lang.is_none_or(|it| it == row.lang)
            };
            let rows: Vec<_> = used.iter().filter(belongs).copied().collect();
            let log_ratio = |(seconds, words): (f64, f64)| {
                Some((seconds / words * words_per_hour / 3600.0).ln()).filter(|it| it.is_finite())
            };
            let Some(estimate) = log_ratio(totals(&rows)) else {
                continue;
            };
            let error = error_over_text(&rows).map(|(se, df)| Estimate { estimate, se, df });
            let time_saved = Range::saved(estimate, error);
            let sensitivity = |(rule, kept): &(Rule, Vec<&Row>)| Sensitivity {
                rule: *rule,
                estimate: log_ratio(totals(kept.iter().copied().filter(belongs))).map(saved),
                rows: kept.iter().copied().filter(belongs).count(),
            };
            comparisons.push(Comparison {
                langs: lang.map_or_else(Langs::default, |it| data.langs[it].clone()),
                withheld: error.is_none().then_some(Withheld::TooLittleData),
                participants: distinct(&rows, |row| row.participant).len(),
                sensitivity: under_rules.iter().map(sensitivity).collect(),
                ..Comparison::priced(
                    data.conditions[condition].id.clone(),
                    [time_saved.into(); 2],
                    Some(words_per_hour),
                    terms,
                )
            });
        }
    }
    comparisons
}

/// The seconds and the words of some rows.
fn totals<'r, 'a: 'r>(rows: impl IntoIterator<Item = &'r Row<'a>>) -> (f64, f64) {
    let parts = |row: &Row| (row.seconds, row.words.unwrap_or(0.0));
    sum_pairs(rows.into_iter().map(parts))
}

/// The standard error of the log pace and its degrees of freedom, by leaving out each passage.
fn error_over_text(rows: &[Row]) -> Option<(f64, f64)> {
    let (all_seconds, all_words) = totals(rows);
    let without = |members: Vec<(&Row, usize)>| {
        let (seconds, words) = totals(members.into_iter().map(|(row, _)| row));
        ((all_seconds - seconds) / (all_words - words)).ln()
    };
    let passages = group_by(rows.iter().zip(passages(rows)), |(_, passage)| *passage);
    let replicates: Vec<_> = passages.into_values().map(without).collect();
    let count = replicates.len() as f64;
    let mean = mean(replicates.iter().copied());
    let variance =
        (count - 1.0) / count * replicates.iter().map(|it| (it - mean).powi(2)).sum::<f64>();
    (count > 1.0 && variance.is_finite()).then(|| (variance.sqrt(), count - 1.0))
}

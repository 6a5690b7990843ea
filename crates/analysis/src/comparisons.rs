//! Each engine against translating from scratch, and against the other engines.

use std::collections::BTreeSet;

use postedit_stats::multiplicative::Contrast;
use rayon::prelude::*;

use crate::dataset::{Dataset, Row, distinct};
use crate::findings::source_size;
use crate::personal::{PersonalSavings, personal_savings};
use crate::savings::{Comparison, Duel, Range, Sensitivity, Spread, Verdict, saved};
use crate::total_time::{Models, TimeRatio};
use crate::typical_segment::TypicalSegment;
use crate::{Adjustment, ConditionKind, Langs, Rule, Terms};

#[derive(Clone, Default)]
pub(crate) struct Compared {
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) duels: Vec<Duel>,
    pub(crate) personal_savings: PersonalSavings,
}

/// Compares all languages together, then each on its own.
pub(crate) fn compare(data: &Dataset, used: &[Row], terms: &Terms) -> Compared {
    let with_damaged = [&data.rows[..], &data.damaged].concat();
    let under_rule = |rule: Rule| match rule {
        Rule::KeepDamaged if data.damaged.is_empty() => None,
        Rule::KeepDamaged => Some((rule, rule.partition(&with_damaged).0)),
        Rule::KeepBreaks => Some((rule, [&data.rows[..], &data.too_fast].concat())),
        _ => Some((rule, rule.partition(&data.rows).0)),
    };
    let study = Study {
        under_rules: Rule::ALL.into_iter().filter_map(under_rule).collect(),
        data,
        used,
        terms,
    };
    let langs = distinct(used, |row| row.lang);
    let one_by_one = langs.iter().filter(|_| langs.len() > 1).map(|&it| Some(it));
    let scopes: Vec<_> = [None].into_iter().chain(one_by_one).collect();
    let mut parts: Vec<_> = scopes.par_iter().map(|&lang| study.compare(lang)).collect();
    if langs.len() == 1 {
        parts.push(parts[0].clone());
    }

    let mut all = parts.remove(0);
    for (part, lang) in parts.into_iter().zip(langs) {
        all.personal_savings.extend(part.personal_savings);
        // Rows that name no language are in the overall result only.
        let langs = &data.langs[lang];
        if !langs.is_all() {
            let comparisons = part.comparisons.into_iter();
            all.comparisons.extend(comparisons.map(|it| Comparison {
                langs: langs.clone(),
                ..it
            }));
            all.duels.extend(part.duels.into_iter().map(|it| Duel {
                langs: langs.clone(),
                ..it
            }));
        }
    }
    // A person has one saving, that within their language, wherever it is shown.
    for overall in all.comparisons.iter_mut().filter(|it| it.langs.is_all()) {
        let savings = all.personal_savings.iter();
        let in_condition =
            savings.filter(|((_, it), _)| data.conditions[*it].id == overall.condition);
        overall.spread = Spread::of(in_condition.map(|(_, saving)| *saving));
    }
    all
}

/// The languages in which there is work both from scratch and from a draft.
pub(crate) fn langs_with_both(data: &Dataset, rows: &[Row]) -> BTreeSet<usize> {
    let from_scratch = |it: bool| {
        distinct(
            rows.iter()
                .filter(|row| (data.kind(row) == ConditionKind::FromScratch) == it),
            |row| row.lang,
        )
    };
    &from_scratch(true) & &from_scratch(false)
}

struct Study<'s, 'a> {
    data: &'s Dataset<'a>,
    used: &'s [Row<'a>],
    under_rules: Vec<(Rule, Vec<Row<'a>>)>,
    terms: &'s Terms,
}

impl Study<'_, '_> {
    fn compare(&self, lang: Option<usize>) -> Compared {
        let mut compared = Compared::default();
        let with_both = langs_with_both(self.data, self.used);
        let in_scope = |row: &Row| match lang {
            Some(lang) => lang == row.lang,
            None => with_both.is_empty() || with_both.contains(&row.lang),
        };
        for kind in [ConditionKind::PostEdit, ConditionKind::Reference] {
            // The engines' results are found without the control, but the control's with them:
            // often only their rows link its texts and people to the baseline's.
            let belongs = |row: &&Row| in_scope(row) && self.data.kind(row) <= kind;
            let rows: Vec<_> = self.used.iter().filter(belongs).copied().collect();
            let conditions = self.data.conditions_in(&rows, kind);
            if conditions.is_empty() {
                continue;
            }
            let models = Models::new(&rows);
            compared.duels.extend(self.duels(&models, &conditions));

            let baseline = self.data.conditions_in(&rows, ConditionKind::FromScratch);
            let Some(&against) = baseline.first() else {
                continue;
            };
            let other_rows: Vec<Vec<_>> = (self.under_rules.iter())
                .map(|(_, kept)| kept.iter().filter(belongs).copied().collect())
                .collect();
            let evidence = Evidence {
                typical: TypicalSegment::fit(&rows, models.passages()),
                under_rules: (self.under_rules.iter().zip(&other_rows))
                    .map(|((rule, _), rows)| (*rule, Models::new(rows)))
                    .collect(),
                models,
            };
            for treatment in conditions {
                let contrast = Contrast { treatment, against };
                if let Some(ratio) = evidence.models.ratio(contrast) {
                    let personal = personal_savings(&evidence.models, contrast, ratio.adjustment);
                    let spread = Spread::of(personal.values().copied());
                    compared
                        .comparisons
                        .push(self.comparison(&evidence, contrast, ratio, spread));
                    compared.personal_savings.extend(personal);
                }
            }
        }
        compared
    }

    fn comparison(
        &self,
        evidence: &Evidence,
        contrast: Contrast,
        ratio: TimeRatio,
        spread: Option<Spread>,
    ) -> Comparison {
        let rows = evidence.models.rows();
        let is_compared =
            |row: &&Row| [contrast.treatment, contrast.against].contains(&row.condition);
        let participants = distinct(rows.iter().filter(is_compared), |row| row.participant).len();
        let time_saved = Range::saved(ratio.log_ratio, ratio.in_general());
        let by_these = Range::saved(ratio.log_ratio, ratio.for_these_participants());
        let verdict = Verdict::of(time_saved);
        let condition = self.data.conditions[contrast.treatment].id.clone();
        let scratch_speed = words_per_hour(&evidence.models, ratio.adjustment, contrast.against);
        Comparison {
            withheld: ratio.uncertainty.err(),
            typical_segment_saved: evidence.typical_segment_saved(contrast, ratio),
            to_decide: (ratio
                .uncertainty
                .ok()
                .filter(|_| verdict == Verdict::Undecided))
            .map(|it| {
                crate::sample_size::to_decide(ratio.log_ratio, it, participants, source_size(rows))
            }),
            participants,
            spread,
            adjusted_for: ratio.adjustment,
            sensitivity: evidence.sensitivity(contrast, ratio.adjustment),
            ..Comparison::priced(condition, [time_saved, by_these], scratch_speed, self.terms)
        }
    }

    fn duels(&self, models: &Models, engines: &[usize]) -> Vec<Duel> {
        let pairs =
            (0..engines.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let duel = |(first, second): (usize, usize)| {
            let (treatment, against) = (engines[first], engines[second]);
            let ratio = models.ratio(Contrast { treatment, against })?;
            let time_saved = Range::saved(ratio.log_ratio, ratio.in_general());
            let id = |condition: usize| self.data.conditions[condition].id.clone();
            Some(Duel {
                condition: id(treatment),
                against: id(against),
                langs: Langs::default(),
                faster: time_saved
                    .sign()
                    .map(|saves| id(if saves { treatment } else { against })),
                withheld: ratio.uncertainty.err(),
                time_saved,
            })
        };
        pairs.filter_map(duel).collect()
    }
}

/// All the models of one language's rows.
struct Evidence<'r, 'a> {
    models: Models<'r, 'a>,
    typical: Option<TypicalSegment>,
    under_rules: Vec<(Rule, Models<'r, 'a>)>,
}

impl Evidence<'_, '_> {
    fn typical_segment_saved(&self, contrast: Contrast, total: TimeRatio) -> Option<Range> {
        let typical = self.typical.as_ref()?.log_ratio(contrast)?;
        let error = total.uncertainty.ok().map(|_| typical);
        Some(Range::saved(typical.estimate, error))
    }

    fn sensitivity(&self, contrast: Contrast, adjustment: Adjustment) -> Vec<Sensitivity> {
        let under = |(rule, models): &(Rule, Models)| Sensitivity {
            rule: *rule,
            estimate: models
                .fit(adjustment)
                .effects()
                .log_ratio(contrast)
                .map(saved),
            rows: models.rows().len(),
        };
        self.under_rules.iter().map(under).collect()
    }
}

/// The speed if these people had done all these texts in one condition.
fn words_per_hour(models: &Models, adjustment: Adjustment, condition: usize) -> Option<f64> {
    let fit = models.fit(adjustment);
    let (mut words, mut seconds) = (0.0, 0.0);
    for (row, expected) in models.rows().iter().zip(fit.expected()) {
        let contrast = Contrast {
            treatment: condition,
            against: row.condition,
        };
        if let (Some(row_words), Some(log_ratio)) = (row.words, fit.effects().log_ratio(contrast)) {
            words += row_words;
            seconds += expected * log_ratio.exp();
        }
    }
    (seconds > 0.0).then(|| 3600.0 * words / seconds)
}

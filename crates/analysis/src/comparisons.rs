//! Each engine against translating from scratch: in all languages together, and in each.

use std::collections::BTreeSet;

use postedit_core::group_by;
use postedit_stats::multiplicative::Contrast;
use rayon::prelude::*;
use strum::VariantArray;

use crate::dataset::{Dataset, Row, distinct};
use crate::estimation::{
    Borrowed, Concluded, Conditions, Models, Sample, Savings, TimeRatio, ToCome,
};
use crate::findings::{Pooling, source_size};
use crate::personal::{PersonalSavings, personal_savings, spread};
use crate::rules::doubtful_breaks;
use crate::savings::{Comparison, Duel, Range, Sensitivity, Verdict, saved};
use crate::{ConditionKind, Options, Rule, Withheld, duels, sample_size, typical_segment};

#[derive(Default)]
pub(crate) struct Compared {
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) duels: Vec<Duel>,
    pub(crate) personal_savings: PersonalSavings,
    pub(crate) pooling: Option<Pooling>,
}

pub(crate) fn compare(data: &Dataset, used: &[Row], options: &Options) -> Compared {
    let with_damaged = (!data.damaged.is_empty()).then(|| [&data.rows[..], &data.damaged].concat());
    let under_rule = |rule: Rule| match rule {
        _ if options.is_brief || !rule.suits(used) => None,
        Rule::KeepDamaged => Some((rule, rule.partition_borrowed(with_damaged.as_ref()?).0)),
        Rule::KeepBreaks => Some((rule, data.rows.iter().chain(&data.instant).collect())),
        _ => Some((rule, rule.partition_borrowed(&data.rows).0)),
    };
    let study = Study {
        under_rules: Rule::VARIANTS
            .iter()
            .copied()
            .filter_map(under_rule)
            .collect(),
        doubtful: [data.instant.clone(), doubtful_breaks(&data.rows)].concat(),
        data,
        used,
        options,
    };
    // The engines' results are found without the control, but the control's with them: often only
    // their rows link its texts and people to the baseline's.
    let mut compared = study.compare(ConditionKind::PostEdit);
    let mut control = study.compare(ConditionKind::Reference);
    (control.comparisons.iter_mut()).for_each(Comparison::withdraw_discounts);
    compared.comparisons.extend(control.comparisons);
    compared.personal_savings.extend(control.personal_savings);
    compared.comparisons.sort_by(|a, b| a.langs.cmp(&b.langs));
    compared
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
    under_rules: Vec<(Rule, Vec<&'s Row<'a>>)>,
    /// The rows that were left out, but whose times may be true.
    doubtful: Vec<Row<'a>>,
    options: &'s Options,
}

/// The rows of one language, or of all that can be compared.
struct Scope<'s, 'a> {
    models: Models<'a>,
    under_rules: Vec<(Rule, Vec<&'s Row<'a>>)>,
    doubtful: Vec<Row<'a>>,
}

impl<'s, 'a> Study<'s, 'a> {
    /// The conditions of one kind.
    fn compare(&self, kind: ConditionKind) -> Compared {
        let (data, used) = (self.data, self.used);
        let treatments = data.conditions_in(used, kind);
        if treatments.is_empty() {
            return Compared::default();
        }
        let conditions = Conditions {
            scratch: data.conditions_in(used, ConditionKind::FromScratch).pop(),
            drafts: BTreeSet::from_iter(
                [
                    data.conditions_in(used, ConditionKind::PostEdit),
                    treatments.clone(),
                ]
                .concat(),
            ),
        };
        let mut scopes = self.scopes(kind, |row| Some(row.lang));
        let sample =
            |it: &mut Scope| Sample::new(&it.models, &it.doubtful, treatments.clone(), &conditions);
        let samples: Vec<_> = scopes.par_iter_mut().map(sample).collect();
        let ratios = Vec::from_iter(samples.iter().map(|it| &it.ratios));
        let borrowed = Borrowed::new(&ratios, ToCome::of(self.options));
        let savings = Savings::new(&samples, &borrowed);
        let of_lang = |lang| Vec::from_iter(savings.of_sample(lang));
        let concluded = Vec::from_iter((0..samples.len()).map(of_lang));
        let translator_sd = borrowed.benefit_sd(conditions.drafts.len());

        let mut compared = Compared {
            pooling: Pooling::new(translator_sd, savings.heterogeneity())
                .filter(|_| concluded.iter().flatten().any(|it| it.1.is_some())),
            ..Compared::default()
        };
        if kind == ConditionKind::PostEdit {
            let models = scopes.iter_mut().map(|it| &mut it.models).collect();
            compared.duels = duels::compare(data, models, &conditions, ToCome::of(self.options));
        }
        let (by_lang, overall) = rayon::join(
            || {
                (scopes.par_iter_mut().zip(&concluded))
                    .map(|(scope, it)| self.describe(scope, it))
                    .collect::<Vec<_>>()
            },
            || (samples.len() > 1).then(|| self.overall(kind, &samples, &conditions, &borrowed)),
        );
        let mut overall = overall.unwrap_or_else(|| by_lang[0].0.clone());
        for (scope, (comparisons, personal)) in scopes.iter().zip(by_lang) {
            compared.personal_savings.extend(personal);
            // Rows that name no language are in the overall result only.
            let langs = &data.langs[scope.models.rows()[0].lang];
            let named = comparisons.into_iter().filter(|_| !langs.is_all());
            compared.comparisons.extend(named.map(|it| Comparison {
                langs: langs.clone(),
                ..it
            }));
        }
        for comparison in &mut overall {
            let condition = (data.conditions.iter()).position(|it| it.id == comparison.condition);
            comparison.spread =
                condition.and_then(|it| spread(used, &compared.personal_savings, it));
        }
        compared.comparisons.splice(0..0, overall);
        compared
    }

    /// The used rows that share each key. Those with no key are in no scope.
    fn scopes(
        &self,
        kind: ConditionKind,
        key: impl Fn(&Row) -> Option<usize>,
    ) -> Vec<Scope<'s, 'a>> {
        let key = |row: &Row| key(row).filter(|_| self.data.kind(row) <= kind);
        let mut doubtful = group_by(self.doubtful.iter().copied(), key);
        let mut under_rules = Vec::from_iter(
            (self.under_rules.iter())
                .map(|(rule, kept)| (*rule, group_by(kept.iter().copied(), |row| key(row)))),
        );
        let scope = |(key, rows): (Option<usize>, Vec<&Row<'a>>)| Scope {
            models: Models::new(rows.into_iter().copied()),
            under_rules: (under_rules.iter_mut())
                .map(|(rule, kept)| (*rule, kept.swap_remove(&key).unwrap_or_default()))
                .collect(),
            doubtful: doubtful.swap_remove(&key).unwrap_or_default(),
        };
        group_by(self.used, |row| key(row))
            .into_iter()
            .filter(|(key, _)| key.is_some())
            .map(scope)
            .collect()
    }

    /// All languages in one model.
    fn overall(
        &self,
        kind: ConditionKind,
        by_lang: &[Sample],
        conditions: &Conditions,
        borrowed: &Borrowed,
    ) -> Vec<Comparison> {
        let with_both = langs_with_both(self.data, self.used);
        let Some(scope) = self
            .scopes(kind, |row| with_both.contains(&row.lang).then_some(0))
            .pop()
        else {
            return Vec::new();
        };
        let ratios = |treatment: usize| {
            let all = by_lang.iter().map(|it| &it.ratios.all);
            all.map(move |all| all.iter().find(|it| it.contrast.treatment == treatment))
        };
        // Engines that were tried in the same languages are pooled most closely.
        let treatments = self.data.conditions_in(self.used, kind);
        let alike = group_by(treatments, |&it| {
            Vec::from_iter(ratios(it).map(|it| it.is_some()))
        });
        let sample =
            |treatments| Sample::new(&scope.models, &scope.doubtful, treatments, conditions);
        let samples = Vec::from_iter(alike.into_values().map(sample));
        let savings = Savings::new(&samples, borrowed);
        let mut concluded = Vec::from_iter((0..samples.len()).flat_map(|it| savings.of_sample(it)));
        concluded.sort_by_key(|it| it.0.contrast.treatment);

        // What biases one language biases any figure that includes it.
        let is_biased = |it: &&TimeRatio| it.influence.as_ref().is_err_and(|it| it.is_bias());
        let bias = |it: &TimeRatio| ratios(it.contrast.treatment).flatten().find(is_biased);
        let spoiled = Vec::from_iter(concluded.iter().map(|(ratio, _)| {
            bias(ratio).map(|biased| TimeRatio {
                influence: biased.influence.clone(),
                confounder: biased.confounder.clone(),
                ..(*ratio).clone()
            })
        }));
        let either = concluded.into_iter().zip(&spoiled);
        let concluded =
            either.map(|(sound, spoiled)| spoiled.as_ref().map_or(sound, |it| (it, None)));
        self.describe(&scope, &Vec::from_iter(concluded)).0
    }

    fn describe(
        &self,
        scope: &Scope,
        concluded: &[Concluded],
    ) -> (Vec<Comparison>, PersonalSavings) {
        let (models, is_full) = (&scope.models, !self.options.is_brief);
        let contrasts = Vec::from_iter(concluded.iter().map(|(ratio, _)| ratio.contrast));
        let typical =
            (is_full && !concluded.is_empty() && models.rows()[0].segment.summed.is_none())
                .then(|| typical_segment::log_ratios(models.rows(), models.passages(), &contrasts))
                .flatten();
        let (mut comparisons, mut all_personal) = (Vec::new(), PersonalSavings::new());
        for (index, &(ratio, conclusions)) in concluded.iter().enumerate() {
            let personal = personal_savings(models, ratio);
            let typical = typical.as_ref().and_then(|all| all[index]);
            comparisons.push(Comparison {
                time_saved_alone: Range::saved(
                    ratio.log_ratio,
                    is_full.then(|| models.error_alone(ratio)).flatten(),
                ),
                typical_segment_saved: typical
                    .map(|it| Range::saved(it.estimate, conclusions.map(|_| it))),
                spread: spread(models.rows(), &personal, ratio.contrast.treatment),
                ..self.comparison(models, (ratio, conclusions))
            });
            all_personal.extend(personal);
        }
        // One rule at a time, since its rows and models take as much memory as the study's own.
        for (rule, kept) in &scope.under_rules {
            let is_same = kept.len() == models.rows().len()
                && (kept.iter().zip(models.rows()))
                    .all(|(a, b)| std::ptr::eq(a.segment, b.segment));
            let other = (!is_same).then(|| Models::new(kept.iter().map(|&&row| row)));
            let models = other.as_ref().unwrap_or(models);
            for (comparison, (ratio, _)) in comparisons.iter_mut().zip(concluded) {
                comparison.sensitivity.push(Sensitivity {
                    rule: *rule,
                    estimate: models.log_ratio(ratio.controls, ratio.contrast).map(saved),
                    rows: kept.len(),
                });
            }
        }
        (comparisons, all_personal)
    }

    fn comparison(&self, models: &Models, (ratio, conclusions): Concluded) -> Comparison {
        let Contrast { treatment, against } = ratio.contrast;
        let compared = models
            .rows()
            .iter()
            .filter(|row| [treatment, against].contains(&row.condition));
        let participants = distinct(compared, |row| row.participant).len();
        let savings = conclusions.map_or([Range::saved(ratio.log_ratio, None).into(); 2], |both| {
            both.map(|it| it.0)
        });
        let undecided =
            conclusions.filter(|_| Verdict::of(savings[0].time_saved) == Verdict::Undecided);
        let mut comparison = Comparison {
            withheld: ratio.influence.as_ref().err().copied(),
            confounded_with: ratio.confounder.clone(),
            to_decide: undecided.map(|[(anyone, uncertainty), _]| {
                let words = source_size(models.rows());
                sample_size::to_decide(anyone.cautious_saving, uncertainty, participants, words)
            }),
            participants,
            adjusted_for: ratio.controls.adjustment,
            adjusted_for_order: ratio.controls.order,
            ..Comparison::priced(
                self.data.conditions[treatment].id.clone(),
                savings,
                words_per_hour_from_scratch(models, ratio),
                &self.options.terms,
            )
        };
        comparison
            .counter_offer
            .take_if(|_| comparison.withheld.is_some_and(Withheld::is_bias));
        comparison
    }
}

/// The speed if these people had done all these texts in the ratio's baseline condition.
fn words_per_hour_from_scratch(models: &Models, ratio: &TimeRatio) -> Option<f64> {
    let fit = models.fit(ratio.controls);
    let (mut words, mut seconds) = (0.0, 0.0);
    for (row, expected) in models.rows().iter().zip(fit.expected()) {
        let contrast = Contrast {
            treatment: ratio.contrast.against,
            against: row.condition,
        };
        if let (Some(row_words), Some(log_ratio)) = (row.words, fit.effects().log_ratio(contrast)) {
            words += row.weight * row_words;
            seconds += expected * log_ratio.exp();
        }
    }
    (seconds > 0.0).then(|| 3600.0 * words / seconds)
}

//! Takes out of each price what a reviser loses, and what the engine no longer saves.

use postedit_core::ConditionId;
use postedit_stats::sum_pairs;

use super::{Change, Group, Production};
use crate::price::round_down;
use crate::{Caveat, Comparison, Findings, Langs, Range, Terms, Verdict};

pub(super) fn lower(findings: &mut Findings) {
    let (mut for_revision, mut for_a_fall) = (Vec::new(), Vec::new());
    let only_language = findings
        .languages
        .first()
        .map(|first| &first.langs)
        .filter(|&first| findings.languages.iter().all(|other| other.langs == *first));
    for comparison in &mut findings.comparisons {
        let langs = only_language.unwrap_or(&comparison.langs).clone();
        let mut card = findings
            .production
            .rate_card
            .iter()
            .filter(|line| line.langs == langs && line.band.is_none());
        let line = card.find(|line| line.condition.as_ref() == Some(&comparison.condition));
        let extra = line
            .and_then(|line| line.revision?.extra_time)
            .unwrap_or(0.0);
        // The periods' savings need not add up to the whole one, and no price may exceed the last.
        let last = (findings.production.changes.iter()).rfind(|it| {
            it.by.0.is_empty() && it.langs == langs && it.condition == comparison.condition
        });
        let above_last =
            last.and_then(|it| Some(comparison.time_saved.estimate - it.time_saved?.after));
        let fall = match fall(&findings.production, &langs, &comparison.condition) {
            fall if fall > 0.0 => fall.max(above_last.unwrap_or(0.0)),
            none => none,
        };
        let (terms, all_losses) = (&findings.terms, extra.max(0.0) + fall.max(0.0));
        let by_revision = extra > 0.0 && comparison.lower_discounts(extra, all_losses, terms);
        let mut by_a_fall = fall > 0.0 && comparison.lower_discounts(fall, all_losses, terms);
        if fall > 0.0 {
            comparison.weigh_offer_after(fall, terms);
            by_a_fall |= terms.offer.is_some();
        }
        let (name, saved) = (langs.name(), 100.0 * comparison.time_saved.estimate);
        if by_revision && comparison.langs == langs {
            for_revision.push(format!("{name} ({:.0} points)", 100.0 * extra));
        }
        if by_a_fall && comparison.langs == langs {
            let [now, overall] =
                [saved - 100.0 * fall, saved].map(|percent| percent.round() as i64);
            for_a_fall.push(
                format!("{name} ({now}% in place of {overall}%)")
                    .replace("(-", "(−")
                    .replace(" -", " −"),
            );
        }
    }
    let revision = format!(
        "Revising took longer after MT, and that time is taken off the discount: {}.",
        for_revision.join(", ")
    );
    let fall = format!(
        "The savings are for all the periods together, but MT now saves less. Discounts and pay rest on what it saves now: {}.",
        for_a_fall.join(", ")
    );
    findings.caveats.extend(Caveat::those_that_hold([
        (Caveat::REVISION, !for_revision.is_empty(), revision),
        (Caveat::SAVING_FELL, !for_a_fall.is_empty(), fall),
    ]));
}

/// How far the saving over all periods lies above that since each group's last change.
pub(super) fn fall(production: &Production, langs: &Langs, engine: &ConditionId) -> f64 {
    let own = |group: &&Group| group.langs == *langs && group.condition == *engine;
    let last_change = |group: &Group| {
        let changes =
            || {
                production.changes.iter().rev().filter(|change| {
                    change.langs == group.langs && change.condition == group.condition
                })
            };
        changes()
            .find(|change: &&Change| change.by == group.by)
            .or_else(|| changes().find(|change| change.by.0.is_empty()))
    };
    let part = |group: &Group| {
        let fall = || Some(group.time_saved?.estimate - last_change(group)?.time_saved?.after);
        (
            group.source_words * fall().unwrap_or(0.0),
            group.source_words,
        )
    };
    let (fall, words) = sum_pairs(production.groups.iter().filter(own).map(part));
    let ungrouped = production
        .ungrouped
        .as_ref()
        .map(|whole| self::fall(whole, langs, engine));
    (fall / words.max(1.0)).max(ungrouped.filter(|&fall| fall > 0.0).unwrap_or(f64::MIN))
}

impl Comparison {
    /// Takes `loss` off the saving that prices rest on, and says whether a discount changed. One remains only if `all_losses` leave a proven saving.
    fn lower_discounts(&mut self, loss: f64, all_losses: f64, terms: &Terms) -> bool {
        let lower = |discount: Option<f64>, saved: Range| {
            // To the nearest percent, since the discount has been rounded down once.
            let rest = round_down(discount? - terms.fair_discount(loss) + 0.005);
            (rest > 0.0 && Verdict::of(saved.map(|saved| saved - all_losses)) == Verdict::SavesTime)
                .then_some(rest)
        };
        let before = (self.discount, self.discount_for_these_participants);
        let after = (
            lower(before.0, self.time_saved),
            lower(before.1, self.time_saved_by_these_participants),
        );
        (self.discount, self.discount_for_these_participants) = after;
        self.cautious_saving -= loss;
        self.lost_saving += loss;
        after != before
    }

    /// An offer is for the work to come, so its pay follows what MT saves now.
    fn weigh_offer_after(&mut self, fall: f64, terms: &Terms) {
        let [anyone, team] = [self.time_saved, self.time_saved_by_these_participants]
            .map(|saved| saved.map(|saved| saved - fall));
        self.time_saved_now = Some(anyone.estimate);
        self.weigh_offer(anyone, team, terms);
        if let Some(reason) = self.withheld.filter(|reason| !reason.is_lack_of_data()) {
            self.withhold(reason);
        }
    }
}

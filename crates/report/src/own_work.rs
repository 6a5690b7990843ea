//! The answer for someone who brings their own files, in their own terms.

use postedit_analysis::{Baseline, Caveat, Comparison, Findings, Kind, OwnWork, Verdict, Withheld};

use crate::answer::{less_or_more, span, why_withheld};
use crate::portions::{bands, label, portions};
use crate::table::{Cell, Table};
use crate::wording::{
    Labels, count, duration, given_percent, list, money, money_ends, percent, rate, share_cell,
    signed_percent, whole,
};

/// Words the findings of everyday work.
#[derive(Clone, Copy)]
pub(crate) struct Answer<'a> {
    findings: &'a Findings,
    own: &'a OwnWork,
    /// Post-editing against the baseline, over all languages.
    comparison: Option<&'a Comparison>,
}

impl<'a> Answer<'a> {
    pub(crate) fn of(findings: &'a Findings) -> Option<Self> {
        Some(Self {
            findings,
            own: findings.own_work.as_ref()?,
            comparison: findings.comparisons.first(),
        })
    }

    /// Whether one comparison is the whole story. Several engines need a study's page, and so do
    /// several languages that each get a price.
    pub(crate) fn is_enough(self) -> bool {
        let labels = Labels(self.findings);
        self.comparison.is_none_or(|overall| {
            labels.engines().count() <= 1
                && (!labels.has_several_langs() || overall.withheld.is_some())
        })
    }

    fn subject(self) -> &'static str {
        if self.findings.scope.participants > 1 {
            "translators"
        } else if self.findings.is_shareable {
            "the translator"
        } else {
            "you"
        }
    }

    pub(crate) fn headline(self) -> (String, Verdict) {
        let Some(comparison) = self.comparison else {
            let text = match (self.own.words_per_hour, &self.own.edit_distance) {
                (Some(_), _) if self.findings.hides_speeds => {
                    "These files do not yet show what MT saves."
                }
                (Some(_), _) => "The speed with MT is known, but not yet what MT saves.",
                (None, Some(_)) => {
                    "With no times for the post-editing, these files cannot set a price."
                }
                (None, None) if crate::portions::is_not_begun(self.own) => {
                    "Nothing is translated yet."
                }
                (None, None) => "These files hold no finished post-editing.",
            };
            return (text.into(), Verdict::Undecided);
        };
        let condition = match (comparison.withheld, self.own.baseline) {
            (None, _) => "",
            (
                Some(
                    Withheld::Order
                    | Withheld::RepeatedText
                    | Withheld::Confounded
                    | Withheld::Contaminated,
                ),
                _,
            ) => {
                let text = "No price: the work with MT cannot be compared with that without.";
                return (text.into(), Verdict::Undecided);
            }
            (_, Some(Baseline::Stated { .. })) => ", if the stated speed holds for these texts",
            _ => ", if the texts with and without MT were alike",
        };
        let offer = self
            .findings
            .terms
            .offer
            .map(|offer| format!("at {} off", given_percent(offer)));
        let grid = self
            .findings
            .production
            .grid
            .as_ref()
            .and_then(|grid| grid.overall.earnings_change);
        let (offer, range) = match grid.filter(|_| offer.is_none()) {
            Some(change) => (Some("under this grid".into()), change),
            None => (
                offer,
                comparison.earnings_change.unwrap_or(comparison.time_saved),
            ),
        };
        let text = match (offer, Verdict::of(range)) {
            (None, Verdict::Undecided) => format!(
                "Undecided: the best estimate is {} time with MT",
                less_or_more(range.estimate)
            ),
            (None, _) => format!(
                "With MT the work takes {} time",
                less_or_more(range.estimate)
            ),
            (Some(offer), Verdict::Undecided) => format!(
                "Undecided: {offer}, the best estimate is {} pay an hour",
                less_or_more(-range.estimate)
            ),
            (Some(offer), _) => format!(
                "{}, {} would earn {} an hour",
                crate::wording::capitalised(&offer),
                self.subject(),
                less_or_more(-range.estimate)
            ),
        };
        let verdict = match Verdict::of(range) {
            Verdict::SavesTime if comparison.withheld.is_some() => Verdict::Undecided,
            verdict => verdict,
        };
        (format!("{text}{condition}."), verdict)
    }

    pub(crate) fn paragraphs(self) -> Vec<String> {
        let caveat = |id| {
            self.findings
                .caveats
                .iter()
                .find(|it| it.id == id)
                .map(|it| it.message.clone())
        };
        let paragraphs = match self.comparison {
            Some(comparison) => [
                Some(self.speeds(comparison)),
                self.breaks(),
                self.counter_offer(comparison),
                caveat(Caveat::OBSERVATIONAL),
            ],
            None => [
                self.without_baseline(),
                self.breaks(),
                caveat(Caveat::NO_BASELINE).or(caveat(Caveat::MT_IN_MEMORY)),
                caveat(Caveat::OBSERVATIONAL),
            ],
        };
        paragraphs.into_iter().flatten().collect()
    }

    fn speeds(self, comparison: &Comparison) -> String {
        let speeds = comparison
            .words_per_hour
            .zip(comparison.words_per_hour_from_scratch);
        let lead = speeds.map_or("Post-editing took".into(), |(with, without)| {
            format!(
                "The speed was {} words an hour with MT, against {} without. That is",
                whole(with),
                whole(without)
            )
        });
        let saved = less_or_more(comparison.time_saved.estimate);
        let since = comparison.time_saved_now.map_or(String::new(), |now| {
            format!(
                " That is over all periods. Since the change, MT takes {} time.",
                less_or_more(now)
            )
        });
        match why_withheld(comparison).filter(|_| !comparison.has_range()) {
            None => format!(
                "{lead} {saved} time ({}).{since}",
                span(comparison.time_saved)
            ),
            Some(reason) => format!("{lead} {saved} time, but it comes with no range. {reason}"),
        }
    }

    /// What was left out as a break. One such segment can decide a speed.
    fn breaks(self) -> Option<String> {
        let breaks = self.own.breaks?;
        let speeds = [
            (breaks.words_per_hour, "with MT"),
            (breaks.words_per_hour_from_scratch, "without MT"),
        ];
        let speeds = list(
            speeds
                .into_iter()
                .filter_map(|(speed, how)| Some(format!("{} words an hour {how}", whole(speed?)))),
        );
        let as_work = if speeds.is_empty() {
            speeds
        } else {
            format!(" If that was work, the speed was {speeds}.")
        };
        Some(format!(
            "Left out as a break: {}, open for {} in all.{as_work}",
            count(breaks.segments, "segment"),
            duration(breaks.seconds)
        ))
    }

    fn counter_offer(self, comparison: &Comparison) -> Option<String> {
        let counter = comparison.counter_offer?;
        let at = |discount: f64, price: Option<f64>| {
            let price = price.map_or(String::new(), |it| {
                format!(
                    " ({} a word)",
                    Labels(self.findings).with_currency(rate(it))
                )
            });
            match discount {
                0.0 => format!("the full rate{price}"),
                _ => format!("{} off{price}", percent(discount)),
            }
        };
        let proposal = at(counter.discount, counter.rate);
        let is_the_offer = self
            .findings
            .terms
            .offer
            .is_some_and(|it| it.fraction() == counter.discount);
        let advice = match (is_the_offer, counter.discount, self.findings.terms.buyer_share) {
            (true, ..) if comparison.withheld.is_some() => return Some("If the texts were alike, the time saved would cover the offer. These files cannot show that they were, so they cannot prove that any discount is fair.".into()),
            (true, ..) => "By the best estimate, the time saved covers the offer.".into(),
            (_, 0.0, _) => format!("Counter-offer: {proposal}, since these files show no saving to pass on."),
            (.., Some(share)) => format!("Counter-offer: {proposal}, which gives the buyer {} of the gain.", given_percent(share)),
            (.., None) => format!("Counter-offer: at most {proposal}, where hourly earnings would stay as they are."),
        };
        let advice = match comparison.withheld.filter(|_| counter.discount > 0.0) {
            Some(_) => format!("{advice} That holds only if the texts were alike."),
            None => advice,
        };
        Some(match counter.safe_discount {
            safe if safe >= counter.discount || comparison.withheld.is_some() => advice,
            0.0 => format!("{advice} These files cannot prove that any discount is fair."),
            safe => format!(
                "{advice} Even the low end of the range covers {} off.",
                percent(safe)
            ),
        })
    }

    fn without_baseline(self) -> Option<String> {
        let Some(speed) = self.own.words_per_hour else {
            let Some(distances) = &self.own.edit_distance else {
                return Some(crate::portions::why_no_post_editing(self.own).into());
            };
            let changed = distances.hter.map_or(String::new(), |it| {
                format!(
                    "{} edits come to {} of the words (HTER). ",
                    self.post_edited_part()
                        .map_or("The".into(), |it| it + " There, the"),
                    percent(it)
                )
            });
            return Some(format!(
                "{changed}Edit distance shows how much was changed, and not how long it took. A sentence \
                 that needs no change must still be read and checked, so paying for changes alone underpays."
            ));
        };
        if self.findings.hides_speeds {
            return Some("The work with MT was timed, and nothing comparable without it.".into());
        }
        let mut sentences = vec![format!(
            "The speed with MT was {} words an hour, and nothing comparable was timed without it.",
            whole(speed)
        )];
        sentences.extend(
            self.findings
                .terms
                .offer
                .zip(self.own.break_even_speed)
                .map(|(offer, speed)| {
                    format!(
                        "{} off pays only if the speed without MT is under {} words an hour.",
                        given_percent(offer),
                        whole(speed)
                    )
                }),
        );
        Some(sentences.join(" "))
    }

    /// How much of the files the edit distance is about, unless that is all of them.
    fn post_edited_part(self) -> Option<String> {
        let portions = &self.own.portions;
        let part = portions.iter().find(|it| it.kind == Kind::PostEdited)?;
        let all: f64 = portions.iter().map(|it| it.source_words).sum();
        (part.source_words < all).then(|| {
            format!(
                "Post-edited MT is {} of the {} source words in these files.",
                whole(part.source_words),
                whole(all)
            )
        })
    }

    /// What an hour pays, or with no times, the bands of edit distance.
    pub(crate) fn table(self) -> Table {
        struct Scenario {
            name: String,
            speed: Option<f64>,
            discount: f64,
            pay: Cell,
            change: Cell,
        }
        let (terms, comparison) = (&self.findings.terms, self.comparison);
        let speed_now =
            |it: &Comparison| Some(it.words_per_hour_from_scratch? / (1.0 - it.time_saved_now?));
        let speed = (comparison.and_then(|it| speed_now(it).or(it.words_per_hour)))
            .or(self.own.words_per_hour);
        if !crate::tables::opens_with_pay(self.findings) {
            return (bands(self.own).or_else(|| portions(self.own))).unwrap_or_default();
        }
        let hourly = comparison.and_then(|it| it.hourly_earnings);
        let without = comparison.map(|comparison| Scenario {
            name: "Without MT".into(),
            speed: comparison.words_per_hour_from_scratch,
            discount: 0.0,
            pay: hourly.map(|pay| money(pay.from_scratch)).into(),
            change: Cell::default(),
        });
        let full_rate = || "With MT, at the full rate".into();
        let discount = terms.offer.map_or(0.0, |offer| offer.fraction());
        // The gain in speed is that of all periods, and would contradict the pay after a fall.
        let gain = |it: &Comparison| it.time_saved_now.is_none().then_some(it.throughput_gain);
        let change = comparison.and_then(|it| it.earnings_change.or(gain(it)));
        let offered = Scenario {
            name: terms.offer.map_or_else(full_rate, |offer| {
                format!("With MT, at the offer of {} off", given_percent(offer))
            }),
            speed,
            discount,
            pay: match hourly {
                Some(pay) => Cell::stacked(money(pay.at_offer.estimate), money_ends(pay.at_offer)),
                None => self.own.hourly_earnings_at_offer.map(money).into(),
            },
            change: change.map(|range| share_cell(range, signed_percent)).into(),
        };
        let counter = comparison.and_then(|it| it.counter_offer);
        let counter = counter.filter(|counter| counter.discount != discount);
        let counter = counter.map(|counter| Scenario {
            name: match counter.discount {
                0.0 => full_rate(),
                discount => format!("With MT, at the counter-offer of {} off", percent(discount)),
            },
            speed,
            discount: counter.discount,
            pay: counter.hourly_earnings.map(money).into(),
            change: signed_percent(counter.earnings_change).into(),
        });
        Table::of([without, Some(offered), counter].iter().flatten())
            .text("", |row| row.name.clone())
            .figure("Words an hour", |row| {
                row.speed.filter(|_| !self.findings.hides_speeds).map(whole)
            })
            .figure("Rate a word", |row| {
                Some(rate(terms.rate? * (1.0 - row.discount)))
            })
            .figure("Pay an hour", |row| row.pay.clone())
            .figure("Change in pay", |row| row.change.clone())
            .build()
            .unwrap_or_default()
    }

    /// Where the speed without MT came from.
    pub(crate) fn baseline(self) -> String {
        match self.own.baseline {
            Some(Baseline::OwnSegments {
                segments,
                source_words,
            }) => format!(
                "{} words in {} of these files that had neither MT nor a match.",
                whole(source_words),
                count(segments, "segment")
            ),
            Some(Baseline::Stated { .. }) if self.findings.hides_speeds => {
                "A speed that was stated, and not measured.".into()
            }
            Some(Baseline::Stated { words_per_hour }) => format!(
                "{} words an hour, as stated and not measured.",
                whole(words_per_hour)
            ),
            None => "None.".into(),
        }
    }

    /// The segments that are neither MT nor from scratch.
    pub(crate) fn kept_apart(self) -> Option<String> {
        let apart = self
            .own
            .portions
            .iter()
            .filter(|it| matches!(it.kind, Kind::Apart(reason) if reason.is_other_work()));
        let parts: Vec<_> = apart
            .map(|it| {
                format!(
                    "{} ({})",
                    label(it.kind).to_lowercase(),
                    count(it.source_words as usize, "word")
                )
            })
            .collect();
        (!parts.is_empty()).then(|| {
            format!(
                "Neither MT nor from scratch, and in none of the savings: {}.",
                parts.join(", ")
            )
        })
    }
}

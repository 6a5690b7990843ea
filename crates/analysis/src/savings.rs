//! The findings about time saved.

use postedit_core::ConditionId;
use postedit_stats::Estimate;
use serde::Serialize;

use crate::estimation::Conclusion;
use crate::{
    Adjustment, CounterOffer, HourlyEarnings, Langs, OfferVerdict, Rule, Terms, ToDecide, Withheld,
};

/// The level of every interval.
pub const CONFIDENCE: f64 = 0.95;

/// One engine against translating from scratch.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// The engine's condition.
    pub condition: ConditionId,
    /// The languages, or none for all together.
    #[serde(flatten)]
    pub langs: Langs,
    /// What `time_saved` says.
    pub verdict: Verdict,
    /// Why there is no verdict, if there is none.
    pub withheld: Option<Withheld>,
    /// The column that predicts the condition, if that is why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confounded_with: Option<String>,
    /// The share of total time saved, for new translators and new text, pooled with the other
    /// languages and engines. With one participant it is for that person on new text.
    pub time_saved: Range,
    /// The same, for these participants on new text.
    pub time_saved_by_these_participants: Range,
    /// The same as `time_saved` from these rows alone, with nothing borrowed or pooled.
    pub time_saved_alone: Range,
    /// The saving that prices rest on: the smaller of the pooled one and these rows', less luck.
    #[serde(skip)]
    pub cautious_saving: f64,
    /// What was taken off that for extra revision, and for a fall.
    #[serde(skip)]
    pub lost_saving: f64,
    /// The saving since a flagged fall, which the pay at an offer then rests on.
    #[serde(skip)]
    pub time_saved_now: Option<f64>,
    /// The discount that the data supports for any translator, in whole percent.
    pub discount: Option<f64>,
    /// The same for these participants.
    pub discount_for_these_participants: Option<f64>,
    /// The share saved on the typical segment. It describes; it does not price.
    pub typical_segment_saved: Option<Range>,
    /// The rise in words per hour.
    pub throughput_gain: Range,
    /// The speed had these people translated all the text from scratch.
    pub words_per_hour_from_scratch: Option<f64>,
    /// The speed had they done all of it in this condition.
    pub words_per_hour: Option<f64>,
    /// The discount at which hourly earnings do not change.
    pub break_even_discount: Range,
    /// The discount that splits the gain as the user asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_discount: Option<Range>,
    /// The change in hourly earnings at the offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earnings_change: Option<Range>,
    /// The same, for these participants on new text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earnings_change_for_these_participants: Option<Range>,
    /// What `earnings_change` says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer_verdict: Option<OfferVerdict>,
    /// The pay for an hour, given a rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hourly_earnings: Option<HourlyEarnings>,
    /// What to answer the offer with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter_offer: Option<CounterOffer>,
    /// The cost of 1,000 words, given a rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<crate::Cost>,
    /// How much more data would probably decide an undecided verdict.
    pub to_decide: Option<ToDecide>,
    /// How many people worked in either condition.
    pub participants: usize,
    /// The savings of those who worked in both.
    pub spread: Option<Spread>,
    /// What was held equal.
    pub adjusted_for: Adjustment,
    /// Whether a trend over each translator's work was too.
    pub adjusted_for_order: bool,
    /// The estimate under each rule for breaks.
    pub sensitivity: Vec<Sensitivity>,
}

/// One engine against another.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Duel {
    /// The first engine.
    pub condition: ConditionId,
    /// The second.
    pub against: ConditionId,
    /// The languages, or none for all together.
    #[serde(flatten)]
    pub langs: Langs,
    /// The faster one, or `None` for a tie.
    pub faster: Option<ConditionId>,
    /// Why there is no interval, if there is none.
    pub withheld: Option<Withheld>,
    /// The share of the second engine's time that the first saves.
    pub time_saved: Range,
}

/// Whether post-editing saves time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The whole interval is above zero.
    SavesTime,
    /// The whole interval is below zero.
    CostsTime,
    /// The interval holds zero, or there is none.
    Undecided,
}

/// An estimate and its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Range {
    /// The best estimate.
    pub estimate: f64,
    /// The lower end, where the design allows an interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

/// The saving under one rule for breaks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sensitivity {
    /// The rule.
    pub rule: Rule,
    /// The share of total time saved, unless the rule leaves nothing to compare.
    pub estimate: Option<f64>,
    /// The rows that the rule keeps.
    pub rows: usize,
}

/// How the participants' own savings differ.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    /// How many worked both ways.
    pub participants: usize,
    /// How many of them were faster with MT.
    pub faster: usize,
    /// The smallest saving.
    pub least: f64,
    /// The largest.
    pub most: f64,
}

/// The share of time saved, from the log of the ratio of times.
pub(crate) fn saved(log_ratio: f64) -> f64 {
    1.0 - log_ratio.exp()
}

impl Comparison {
    /// All that follows from the time saved in general and by these participants.
    pub(crate) fn priced(
        condition: ConditionId,
        [anyone, team]: [Conclusion; 2],
        scratch_speed: Option<f64>,
        terms: &Terms,
    ) -> Self {
        let (time_saved, by_these) = (anyone.time_saved, team.time_saved);
        let mut priced = Self {
            condition,
            langs: Langs::default(),
            verdict: Verdict::of(time_saved),
            withheld: None,
            confounded_with: None,
            time_saved_alone: time_saved,
            cautious_saving: anyone.cautious_saving,
            lost_saving: 0.0,
            time_saved_now: None,
            discount: terms.supported_discount(anyone),
            discount_for_these_participants: terms.supported_discount(team),
            time_saved,
            time_saved_by_these_participants: by_these,
            typical_segment_saved: None,
            cost: None,
            throughput_gain: time_saved.map(|saved| 1.0 / (1.0 - saved) - 1.0),
            words_per_hour_from_scratch: scratch_speed,
            words_per_hour: scratch_speed.map(|speed| speed / (1.0 - time_saved.estimate)),
            // `weigh_offer` sets these seven.
            break_even_discount: time_saved,
            shared_discount: None,
            earnings_change: None,
            earnings_change_for_these_participants: None,
            offer_verdict: None,
            hourly_earnings: None,
            counter_offer: None,
            to_decide: None,
            participants: 0,
            spread: None,
            adjusted_for: Adjustment::Nothing,
            adjusted_for_order: false,
            sensitivity: Vec::new(),
        };
        priced.weigh_offer(time_saved, by_these, terms);
        priced
    }

    /// Sets all that the terms mean for pay, at these savings for anyone and for the team.
    pub(crate) fn weigh_offer(&mut self, anyone: Range, team: Range, terms: &Terms) {
        let scratch_speed = self.words_per_hour_from_scratch;
        self.break_even_discount = terms.break_even(anyone);
        self.shared_discount = terms.shared_discount(anyone);
        self.earnings_change = terms.earnings_change(anyone);
        self.earnings_change_for_these_participants = terms.earnings_change(team);
        self.offer_verdict = self.earnings_change.map(OfferVerdict::of);
        self.hourly_earnings = terms.hourly_earnings(anyone, scratch_speed);
        self.counter_offer = terms.counter_offer(anyone, scratch_speed);
    }

    /// That of one engine in one language.
    pub(crate) fn among<'c>(
        all: &'c [Self],
        langs: &Langs,
        engine: &ConditionId,
    ) -> Option<&'c Self> {
        all.iter()
            .find(|comparison| comparison.langs == *langs && comparison.condition == *engine)
    }

    /// Whether its savings have intervals.
    pub fn has_range(&self) -> bool {
        self.time_saved.ends().is_some()
    }

    pub(crate) fn withdraw_discounts(&mut self) {
        (self.discount, self.discount_for_these_participants) = (None, None);
    }

    /// Keeps the figures, but takes back all that would assure anyone of a price.
    pub(crate) fn withhold(&mut self, reason: Withheld) {
        self.withheld.get_or_insert(reason);
        self.counter_offer.take_if(|_| reason.is_bias());
        (self.verdict, self.to_decide) = (Verdict::Undecided, None);
        self.withdraw_discounts();
        if self.offer_verdict == Some(OfferVerdict::EarnsMore) {
            self.offer_verdict = Some(OfferVerdict::Undecided);
        }
        (self.counter_offer.iter_mut()).for_each(|it| it.safe_discount = 0.0);
    }
}

impl From<Range> for Conclusion {
    fn from(time_saved: Range) -> Self {
        Self {
            time_saved,
            cautious_saving: time_saved.estimate,
        }
    }
}

impl Range {
    pub(crate) fn new(estimate: f64, ends: Option<(f64, f64)>) -> Self {
        let (low, high) = ends.unzip();
        Self {
            estimate,
            low,
            high,
        }
    }

    pub(crate) fn saved(log_ratio: f64, error: Option<Estimate>) -> Self {
        Self::saved_between(log_ratio, error.map(|it| it.interval(CONFIDENCE)))
    }

    /// From a log ratio, and the lower and upper ends of its interval.
    pub(crate) fn saved_between(log_ratio: f64, ends: Option<(f64, f64)>) -> Self {
        // Beyond a millionfold the figures say "anything", and further out they would overflow.
        let end = |log_ratio: f64| saved(log_ratio.clamp(-14.0, 14.0));
        Self::new(log_ratio, ends).map_falling(end)
    }

    /// The interval, if there is one.
    pub fn ends(self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    /// Applies a rising function.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self {
            estimate: function(self.estimate),
            low: self.low.map(&function),
            high: self.high.map(&function),
        }
    }

    /// Applies a falling function, under which the ends change places.
    pub fn map_falling(mut self, function: impl Fn(f64) -> f64) -> Self {
        std::mem::swap(&mut self.low, &mut self.high);
        self.map(function)
    }

    /// Whether the whole interval is above zero, or `None` if it is not wholly on one side.
    pub(crate) fn sign(self) -> Option<bool> {
        // Equal times leave only rounding error, which must not pass for a difference.
        let (low, high) = self.ends()?;
        (low > 1e-6 || high < -1e-6).then_some(low > 0.0)
    }
}

impl Duel {
    /// The same comparison with the engines in the other order.
    pub fn reversed(&self) -> Self {
        let reverse = |saved: f64| 1.0 - 1.0 / (1.0 - saved);
        Self {
            condition: self.against.clone(),
            against: self.condition.clone(),
            time_saved: self.time_saved.map_falling(reverse),
            ..self.clone()
        }
    }
}

impl Verdict {
    /// What an interval of time saved says.
    pub fn of(time_saved: Range) -> Self {
        match time_saved.sign() {
            Some(true) => Self::SavesTime,
            Some(false) => Self::CostsTime,
            None => Self::Undecided,
        }
    }
}

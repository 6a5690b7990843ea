//! How translators' times vary, and how they did in three public studies.

use postedit_stats::mean;
use serde::Serialize;

/// What a simulation assumes of people and texts.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Variation {
    /// The mean speed from scratch.
    pub words_per_hour: f64,
    /// Equally likely lengths of a segment, in words.
    pub lengths: Vec<f64>,
    /// A segment's time grows as its length to this power.
    pub length_power: f64,
    /// Everything else that a time depends on.
    pub spreads: Spreads,
}

/// Standard deviations of log seconds. 0.1 is a difference of about 10%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spreads {
    /// Between translators' speeds.
    pub participant: f64,
    /// Between translators in how much MT helps.
    pub participant_benefit: f64,
    /// Between documents' difficulties.
    pub document: f64,
    /// Between documents in how much MT helps.
    pub document_benefit: f64,
    /// Between the difficulties of one document's segments.
    pub segment: f64,
    /// Between those segments in how much MT helps.
    pub segment_benefit: f64,
    /// Between one translator's sittings, a document each.
    pub sitting: f64,
    /// What is left from scratch.
    pub scratch_noise: f64,
    /// What is left in post-editing.
    pub post_edit_noise: f64,
}

/// A published study whose variation is built in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "`citation` describes each")]
pub enum PublicStudy {
    Green,
    Toral,
    Zouhar,
}

impl PublicStudy {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Green, Self::Toral, Self::Zouhar];

    /// Its authors and its text.
    pub fn citation(self) -> &'static str {
        match self {
            Self::Green => "Green, Heer and Manning 2013 (Wikipedia)",
            Self::Toral => "Toral, Wieling and Way 2018 (a novel)",
            Self::Zouhar => "Zouhar, Popel, Bojar and Tamchyna 2021 (mixed text)",
        }
    }

    /// What its data gives as a pilot. A test holds these figures to that.
    pub fn variation(self) -> Variation {
        let (words_per_hour, lengths, length_power, spreads) = match self {
            Self::Green => GREEN,
            Self::Toral => TORAL,
            Self::Zouhar => ZOUHAR,
        };
        Variation {
            words_per_hour,
            lengths: lengths.into(),
            length_power,
            spreads: Spreads::from_list(spreads),
        }
    }
}

/// The fields of [`Variation`], in their order.
type Figures = (f64, [f64; 10], f64, [f64; 9]);

#[rustfmt::skip]
const GREEN: Figures = (
    391.5, [13.3, 14.1, 16.6, 19.0, 21.7, 23.0, 23.3, 25.2, 28.1, 40.2],
    1.112, [0.406, 0.251, 0.216, 0.071, 0.236, 0.185, 0.086, 0.308, 0.438],
);
#[rustfmt::skip]
const TORAL: Figures = (
    523.2, [2.8, 4.9, 6.5, 7.7, 9.2, 10.9, 13.0, 15.6, 18.3, 24.4],
    1.009, [0.268, 0.000, 0.116, 0.083, 0.437, 0.107, 0.078, 0.662, 0.619],
);
#[rustfmt::skip]
const ZOUHAR: Figures = (
    603.3, [1.4, 7.2, 11.8, 16.8, 21.8, 26.2, 32.0, 36.9, 42.6, 59.4],
    0.965, [0.642, 0.000, 0.322, 0.000, 0.442, 0.382, 0.256, 0.527, 0.584],
);

impl Variation {
    /// The average of some public studies, each counted once.
    pub fn like(studies: &[PublicStudy]) -> Self {
        let all: Vec<_> = studies.iter().map(|it| it.variation()).collect();
        let mean = |of: &dyn Fn(&Self) -> f64| mean(all.iter().map(of));
        let spread = |index: usize| mean(&|it| it.spreads.list()[index].powi(2)).sqrt();
        Self {
            words_per_hour: mean(&|it| it.words_per_hour.recip()).recip(),
            lengths: all.iter().flat_map(|it| &it.lengths).copied().collect(),
            length_power: mean(&|it| it.length_power),
            spreads: Spreads::from_list(std::array::from_fn(spread)),
        }
    }

    /// The mean length of a segment.
    pub fn words_per_segment(&self) -> f64 {
        mean(self.lengths.iter().copied())
    }
}

impl Spreads {
    fn list(self) -> [f64; 9] {
        [
            self.participant,
            self.participant_benefit,
            self.document,
            self.document_benefit,
            self.segment,
            self.segment_benefit,
            self.sitting,
            self.scratch_noise,
            self.post_edit_noise,
        ]
    }

    fn from_list(list: [f64; 9]) -> Self {
        Self {
            participant: list[0],
            participant_benefit: list[1],
            document: list[2],
            document_benefit: list[3],
            segment: list[4],
            segment_benefit: list[5],
            sitting: list[6],
            scratch_noise: list[7],
            post_edit_noise: list[8],
        }
    }
}

//! Simulated studies whose true savings are known.

use postedit_analysis::{Options, analyze};
use postedit_core::Segment;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

/// A study's shape, and standard deviations of log seconds. The defaults are near those of
/// Green's and DivEMT's data, with post-editing noisier than translating from scratch.
#[derive(Debug, Clone, Copy)]
pub struct Study {
    pub participants: usize,
    pub documents: usize,
    pub segments_per_document: usize,
    pub engines: usize,
    /// Whether everyone does a document in the same condition.
    pub unmatched: bool,
    /// The log of the ratio of typical times.
    pub effect: f64,
    pub participant_slope: f64,
    pub document_slope: f64,
    pub segment_slope: f64,
    pub sitting: f64,
    pub scratch_noise: f64,
    pub post_edit_noise: f64,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            participants: 8,
            documents: 24,
            segments_per_document: 4,
            engines: 1,
            unmatched: false,
            effect: -0.35,
            participant_slope: 0.15,
            document_slope: 0.1,
            segment_slope: 0.15,
            sitting: 0.1,
            scratch_noise: 0.45,
            post_edit_noise: 0.6,
        }
    }
}

/// A study's rows, and the first engine's true savings.
pub struct Simulated {
    pub rows: Vec<Segment>,
    pub time_saved: f64,
    pub time_saved_by_these_participants: f64,
    pub typical_segment_saved: f64,
}

impl Study {
    pub fn run(&self, seed: u64) -> Simulated {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let conditions = self.engines + 1;
        // A level, then a benefit from each engine.
        let effects = |rng: &mut ChaCha8Rng, level: f64, slope: f64| -> Vec<f64> {
            let level = normal(rng, level);
            let slopes: Vec<_> = (0..self.engines)
                .map(|_| level + normal(rng, slope))
                .collect();
            [vec![level], slopes].concat()
        };
        let people: Vec<_> = (0..self.participants)
            .map(|_| effects(&mut rng, 0.35, self.participant_slope))
            .collect();
        let mut turns: Vec<_> = (0..self.documents).collect();
        turns.shuffle(&mut rng);

        let mut rows = Vec::new();
        for (document, turn) in turns.into_iter().enumerate() {
            let of_document = effects(&mut rng, 0.15, self.document_slope);
            let sittings: Vec<_> = people
                .iter()
                .map(|_| normal(&mut rng, self.sitting))
                .collect();
            for segment in 0..self.segments_per_document {
                let words = f64::from(rng.random_range(6..36_u32));
                let of_segment = effects(&mut rng, 0.25, self.segment_slope);
                for (participant, of_person) in people.iter().enumerate() {
                    let condition =
                        (turn + if self.unmatched { 0 } else { participant }) % conditions;
                    let (name, effect, noise) = match condition {
                        0 => ("ht".to_owned(), 0.0, self.scratch_noise),
                        engine => (format!("mt{engine}"), self.effect, self.post_edit_noise),
                    };
                    let log_pace = of_person[condition]
                        + of_document[condition]
                        + of_segment[condition]
                        + sittings[participant]
                        + effect
                        + normal(&mut rng, noise);
                    rows.push(Segment {
                        participant: Some(format!("p{participant}").as_str().into()),
                        document: Some(format!("d{document}").as_str().into()),
                        segment: Some(segment.to_string().as_str().into()),
                        condition: Some(name.as_str().into()),
                        seconds: Some(5.0 * words * log_pace.exp()),
                        stated_words: Some(words),
                        ..Segment::default()
                    });
                }
            }
        }

        // The mean of a log-normal time exceeds its median by half the variance of its log.
        let text_variance =
            self.document_slope.powi(2) + self.segment_slope.powi(2) + self.post_edit_noise.powi(2)
                - self.scratch_noise.powi(2);
        let for_an_average_person = (self.effect + text_variance / 2.0).exp();
        let team = |condition: usize| people.iter().map(|it| it[condition].exp()).sum::<f64>();
        Simulated {
            rows,
            time_saved: 1.0 - for_an_average_person * (self.participant_slope.powi(2) / 2.0).exp(),
            time_saved_by_these_participants: 1.0 - for_an_average_person * team(1) / team(0),
            typical_segment_saved: 1.0 - self.effect.exp(),
        }
    }
}

fn normal(rng: &mut ChaCha8Rng, sd: f64) -> f64 {
    sd * rng.sample::<f64, _>(StandardNormal)
}

/// How often each of the three intervals held its truth, and its median width.
#[derive(Debug)]
pub struct Coverage {
    /// For new translators, for these translators, and for the typical segment.
    pub held: [f64; 3],
    pub width: [f64; 3],
}

impl Study {
    /// Analyses one study for each seed.
    pub fn coverage(&self, seeds: std::ops::Range<u64>) -> Coverage {
        let outcome = |seed| {
            let study = self.run(seed);
            let findings = analyze(&study.rows, &Options::default()).unwrap();
            let found = &findings.comparisons[0];
            [
                (found.time_saved, study.time_saved),
                (
                    found.time_saved_by_these_participants,
                    study.time_saved_by_these_participants,
                ),
                (
                    found.typical_segment_saved.unwrap(),
                    study.typical_segment_saved,
                ),
            ]
            .map(|(range, truth)| {
                let (low, high) = range.ends().unwrap();
                ((low..=high).contains(&truth), high - low)
            })
        };
        let outcomes: Vec<_> = seeds.into_par_iter().map(outcome).collect();
        let held = |interval: usize| outcomes.iter().filter(|it| it[interval].0).count();
        Coverage {
            held: [0, 1, 2].map(|interval| held(interval) as f64 / outcomes.len() as f64),
            width: [0, 1, 2].map(|interval| {
                let mut widths: Vec<_> = outcomes.iter().map(|it| it[interval].1).collect();
                widths.sort_by(f64::total_cmp);
                widths[widths.len() / 2]
            }),
        }
    }
}

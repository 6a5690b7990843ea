//! An estimate of HTER with what it is made of.

use serde::{Serialize, Serializer};

use crate::features::Feature;
use crate::mismatch::Mismatch;
use crate::{Description, Topic};

/// The most reasons that are given.
const MOST: usize = 3;
/// Less than one edit in a hundred words is not worth a mention.
const LEAST_EFFECT: f32 = 0.01;

/// Something that moved an estimate away from that of a typical segment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reason {
    /// What it was.
    pub topic: Topic,
    /// What it added to the HTER, or took from it.
    pub effect: f64,
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (id, about) = (self.topic.id(), self.topic.about());
        serde_json::json!({"reason": id, "message": about, "effect": self.effect})
            .serialize(serializer)
    }
}

/// An HTER, and the effect of each feature on it.
#[derive(Debug, Clone)]
pub(crate) struct Explained {
    pub hter: f32,
    pub effects: Vec<Feature>,
}

impl Explained {
    pub fn without_reasons(hter: f32) -> Self {
        let effects = Vec::new();
        Self { hter, effects }
    }

    /// Keeps the HTER between 0 and 1, and allows for a translation of another sentence.
    pub fn settle(mut self, text: &Description, mismatch: Option<&Mismatch>) -> Self {
        self.hter = self.hter.clamp(0.0, 1.0);
        if let Some((mismatch, meaning)) = mismatch.zip(text.meaning.as_ref()) {
            let effect = mismatch.effect(meaning, self.hter);
            self.effects.push((Topic::Mismatch, effect));
            self.hter += effect;
        }
        self
    }

    /// As [`settle`](Self::settle), for an HTER that needs no reasons.
    pub fn settled(hter: f32, text: &Description, mismatch: Option<&Mismatch>) -> f32 {
        Self::without_reasons(hter).settle(text, mismatch).hter
    }

    /// The topics with the largest effects, largest first.
    pub fn reasons(self) -> Vec<Reason> {
        let mut totals: Vec<Feature> = Vec::new();
        for (topic, effect) in self.effects {
            match totals.iter_mut().find(|it| it.0 == topic) {
                Some((_, total)) => *total += effect,
                None => totals.push((topic, effect)),
            }
        }
        totals.retain(|(_, effect)| effect.abs() >= LEAST_EFFECT);
        totals.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let reason = |(topic, effect)| Reason {
            topic,
            effect: rounded(effect),
        };
        totals.into_iter().take(MOST).map(reason).collect()
    }
}

/// To four decimals, which is more than any estimate is good for.
pub(crate) fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

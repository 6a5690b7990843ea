//! The same source translated in two ways.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::{Check, Finding, Profile, Side};

/// How many different sources are remembered at least. Memory stays the same however long a file is.
const REMEMBERED: usize = 200_000;

/// Remembers how recent sources were first translated.
pub struct Consistency {
    points: f64,
    /// For each source, its first translation and that segment's number.
    recent: HashMap<u64, (u64, u64)>,
    older: HashMap<u64, (u64, u64)>,
}

impl Consistency {
    /// Starts with nothing seen.
    pub fn new(profile: &Profile) -> Self {
        Self {
            points: profile.points(Check::Consistency),
            recent: HashMap::default(),
            older: HashMap::default(),
        }
    }

    /// Checks the segment with this number against earlier ones of the same `scope`, such as an
    /// engine and a language.
    pub fn check(
        &mut self,
        scope: impl Hash,
        number: u64,
        source: &str,
        target: &str,
    ) -> Option<Finding> {
        if self.points == 0.0 || target.trim().is_empty() || source.trim().is_empty() {
            return None;
        }
        let hasher = FixedState::default();
        let key = hasher.hash_one((scope, source.trim()));
        let ours = hasher.hash_one(target.trim());
        if self.recent.len() == REMEMBERED {
            std::mem::swap(&mut self.recent, &mut self.older);
            self.recent.clear();
        }
        let earlier = || self.older.get(&key).copied().unwrap_or((ours, number));
        let (first, place) = *self.recent.entry(key).or_insert_with(earlier);
        (first != ours).then(|| Finding {
            check: Check::Consistency,
            rule: None,
            message: format!("Row {place} translates the same source in another way"),
            points: self.points,
            side: Side::Target,
            span: 0..target.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_second_way_within_one_scope_is_flagged() {
        let mut memory = Consistency::new(&Profile::default());
        assert_eq!(memory.check("a", 1, "Save", "Sichern"), None);
        assert_eq!(memory.check("a", 2, "Save", "Sichern "), None);
        assert_eq!(memory.check("b", 3, "Save", "Speichern"), None);
        let finding = memory.check("a", 4, "Save", "Speichern").unwrap();
        assert!(finding.message.starts_with("Row 1 "));
    }

    #[test]
    fn memory_is_bounded_and_keeps_what_recurs() {
        let mut memory = Consistency::new(&Profile::default());
        for number in 0..3 * REMEMBERED as u64 {
            memory.check(
                number % 100_000 != 0 && number > 0,
                number,
                &(number % 100_000 * number).to_string(),
                "x",
            );
        }
        assert!(memory.recent.len() + memory.older.len() <= 2 * REMEMBERED);
        assert!(
            memory
                .check(false, 0, "0", "y")
                .unwrap()
                .message
                .starts_with("Row 0 ")
        );
    }
}

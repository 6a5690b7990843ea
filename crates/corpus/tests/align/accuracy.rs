//! How well an alignment agrees with a gold one: the strict F1 of Sennrich and Volk (2010), counted
//! as Vecalign counts it.

use std::collections::HashSet;

use postedit_corpus::align::Bead;

/// Counts that add up over documents.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Accuracy {
    proposed: usize,
    right: usize,
    gold_pairs: usize,
    found_pairs: usize,
}

impl Accuracy {
    /// Adds a document. `gold` has a bead on each line, such as `[1, 2]:[2]`.
    pub fn add(&mut self, beads: &[Bead], gold: &str) {
        let numbers = |side: &str| -> Vec<usize> {
            let pieces = side.split(|it: char| !it.is_ascii_digit());
            pieces.filter_map(|it| it.parse().ok()).collect()
        };
        let sides = gold.lines().filter_map(|line| line.split_once(':'));
        let gold: HashSet<_> = sides.map(|(a, b)| (numbers(a), numbers(b))).collect();
        let is_right =
            |it: &&Bead| gold.contains(&(it.source.clone().collect(), it.target.clone().collect()));
        self.proposed += beads.len();
        self.right += beads.iter().filter(is_right).count();
        self.gold_pairs += gold
            .iter()
            .filter(|(a, b)| !a.is_empty() && !b.is_empty())
            .count();
        self.found_pairs += beads
            .iter()
            .filter(is_right)
            .filter(|it| it.is_pair())
            .count();
    }

    /// The harmonic mean of precision over all beads, and recall over those with two sides.
    pub fn f1(&self) -> f64 {
        let precision = self.right as f64 / self.proposed.max(1) as f64;
        let recall = self.found_pairs as f64 / self.gold_pairs.max(1) as f64;
        2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE)
    }
}

#[test]
fn lone_sentences_count_for_precision_only() {
    let bead = |source, target| Bead {
        source,
        target,
        confidence: 1.0,
    };
    let beads = [
        bead(0..1, 0..1),
        bead(1..1, 1..2),
        bead(1..2, 2..3),
        bead(2..3, 3..3),
    ];
    let mut accuracy = Accuracy::default();
    accuracy.add(&beads, "[0]:[0]\n[]:[1]\n[1, 2]:[2]\n");
    assert_eq!(accuracy.f1(), 0.5);
}

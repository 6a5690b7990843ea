//! TER as it is defined, with no thought for speed, for tests to hold the real search against.

use super::{Move, Operation};
use crate::vocabulary::Symbol;

/// The moves, and the operations that remain after them.
pub fn align(hypothesis: &[Symbol], reference: &[Symbol]) -> (Vec<Move>, Vec<Operation>) {
    let mut hypothesis = hypothesis.to_vec();
    let mut moves = Vec::new();
    loop {
        let (distance, operations) = beam_alignment(&hypothesis, reference);
        let mut best: Option<(Move, usize)> = None;
        for shift in candidates(&hypothesis, reference, &operations) {
            if best.is_some_and(|(_, left)| distance - left > 2 * shift.words()) {
                break;
            }
            let mut shifted = hypothesis.clone();
            shift.apply(&mut shifted);
            let (left, _) = beam_alignment(&shifted, reference);
            if left < best.map_or(distance, |(_, left)| left) {
                best = Some((shift, left));
            }
        }
        let Some((shift, _)) = best else {
            return (moves, operations);
        };
        shift.apply(&mut hypothesis);
        moves.push(shift);
    }
}

/// The edit distance within a beam of 20, and its path.
pub fn beam_alignment(hypothesis: &[Symbol], reference: &[Symbol]) -> (usize, Vec<Operation>) {
    let rows = reference.len() + 1;
    let mut cells = vec![(usize::MAX, Operation::Match); rows * (hypothesis.len() + 1)];
    cells[0].0 = 0;
    let mut cheapest_diagonal = usize::MAX;
    for column in 0..=hypothesis.len() {
        let word = hypothesis.get(column);
        let limit = word.map_or(usize::MAX, |_| cheapest_diagonal.saturating_add(20));
        cheapest_diagonal = usize::MAX;
        for row in 0..rows {
            let here = column * rows + row;
            let (cost, _) = cells[here];
            if cost == usize::MAX || cost > limit {
                continue;
            }
            let mut offer = |cell: usize, cost, operation| {
                if cost < cells[cell].0 {
                    cells[cell] = (cost, operation);
                }
            };
            if let (Some(word), Some(other)) = (word, reference.get(row)) {
                let (cost, operation) = if word == other {
                    (cost, Operation::Match)
                } else {
                    (cost + 1, Operation::Substitution)
                };
                cheapest_diagonal = cheapest_diagonal.min(cost);
                offer(here + rows + 1, cost, operation);
            }
            if word.is_some() {
                offer(here + rows, cost + 1, Operation::Insertion);
            }
            if row + 1 < rows {
                offer(here + 1, cost + 1, Operation::Deletion);
            }
        }
    }

    let mut operations = Vec::new();
    let mut here = cells.len() - 1;
    while here > 0 {
        let (_, operation) = cells[here];
        operations.push(operation);
        here -= rows * usize::from(operation.has_hypothesis_word());
        here -= usize::from(operation.has_reference_word());
    }
    operations.reverse();
    (cells[cells.len() - 1].0, operations)
}

fn candidates(hypothesis: &[Symbol], reference: &[Symbol], operations: &[Operation]) -> Vec<Move> {
    let (mut hypothesis_errors, mut reference_errors, mut mapped) = (vec![], vec![], vec![]);
    for &operation in operations {
        if operation.has_hypothesis_word() {
            hypothesis_errors.push(operation != Operation::Match);
        }
        if operation.has_reference_word() {
            reference_errors.push(operation != Operation::Match);
            mapped.push(hypothesis_errors.len() as isize - 1);
        }
    }

    let mut moves = Vec::new();
    for words in (1..=10).rev() {
        for (first, block) in hypothesis.windows(words).enumerate() {
            let last = first + words - 1;
            for (start, occurrence) in reference.windows(words).enumerate() {
                let may_move = block == occurrence
                    && hypothesis_errors[first..=last].contains(&true)
                    && reference_errors[start..start + words].contains(&true)
                    && !(first as isize..=last as isize).contains(&mapped[start])
                    && mapped[start].abs_diff(first as isize) <= 50;
                if !may_move {
                    continue;
                }
                let before = start.checked_sub(1).map_or(-1, |word| mapped[word]);
                let places = std::iter::once(&before).chain(&mapped[start..start + words]);
                for (index, &place) in places.enumerate() {
                    if place != first as isize && (index == 1 || place != mapped[start]) {
                        let destination = usize::try_from(place).ok();
                        moves.push(Move {
                            first,
                            last,
                            destination,
                        });
                    }
                }
            }
        }
    }
    moves
}

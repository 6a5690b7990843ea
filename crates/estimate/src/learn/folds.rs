//! Cross-validation that keeps related rows together.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::features::tokens::hash;

const FOLDS: usize = 5;

/// The fold of each row.
#[derive(Debug, Clone)]
pub(crate) struct Folds(Vec<usize>);

impl Folds {
    /// Deals the groups out in an order that the seed decides.
    pub fn new(groups: &[usize], seed: u64) -> Self {
        let scramble = |group: usize| hash([seed as u32, (seed >> 32) as u32, group as u32]);
        let rank = |group: &usize| (scramble(*group), *group);
        let ranks = Vec::from_iter(BTreeSet::from_iter(groups.iter().map(rank)));
        let fold = |group: &usize| ranks.partition_point(|it| *it < rank(group)) % FOLDS;
        Self(groups.iter().map(fold).collect())
    }

    /// The folds of some of the rows, which may repeat.
    pub fn of(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self(rows.map(|it| self.0[it]).collect())
    }

    /// A fit to all the rows, and what each row gets from a fit that left its fold out.
    pub fn cross_fit<M: Send, T: Send>(
        &self,
        fit: impl Fn(&[usize]) -> M + Sync,
        apply: impl Fn(&M, usize) -> T + Sync,
    ) -> (M, Vec<T>) {
        let rows = |wanted: &dyn Fn(usize) -> bool| -> Vec<_> {
            (0..self.0.len()).filter(|it| wanted(self.0[*it])).collect()
        };
        let hold_out = |fold| {
            postedit_work::checkpoint();
            let held_out = rows(&|it| it == fold);
            let model = (!held_out.is_empty()).then(|| fit(&rows(&|it| it != fold)));
            let results = model
                .iter()
                .flat_map(|model| held_out.iter().map(|&at| apply(model, at)));
            results.collect::<Vec<_>>().into_iter()
        };
        let (whole, mut by_fold): (_, Vec<_>) = rayon::join(
            || fit(&rows(&|_| true)),
            || (0..FOLDS).into_par_iter().map(hold_out).collect(),
        );
        (
            whole,
            self.0
                .iter()
                .filter_map(|fold| by_fold[*fold].next())
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_is_judged_by_a_fit_that_saw_its_group() {
        let groups: Vec<_> = (0..60).map(|it| it * 7 % 13).collect();
        let seen = |rows: &[usize]| BTreeSet::from_iter(rows.iter().map(|it| groups[*it]));
        let judge = |seen: &BTreeSet<_>, at| (at, seen.contains(&groups[at]), seen.len() >= 10);
        let (whole, held_out) = Folds::new(&groups, 1).cross_fit(seen, judge);
        assert_eq!(whole.len(), 13);
        assert_eq!(
            held_out,
            Vec::from_iter((0..60).map(|at| (at, false, true)))
        );
    }
}

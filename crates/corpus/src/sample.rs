//! Stratified random samples, sized for a margin of error or a budget.

use std::ops::Range;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

/// How large a sample is to be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    /// Enough to estimate any share within a margin, by Cochran's formula for a finite population.
    Margin {
        /// The normal quantile of the confidence level.
        z: f64,
        /// Half the width of the interval, as a fraction.
        margin: f64,
        /// Whether to round up, so that the margin holds, and not to the nearest whole number.
        round_up: bool,
    },
    /// This many rows.
    Rows(usize),
    /// At most this many words, unless one draw from each stratum has more.
    Words(usize),
}

/// How a sample is drawn.
#[derive(Debug, Clone, Copy)]
pub struct Design {
    /// How large it is.
    pub size: Size,
    /// How many consecutive rows of a document are drawn together.
    pub run: usize,
    /// The seed of the draw.
    pub seed: u64,
}

/// A row of the population.
#[derive(Debug, Clone, Default)]
pub struct Member {
    /// The name of its stratum.
    pub stratum: String,
    /// Its document, which a run never leaves.
    pub document: String,
    /// Its length.
    pub words: usize,
    /// Whether it is in an earlier sample, which this one enlarges.
    pub is_kept: bool,
    /// Whether it was drawn earlier and turned down. It still counts towards its stratum's size.
    pub is_rejected: bool,
}

/// What was drawn.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sample {
    /// The number of rows to draw from.
    pub population: usize,
    /// The number of rows that the design asks for. A budget of words asks for none.
    pub required: Option<usize>,
    /// The number of rows drawn, which small strata and whole runs can raise.
    pub drawn: usize,
    /// How many of those are from the earlier sample.
    pub kept: usize,
    /// The words in the rows drawn.
    pub words: usize,
    /// The strata, in the order in which they first occur.
    pub strata: Vec<Stratum>,
    /// The rows drawn, in their order.
    #[serde(skip)]
    pub rows: Vec<usize>,
}

/// One stratum of a sample.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stratum {
    /// Its name.
    pub name: String,
    /// Its number of rows.
    pub size: usize,
    /// How many of them were drawn.
    pub drawn: usize,
}

/// The normal quantile for a two-sided confidence level such as 0.99.
pub fn z_of(confidence: f64) -> f64 {
    Normal::standard().inverse_cdf(0.5 + confidence / 2.0)
}

impl Size {
    fn rows(self, population: usize) -> Option<usize> {
        let rows = match self {
            Self::Words(_) => return None,
            Self::Rows(rows) => rows,
            Self::Margin {
                z,
                margin,
                round_up,
            } => {
                let (count, variance) = (population as f64, z * z / 4.0);
                let exact = count * variance / (margin * margin * (count - 1.0) + variance);
                (if round_up {
                    (exact - 1e-9).ceil()
                } else {
                    exact.round()
                }) as usize
            }
        };
        Some(rows.min(population))
    }
}

/// Draws from each stratum in proportion to its size, and at least once.
pub fn draw(members: &[Member], design: &Design) -> Sample {
    let strata = postedit_core::group_in_order(0..members.len(), |&row| &members[row].stratum);
    let required = design.size.rows(members.len());
    let weight = |row: usize| {
        if required.is_some() {
            1
        } else {
            members[row].words
        }
    };
    let sizes: Vec<usize> = strata
        .iter()
        .map(|rows| rows.iter().map(|&it| weight(it)).sum())
        .collect();
    let quotas = match design.size {
        Size::Words(words) => apportion(words, &sizes),
        _ => apportion(required.unwrap_or_default(), &sizes),
    };
    let mut is_drawn: Vec<_> = members.iter().map(|it| it.is_kept).collect();
    // Small strata go first, so that large ones can make up for words that those leave or overspend.
    let mut order: Vec<_> = (0..strata.len()).collect();
    order.sort_by_key(|&it| sizes[it]);
    let mut spare = 0;
    for stratum in order {
        let rows = &strata[stratum];
        let mut runs = runs(rows, members, design.run);
        let mut random = ChaCha8Rng::seed_from_u64(design.seed);
        random.set_stream(stratum as u64);
        runs.shuffle(&mut random);
        let kept: Vec<_> = rows.iter().filter(|&&it| is_drawn[it]).collect();
        let mut has_any = !kept.is_empty();
        let mut left =
            quotas[stratum] as i64 + spare - kept.iter().map(|&&it| weight(it) as i64).sum::<i64>();
        for run in runs {
            let is_free = |it: &usize| !is_drawn[*it] && !members[*it].is_rejected;
            let new: Vec<_> = run.filter(is_free).collect();
            let cost = new.iter().map(|&it| weight(it) as i64).sum::<i64>();
            let is_full = if required.is_some() {
                left <= 0
            } else {
                cost > left
            };
            if has_any && is_full {
                break;
            }
            new.iter().for_each(|&it| is_drawn[it] = true);
            has_any |= !new.is_empty();
            left -= cost;
        }
        spare = if required.is_some() { 0 } else { left };
    }
    let rows: Vec<_> = (0..members.len()).filter(|&it| is_drawn[it]).collect();
    let stratum = |rows: &Vec<usize>| Stratum {
        name: members[rows[0]].stratum.clone(),
        size: rows.len(),
        drawn: rows.iter().filter(|&&it| is_drawn[it]).count(),
    };
    Sample {
        population: members.len(),
        required,
        drawn: rows.len(),
        kept: members.iter().filter(|it| it.is_kept).count(),
        words: rows.iter().map(|&it| members[it].words).sum(),
        strata: strata.iter().map(stratum).collect(),
        rows,
    }
}

/// Shares out `total` in proportion to `sizes`, by largest remainders.
fn apportion(total: usize, sizes: &[usize]) -> Vec<usize> {
    let all = sizes.iter().sum::<usize>().max(1) as u128;
    let total = all.min(total as u128);
    let mut quotas: Vec<_> = sizes
        .iter()
        .map(|&it| (total * it as u128 / all) as usize)
        .collect();
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&it| std::cmp::Reverse(total * sizes[it] as u128 % all));
    let missing = total as usize - quotas.iter().sum::<usize>();
    order.iter().take(missing).for_each(|&it| quotas[it] += 1);
    quotas
}

/// Cuts each unbroken stretch of a document into runs of about equal size, none above `longest`.
fn runs(rows: &[usize], members: &[Member], longest: usize) -> Vec<Range<usize>> {
    let goes_on =
        |a: &usize, b: &usize| a + 1 == *b && members[*a].document == members[*b].document;
    let cut = |stretch: &[usize]| {
        let (first, size) = (stretch[0], stretch.len());
        let count = size.div_ceil(longest.max(1));
        (0..count).map(move |it| first + it * size / count..first + (it + 1) * size / count)
    };
    rows.chunk_by(goes_on).flat_map(cut).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn population(sizes: &[usize]) -> Vec<Member> {
        let member = |stratum: usize, row: usize| Member {
            stratum: stratum.to_string(),
            document: format!("{stratum}/{}", row / 12),
            words: 1 + row * 7 % 20,
            ..Member::default()
        };
        let strata = sizes.iter().enumerate();
        strata
            .flat_map(|(stratum, &size)| (0..size).map(move |row| member(stratum, row)))
            .collect()
    }

    fn design(size: Size) -> Design {
        Design {
            size,
            run: 1,
            seed: 1,
        }
    }

    /// Krejcie and Morgan's (1970) table, for 95% and a margin of 5%.
    #[test]
    fn sizes_equal_the_usual_table() {
        let size = Size::Margin {
            z: z_of(0.95),
            margin: 0.05,
            round_up: false,
        };
        let sizes = [10, 100, 1000, 10_000, 1_000_000].map(|it| size.rows(it).unwrap());
        assert_eq!(sizes, [10, 80, 278, 370, 384]);
    }

    #[test]
    fn every_row_is_as_likely_as_any_other() {
        let (members, mut times) = (population(&[10]), [0; 10]);
        for seed in 0..2000 {
            let sample = draw(
                &members,
                &Design {
                    seed,
                    ..design(Size::Rows(3))
                },
            );
            sample.rows.iter().for_each(|&it| times[it] += 1);
        }
        assert!(times.iter().all(|it| (530..670).contains(it)), "{times:?}");
    }

    #[test]
    fn runs_are_whole_and_stay_in_their_document() {
        let sample = draw(
            &population(&[120]),
            &Design {
                run: 4,
                ..design(Size::Rows(10))
            },
        );
        assert_eq!((sample.required, sample.drawn), (Some(10), 12));
        assert!(
            sample
                .rows
                .chunks(4)
                .all(|it| it[0] % 4 == 0 && it[3] == it[0] + 3)
        );
    }

    #[test]
    fn a_budget_of_words_is_used_and_not_exceeded() {
        let sample = draw(&population(&[3, 900, 400]), &design(Size::Words(1000)));
        assert!((980..=1000).contains(&sample.words), "{}", sample.words);
        assert_eq!(sample.strata[0].drawn, 1);
    }

    #[test]
    fn a_rejected_row_is_replaced_from_its_own_stratum() {
        let mut members = population(&[10, 10]);
        let first = draw(&members, &design(Size::Rows(4))).rows;
        members[first[0]].is_rejected = true;
        first[1..].iter().for_each(|&it| members[it].is_kept = true);
        let second = draw(&members, &design(Size::Rows(4)));
        assert!(!second.rows.contains(&first[0]));
        assert_eq!(
            (second.kept, second.strata[0].drawn, second.drawn),
            (3, 2, 4)
        );
    }

    proptest! {
        #![proptest_config(postedit_testkit::seeded(9, 64))]

        #[test]
        fn enlarging_keeps_every_row_and_reaches_the_size(
            sizes in prop::collection::vec(1..60_usize, 1..8),
            (small, more, run) in (0..40_usize, 0..200_usize, 1..5_usize),
        ) {
            let mut members = population(&sizes);
            let first = draw(&members, &Design { run, ..design(Size::Rows(small)) });
            prop_assert!(first.strata.iter().all(|it| it.drawn >= 1));
            first.rows.iter().for_each(|&it| members[it].is_kept = true);
            let second = draw(&members, &Design { size: Size::Rows(small + more), run, seed: 2 });
            prop_assert!(first.rows.iter().all(|it| second.rows.contains(it)));
            prop_assert!(second.drawn >= (small + more).min(members.len()));
        }
    }
}

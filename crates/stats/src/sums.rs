//! Means and totals. Values are added in the order in which they come.

/// The arithmetic mean, which is NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut count = 0_usize;
    let sum: f64 = values.into_iter().inspect(|_| count += 1).sum();
    sum / count as f64
}

/// The sum of the first parts and the sum of the second, such as seconds and words.
pub fn sum_pairs(pairs: impl IntoIterator<Item = (f64, f64)>) -> (f64, f64) {
    let add = |sums: (f64, f64), (first, second)| (sums.0 + first, sums.1 + second);
    pairs.into_iter().fold((0.0, 0.0), add)
}

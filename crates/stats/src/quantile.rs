//! The quantiles of a sample.

/// The middle value, or the mean of the middle two.
pub fn median(values: Vec<f64>) -> Option<f64> {
    quantiles(values, [0.5]).map(|[middle]| middle)
}

/// Quantiles by linear interpolation, as R and NumPy give them by default.
pub fn quantiles<const N: usize>(mut values: Vec<f64>, shares: [f64; N]) -> Option<[f64; N]> {
    let last = values.len().checked_sub(1)?;
    values.sort_by(f64::total_cmp);
    Some(shares.map(|share| {
        let position = share * last as f64;
        let (below, above) = (
            values[position.floor() as usize],
            values[position.ceil() as usize],
        );
        below + position.fract() * (above - below)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// R: `quantile(c(7, 1, 3, 2))`.
    #[test]
    fn quantiles_are_interpolated() {
        let found = quantiles(vec![7.0, 1.0, 3.0, 2.0], [0.0, 0.25, 0.5, 0.75, 1.0]);
        assert_eq!(found, Some([1.0, 1.75, 2.5, 4.0, 7.0]));
        assert_eq!(median(Vec::new()), None);
    }
}

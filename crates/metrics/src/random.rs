//! The random numbers of NumPy's `default_rng`, so that a seed draws the resamples that it draws in
//! sacreBLEU.
//!
//! The generator is O'Neill's PCG64, seeded by her `seed_seq_fe`; bounded numbers follow Lemire (2019).

use rand::Rng;
use rand_pcg::Pcg64;

/// A stream of random bits.
pub(crate) struct Random {
    generator: Pcg64,
    /// The upper half of the last number, if only the lower one was used.
    spare: Option<u32>,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let words = spread(seed);
        let wide = |at: usize| {
            let order = [at + 1, at, at + 3, at + 2];
            order
                .into_iter()
                .fold(0, |wide: u128, index| wide << 32 | u128::from(words[index]))
        };
        Self {
            generator: Pcg64::new(wide(0), wide(4)),
            spare: None,
        }
    }

    /// The next 64 coin tosses, the first in the lowest bit.
    pub fn tosses(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// A number below `bound`, each as likely as the others.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        loop {
            let bits = self.spare.take().unwrap_or_else(|| {
                let both = self.generator.next_u64();
                self.spare = Some((both >> 32) as u32);
                both as u32
            });
            let product = u64::from(bits) * u64::from(bound);
            let remainder = product as u32;
            if remainder >= bound || remainder >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }
}

/// Spreads a seed over 256 bits, so that neighbouring seeds give unrelated streams.
fn spread(seed: u64) -> [u32; 8] {
    let fold = |value: u32| value ^ value >> 16;
    let hasher = |mut key: u32, step: u32| {
        move |value: u32| {
            let keyed = value ^ key;
            key = key.wrapping_mul(step);
            fold(keyed.wrapping_mul(key))
        }
    };
    let mut hash = hasher(0x43B0_D7E5, 0x931E_8875);
    let mut pool = [seed as u32, (seed >> 32) as u32, 0, 0].map(&mut hash);
    for from in 0..pool.len() {
        for to in (0..pool.len()).filter(|&to| to != from) {
            let other = hash(pool[from]).wrapping_mul(0x4973_F715);
            pool[to] = fold(pool[to].wrapping_mul(0xCA01_F9DD).wrapping_sub(other));
        }
    }
    let mut hash = hasher(0x8B51_F9DD, 0x58F3_8DED);
    std::array::from_fn(|index| hash(pool[index % pool.len()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `numpy.random.default_rng(12345)` in NumPy 2.4.6.
    #[test]
    fn the_stream_is_numpys() {
        assert_eq!(Random::new(12345).tosses(), 4_193_609_425_186_963_869);
        let mut random = Random::new(12345);
        assert_eq!(
            [(); 5].map(|()| random.below(998)),
            [697, 226, 787, 316, 203]
        );
    }
}

//! A short word as one integer, which needs no allocation and is compared or lower-cased at once.

/// Up to 15 bytes of text, with their number in the sixteenth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PackedWord(u128);

impl PackedWord {
    const TOP_BITS: u128 = in_every_byte(0x80);
    pub const NONE: Self = Self(0);

    /// Stands for a longer word by where it is kept. No length sets the topmost bit.
    pub fn elsewhere(start: usize, end: usize) -> Self {
        Self(1 << 127 | (end as u128) << 64 | start as u128)
    }

    pub fn place(self) -> Option<std::ops::Range<usize>> {
        (self.0 >> 127 == 1).then_some(self.0 as usize..(self.0 << 1 >> 65) as usize)
    }

    /// Reads the two ends of the word, which may overlap: a copy of varying length is much slower.
    #[inline(always)]
    pub fn new(word: &str) -> Option<Self> {
        let bytes = word.as_bytes();
        let length = bytes.len();
        let at = |index: usize| u64::from(bytes[index]) << (8 * index);
        let (low, high) = match length {
            0 => (0, 0),
            1..4 => (at(0) | at(length / 2) | at(length - 1), 0),
            4..=8 => {
                let [first, last] = [bytes.first_chunk()?, bytes.last_chunk()?]
                    .map(|it| u64::from(u32::from_le_bytes(*it)));
                (first | last << (8 * (length - 4)), 0)
            }
            9..16 => (
                u64::from_le_bytes(*bytes.first_chunk()?),
                u64::from_le_bytes(*bytes.last_chunk()?) >> (8 * (16 - length)),
            ),
            _ => return None,
        };
        let high = high | (length as u64) << 56;
        Some(Self(u128::from(high) << 64 | u128::from(low)))
    }

    /// The word in the first `length` bytes. Given 16 to read, no branch depends on the length.
    #[inline(always)]
    pub fn at_start_of(bytes: &[u8], length: usize) -> Option<Self> {
        const MASKS: [u128; 16] = {
            let (mut masks, mut length) = ([0; 16], 0);
            while length < 16 {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        let word = u128::from_le_bytes(*bytes.first_chunk()?) & MASKS.get(length)?;
        Some(Self(word | (length as u128) << 120))
    }

    /// Whether it is sure to hold only ASCII, and signs and small letters of Latin-1.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        let low_bits = self.0 & !Self::TOP_BITS;
        let (from_9f, from_c4) = (
            low_bits + in_every_byte(0x80 - 0x1F),
            low_bits + in_every_byte(0x80 - 0x44),
        );
        self.0 & Self::TOP_BITS & (!from_9f | from_c4) == 0
    }

    /// Lower-cases all bytes at once. The length is too small to be taken for a letter.
    pub fn to_ascii_lowercase(self) -> Self {
        let low_bits = self.0 & !Self::TOP_BITS;
        let from_a = low_bits + in_every_byte(0x80 - b'A');
        let after_z = low_bits + in_every_byte(0x7F - b'Z');
        let capitals = from_a & !after_z & !self.0 & Self::TOP_BITS;
        // A small letter is its capital plus 0x20, two bits below the top one.
        Self(self.0 | capitals >> 2)
    }
}

const fn in_every_byte(byte: u8) -> u128 {
    u128::from_le_bytes([byte; 16])
}

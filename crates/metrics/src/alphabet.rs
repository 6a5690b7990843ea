//! Turns characters into small numbers.

use crate::vocabulary::{Symbol, UNKNOWN};

/// The characters of one reference.
#[derive(Debug, Default)]
pub(crate) struct Alphabet {
    /// By code point, as far as the highest that was ever learnt.
    symbols: Vec<Symbol>,
    learnt: Vec<char>,
}

impl Alphabet {
    /// Forgets the previous reference, and replaces `symbols` with those of this one.
    #[inline]
    pub fn learn(&mut self, reference: impl Iterator<Item = char>, symbols: &mut Vec<Symbol>) {
        for character in self.learnt.drain(..) {
            self.symbols[character as usize] = UNKNOWN;
        }
        symbols.clear();
        reference.for_each(|character| {
            if character as usize >= self.symbols.len() {
                self.symbols.resize(character as usize + 1, UNKNOWN);
            }
            let symbol = &mut self.symbols[character as usize];
            if *symbol == UNKNOWN {
                self.learnt.push(character);
                *symbol = self.learnt.len() as Symbol;
            }
            symbols.push(*symbol);
        });
    }

    /// Replaces `symbols` with those of a hypothesis.
    #[inline]
    pub fn look_up(&self, hypothesis: impl Iterator<Item = char>, symbols: &mut Vec<Symbol>) {
        symbols.clear();
        hypothesis.for_each(|it| symbols.push(*self.symbols.get(it as usize).unwrap_or(&UNKNOWN)));
    }
}

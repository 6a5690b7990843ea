//! BLEU (Papineni, Roukos, Ward and Zhu 2002), with the tokenisers of sacreBLEU (Post 2018) and the
//! smoothing of Chen and Cherry (2014).

use std::borrow::Cow;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use crate::ngrams::total;
use crate::scorer::Buffers;
use crate::split::{Spaces, is_space};
use crate::tokenise::{
    Place, lowered_if, set_off, set_off_number_marks, set_off_symbols, unescaped,
};
use crate::vocabulary::Case;

const ORDERS: usize = 4;

/// The hypothesis's length, the reference's, the matches of each order, and the totals of each.
pub(crate) const STATISTICS: usize = 2 + 2 * ORDERS;

/// How BLEU is worked out. The default is sacreBLEU's.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Options {
    /// How text is cut into tokens.
    pub tokeniser: Tokeniser,
    /// Whether letter case is ignored.
    pub lowercase: bool,
    /// What an order without matches counts as.
    pub smoothing: Smoothing,
    /// Whether orders that the hypothesis is too short for are left out. By default they are for a
    /// segment, and not for a corpus.
    pub effective_order: Option<bool>,
}

/// sacreBLEU's tokenisers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tokeniser {
    /// That of mteval-v13a: ASCII punctuation is set off.
    #[default]
    V13a,
    /// That of mteval-v14: all Unicode punctuation and symbols are set off.
    Intl,
    /// Chinese characters are set off, and then ASCII punctuation.
    Zh,
    /// Each character is a token.
    Char,
    /// The text is only split at spaces.
    None,
}

/// What an order without matches counts as.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Smoothing {
    /// Half a match for the first such order, a quarter for the next, and so on.
    #[default]
    Exp,
    /// This many matches.
    Floor(f64),
    /// This much is added to the matches and the total of every order but the first.
    AddK(f64),
    /// Nothing, which makes the score 0.
    None,
}

impl Tokeniser {
    /// Every choice.
    pub const ALL: [Self; 5] = [Self::V13a, Self::Intl, Self::Zh, Self::Char, Self::None];

    /// The name in flags and signatures.
    pub fn name(self) -> &'static str {
        match self {
            Self::V13a => "13a",
            Self::Intl => "intl",
            Self::Zh => "zh",
            Self::Char => "char",
            Self::None => "none",
        }
    }

    /// The tokens of a text, with single spaces between them.
    pub fn tokenise(self, text: &str) -> String {
        Spaces::Unicode.words(&self.space_out(text)).join(" ")
    }

    fn space_out(self, text: &str) -> Cow<'_, str> {
        let western = |text: &str| set_off_number_marks(&set_off_symbols(text));
        Cow::Owned(match self {
            Self::V13a => western(&unescaped(text, &["<skipped>", "-\n"])),
            Self::Zh => western(&set_off(
                text.trim_matches(is_space),
                is_chinese,
                Place::Anywhere,
            )),
            Self::Intl => {
                let is_punctuation = |it| is_in(GeneralCategoryGroup::Punctuation, it);
                let is_no_number = |it| !is_in(GeneralCategoryGroup::Number, it);
                let text = set_off(text, is_punctuation, Place::After(is_no_number));
                let text = set_off(&text, is_punctuation, Place::Before(is_no_number));
                set_off(
                    &text,
                    |it| is_in(GeneralCategoryGroup::Symbol, it),
                    Place::Anywhere,
                )
            }
            Self::Char => text.chars().flat_map(|it| [it, ' ']).collect(),
            Self::None => return text.into(),
        })
    }
}

fn is_in(group: GeneralCategoryGroup, character: char) -> bool {
    group.contains(CodePointMapData::<GeneralCategory>::new().get(character))
}

/// The first range takes in punctuation, currency signs and arrows. That is a slip of sacreBLEU's,
/// but published scores depend on it.
fn is_chinese(character: char) -> bool {
    matches!(character as u32,
        0x2001..=0x2A6D | 0x2E80..=0x2FDF | 0x2FF0..=0x303F | 0x3100..=0x312F | 0x31A0..=0x31EF
        | 0x3200..=0x4DB5 | 0x4E00..=0x9FBB | 0xF900..=0xFA2D | 0xFA30..=0xFA6A | 0xFA70..=0xFAD9
        | 0xFE10..=0xFE1F | 0xFE30..=0xFE4F | 0xFF00..=0xFFEF)
}

impl Options {
    /// Writes each hypothesis's statistics.
    pub(crate) fn measure(
        &self,
        hypotheses: &[&str],
        references: &[&str],
        buffers: &mut Buffers,
        out: &mut [f64],
    ) {
        let Buffers {
            vocabulary,
            ngrams,
            texts,
            ..
        } = buffers;
        texts.resize_with(references.len() + hypotheses.len(), Vec::new);
        let spaced = |text: &&str| {
            let text = lowered_if(self.lowercase, text);
            self.tokeniser
                .space_out(text.trim_end_matches(is_space))
                .into_owned()
        };
        let lines: Vec<_> = references.iter().chain(hypotheses).map(spaced).collect();
        let most_words = lines[..references.len()]
            .iter()
            .map(|it| it.len().div_ceil(2));
        vocabulary.reset(most_words.sum(), Case::Kept);
        for (index, (line, symbols)) in lines.iter().zip(texts.iter_mut()).enumerate() {
            match index < references.len() {
                true => vocabulary.learn(Spaces::Unicode.split(line), symbols),
                false => vocabulary.look_up(Spaces::Unicode.split(line), symbols),
            }
        }
        let (out, _) = out.as_chunks_mut::<STATISTICS>();
        let (references, hypotheses) = texts.split_at(references.len());
        for (statistics, hypothesis) in out.iter_mut().zip(hypotheses) {
            let lengths = references.iter().map(Vec::len);
            let closest = lengths.min_by_key(|&it| (it.abs_diff(hypothesis.len()), it));
            statistics[0] = hypothesis.len() as f64;
            statistics[1] = closest.unwrap_or(0) as f64;
        }
        ngrams.count(texts, references.len(), ORDERS, |index, order, matches| {
            out[index][2 + order] = matches as f64;
            out[index][2 + ORDERS + order] = total(&hypotheses[index], order);
        });
    }

    pub(crate) fn score(&self, statistics: &[f64], is_segment: bool) -> f64 {
        let (matches, totals) = statistics[2..].split_at(ORDERS);
        if matches.iter().all(|&it| it == 0.0) {
            return 0.0;
        }
        let (mut product, mut orders, mut halved) = (1.0, 0, 1.0);
        for (order, (&matches, &total)) in matches.iter().zip(totals).enumerate() {
            let added = match self.smoothing {
                Smoothing::AddK(k) if order > 0 => k,
                _ => 0.0,
            };
            if total + added == 0.0 {
                break;
            }
            let matches = match self.smoothing {
                Smoothing::Exp if matches == 0.0 => {
                    halved /= 2.0;
                    halved
                }
                Smoothing::Floor(floor) if matches == 0.0 => floor,
                _ => matches + added,
            };
            product *= matches / (total + added);
            orders += 1;
        }
        let mean = match orders {
            ORDERS => product.sqrt().sqrt(),
            _ if self.effective_order.unwrap_or(is_segment) => product.powf(1.0 / orders as f64),
            _ => 0.0,
        };
        100.0 * brevity_penalty(statistics) * mean
    }

    pub(crate) fn signature(&self, is_segment: bool) -> String {
        let smoothing = match self.smoothing {
            Smoothing::Exp => "exp".into(),
            Smoothing::Floor(floor) => format!("floor[{floor}]"),
            Smoothing::AddK(k) => format!("add-k[{k}]"),
            Smoothing::None => "none".into(),
        };
        format!(
            "case:{}|eff:{}|tok:{}|smooth:{smoothing}",
            crate::metric::case(self.lowercase),
            crate::metric::yes_or_no(self.effective_order.unwrap_or(is_segment)),
            self.tokeniser.name(),
        )
    }
}

pub(crate) fn brevity_penalty(statistics: &[f64]) -> f64 {
    let (hypothesis, reference) = (statistics[0], statistics[1]);
    if hypothesis < reference {
        (1.0 - reference / hypothesis).exp()
    } else {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_marks() {
        let tokens = Tokeniser::V13a.tokenise("Pay 1,000.50 (net) by 3-4 May, isn't it?");
        assert_eq!(tokens, "Pay 1,000.50 ( net ) by 3 - 4 May , isn't it ?");
    }

    #[test]
    fn only_intl_knows_other_punctuation() {
        assert_eq!(Tokeniser::V13a.tokenise("«نعم، 5€»"), "«نعم، 5€»");
        assert_eq!(Tokeniser::Intl.tokenise("«نعم، 5€»"), "« نعم ، 5 € »");
    }

    /// Example 2 of Papineni and others: a modified unigram precision of 2/7.
    #[test]
    fn a_repeated_word_is_clipped() {
        let options = Options {
            lowercase: true,
            ..Options::default()
        };
        let references = ["The cat is on the mat", "There is a cat on the mat"];
        let mut statistics = [0.0; STATISTICS];
        options.measure(
            &["the the the the the the the"],
            &references,
            &mut Buffers::default(),
            &mut statistics,
        );
        assert_eq!((statistics[2], statistics[2 + ORDERS]), (2.0, 7.0));
    }
}

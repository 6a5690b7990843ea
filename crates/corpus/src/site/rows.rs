//! From a pair of pages to the pairs of sentences that are worth keeping.

use std::cmp::Reverse;

use foldhash::HashSet;
use postedit_core::Lang;
use rayon::prelude::*;
use serde::Serialize;

use super::language::Identifier;
use super::{Block, Languages};
use crate::align::{BlockKind, Sentence, Vectors, align};

/// A longer text is a table or a list that lost its markup, and no segment.
const LONGEST_BYTES: usize = 3000;

/// A document cut into sentences.
#[derive(Debug, Default)]
pub struct Text<'a> {
    /// The sentences, in order.
    pub sentences: Vec<Sentence<'a>>,
    /// For each sentence, the number of its block unless that is boilerplate.
    blocks: Vec<Option<usize>>,
}

/// Sentences and their translation.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The number of the pair of pages.
    pub pair: usize,
    /// The source, then its translation.
    pub texts: [String; 2],
    /// How many sentences each has.
    pub sentences: [usize; 2],
    /// The number, within its page, of the block where each starts.
    pub blocks: [usize; 2],
    /// The aligner's confidence.
    pub confidence: f32,
}

/// How many beads gave no row, for each reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Dropped {
    /// Sentences with no counterpart.
    pub unmatched: usize,
    /// Both sides say the same in one language, or one side is in the other's language.
    pub untranslated: usize,
    /// The source has come before.
    pub duplicate: usize,
    /// No letters, bytes that are not in the page's encoding, or far too long.
    pub unusable: usize,
}

impl<'a> Text<'a> {
    /// Splits blocks into sentences by the rules of a language.
    pub fn of(blocks: impl Iterator<Item = &'a Block>, lang: &Lang) -> Self {
        let (mut text, code) = (Self::default(), super::address::code(lang));
        for (number, block) in blocks.enumerate() {
            let pieces = match block.kind {
                BlockKind::Paragraph | BlockKind::ListItem | BlockKind::Cell
                    if !block.is_boilerplate =>
                {
                    sentencex::segment(&code, &block.text)
                }
                _ => vec![block.text.as_str()],
            };
            let mut pieces = pieces
                .into_iter()
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .peekable();
            while let Some(piece) = pieces.next() {
                let ends = pieces.peek().is_none().then_some(block.kind);
                text.sentences.push(Sentence { text: piece, ends });
                text.blocks.push((!block.is_boilerplate).then_some(number));
            }
        }
        text
    }
}

/// Aligns a pair of pages, and leaves out the boilerplate. A row may still lack one side.
pub fn align_pair(pair: usize, texts: &[Text; 2], vectors: Option<[&Vectors; 2]>) -> Vec<Row> {
    let beads = align(&texts[0].sentences, &texts[1].sentences, vectors).into_iter();
    let rows = beads.filter_map(|bead| {
        let spans = [bead.source, bead.target];
        let blocks = [0, 1].map(|side| &texts[side].blocks[spans[side].clone()]);
        (!blocks.iter().any(|it| it.contains(&None))).then(|| Row {
            pair,
            texts: [0, 1].map(|side| Sentence::joined(&texts[side].sentences[spans[side].clone()])),
            sentences: blocks.map(<[_]>::len),
            blocks: blocks.map(|it| it.first().copied().flatten().unwrap_or_default()),
            confidence: bead.confidence,
        })
    });
    rows.collect()
}

/// Keeps the rows that hold a translation, and of rows with the same source the first sure one.
pub fn keep_translations(
    mut rows: Vec<Row>,
    languages: &Languages,
    sure: f32,
) -> (Vec<Row>, Dropped) {
    let mut dropped = Dropped::default();
    let keep = |rows: &mut Vec<Row>, is_kept: &(dyn Fn(&Row) -> bool + Sync)| {
        let before = rows.len();
        *rows = std::mem::take(rows)
            .into_par_iter()
            .filter(is_kept)
            .collect();
        before - rows.len()
    };
    let is_usable = |it: &String| {
        it.contains(char::is_alphabetic) && !it.contains('\u{FFFD}') && it.len() <= LONGEST_BYTES
    };
    let identifier = Identifier::new(languages);
    dropped.unmatched = keep(&mut rows, &|row| !row.sentences.contains(&0));
    dropped.unusable = keep(&mut rows, &|row| row.texts.iter().all(is_usable));
    dropped.untranslated = keep(&mut rows, &|row| {
        !is_copy(&row.texts) && !(0..2).any(|side| identifier.is_misplaced(&row.texts[side], side))
    });
    let (mut seen, mut is_first) = (HashSet::default(), vec![false; rows.len()]);
    let mut sure_first = Vec::from_iter(0..rows.len());
    sure_first.sort_by_key(|&index| Reverse(rows[index].confidence >= sure));
    for index in sure_first {
        let source = Vec::from_iter(words(&rows[index].texts[0])).join(" ");
        is_first[index] = seen.insert(source.to_lowercase());
    }
    dropped.duplicate = is_first.iter().filter(|it| !**it).count();
    let kept = rows
        .into_iter()
        .zip(is_first)
        .filter_map(|(row, is_first)| is_first.then_some(row));
    (kept.collect(), dropped)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
}

/// Whether nearly all of the translation's letters are in words that the source has too.
fn is_copy(texts: &[String; 2]) -> bool {
    let [source, target] = texts.each_ref().map(|it| it.to_lowercase());
    let known: HashSet<_> = words(&source).collect();
    let lettered = || words(&target).filter(|it| it.contains(char::is_alphabetic));
    // A Chinese or Japanese character says as much as several letters.
    let weight = |letter: char| if letter >= '\u{2E80}' { 3 } else { 1 };
    let size = |word: &str| word.chars().map(weight).sum::<usize>();
    let new: usize = lettered().filter(|it| !known.contains(it)).map(size).sum();
    new * 4 < lettered().map(size).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_first_translations_are_kept() {
        let row = |(source, target): (&str, &str)| Row {
            pair: 0,
            texts: [source.into(), target.into()],
            sentences: [1, usize::from(!target.is_empty())],
            blocks: [0; 2],
            confidence: 1.0,
        };
        let rows = [
            ("Open the door.", "Abra la puerta."),
            ("open the door", "Abre la puerta"),
            ("Alone.", ""),
            (
                "See Section 2, \"The system and its parts\".",
                "See Sección 2, “The system and its parts”.",
            ),
            (
                "The shop is closed today.",
                "We are sorry that this page has not been translated into your language yet.",
            ),
            ("12.5", "12,5"),
            ("The year.", "El a\u{FFFD}o."),
        ];
        let languages = Languages::new("en".parse().unwrap(), "es".parse().unwrap());
        let (kept, dropped) = keep_translations(rows.map(row).into(), &languages, 0.8);
        assert_eq!(kept, [row(rows[0])]);
        assert_eq!(
            dropped,
            Dropped {
                unmatched: 1,
                untranslated: 2,
                duplicate: 1,
                unusable: 2
            }
        );
    }
}

//! Aligns two documents.

use std::path::PathBuf;

use postedit_core::remedy::{Change, Setting};
use postedit_core::{Lang, Message};
use postedit_corpus::align::{self as aligner, BlockKind, Encoding, Sentence};
use postedit_corpus::site::Languages;
use postedit_embed::Encoder;
use postedit_embed::hub::HubError;
use postedit_files::{Destination, Input, Rows, output};
use postedit_formats::{Format, Problem, ReadOptions};
use serde::Serialize;

use crate::{TestSetError, rows};

/// How many sentences are encoded before their vectors are narrowed to bytes.
const ENCODED_AT_ONCE: usize = 256;

/// How two texts are aligned.
pub struct AlignOptions {
    /// The source language, then the target language.
    pub langs: [Lang; 2],
    /// The encoder, if one is to help.
    pub encoder: Option<Encoder>,
    /// A pair with less confidence is left to the review page.
    pub least_confidence: f32,
}

impl AlignOptions {
    /// The usual least confidence.
    pub const USUAL_CONFIDENCE: f32 = 0.8;
}

/// Two aligned documents.
pub struct Alignment {
    /// Every sentence, in one bead each.
    pub beads: Vec<TextBead>,
    /// The pairs with enough confidence.
    pub rows: Rows,
    /// The page on which a person fixes or drops pairs, if one was written.
    pub review: Option<PathBuf>,
}

/// Sentences that translate each other.
#[derive(Debug, Serialize)]
pub struct TextBead {
    /// The source sentences, counted from 0.
    pub source: Vec<usize>,
    /// The target sentences.
    pub target: Vec<usize>,
    /// The probability, under the aligner's model, that the bead is exactly right.
    pub confidence: f64,
    /// The text of the source sentences.
    pub source_text: String,
    /// The text of the target sentences.
    pub target_text: String,
}

/// A sentence with its number, and the number of its paragraph.
struct Line {
    number: usize,
    paragraph: u64,
    text: String,
}

/// What to align.
pub struct AlignRequest {
    /// The original, and its translation.
    pub inputs: [Input; 2],
    /// Whether a line is a sentence. An empty one is then in no bead.
    pub presplit: bool,
    /// Their encoding, if it is not UTF-8.
    pub encoding: Option<&'static postedit_formats::Encoding>,
    /// How to align them.
    pub options: AlignOptions,
    /// The file for the sure pairs. The page to review the others goes beside it.
    pub out: Option<Destination>,
}

/// Aligns two documents.
pub fn align(request: AlignRequest) -> Result<Alignment, TestSetError> {
    let (inputs, options) = (&request.inputs, &request.options);
    let lines = [read(&request, 0)?, read(&request, 1)?];
    let sentences = lines.each_ref().map(|lines| {
        // Where no paragraphs are marked, the end of the document is not the end of one.
        let ends = |index: usize| {
            lines
                .get(index + 1)
                .is_some_and(|next| next.paragraph != lines[index].paragraph)
        };
        let sentence = |index: usize| Sentence {
            text: &lines[index].text,
            ends: ends(index).then_some(BlockKind::Paragraph),
        };
        (0..lines.len()).map(sentence).collect::<Vec<_>>()
    });
    postedit_work::stage("Aligning", None);
    if aligner::are_unrelated(&sentences[0], &sentences[1]) {
        let [source, target] = inputs.each_ref().map(ToString::to_string);
        return Err(TestSetError::NotTranslations(source, target));
    }
    let vectors = options.encode([&sentences[0], &sentences[1]])?;
    let vectors = vectors.as_ref().map(|it| [&it[0][..], &it[1][..]]);
    let document = inputs[0].name().file_name().unwrap_or_default();
    let document = document.to_string_lossy();
    let (mut beads, mut pairs, mut sure) = (Vec::new(), Vec::new(), Vec::new());
    for bead in aligner::align(&sentences[0], &sentences[1], vectors) {
        let spans = [bead.source.clone(), bead.target.clone()];
        let texts = [0, 1].map(|side| Sentence::joined(&sentences[side][spans[side].clone()]));
        if bead.is_pair() {
            let place = (&*document, pairs.len() + 1);
            let row = rows::aligned(place, texts.clone(), &options.langs, bead.confidence);
            if options.is_sure(bead.confidence) {
                sure.push(row.clone());
            }
            pairs.push(row);
        }
        let numbers = |side: usize| lines[side][spans[side].clone()].iter().map(|it| it.number);
        let [source, target] = [0, 1].map(|side| numbers(side).collect());
        let ([source_text, target_text], confidence) = (texts, rows::rounded(bead.confidence));
        beads.push(TextBead {
            source,
            target,
            confidence,
            source_text,
            target_text,
        });
    }
    let mut rows = Rows::of(sure);
    rows.reading.notes = doubts(inputs, &sentences, &options.langs);
    rows.reading.files = inputs.to_vec();
    let out = request.out.as_ref();
    let review = out.map(|out| out.beside(".review.html"));
    if let Some((out, review)) = out.zip(review.as_ref()) {
        rows.save(out)?;
        output::spare_inputs(review, &rows.reading)?;
        rows::save_review(&pairs, options.least_confidence, review)?;
    }
    Ok(Alignment {
        beads,
        rows,
        review,
    })
}

/// Signs that the wrong files or languages were named.
fn doubts(inputs: &[Input; 2], sides: &[Vec<Sentence>; 2], langs: &[Lang; 2]) -> Vec<Message> {
    // In a longer text, unrelated stretches get a low confidence by themselves.
    const SHORT: usize = 200;
    let languages = Languages::new(langs[0].clone(), langs[1].clone());
    let misnamed = |side: usize| {
        let found = languages.other_than(side, sides[side].iter().take(SHORT).map(|it| it.text))?;
        let (input, lang) = (&inputs[side], langs[side].name());
        let text =
            format!("{input} seems to be in {found}, not in {lang}; check the order of the files");
        Some(Message::new(text).or(Setting::Langs.fix(Change::Check)))
    };
    let mut doubts = Vec::from_iter((0..2).filter_map(misnamed));
    if sides.iter().all(|it| it.len() <= SHORT) && aligner::fit(&sides[0], &sides[1]) < 0.0 {
        doubts.push("little shows that these texts translate each other; check the files".into());
    }
    doubts
}

impl AlignOptions {
    pub(crate) fn is_sure(&self, confidence: f32) -> bool {
        rows::rounded(confidence) >= rows::rounded(self.least_confidence)
    }

    /// What the encoder, if there is one, makes of both sides.
    pub(crate) fn encode(
        &self,
        sides: [&[Sentence]; 2],
    ) -> Result<Option<[Vec<Encoding>; 2]>, HubError> {
        let Some(encoder) = &self.encoder else {
            return Ok(None);
        };
        let mut vectors = [Vec::new(), Vec::new()];
        for (vectors, sentences) in vectors.iter_mut().zip(sides) {
            for some in sentences.chunks(ENCODED_AT_ONCE) {
                let encoded = encoder.encode(&some.iter().map(|it| it.text).collect::<Vec<_>>())?;
                for text in encoded {
                    vectors.push(Encoding::new(text.sentence, text.middle.iter()));
                }
            }
        }
        Ok(Some(vectors))
    }
}

/// The sentences of the original, or with `side` 1 those of its translation.
fn read(request: &AlignRequest, side: usize) -> Result<Vec<Line>, TestSetError> {
    let (input, lang) = (&request.inputs[side], &request.options.langs[side]);
    let file = input.to_string();
    let mut lines = Vec::new();
    if request.presplit {
        let text = input.text(request.encoding)?;
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        let all = text.split(ending).map(str::trim).enumerate();
        for (number, text) in all.filter(|(_, text)| !text.is_empty()) {
            let (paragraph, text) = ((number - lines.len()) as u64, text.into());
            lines.push(Line {
                number,
                paragraph,
                text,
            });
        }
    } else {
        let name = match Format::of_name(&file) {
            None => format!("{file}.txt"),
            Some(_) => file.clone(),
        };
        let options = ReadOptions {
            table: &Default::default(),
            encoding: request.encoding,
            langs: &Some((lang.clone(), lang.clone())),
            takes_documents: true,
        };
        let mut segments = Vec::new();
        let mut add = |segment| segments.push(segment);
        postedit_formats::read(input.open()?, &name.into(), options, &mut add)
            .map_err(|cause| input.unreadable(cause))?;
        for (number, segment) in segments.into_iter().enumerate() {
            let text = segment
                .source
                .filter(|_| segment.target.is_none() && segment.reference.is_none());
            let text = text.ok_or_else(|| TestSetError::NotADocument(file.clone()))?;
            lines.push(Line {
                number,
                paragraph: segment.origin.line,
                text,
            });
        }
    }
    match lines.is_empty() {
        true => Err(input.unreadable(Problem::Empty).into()),
        false => Ok(lines),
    }
}

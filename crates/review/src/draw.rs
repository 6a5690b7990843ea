//! From segments to the texts that are judged: whose they are, and a random draw of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indexmap::IndexMap;
use postedit_core::names::is_same_name;
use postedit_core::{Lang, Origin, Segment, group_by, words};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::holistic::{FEWEST_WORDS, too_few_words};
use crate::{Author, Place, Protocol, Translation};

/// A sample ends with its document, or once it has this many words. Ten or so then fill a draw.
const SAMPLE_WORDS: f64 = 300.0;

/// A draw may pass its size by this factor: 4,000 words may become 5,000.
const OVERSHOOT: f64 = 1.25;

/// The longest text that a page takes, as in the editor.
const MOST_CHARS: usize = 20_000;

/// Which of a row's translations are judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Texts {
    /// The engines' raw output.
    Mt,
    /// The final translations.
    Target,
}

/// The texts of a review.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draw {
    /// The texts. Those of one source lie together.
    pub texts: Vec<Translation>,
    /// What the organiser should know about them.
    pub notes: Vec<String>,
}

/// Why no texts could be drawn.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum DrawError {
    #[error(
        "no row has a source and a translation; give a target, or mt, or an mt:NAME column for each engine"
    )]
    Nothing,
    #[error(
        "no source has two translations to compare; give an mt:NAME column for each engine, or several people's work"
    )]
    NoPairs,
    #[error("{0}: the text is over {MOST_CHARS} characters; split it into segments")]
    TooLong(Origin),
    #[error(
        "{second}: this segment has another text in {first}; give each its own document, segment, participant or engine"
    )]
    Repeated { first: Origin, second: Origin },
}

/// One source, and each of its translations.
type Source = Vec<Translation>;

/// Draws about `size` source words for each language and subject, or with no size takes them all.
///
/// With no choice of `texts`, the holistic method takes MT and the others final translations,
/// where the rows have them.
pub fn draw(
    segments: &[Segment],
    protocol: Protocol,
    texts: Option<Texts>,
    size: Option<f64>,
    seed: u64,
) -> Result<Draw, DrawError> {
    let has_mt = segments
        .iter()
        .any(|it| it.mt.is_some() || !it.outputs.is_empty());
    let has_targets = segments.iter().any(|it| it.target.is_some());
    let texts = texts.unwrap_or(match has_mt && (protocol.is_holistic() || !has_targets) {
        true => Texts::Mt,
        false => Texts::Target,
    });
    let mut sources = sources(segments, texts, has_targets)?;
    if sources.is_empty() {
        return Err(DrawError::Nothing);
    }
    if protocol == Protocol::Ranking {
        sources.retain(|it| it.len() > 1);
    }
    let (mut rng, mut draw) = (ChaCha8Rng::seed_from_u64(seed), Draw::default());
    let stratum = |it: &Source| (it[0].place.target_lang.clone(), it[0].subject.clone());
    for ((lang, subject), sources) in group_by(sources, stratum) {
        let engines = sources.iter().map(Vec::len).max().unwrap_or(0);
        let gaps = sources.iter().filter(|it| it.len() < engines).count();
        if texts == Texts::Mt && gaps > 0 {
            draw.notes.push(format!(
                "some segments ({gaps}) lack an engine's output, which no rater can hold against it"
            ));
        }
        let mut units = match protocol.judges_samples() {
            true => samples(&sources),
            false => sources.chunks(1).collect(),
        };
        units.shuffle(&mut rng);
        let drawn = take(
            units,
            protocol,
            size.unwrap_or(f64::INFINITY),
            &mut draw.texts,
        );
        for (system, words) in drawn {
            if protocol.is_holistic() && words < FEWEST_WORDS {
                let lang = lang
                    .as_ref()
                    .and_then(|it| Some(it.parse::<Lang>().ok()?.name()));
                let names = [Some(system), lang.as_deref(), subject.as_deref()];
                let names = Vec::from_iter(names.into_iter().flatten()).join(", ");
                draw.notes
                    .push(format!("{names}: {}", too_few_words(words)));
            }
        }
    }
    match draw.texts.is_empty() {
        true => Err(DrawError::NoPairs),
        false => Ok(draw),
    }
}

/// Takes units until each system has `size` words, and gives the words of each.
fn take<'a>(
    units: Vec<&'a [Source]>,
    protocol: Protocol,
    size: f64,
    texts: &mut Vec<Translation>,
) -> BTreeMap<&'a str, f64> {
    let mut drawn = BTreeMap::new();
    for unit in units {
        let mut words_of = BTreeMap::new();
        for source in unit {
            for system in BTreeSet::from_iter(source.iter().map(|it| it.author.system.as_str())) {
                *words_of.entry(system).or_insert(0.0) += source[0].words.unwrap_or(0.0);
            }
        }
        let has_room = |(system, more): (&&str, &f64)| {
            let so_far = drawn.get(system);
            so_far.is_none_or(|&it| it < size && it + more <= OVERSHOOT * size)
        };
        // A forecast is about one engine. The other protocols compare, and keep a source whole.
        if protocol.is_holistic() {
            words_of.retain(|system, more| has_room((system, more)));
        } else if !words_of.iter().any(has_room) {
            continue;
        }
        let chosen = || {
            let all = unit.iter().flatten();
            all.filter(|it| words_of.contains_key(it.author.system.as_str()))
        };
        if protocol.judges_samples() {
            let by_author = group_by(chosen(), |it| &it.author);
            texts.extend(by_author.values().map(|it| joined(it)));
        }
        if protocol.judges_segments() {
            texts.extend(chosen().cloned());
        }
        for (system, more) in words_of {
            *drawn.entry(system).or_insert(0.0) += more;
        }
    }
    drawn
}

/// Runs of neighbouring segments of one document.
fn samples(sources: &[Source]) -> Vec<&[Source]> {
    let mut samples = Vec::new();
    for mut rest in sources.chunk_by(|a, b| a[0].place.document == b[0].place.document) {
        while !rest.is_empty() {
            let mut words = 0.0;
            let last = rest.iter().position(|it| {
                words += it[0].words.unwrap_or(0.0);
                words >= SAMPLE_WORDS
            });
            let sample;
            (sample, rest) = rest.split_at(last.map_or(rest.len(), |it| it + 1));
            samples.push(sample);
        }
    }
    samples
}

/// One author's segments as a sample, a segment on each line.
fn joined(texts: &[&Translation]) -> Translation {
    let lines = |in_source| {
        let lines = texts.iter().map(|it| it.side(in_source).replace('\n', " "));
        Some(Vec::from_iter(lines).join("\n"))
    };
    let name = |index: usize| texts[index].place.segment.as_deref().unwrap_or_default();
    Translation {
        place: Place {
            segment: None,
            sample: Some(format!("{} to {}", name(0), name(texts.len() - 1))),
            ..texts[0].place.clone()
        },
        source: lines(true),
        target: lines(false),
        reference: None,
        before: None,
        words: texts.iter().map(|it| it.words).sum(),
        ..texts[0].clone()
    }
}

/// Each source with its translations. A document's lie together, in the order of their rows.
fn sources(
    segments: &[Segment],
    texts: Texts,
    has_targets: bool,
) -> Result<Vec<Source>, DrawError> {
    type Versions<'a> = IndexMap<Author, (&'a Segment, &'a str)>;
    let mut documents: IndexMap<_, IndexMap<&str, Versions>> = IndexMap::new();
    for row in segments {
        let Some(source) = row.source.as_deref().filter(|it| !it.trim().is_empty()) else {
            continue;
        };
        let document = documents
            .entry((&row.target_lang, &row.document))
            .or_default();
        let name = row.segment.as_ref().map_or(source, |it| it.as_str());
        for (author, text) in versions(row, texts) {
            if source.chars().count().max(text.chars().count()) > MOST_CHARS {
                return Err(DrawError::TooLong(row.origin.clone()));
            }
            let known = document.entry(name).or_default();
            let (first, _) = *known.entry(author.clone()).or_insert((row, text));
            let other_source = known[0].0.source != row.source;
            if other_source || row.segment.is_some() && known[&author].1 != text {
                let first = if other_source { known[0].0 } else { first };
                let (first, second) = (first.origin.clone(), row.origin.clone());
                return Err(DrawError::Repeated { first, second });
            }
        }
    }
    let mut sources = Vec::new();
    for document in documents.into_values() {
        let mut before = None;
        for (number, versions) in (1_usize..).zip(document.into_values()) {
            let row = versions[0].0;
            let source = row.source.as_deref().map(in_a_text_box);
            let mut place = Place::of(row);
            place.segment.get_or_insert_with(|| number.to_string());
            let shared = Translation {
                place,
                subject: subject(row, has_targets),
                source_lang: row.source_lang.as_ref().map(ToString::to_string),
                words: source.as_deref().map(|it| words::count(it) as f64),
                before: std::mem::replace(&mut before, source.clone()),
                source,
                ..Translation::default()
            };
            let translation = |(author, (_, text)): (Author, (_, &str))| Translation {
                author,
                target: Some(in_a_text_box(text)),
                reference: row.reference.clone().filter(|it| it != text),
                ..shared.clone()
            };
            sources.push(versions.into_iter().map(translation).collect());
        }
    }
    Ok(sources)
}

/// The translations of one row.
fn versions(row: &Segment, texts: Texts) -> Vec<(Author, &str)> {
    let engine = row.engine.as_ref().map(|it| it.as_str());
    let condition = row.condition.as_ref().map(|it| it.as_str());
    let author = |system: &str, translator: Option<String>| Author {
        system: system.into(),
        translator,
        is_raw: texts == Texts::Mt,
    };
    if texts == Texts::Mt {
        let name = engine.or(condition.filter(|it| Author::named(it, None).is_raw));
        let edited = row.mt.as_deref().map(|it| (name.unwrap_or("mt"), it));
        let outputs = row
            .outputs
            .iter()
            .map(|(name, it)| (name.as_str(), it.as_str()));
        let all = outputs.chain(edited.filter(|_| row.outputs.is_empty()));
        return all.map(|(name, text)| (author(name, None), text)).collect();
    }
    let file = || Path::new(&*row.origin.file).file_stem()?.to_str();
    let system = condition.or(engine).or_else(file).unwrap_or("translation");
    let author = author(system, row.participant.as_ref().map(ToString::to_string));
    let text = row
        .target
        .as_deref()
        .or(row.reference.as_deref().filter(|_| condition.is_none()));
    let text = text.filter(|it| !it.trim().is_empty() && row.unfinished != Some(true));
    text.map(|it| (author, it)).into_iter().collect()
}

/// A header `subject` is read as the translator, but a table of MT alone has no translators.
fn subject(row: &Segment, has_targets: bool) -> Option<String> {
    let is_subject = |header: &str| {
        ["subject", "domain", "topic"]
            .iter()
            .any(|it| is_same_name(it, header))
    };
    match row.other.iter().find(|it| is_subject(&it.0)) {
        Some((_, name)) => Some(name.to_text()),
        None if has_targets || row.seconds.is_some() => None,
        None => row.participant.as_ref().map(ToString::to_string),
    }
}

/// A browser's text box has no carriage returns, and spans must mean the same there as here.
fn in_a_text_box(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::{Content, Use};

    /// Rows of ten words, twenty to a document, with an output of each engine.
    pub(crate) fn content(rows: usize, engines: &[&str]) -> Vec<Segment> {
        let row = |index: usize| Segment {
            document: Some(format!("d{}", index / 20).as_str().into()),
            source: Some(format!("a b c d e f g h i {index}")),
            outputs: Vec::from_iter(
                engines
                    .iter()
                    .map(|&it| (it.into(), format!("{it} {index}"))),
            ),
            ..Segment::default()
        };
        (0..rows).map(row).collect()
    }

    fn holistic(rows: usize, purpose: Use, kind: Content) -> Draw {
        let protocol = Protocol::Holistic(purpose, kind);
        draw(&content(rows, &["x", "y"]), protocol, None, Some(4000.0), 1).unwrap()
    }

    #[test]
    fn the_use_and_the_content_decide_what_is_judged() {
        for (purpose, kind, samples, segments) in [
            (Use::PostEdit, Content::Contiguous, 40, 0),
            (Use::PostEdit, Content::Strings, 0, 800),
            (Use::Publish, Content::Contiguous, 40, 800),
            (Use::Publish, Content::Strings, 0, 800),
        ] {
            let Draw { texts, notes } = holistic(2000, purpose, kind);
            let whole = texts.iter().filter(|it| it.place.sample.is_some()).count();
            assert_eq!(
                (whole, texts.len() - whole, notes.len()),
                (samples, segments, 0)
            );
        }
    }

    #[test]
    fn a_small_draw_says_so() {
        let notes = holistic(50, Use::PostEdit, Content::Strings).notes;
        assert!(notes[1].starts_with("y: only 500 words"), "{notes:?}");
    }
}

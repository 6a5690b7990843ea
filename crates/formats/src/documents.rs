//! Source documents, cut into sentences: plain text, HTML and Word's docx. And parallel text.

use std::sync::Arc;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use itertools::Itertools;
use postedit_core::{Origin, Segment};

use crate::inline::filled;
use crate::read::{Output, check_length, document_name, language};
use crate::table::{self, Role};
use crate::xml::{Cursor, Element};
use crate::{Problem, ReadError};

/// HTML's elements that lie within a sentence. Any other ends one.
const INLINE: &str = "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark \
                      q ruby s samp small span strong sub sup time tt u var wbr";

/// HTML's elements whose content is not text to translate.
const HIDDEN: &str = "script style template svg math noscript rt rp";

/// A line that is at least this long, and stops within a sentence, was wrapped.
const WRAPPED_LINE: usize = 50;

/// A line's number, and the text of the paragraph that begins there.
type Paragraph = (u64, String);

pub(crate) fn read_text(text: &str, out: &mut Output) -> Result<(), ReadError> {
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let mut runs_on = false;
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        match paragraphs.last_mut() {
            Some((_, last)) if runs_on && text.starts_with(char::is_alphabetic) => {
                last.extend([" ", text])
            }
            _ => paragraphs.push((line, text.into())),
        }
        runs_on = text.chars().count() >= WRAPPED_LINE
            && text.ends_with(|it: char| it.is_alphanumeric() || it == ',');
    }
    add_sentences(paragraphs, None, out)
}

pub(crate) fn read_html(html: &str, out: &mut Output) -> Result<(), ReadError> {
    let is_among = |names: &str, name: &[u8]| names.split(' ').any(|it| it.as_bytes() == name);
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut blocks, mut text) = (Vec::new(), String::new());
    let (mut hidden, mut lang) = (0_usize, None);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        let name = match token {
            Token::String(piece) if hidden == 0 => {
                text.push_str(&String::from_utf8_lossy(&piece));
                continue;
            }
            Token::StartTag(tag) => {
                hidden += usize::from(is_among(HIDDEN, &tag.name) && !tag.self_closing);
                if &tag.name[..] == b"html"
                    && let Some(value) = tag.attributes.get(&b"lang"[..])
                {
                    lang = Some(String::from_utf8_lossy(value).into_owned());
                }
                tag.name
            }
            Token::EndTag(tag) => {
                hidden = hidden.saturating_sub(is_among(HIDDEN, &tag.name).into());
                tag.name
            }
            _ => continue,
        };
        if &name[..] == b"br" {
            text.push(' ');
        } else if !is_among(INLINE, &name) && !is_among(HIDDEN, &name) && !text.is_empty() {
            blocks.push(std::mem::take(&mut text));
        }
    }
    blocks.push(text);
    let texts = blocks
        .iter()
        .map(|text| text.split_ascii_whitespace().join(" "));
    add_sentences((1..).zip(texts), lang.as_deref(), out)
}

/// Reads the body of a Word document, with its tracked changes accepted.
pub(crate) fn read_docx(xml: &mut Cursor, out: &mut Output) -> Result<(), ReadError> {
    let mut texts = Vec::new();
    xml.child()?;
    while let Some(start) = xml.descendant()? {
        if start.local_name().into_inner() == "p" {
            add_word_paragraph(&xml.element(start)?, &mut texts);
        }
    }
    add_sentences((1..).zip(texts), None, out)
}

/// Adds a paragraph, and after it those of its text boxes.
fn add_word_paragraph(paragraph: &Element, texts: &mut Vec<String>) {
    fn add_runs(parent: &Element, index: usize, texts: &mut Vec<String>) {
        for element in parent.children() {
            match element.name() {
                "t" => texts[index].push_str(&element.text()),
                "tab" | "br" | "cr" => texts[index].push(' '),
                "noBreakHyphen" => texts[index].push('‑'),
                "p" => add_word_paragraph(element, texts),
                // A fallback repeats a text box for older readers.
                "pPr" | "del" | "moveFrom" | "Fallback" => {}
                _ => add_runs(element, index, texts),
            }
        }
    }
    texts.push(String::new());
    add_runs(paragraph, texts.len() - 1, texts);
}

fn add_sentences(
    paragraphs: impl IntoIterator<Item = Paragraph>,
    stated: Option<&str>,
    out: &mut Output,
) -> Result<(), ReadError> {
    let given = out.options.langs.as_ref().map(|(source, _)| source.clone());
    let source_lang = given.or_else(|| language(stated?));
    let code = source_lang.as_ref().map_or("en", |it| it.code());
    let mut count = 0;
    for (line, text) in paragraphs {
        check_length(&text).map_err(|it| it.at(line))?;
        for sentence in sentencex::segment(code, &text) {
            let Some(source) = filled(sentence.trim().into()) else {
                continue;
            };
            count += 1;
            let segment = Segment {
                document: Some(out.document()),
                segment: Some(count.to_string().into()),
                source_lang: source_lang.clone(),
                source: Some(source),
                ..Segment::default()
            };
            out.add(segment, line)?;
        }
    }
    Ok(())
}

/// Adds a file of parallel text, with a segment on each line, as one column of `segments`.
///
/// The first file starts them.
pub fn add_parallel_text(
    segments: &mut Vec<Segment>,
    text: &str,
    role: Role,
    file: &Arc<str>,
) -> Result<(), ReadError> {
    let found = text.lines().count();
    if found == 0 {
        return Err(Problem::Empty.into());
    }
    if segments.is_empty() {
        let start = |line: u64| Segment {
            origin: Origin::new(file.clone(), line),
            document: Some(document_name(file)),
            segment: Some(line.to_string().into()),
            ..Segment::default()
        };
        segments.extend((1..=found as u64).map(start));
    }
    let expected = segments.len();
    if found != expected {
        return Err(Problem::NotParallel { found, expected }.into());
    }
    for (segment, line) in segments.iter_mut().zip(text.lines()) {
        let filled = check_length(line).and_then(|()| table::set_role(segment, role, line));
        filled.map_err(|it| it.at(segment.origin.line))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, zip};

    #[test]
    fn text_is_cut_into_sentences_but_not_at_abbreviations_or_wrapped_lines() {
        let text = "Title\nDr. Lee paid 3.5 euros. It was more than she had ever paid for\nbread.\n\n你好。再见。";
        let sentences = [
            "Title",
            "Dr. Lee paid 3.5 euros.",
            "It was more than she had ever paid for bread.",
            "你好。",
            "再见。",
        ];
        check("a.txt", text, &sentences);
    }

    #[test]
    fn html_gives_the_text_that_is_seen() {
        let html = "<title>Tea</title><script>if (a<b) go('<p>')</script><p>Hot &amp; <b>very</b>\n sweet. Sip!<li>Milk";
        check(
            "a.html",
            html,
            &["Tea", "Hot & very sweet.", "Sip!", "Milk"],
        );
    }

    #[test]
    fn word_joins_runs_and_drops_deletions() {
        let body = "<w:document><w:body><w:p><w:r><w:t>Go ho</w:t></w:r><w:del><w:r><w:delText>x</w:delText></w:r></w:del>\
            <w:ins><w:r><w:t>me. Now.</w:t></w:r></w:ins></w:p><w:tbl><w:tc><w:p><w:r><w:t>Cell</w:t></w:r></w:p></w:tc></w:tbl></w:body></w:document>";
        check(
            "a.docx",
            zip(&[("word/document.xml", body)]),
            &["Go home.", "Now.", "Cell"],
        );
    }
}

//! Translation memories in TMX 1.1 to 1.4b.

use postedit_core::Segment;

use crate::inline::{Inline, Markup};
use crate::multilingual::Picker;
use crate::read::{Languages, Output, language};
use crate::xml::{Cursor, Element};
use crate::{Problem, ReadError, table};

/// How the type of a `prop` begins if it holds one of our columns.
pub(crate) const FIELD: &str = "x-postedit:";

/// The `creationtool` of our own files. Each of their units has its own two languages, in order.
pub(crate) const TOOL: &str = "postedit";

/// The type of a `prop` which says that the unit's translation is the `reference`.
pub(crate) const IS_REFERENCE: &str = "x-postedit-reference";

pub(crate) fn read(xml: &mut Cursor, out: &mut Output) -> Result<(), ReadError> {
    let mut picker = Picker::new(None, out);
    let mut languages = Languages::default();
    let (document, mut count, mut is_ours) = (out.document(), 0_u64, false);
    while let Some(start) = xml.descendant()? {
        match start.local_name().into_inner() {
            "header" => {
                let header = xml.element(start)?;
                picker.stated = header.get("srclang").and_then(|it| language(&it));
                is_ours = header.has("creationtool", TOOL);
            }
            "tu" if is_ours => {
                let line = xml.line();
                let segment = own_unit(&xml.element(start)?, &mut languages);
                out.add(segment.map_err(|it| it.at(line))?, line)?;
            }
            "tu" => {
                let line = xml.line();
                let unit = xml.element(start)?;
                count += 1;
                let id = unit.get("tuid").unwrap_or_else(|| count.to_string().into());
                let author = |it: &Element| {
                    Some((*it.get("changeid").or_else(|| it.get("creationid"))?).into())
                };
                let mut segment = Segment {
                    document: Some(document.clone()),
                    segment: Some((*id).into()),
                    participant: author(&unit).or_else(|| author(unit.all("tuv").last()?)),
                    ..Segment::default()
                };
                add_fields(&unit, &mut segment).map_err(|it| it.at(line))?;
                let variant = |it: &Element| Some((languages.get(&it.get("lang")?)?, text(it)));
                let variants = unit.all("tuv").filter_map(variant).collect();
                picker.add(line, segment, variants, out)?;
            }
            _ => {}
        }
    }
    picker.finish(out)
}

fn own_unit(unit: &Element, languages: &mut Languages) -> Result<Segment, Problem> {
    let mut segment = Segment::default();
    let mut variants = unit.all("tuv");
    let mut lang = |variant: &Element| languages.get(&variant.get("lang")?);
    if let Some(source) = variants.next() {
        segment.source_lang = lang(source);
        text(source).make_source(&mut segment);
    }
    if let Some(target) = variants.next() {
        segment.target_lang = lang(target);
        text(target).make_target(&mut segment);
    }
    if unit.all("prop").any(|it| it.has("type", IS_REFERENCE)) {
        segment.reference = segment.target.take();
    }
    add_fields(unit, &mut segment)?;
    Ok(segment)
}

fn add_fields(unit: &Element, segment: &mut Segment) -> Result<(), Problem> {
    for property in unit.all("prop") {
        if let Some(name) = property.get("type").unwrap_or_default().strip_prefix(FIELD) {
            table::set_field(segment, name, &property.text())?;
        }
    }
    Ok(())
}

fn text(variant: &Element) -> Inline {
    let seg = variant.child("seg");
    seg.map(|it| Inline::of(it, Markup::default()))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, try_read};

    fn memory(source: &str, units: &[&[(&str, &str)]]) -> String {
        let variant = |(lang, text): &(&str, &str)| {
            format!(r#"<tuv xml:lang="{lang}"><seg>{text}</seg></tuv>"#)
        };
        let unit = |it: &&[(&str, &str)]| {
            format!("<tu>{}</tu>", it.iter().map(variant).collect::<String>())
        };
        let body: String = units.iter().map(unit).collect();
        format!(
            r#"<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header srclang="{source}"/><body>{body}</body></tmx>"#
        )
    }

    #[test]
    fn a_language_has_many_spellings() {
        let text = memory(
            "EN",
            &[
                &[("de-DE", "Ja"), ("en-US", "Yes")],
                &[("en", "No"), ("DE", "Nein")],
            ],
        );
        check("a.tmx", text, &["Yes = Ja", "No = Nein"]);
    }

    #[test]
    fn two_kinds_of_english_are_two_languages() {
        let text = memory(
            "en-US",
            &[
                &[("en-GB", "colour"), ("en-US", "color")],
                &[("en-US", "fall")],
            ],
        );
        check("a.tmx", text, &["color = colour", "fall"]);
    }

    #[test]
    fn utf_16_is_read_with_or_without_its_mark() {
        let text = memory("en", &[&[("en", "Hi 😀"), ("ar", "مرحبا")]]);
        for mark in ["\u{FEFF}", ""] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<_> = format!("{mark}{text}")
                    .encode_utf16()
                    .flat_map(order)
                    .collect();
                check("a.tmx", bytes, &["Hi 😀 = مرحبا"]);
            }
        }
    }

    #[test]
    fn a_third_language_is_noted_and_can_be_chosen() {
        let text = memory("en", &[&[("en", "Yes"), ("de", "Ja"), ("fr-CA", "Oui")]]);
        assert!(try_read("a.tmx", &text, None).unwrap().1[0].contains("fr-CA"));
        let (segments, _) = try_read("a.tmx", &text, Some(("fr", "en"))).unwrap();
        assert_eq!(segments[0].source.as_deref(), Some("Oui"));
        let error = try_read("a.tmx", &text, Some(("en", "es"))).unwrap_err();
        assert!(error.to_string().starts_with("no entry is in es"));
    }
}

//! Termbases in TBX 2 and 3 (ISO 30042): a segment for each concept, of each language's first term
//! that is not deprecated.

use postedit_core::Segment;

use crate::ReadError;
use crate::inline::{Inline, Markup};
use crate::multilingual::Picker;
use crate::read::{Languages, Output, language};
use crate::xml::{Cursor, Element};

pub(crate) fn read(xml: &mut Cursor, root: &Element, out: &mut Output) -> Result<(), ReadError> {
    let mut picker = Picker::new(root.get("lang").and_then(|it| language(&it)), out);
    let mut languages = Languages::default();
    let (document, mut count) = (out.document(), 0_u64);
    while let Some(start) = xml.descendant()? {
        let name = start.local_name().into_inner();
        if !matches!(name, "termEntry" | "conceptEntry") {
            continue;
        }
        let line = xml.line();
        let concept = xml.element(start)?;
        count += 1;
        let id = concept
            .get("id")
            .unwrap_or_else(|| count.to_string().into());
        let segment = Segment {
            document: Some(document.clone()),
            segment: Some((*id).into()),
            ..Segment::default()
        };
        // A term lies in `tig`, in `ntig/termGrp` or in `termSec`.
        let variant = |section: &Element| {
            let groups = section.find(&|it| matches!(it.name(), "tig" | "ntig" | "termSec"));
            let group = groups.into_iter().find(|it| !is_deprecated(it))?;
            let term = *group.find(&|it| it.name() == "term").first()?;
            let lang = languages.get(&section.get("lang")?)?;
            Some((lang, Inline::of(term, Markup::default())))
        };
        let sections = concept.all("langSet").chain(concept.all("langSec"));
        let variants = sections.filter_map(variant).collect();
        picker.add(line, segment, variants, out)?;
    }
    picker.finish(out)
}

/// By its `administrativeStatus`, `normativeAuthorization` or `usageStatus`.
fn is_deprecated(group: &Element) -> bool {
    let notes = group.find(&|it| matches!(it.name(), "termNote" | "usageStatus"));
    notes.iter().any(|note| {
        let text = note.text();
        ["deprecated", "superseded", "notRecommended", "obsolete"]
            .iter()
            .any(|it| text.trim().starts_with(it))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn terms_lie_in_tig_or_in_ntig() {
        let text = r#"<martif xml:lang="EN"><text><body><termEntry>
            <langSet xml:lang="fr"><ntig><termGrp><term>chat</term></termGrp></ntig></langSet>
            <langSet xml:lang="en"><tig><term>cat</term></tig><tig><term>puss</term></tig></langSet>
            </termEntry></body></text></martif>"#;
        crate::testing::check("a.tbx", text, &["cat = chat"]);
    }
}

//! Trados Studio's SDLXLIFF. It has no times, and editing overwrites the MT.

use std::iter::successors;

use postedit_core::{Segment, Start};

use crate::xml::Element;

pub(super) fn describe(unit: &Element, mid: Option<&str>, segment: &mut Segment) {
    // A segment that was split has the `mid` "3_x0020_a" and the `id` "3 a".
    let id = mid.map(|it| it.replace("_x0020_", " "));
    let is_it = |it: &&Element| id.as_ref().is_none_or(|id| it.has("id", id));
    let Some(definition) = unit.within("seg-defs", "seg").find(is_it) else {
        return;
    };
    let status = definition.get("conf");
    let known = &mut segment.provenance;
    known.confirmed = Some(!matches!(
        status.as_deref(),
        None | Some("Draft" | "Unspecified")
    ));
    known.status = status.as_deref().map(Into::into);
    if definition.has("locked", "true") {
        known.locked = Some(true);
    }
    let author = definition
        .all("value")
        .find(|it| it.has("key", "last_modified_by"));
    segment.participant = author.map(|it| (*it.text()).into());

    // Editing makes the origin `interactive`, and nests the earlier one in it.
    let was_edited = definition.has("origin", "interactive");
    let history = successors(Some(definition), |it| it.child("prev-origin"));
    let mut origins = history.filter_map(|it| Some((start(&it.get("origin")?)?, it)));
    match origins.find(|(start, _)| !was_edited || *start != Start::Copied) {
        Some((Start::Mt, origin)) => {
            segment.start_from(Start::Mt);
            segment.engine = origin.get("origin-system").map(|it| (*it).into());
            let untouched = segment.target.as_ref().filter(|_| !was_edited);
            segment.mt = segment
                .provenance
                .before_changes
                .as_ref()
                .or(untouched)
                .cloned();
        }
        Some((start, origin)) => {
            segment.start_from(start);
            segment.provenance.match_percent = origin.number("percent");
            if start == Start::Memory && !was_edited {
                segment.provenance.memory_match = segment
                    .provenance
                    .before_changes
                    .clone()
                    .or_else(|| segment.target.clone());
            }
        }
        None if was_edited && segment.target.is_some() => segment.start_from(Start::Typed),
        None => {}
    }
}

fn start(origin: &str) -> Option<Start> {
    match origin {
        "mt" | "nmt" | "amt" | "adaptive-mt" | "automated-translation" => Some(Start::Mt),
        "tm" | "document-match" | "auto-aligned" => Some(Start::Memory),
        "auto-propagated" => Some(Start::Propagated),
        "source" => Some(Start::Copied),
        _ => None,
    }
}

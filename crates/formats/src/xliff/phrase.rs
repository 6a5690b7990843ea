//! The MXLIFF of Phrase TMS, formerly Memsource.

use postedit_core::{Segment, Start};

use super::{plain, standard};
use crate::inline::Markup;
use crate::xml::Element;

pub(super) fn describe(unit: &Element, markup: Markup, segment: &mut Segment) {
    let confirmed = unit
        .get("confirmed")
        .map(|it| !matches!(&*it, "0" | "false"));
    let known = &mut segment.provenance;
    known.confirmed = confirmed;
    known.status = confirmed.map(|it| if it { "confirmed" } else { "unconfirmed" }.into());
    if unit.has("locked", "true") {
        known.locked = Some(true);
    }
    let author = unit.get("modified-by").or_else(|| unit.get("created-by"));
    segment.participant = author.map(|it| (*it).into());
    // The thinking time is a part of this.
    let time = unit.within("editing-stats", "editing-time").next();
    let milliseconds = time.and_then(|it| it.text().trim().parse::<u64>().ok());
    segment.seconds = milliseconds.map(|it| it as f64 / 1000.0);

    let proposal = |origin| {
        let mut proposals = unit.all("alt-trans").filter(|it| it.has("origin", origin));
        proposals.find_map(|it| {
            Some((
                plain(it.child("target"), markup)?,
                it.number("match-quality"),
            ))
        })
    };
    let origin = unit.get("trans-origin");
    let (memory_match, quality) = proposal("memsource-tm").unzip();
    let score = unit
        .number("score")
        .filter(|_| origin.as_deref() == Some("tm"));
    segment.mt = proposal("machine-trans").map(|(text, _)| text);
    known.memory_match = memory_match;
    known.match_percent = score.or(quality.flatten()).map(|it| (it * 100.0).round());

    let start = match origin.as_deref() {
        Some("mt") => Some(Start::Mt),
        Some("tm") => Some(Start::Memory),
        Some("nt") => Some(Start::Copied),
        // Whoever read a proposal and typed over it has not translated from scratch.
        _ => standard::likeliest_start(segment).or(segment.target.as_ref().map(|_| Start::Typed)),
    };
    if let Some(start) = start {
        segment.start_from(start);
    }
}

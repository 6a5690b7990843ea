//! memoQ's MQXLIFF. A unit's history is searched for the MT, and is never its text.

use postedit_core::{Segment, Start};

use super::proposal;
use crate::xml::Element;

/// The `role` of the translator. Reviewers have 2000 and 3000.
const TRANSLATOR: &str = "1000";

pub(super) fn describe(unit: &Element, segment: &mut Segment) {
    let status = unit.get("status");
    let known = &mut segment.provenance;
    let is_confirmed = |it: &str| it.ends_with("Confirmed") || it == "Proofread";
    known.confirmed = status.as_deref().map(is_confirmed);
    known.status = status.as_deref().map(Into::into);
    if unit.get("locked").is_some_and(|it| it != "false") {
        known.locked = Some(true);
    }
    add_time(unit, segment);

    let inserted = unit.child("insertedmatch");
    let source = inserted.and_then(|it| it.get("source")).unwrap_or_default();
    let engine = source.strip_prefix("MT /");
    let is_mt = engine.is_some() || inserted.is_some_and(|it| it.has("matchtype", "1"));
    let mut versions = [unit]
        .into_iter()
        .chain(unit.within("minorversions", "historical-unit"));
    let machine_version = versions.find(|it| it.has("status", "MachineTranslated"));
    let percent = inserted
        .and_then(|it| it.number("matchrate"))
        .or_else(|| unit.number("percent"));
    let percent = percent.filter(|&it| it > 0.0);

    if is_mt || (inserted.is_none() && machine_version.is_some()) {
        segment.start_from(Start::Mt);
        segment.engine = engine.map(|it| it.trim().into());
        segment.mt = (inserted.and_then(proposal))
            .or_else(|| proposal(machine_version?))
            .or_else(|| segment.provenance.before_changes.clone());
    } else if percent.is_some() || inserted.is_some() {
        segment.start_from(Start::Memory);
        segment.provenance.match_percent = percent;
        segment.provenance.memory_match = inserted.and_then(proposal);
    } else if segment.target.is_some() {
        match status.as_deref() {
            Some("NotStarted") | None => {}
            Some("PreTranslated" | "AssembledFromFragments") => segment.start_from(Start::Memory),
            _ if unit.has("rep", "rep") => segment.start_from(Start::Propagated),
            _ => segment.start_from(Start::Typed),
        }
    }
}

/// The translator's time, in every role that the same person took. A reviewer's is not theirs.
fn add_time(unit: &Element, segment: &mut Segment) {
    let commits = || unit.within("commitinfos", "commitinfo");
    let first = commits()
        .find(|it| it.has("role", TRANSLATOR))
        .or_else(|| commits().next());
    let name = first.and_then(|it| it.get("username"));
    let own = commits().filter(|it| it.get("username") == name);
    let milliseconds = own
        .filter_map(|it| it.number("editingtime"))
        .reduce(|a, b| a + b);
    segment.seconds = milliseconds.map(|it| it / 1000.0);
    let name = name.or_else(|| unit.get("translatorcommitusername"));
    segment.participant = name
        .or_else(|| unit.get("lastchanginguser"))
        .map(|it| (*it).into());
}

//! One language under two spellings, as when one month's export says `de-DE` and the next `German`.

use std::collections::BTreeMap;

use foldhash::HashSet;
use postedit_core::{Lang, Segment};

type Side = fn(&mut Segment) -> &mut Option<Lang>;

/// Gives a bare code the region of its only variant, if someone worked in both and no file has both.
pub(super) fn unify_languages(segments: &mut [Segment], notes: &mut Vec<String>) {
    let sides: [Side; 2] = [|row| &mut row.source_lang, |row| &mut row.target_lang];
    for side in sides {
        let mut uses = BTreeMap::<_, (HashSet<_>, HashSet<_>)>::new();
        for row in segments.iter_mut() {
            if let Some(lang) = side(row).clone() {
                let (files, people) = uses.entry(lang).or_default();
                files.insert(row.origin.file.clone());
                people.insert(row.participant.clone());
            }
        }
        for (bare, (files, people)) in uses.iter().filter(|(lang, _)| lang.as_str() == lang.code())
        {
            let variants = uses
                .iter()
                .filter(|(other, _)| *other != bare && other.agrees_with(bare));
            if let [(full, (other_files, others))] = Vec::from_iter(variants)[..]
                && files.is_disjoint(other_files)
                && !people.is_disjoint(others)
            {
                let langs = segments.iter_mut().filter_map(|row| side(row).as_mut());
                langs
                    .filter(|lang| *lang == bare)
                    .for_each(|lang| *lang = full.clone());
                notes.push(format!(
                    "{bare} in some files and {full} in others were taken for one language"
                ));
            }
        }
    }
}

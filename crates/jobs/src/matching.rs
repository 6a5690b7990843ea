//! Finds the rows of a table that are about a segment of a bilingual file.

use std::collections::HashMap;

use itertools::Itertools;
use postedit_core::{Segment, text_key};

use crate::JobError;

/// A document, an id and a source, of which any may be left aside.
type Key<'a> = (Option<&'a str>, Option<&'a str>, Option<String>);

/// Rows by what they say of their segment. An id counts only where the sources do not differ.
pub(crate) struct Index<'a>(HashMap<Key<'a>, Vec<&'a Segment>>);

/// Whether a row will do for another segment with the same source.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reuse {
    Always,
    OnlyWithoutId,
}

impl<'a> Index<'a> {
    pub(crate) fn new(rows: impl IntoIterator<Item = &'a Segment>, reuse: Reuse) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for row in rows {
            let (document, id) = names(row);
            let mut keys = Vec::new();
            for source in sources(row) {
                keys.extend([
                    (document, id, Some(source.clone())),
                    (None, id, Some(source.clone())),
                ]);
                keys.extend((reuse == Reuse::Always).then_some((None, None, Some(source))));
            }
            keys.extend((row.source.is_none() && id.is_some()).then_some((document, id, None)));
            for key in keys.into_iter().unique() {
                index.entry(key).or_default().push(row);
            }
        }
        Self(index)
    }

    /// The rows in its language that agree with a segment in the most.
    pub(crate) fn rows_for<'s>(
        &'s self,
        segment: &'s Segment,
    ) -> impl Iterator<Item = &'s Segment> {
        let ((document, id), sources) = (names(segment), sources(segment));
        let with_source = |document, id| {
            sources
                .clone()
                .into_iter()
                .map(move |source| (document, id, Some(source)))
        };
        let keys = (with_source(document, id).chain(with_source(None, id)))
            .chain([(document, id, None), (None, id, None)])
            .chain(with_source(document, None).chain(with_source(None, None)));
        let agrees = |row: &&Segment| match (&row.target_lang, &segment.target_lang) {
            (Some(own), Some(other)) => own.is_same_language(other),
            _ => true,
        };
        let index: &'s HashMap<Key<'s>, Vec<&'s Segment>> = &self.0;
        let mut found = keys.filter_map(|key| index.get(&key));
        let best = found.find(|rows| rows.iter().any(agrees));
        best.into_iter().flatten().copied().filter(agrees)
    }
}

/// Refuses a row that has only an id, if several of the segments have that id.
pub(crate) fn check_ids<'a>(
    rows: &[Segment],
    segments: impl Iterator<Item = &'a Segment>,
) -> Result<(), JobError> {
    let bare = rows
        .iter()
        .filter(|row| row.source.is_none() && row.document.is_none());
    let bare =
        HashMap::<_, _>::from_iter(bare.filter_map(|row| Some((row.segment.as_ref()?, row))));
    let mut sources = HashMap::new();
    for segment in segments {
        if let Some((id, row)) = segment
            .segment
            .as_ref()
            .and_then(|id| bare.get_key_value(id))
            && *sources.entry(id).or_insert(&segment.source) != &segment.source
        {
            return Err(JobError::AmbiguousId(row.origin.clone(), id.to_string()));
        }
    }
    Ok(())
}

fn names(segment: &Segment) -> (Option<&str>, Option<&str>) {
    (
        segment.document.as_ref().map(AsRef::as_ref),
        segment.segment.as_ref().map(AsRef::as_ref),
    )
}

/// A source as it is, and without any markup, since one side may have taken that for tags.
fn sources(segment: &Segment) -> Vec<String> {
    let Some(source) = &segment.source else {
        return Vec::new();
    };
    let (mut plain, mut rest) = (String::new(), source.as_str());
    while let Some(start) = rest.find(['<', '{'])
        && let Some(length) = rest[start..].find(['>', '}'])
    {
        plain.push_str(&rest[..start]);
        rest = &rest[start + length + 1..];
    }
    let both = [
        text_key(source).into_owned(),
        text_key(&(plain + rest)).into_owned(),
    ];
    both.into_iter()
        .filter(|key| !key.is_empty())
        .dedup()
        .collect()
}

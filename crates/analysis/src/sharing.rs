//! Findings that can be shown to anyone: no one's text, and no name of a file or a person.

use std::collections::BTreeMap;

use postedit_core::{DocumentId, ParticipantId, SegmentId};

use crate::{Caveat, Findings};

impl Findings {
    /// The same figures, with no examples and with numbers in place of names.
    ///
    /// Segment ids go too, because some formats make them of the text.
    pub fn shareable(&self) -> Self {
        let mut shared = self.clone();
        let mut documents = Aliases::<DocumentId>::new("Document");
        let mut people = Aliases::<ParticipantId>::new("Translator");
        let mut segments = Aliases::<SegmentId>::new("Segment");
        shared.examples.clear();
        shared.process.hover_maps.clear();
        shared.process.people.clear();
        shared
            .participants
            .iter_mut()
            .for_each(|it| people.replace([&mut it.participant]));
        shared
            .documents
            .iter_mut()
            .for_each(|it| documents.replace(&mut it.document));
        if let Some(own) = &mut shared.own_work {
            // An engine that was trained for a client often bears their name.
            shared
                .conditions
                .iter_mut()
                .for_each(|it| it.condition.engines.clear());
            for distance in own.edit_distance.iter_mut().flat_map(|it| &mut it.segments) {
                documents.replace(&mut distance.document);
                segments.replace(&mut distance.segment);
            }
        }
        for exclusion in &mut shared.excluded {
            people.replace(&mut exclusion.participant);
            documents.replace(&mut exclusion.document);
            segments.replace(&mut exclusion.segment);
            exclusion.origin = Default::default();
        }
        for caveat in &mut shared.caveats {
            match caveat.id {
                Caveat::UNREAD_FILES => {
                    caveat.message = "Incomplete: some of the files could not be read.".into()
                }
                Caveat::STRAY_PARTICIPANTS => {
                    caveat.message =
                        "Some names have only a row or two, and may be typing errors.".into()
                }
                _ => {}
            }
        }
        shared
    }
}

/// Numbers names in the order that they are met.
struct Aliases<T> {
    noun: &'static str,
    numbers: BTreeMap<T, usize>,
}

impl<T: Ord + Clone + for<'a> From<&'a str>> Aliases<T> {
    fn new(noun: &'static str) -> Self {
        let numbers = BTreeMap::new();
        Self { noun, numbers }
    }

    fn replace<'a>(&mut self, names: impl IntoIterator<Item = &'a mut T>)
    where
        T: 'a,
    {
        for name in names {
            let next = self.numbers.len() + 1;
            let number = self.numbers.entry(name.clone()).or_insert(next);
            *name = format!("{} {number}", self.noun).as_str().into();
        }
    }
}

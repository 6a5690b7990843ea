//! Makes each plural form of a gettext message a segment of its own.

use std::collections::HashMap;

use postedit_checks::Context;
use postedit_checks::gettext::{Message, PluralForms};
use postedit_core::Segment;

/// How many different `Plural-Forms` are remembered.
const REMEMBERED: usize = 256;

/// What is known of a segment as a program's message.
#[derive(Default)]
pub(super) struct Form {
    pub context: Context<'static>,
    /// Two segments with one source are the same message only if this is the same too.
    pub identity: Identity,
}

/// A message's context, and its plural source with the number of the form.
pub(super) type Identity = (Option<String>, Option<(String, usize)>);

#[derive(Default)]
pub(super) struct Messages {
    by_header: HashMap<String, PluralForms>,
}

impl Messages {
    /// The segment itself, or its plural forms. A table may have the columns of a PO file too.
    pub fn forms(&mut self, mut segment: Segment) -> Vec<(Segment, Form)> {
        if segment.other.is_empty() {
            return vec![(segment, Form::default())];
        }
        let [context, plural, flags, header] =
            ["msgctxt", "msgid_plural", "flags", "plural_forms"].map(|it| segment.cell(&[it]));
        let plural = plural.filter(|it| !it.is_empty());
        if self.by_header.len() == REMEMBERED {
            self.by_header.clear();
        }
        let forms = (self.by_header.entry(header.unwrap_or_default()))
            .or_insert_with_key(|it| it.parse().unwrap_or_default());
        let mut targets = vec![segment.target.take()];
        // An engine's output translates the singular only.
        if plural.is_some() && segment.mt.is_none() && segment.outputs.is_empty() {
            let later = (1..).map(|it| (it, segment.cell(&[&format!("msgstr[{it}]")])));
            let later = later.take_while(|(it, text)| text.is_some() || Some(*it) < forms.count());
            targets.extend(later.map(|(_, text)| text.filter(|it| !it.trim().is_empty())));
        }
        let singular = segment.source.take();
        let message = Message {
            singular: singular.as_deref().unwrap_or_default(),
            plural: plural
                .as_deref()
                .filter(|_| targets.iter().any(Option::is_some)),
            flags: flags.as_deref().unwrap_or_default(),
            forms,
        };
        let count = if message.plural.is_some() {
            targets.len()
        } else {
            1
        };
        let form = |(index, (mut segment, target)): (usize, (Segment, Option<String>))| {
            let (source, checks) =
                message.form(index, count, target.as_deref().unwrap_or_default());
            (segment.source, segment.target) = (singular.as_ref().map(|_| source.into()), target);
            if index > 0 {
                segment.segment =
                    (segment.segment).map(|it| format!("{it}[{index}]").as_str().into());
            }
            let form = Form {
                context: checks,
                identity: (context.clone(), plural.clone().map(|it| (it, index))),
            };
            (segment, form)
        };
        (std::iter::repeat_n(segment, count)
            .zip(targets)
            .enumerate()
            .map(form))
        .collect()
    }
}

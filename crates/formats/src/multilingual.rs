//! Takes two languages from entries that may hold many, as those of TMX and TBX do.

use indexmap::IndexSet;
use itertools::Itertools;
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Lang, Message, Segment};

use crate::inline::Inline;
use crate::read::Output;
use crate::{Problem, ReadError};

/// How many entries are held back to see which languages a file uses.
const LOOKAHEAD: usize = 5000;

/// One text in several languages.
struct Entry {
    line: u64,
    /// All but the texts.
    segment: Segment,
    variants: Vec<(Lang, Inline)>,
}

#[derive(Default)]
pub(crate) struct Picker {
    /// The source language that the file's header names.
    pub(crate) stated: Option<Lang>,
    pair: Option<(Lang, Option<Lang>)>,
    waiting: Vec<Entry>,
    seen: IndexSet<Lang>,
    without_source: usize,
    without_target: usize,
    entries: usize,
}

impl Picker {
    pub(crate) fn new(stated: Option<Lang>, out: &Output) -> Self {
        let langs = out.options.langs.clone();
        Self {
            stated,
            pair: langs.map(|(source, target)| (source, Some(target))),
            ..Self::default()
        }
    }

    /// Takes the entry on a line: a segment with all but its texts, and the text in each language.
    pub(crate) fn add(
        &mut self,
        line: u64,
        segment: Segment,
        variants: Vec<(Lang, Inline)>,
        out: &mut Output,
    ) -> Result<(), ReadError> {
        for (lang, _) in &variants {
            if !self.seen.iter().take(4).any(|it| it == lang) {
                self.seen.insert(lang.clone());
            }
        }
        self.entries += 1;
        self.waiting.push(Entry {
            line,
            segment,
            variants,
        });
        if self.pair.is_some() || self.waiting.len() >= LOOKAHEAD {
            self.flush(out)?;
        }
        Ok(())
    }

    /// Passes on the rest, and notes what was not taken.
    pub(crate) fn finish(mut self, out: &mut Output) -> Result<(), ReadError> {
        self.flush(out)?;
        let Some((source, target)) = &self.pair else {
            return Ok(());
        };
        let list = |langs: Vec<&Lang>| langs.iter().take(40).join(", ");
        for (lang, lacking) in [
            (Some(source), self.without_source),
            (target.as_ref(), self.without_target),
        ] {
            if let Some(lang) = lang
                .filter(|_| out.options.langs.is_some() && lacking == self.entries && lacking > 0)
            {
                let (wanted, found) = (lang.to_string(), list(self.seen.iter().collect()));
                return Err(Problem::NoSuchLanguage { wanted, found }.into());
            }
        }
        let is_other = |it: &&Lang| {
            !it.agrees_with(source) && !target.iter().any(|target| it.agrees_with(target))
        };
        let others = list(self.seen.iter().filter(is_other).collect());
        if !others.is_empty() && out.options.langs.is_none() {
            let note = Message::new(format!("it also holds {others}"));
            out.note(note.with(Setting::Langs.fix(Change::Give).when("to take others")));
        }
        if self.without_source > 0 {
            out.note(format!(
                "{} of its entries have no text in {source}, and were left out",
                self.without_source
            ));
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Output) -> Result<(), ReadError> {
        if self.pair.is_none() {
            self.pair = self.source().map(|it| (it.clone(), None));
        }
        let Some((source, target)) = &mut self.pair else {
            self.waiting.clear();
            return Ok(());
        };
        if target.is_none() {
            let unrelated = self.seen.iter().find(|it| !it.agrees_with(source));
            *target = unrelated
                .or(self.seen.iter().find(|it| *it != source))
                .cloned();
        }
        for Entry {
            line,
            mut segment,
            mut variants,
        } in self.waiting.drain(..)
        {
            if let Some((lang, text)) = take(&mut variants, source, target.as_ref()) {
                segment.source_lang = Some(lang);
                text.make_source(&mut segment);
            }
            segment.target_lang = target.clone();
            match target
                .as_ref()
                .and_then(|it| take(&mut variants, it, Some(source)))
            {
                Some((lang, text)) => {
                    segment.target_lang = Some(lang);
                    text.make_target(&mut segment);
                }
                None => self.without_target += 1,
            }
            match segment.source {
                Some(_) => out.add(segment, line)?,
                None => self.without_source += 1,
            }
        }
        Ok(())
    }

    /// The language in use that is closest to the stated one, or else the first.
    fn source(&self) -> Option<&Lang> {
        let closest = self.stated.as_ref().and_then(|stated| {
            (self.seen.get(stated))
                .or_else(|| self.seen.iter().find(|it| it.code() == stated.code()))
        });
        closest.or(self.seen.first())
    }
}

/// Takes the text in a language, or else in a wider or narrower one that is not the other side's.
fn take(
    variants: &mut Vec<(Lang, Inline)>,
    wanted: &Lang,
    other: Option<&Lang>,
) -> Option<(Lang, Inline)> {
    let exact = variants.iter().position(|(lang, _)| lang == wanted);
    let near = || {
        variants
            .iter()
            .position(|(lang, _)| lang.agrees_with(wanted) && Some(lang) != other)
    };
    let index = exact.or_else(near)?;
    Some(variants.remove(index))
}

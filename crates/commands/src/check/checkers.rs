//! A checker for each pair of languages, made when it is first needed.

use std::collections::BTreeMap;

use postedit_checks::{Checker, Finding, Triage, score};
use postedit_core::{Lang, Segment, words};
use rayon::prelude::*;

use super::{CheckError, Rules};

/// The rules, and their checkers so far.
pub struct Checkers {
    /// The rules.
    pub rules: Rules,
    by_langs: BTreeMap<[Option<Lang>; 2], Checker>,
}

/// What the checks make of one translation.
#[derive(Debug)]
pub struct Verdict {
    /// The words of its source.
    pub words: usize,
    /// What they found.
    pub findings: Vec<Finding>,
    /// Points per word.
    pub score: f64,
    /// What to do with it.
    pub triage: Triage,
}

impl Checkers {
    /// Starts with none.
    pub fn new(rules: Rules) -> Self {
        let by_langs = BTreeMap::new();
        Self { rules, by_langs }
    }

    /// Checks each segment's MT by itself, so that how they are shared out makes no difference.
    pub fn check_each(&mut self, segments: &[Segment]) -> Result<Vec<Verdict>, CheckError> {
        let langs = |it: &Segment| [it.source_lang.clone(), it.target_lang.clone()];
        segments
            .iter()
            .try_for_each(|it| self.prepare(&langs(it)))?;
        let check = |segment: &Segment| {
            let [source, mt] = [&segment.source, &segment.mt].map(|it| it.as_deref().unwrap_or(""));
            let findings = match segment.provenance.locked {
                Some(true) => Vec::new(),
                _ => self.get(&langs(segment)).check(source, mt),
            };
            let words = words::count(source);
            Verdict {
                score: score(&findings, words),
                triage: self.rules.profile.triage(&findings, words),
                findings,
                words,
            }
        };
        Ok(segments.par_iter().map(check).collect())
    }

    /// Makes the checker for a pair of languages, unless it is there.
    pub fn prepare(&mut self, langs: &[Option<Lang>; 2]) -> Result<(), CheckError> {
        if !self.by_langs.contains_key(langs) {
            self.by_langs
                .insert(langs.clone(), self.rules.checker(langs)?);
        }
        Ok(())
    }

    /// The checker for languages that were prepared.
    pub fn get(&self, langs: &[Option<Lang>; 2]) -> &Checker {
        postedit_work::checkpoint();
        &self.by_langs[langs]
    }
}

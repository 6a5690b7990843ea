//! A design as crossed factors: its conditions, its groups, and which of them a seat gets.

use std::collections::BTreeSet;

use itertools::Itertools;
use postedit_core::{ConditionId, folded_name};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::declared::{check_names, means_from_scratch};
use crate::{Aid, DeclaredFactor, DesignError, DraftSource, Drafts, Hints, Level, Settings};

/// The name of the only factor of a design that lists its conditions.
const CONDITION: &str = "condition";

/// The column with a participant's group, and its name as a factor.
pub const GROUP: &str = "group";

const MAX_FACTORS: usize = 3;
const MAX_CONDITIONS: usize = 24;
const MAX_GROUPS: usize = 6;

/// A study's conditions: every combination of its factors' levels.
#[derive(Debug, Clone, PartialEq)]
pub struct Factorial {
    /// The factors, each with the baseline's level first.
    pub factors: Vec<Factor>,
    /// The combinations, the baseline first. The last factor changes fastest.
    pub conditions: Vec<Treatment>,
    /// The kinds of participant, if they are told apart.
    pub groups: Vec<String>,
    /// Whether the study file names the conditions. If not, they are from scratch and each engine.
    pub is_declared: bool,
    /// The ids of the scales that are asked after each document.
    pub scales: Vec<String>,
}

/// Something that a design varies.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Factor {
    /// Its name.
    pub name: String,
    /// The names of its levels. The others are compared with the first.
    pub levels: Vec<String>,
    /// Whether each participant meets only one of them.
    pub is_between: bool,
}

/// One condition, as a participant meets it.
#[derive(Debug, Clone, PartialEq)]
pub struct Treatment {
    /// The names of its levels, joined by `+`.
    pub name: String,
    /// Its level of each factor.
    pub levels: Vec<usize>,
    /// What the box holds at first.
    pub draft: Drafts,
    /// The column with the draft's error spans.
    pub highlights: Option<String>,
    /// What the participant is told, if anything.
    pub instructions: String,
    /// What the editor offers.
    pub aids: BTreeSet<Aid>,
}

/// What a seat's number stands for.
#[derive(Debug, Clone, PartialEq)]
pub struct Seat {
    /// Its group, or 0 if there are none.
    pub group: usize,
    /// The conditions that it meets.
    pub conditions: Vec<usize>,
    /// Its number among the seats with the same group and conditions.
    pub(crate) turn: usize,
}

impl Settings {
    /// The design. `names` are the conditions unless the file declares its own, from scratch first.
    pub fn factorial(&self, names: &[String]) -> Result<Factorial, DesignError> {
        let mut factors = self.declared_factors()?;
        let is_declared = !factors.is_empty();
        self.check_references(&factors)?;
        self.put_baseline_first(&mut factors)?;
        if !is_declared {
            factors.push(self.implied_factor(names));
        }
        let numbered = factors
            .iter()
            .map(|factor| factor.levels.iter().enumerate());
        let conditions = numbered.multi_cartesian_product();
        let conditions = conditions.map(|levels| self.treatment(&levels));
        let factor = |factor: &DeclaredFactor| Factor {
            name: factor.name.clone(),
            levels: Vec::from_iter(factor.levels.iter().map(|level| level.name.clone())),
            is_between: self.design.between.contains(&factor.name),
        };
        let scales = self.after_document.iter();
        let scales = scales.filter(|question| question.ends.is_some());
        Ok(Factorial {
            conditions: conditions.collect::<Result<_, _>>()?,
            factors: factors.iter().map(factor).collect(),
            groups: self.design.groups.clone(),
            is_declared,
            scales: scales.map(|question| question.id.clone()).collect(),
        })
    }

    /// Whether the file names its conditions.
    pub fn declares_conditions(&self) -> bool {
        !self.conditions.is_empty() || !self.factors.is_empty()
    }

    /// Whether it has no conditions and no aids of its own, and so needs nothing but engines.
    pub fn fits_a_preset(&self) -> bool {
        !self.declares_conditions() && self.aids == Default::default()
    }

    /// Whether the report is to have contrasts, and not only savings.
    pub fn has_contrasts(&self) -> bool {
        self.declares_conditions()
            || !self.design.groups.is_empty()
            || !self.after_document.is_empty()
    }

    /// Refuses a design that contradicts itself, or has a setting that would be ignored.
    pub fn check_design(&self) -> Result<(), DesignError> {
        let design = self.factorial(&["ht".into(), "pe".into()])?;
        if design.is_declared && self.design.hints != Hints::Off {
            return Err(DesignError::Hints);
        }
        check_names(&design.groups, "the groups", true)?;
        check_count("groups", design.groups.len(), MAX_GROUPS)?;
        if design.groups.len() == 1 {
            return Err(DesignError::TooFew("`groups`".into()));
        }
        (design.conditions.iter()).try_for_each(|condition| self.check_treatment(condition))?;
        let aids = &self.aids;
        let usual = crate::AidSettings::default();
        let drafts = design.conditions.iter().any(Treatment::starts_from_memory);
        let matches = design.offers(Aid::Matches);
        for (setting, is_given, is_used) in [
            ("terms", aids.terms.is_some(), design.offers(Aid::Terms)),
            (
                "memory",
                aids.memory.is_some(),
                drafts || matches || design.offers(Aid::Concordance),
            ),
            (
                "least_match",
                aids.least_match != usual.least_match,
                matches,
            ),
            (
                "least_draft_match",
                aids.least_draft_match != usual.least_draft_match,
                drafts,
            ),
        ] {
            if is_given && !is_used {
                return Err(DesignError::UnusedAid(setting));
            }
        }
        let scores = [
            ("least_match", aids.least_match),
            ("least_draft_match", aids.least_draft_match),
        ];
        match scores.iter().find(|(_, score)| !(30..=100).contains(score)) {
            Some((setting, _)) => Err(DesignError::BadScore(setting)),
            None => Ok(()),
        }
    }

    fn declared_factors(&self) -> Result<Vec<DeclaredFactor>, DesignError> {
        let factors = match (&self.conditions[..], &self.factors[..]) {
            ([], factors) => factors.to_vec(),
            (levels, []) => vec![DeclaredFactor {
                name: CONDITION.into(),
                levels: levels.to_vec(),
            }],
            _ => return Err(DesignError::ConditionsAndFactors),
        };
        check_count("factors", factors.len(), MAX_FACTORS)?;
        let names = factors.iter().map(|factor| &factor.name);
        check_names(names, "the factors", false)?;
        for DeclaredFactor { name, levels } in &factors {
            let among = match self.conditions.is_empty() {
                true => format!("the levels of {name}"),
                false => "the conditions".into(),
            };
            let names = levels.iter().map(|level| &level.name);
            check_names(names, &among, factors.len() == 1)?;
            if levels.len() < 2 {
                return Err(DesignError::TooFew(format!("the list of {among}")));
            }
            if name.eq_ignore_ascii_case(GROUP) {
                return Err(DesignError::FactorNamedGroup);
            }
        }
        let conditions = factors.iter().map(|factor| factor.levels.len()).product();
        check_count("conditions", conditions, MAX_CONDITIONS)?;
        Ok(factors)
    }

    fn check_references(&self, factors: &[DeclaredFactor]) -> Result<(), DesignError> {
        let known = Vec::from_iter(factors.iter().map(|factor| factor.name.clone()));
        let mut between = self.design.between.iter();
        match between.find(|name| !known.contains(name)) {
            Some(wanted) => Err(DesignError::Unknown {
                setting: "between",
                wanted: wanted.clone(),
                known,
            }),
            None => Ok(()),
        }
    }

    fn put_baseline_first(&self, factors: &mut [DeclaredFactor]) -> Result<(), DesignError> {
        let Some(wanted) = &self.design.baseline else {
            return Ok(());
        };
        let numbered = factors
            .iter()
            .map(|factor| factor.levels.iter().enumerate());
        let all = numbered.multi_cartesian_product();
        let named = Vec::from_iter(all.filter(|levels| !levels.is_empty()).map(|levels| {
            let places = Vec::from_iter(levels.iter().map(|&(place, _)| place));
            (joined_names(&levels), places)
        }));
        let Some((_, places)) = named.iter().find(|(name, _)| name == wanted) else {
            return Err(DesignError::Unknown {
                setting: "baseline",
                wanted: wanted.clone(),
                known: named.into_iter().map(|(name, _)| name).collect(),
            });
        };
        for (factor, &place) in factors.iter_mut().zip(places) {
            factor.levels[..=place].rotate_right(1);
        }
        Ok(())
    }

    /// From scratch and each engine, as a factor.
    fn implied_factor(&self, names: &[String]) -> DeclaredFactor {
        let level = |(place, name): (usize, &String)| {
            let checks = self.design.hints.show_in(place).then_some(Aid::Checks);
            let engine = self.design.hints.engine_of(place, name);
            let draft = (place > 0).then(|| DraftSource::Mt(Some(engine.into())));
            Level {
                name: name.clone(),
                draft: Some(Drafts(draft.into_iter().collect())),
                aids: Some(self.aids.usual().into_iter().chain(checks).collect()),
                ..Level::default()
            }
        };
        DeclaredFactor {
            name: CONDITION.into(),
            levels: names.iter().enumerate().map(level).collect(),
        }
    }

    fn treatment(&self, levels: &[(usize, &Level)]) -> Result<Treatment, DesignError> {
        fn only<T: Clone>(
            levels: &[(usize, &Level)],
            setting: &'static str,
            field: fn(&Level) -> &Option<T>,
        ) -> Result<Option<T>, DesignError> {
            let given = levels.iter().filter_map(|(_, level)| field(level).clone());
            given.at_most_one().map_err(|_| DesignError::SetTwice {
                condition: joined_names(levels),
                setting,
            })
        }
        let instructions = (levels.iter()).filter_map(|(_, level)| level.instructions.as_deref());
        let draft = only(levels, "draft", |level| &level.draft)?;
        Ok(Treatment {
            name: joined_names(levels),
            levels: levels.iter().map(|&(place, _)| place).collect(),
            draft: draft.unwrap_or(Drafts(vec![DraftSource::Mt(None)])),
            highlights: only(levels, "highlights", |level| &level.highlights)?,
            instructions: instructions.map(str::trim).join("\n\n"),
            aids: only(levels, "aids", |level| &level.aids)?.unwrap_or(self.aids.usual()),
        })
    }

    fn check_treatment(&self, treatment: &Treatment) -> Result<(), DesignError> {
        let (condition, aids) = (treatment.name.clone(), &treatment.aids);
        if treatment.has_draft() && means_from_scratch(&condition) {
            return Err(DesignError::NamedFromScratch(condition));
        }
        for (what, is_shown) in [
            ("highlights", treatment.highlights.is_some()),
            ("checks", aids.contains(&Aid::Checks)),
        ] {
            if is_shown && !treatment.draft.is_one_column() {
                return Err(DesignError::NeedsDraft { condition, what });
            }
        }
        let needs_memory = treatment.starts_from_memory()
            || aids.contains(&Aid::Matches)
            || aids.contains(&Aid::Concordance);
        for (file, is_needed, name) in [
            ("memory", needs_memory, &self.aids.memory),
            ("terms", aids.contains(&Aid::Terms), &self.aids.terms),
        ] {
            if is_needed && name.is_none() {
                return Err(DesignError::NeedsFile { condition, file });
            }
        }
        Ok(())
    }
}

fn joined_names(levels: &[(usize, &Level)]) -> String {
    levels.iter().map(|(_, level)| &level.name).join("+")
}

fn check_count(what: &'static str, found: usize, limit: usize) -> Result<(), DesignError> {
    match found > limit {
        true => Err(DesignError::TooMany { what, found, limit }),
        false => Ok(()),
    }
}

impl Treatment {
    /// Whether any segment may start with text in its box.
    pub fn has_draft(&self) -> bool {
        !self.draft.0.is_empty()
    }

    /// Whether a close match is the draft.
    pub fn starts_from_memory(&self) -> bool {
        self.draft.0.contains(&DraftSource::Memory)
    }
}

impl Factorial {
    /// Whether any condition has this aid.
    pub fn offers(&self, aid: Aid) -> bool {
        (self.conditions.iter()).any(|condition| condition.aids.contains(&aid))
    }

    /// The place of the condition with this name, whatever its letter case.
    pub fn condition_named(&self, name: &ConditionId) -> Option<usize> {
        let wanted = folded_name(name.as_str());
        (self.conditions.iter()).position(|condition| folded_name(&condition.name) == wanted)
    }

    /// Why no price can be set from this design, if none can. A price is for MT against work from
    /// scratch, by the same people, with the same memory and terms.
    pub fn why_no_price(&self) -> Option<&'static str> {
        let (baseline, others) = self.conditions.split_first().filter(|_| self.is_declared)?;
        let resources = |condition: &Treatment| &condition.aids - &[Aid::Checks].into();
        let is_mt = |other: &Treatment| matches!(other.draft.0[..], [DraftSource::Mt(_)]);
        if baseline.has_draft() {
            Some("the baseline is not from scratch")
        } else if !others.iter().all(is_mt) {
            Some("not every other condition is the post-editing of MT")
        } else if self.factors.iter().any(|factor| factor.is_between) {
            Some("the conditions are done by different people")
        } else if (others.iter()).any(|other| resources(other) != resources(baseline)) {
            Some("the conditions differ in their aids")
        } else {
            None
        }
    }

    /// The number of groups, which is 1 where none are told apart.
    pub fn group_count(&self) -> usize {
        self.groups.len().max(1)
    }

    /// The number of conditions that one participant meets.
    pub fn conditions_for_each(&self) -> usize {
        let within = self.factors.iter().filter(|factor| !factor.is_between);
        within.map(|factor| factor.levels.len()).product()
    }

    /// Any multiple of this many seats balances the design exactly.
    pub fn balanced_team(&self) -> usize {
        self.group_count() * self.conditions.len()
    }

    /// The groups take the seats in turn. Within a group, each run of as many seats as there are
    /// combinations of between-subjects levels gets them all, in random order.
    pub fn seat(&self, number: usize, seed: u64) -> Seat {
        let between = |&condition: &usize| {
            let levels = self.conditions[condition].levels.iter().zip(&self.factors);
            Vec::from_iter(levels.map(|(&level, factor)| factor.is_between.then_some(level)))
        };
        let mut arms = postedit_core::group_in_order(0..self.conditions.len(), between);
        let (group, in_group) = (number % self.group_count(), number / self.group_count());
        let (turn, place) = (in_group / arms.len(), in_group % arms.len());
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // The low streams draw the documents' patterns.
        rng.set_stream(u64::MAX - (turn * self.group_count() + group) as u64);
        arms.shuffle(&mut rng);
        Seat {
            group,
            conditions: arms.swap_remove(place),
            turn,
        }
    }
}

#[cfg(test)]
mod tests;

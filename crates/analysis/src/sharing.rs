//! Findings that can be shown to anyone: no one's text, and no name of a file, a person or an engine.

use std::collections::BTreeMap;

use postedit_core::{ConditionId, DocumentId, ParticipantId, SegmentId};

use crate::conditions::means_post_editing;
use crate::own_work::MOST_NAMES_OF_ONE_PERSON;
use crate::{Caveat, ConditionKind, Design, Distance, Findings};

impl Findings {
    /// The same figures, with no examples and with numbers in place of names.
    ///
    /// Segment ids go too, because some formats make them of the text. The pay for an hour goes
    /// unless `with_earnings`, and with it a freelancer's speeds, since her client knows her rate.
    pub fn shareable(&self, with_earnings: bool) -> Self {
        let mut shared = self.clone();
        shared.sort_by_time();
        let has_several_names = (self.caveats.iter()).any(|it| it.id == Caveat::SEVERAL_NAMES);
        let is_one_persons = self.scope.is_one_person() || has_several_names;
        if !with_earnings {
            shared.hide_earnings();
            // Each tool may know her by another name, but she would not do one text twice.
            let may_be_one_persons = self.design != Design::Matched
                && self.scope.participants <= MOST_NAMES_OF_ONE_PERSON;
            if is_one_persons || may_be_one_persons {
                shared.hide_speeds();
            }
        }
        let mut documents = Aliases::<DocumentId>::new("Document");
        let mut people = Aliases::<ParticipantId>::new("Translator");
        let mut segments = Aliases::<SegmentId>::new("Segment");
        shared.is_shareable = true;
        shared.examples.clear();
        if is_one_persons {
            // It would tell a freelancer's client which bands could be paid less than was offered.
            shared.production.rate_card.clear();
        }
        let distances = shared
            .own_work
            .iter_mut()
            .flat_map(|own| &mut own.edit_distance);
        distances.for_each(|distances| distances.most_changed.clear());
        shared.input.tables.clear();
        for it in &mut shared.input.summed_visits {
            (it.participant, it.document, it.segment, it.condition) = Default::default();
        }
        shared.process.hover_maps.clear();
        shared.process.people.clear();
        shared.quality.review = None;
        people.replace(shared.participants.iter_mut().map(|it| &mut it.participant));
        documents.replace(shared.documents.iter_mut().flat_map(|it| &mut it.document));
        for distance in shared.distances().into_iter().flatten() {
            documents.replace(&mut distance.document);
            segments.replace(&mut distance.segment);
        }
        for exclusion in &mut shared.excluded {
            people.replace(&mut exclusion.participant);
            documents.replace(&mut exclusion.document);
            segments.replace(&mut exclusion.segment);
            exclusion.origin = Default::default();
        }
        for tracking in &mut shared.metric_tracking {
            people.replace(
                tracking
                    .participants
                    .iter_mut()
                    .map(|it| &mut it.participant),
            );
        }
        shared.hide_groups();
        shared
            .experiment
            .iter_mut()
            .for_each(crate::Experiment::hide_names);
        shared.hide_engines();
        shared.sort_by_alias();
        (shared.comparisons.iter_mut()).for_each(|it| it.confounded_with = None);
        for caveat in &mut shared.caveats {
            let without_names = match caveat.id {
                Caveat::UNREAD_FILES => "Incomplete: some of the files could not be read.",
                Caveat::STRAY_PARTICIPANTS => {
                    "Some names have only a row or two, and may be typing errors."
                }
                Caveat::UNUSUAL_SPEED if shared.hides_speeds => {
                    "A speed is hard to believe, so the times may be wrong."
                }
                Caveat::MANY_EXCLUDED => {
                    "Many rows of a condition could not be used. If they were faster or slower \
                     than the rest, the result is wrong."
                }
                _ => &caveat.cause.to_string(),
            };
            caveat.message = without_names.into();
        }
        shared
            .caveats
            .retain(|caveat| caveat.id != Caveat::UNUSED_BASELINE);
        shared
    }

    /// Aliases are numbered in the order of these lists, which must not be that of the names.
    fn sort_by_time(&mut self) {
        let key = |seconds: f64| seconds.to_bits();
        (self.conditions).sort_by_key(|it| (it.condition.kind, key(it.effort.seconds)));
        (self.participants).sort_by_key(|it| (it.langs.clone(), key(it.effort.seconds)));
        (self.documents).sort_by_key(|it| (it.langs.clone(), key(it.seconds)));
        (self.excluded)
            .sort_by_key(|it| (it.reason, it.seconds.map(key), it.source_words.map(key)));
        if let Some(distances) = self.distances() {
            distances.sort_by_key(|it| (key(it.similarity), key(it.source_words)));
        }
    }

    fn distances(&mut self) -> Option<&mut Vec<Distance>> {
        Some(&mut self.own_work.as_mut()?.edit_distance.as_mut()?.segments)
    }

    fn sort_by_alias(&mut self) {
        let order = Vec::from_iter(self.conditions.iter().map(|it| it.condition.id.clone()));
        let place = |id: &ConditionId| order.iter().position(|it| it == id);
        for duel in &mut self.engine_comparisons {
            if place(&duel.condition) > place(&duel.against) {
                *duel = duel.reversed();
            }
        }
        (self.engine_comparisons)
            .sort_by_key(|it| (it.langs.clone(), place(&it.against), place(&it.condition)));
        (self.comparisons).sort_by_key(|it| (it.langs.clone(), place(&it.condition)));
        (self.languages).sort_by_key(|it| (it.langs.clone(), place(&it.condition)));
        (self.participants).sort_by_key(|it| {
            (
                it.langs.clone(),
                it.participant.clone(),
                place(&it.condition),
            )
        });
        (self.documents)
            .sort_by_key(|it| (it.langs.clone(), it.document.clone(), place(&it.condition)));
        (self.quality.checks).sort_by_key(|it| (it.target_lang.clone(), place(&it.condition)));
        (self.process.traces).sort_by_key(|it| place(&it.condition));
        (self.process.hover_by_part).sort_by_key(|it| place(&it.condition));
        (self.process.time_by_part).sort_by_key(|it| place(&it.condition));
        for tracking in &mut self.metric_tracking {
            (tracking.participants).sort_by_key(|it| it.participant.clone());
        }
    }

    /// A column's values may be clients, and its periods are dates or else may be anything.
    fn hide_groups(&mut self) {
        let production = &mut self.production;
        let mut values = Aliases::<ConditionId>::new("Group");
        let mut periods = Aliases::<ConditionId>::new("Period");
        let hide = |name: &mut String, aliases: &mut Aliases<ConditionId>| {
            let mut id = name.as_str().into();
            aliases.replace([&mut id]);
            *name = id.to_string();
        };
        let is_plain = |period: &str| {
            period
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-')
        };
        let of_groups = production
            .groups
            .iter_mut()
            .flat_map(|group| &mut group.period);
        let all = production.periods.iter_mut().chain(of_groups).chain(
            production
                .changes
                .iter_mut()
                .map(|change| &mut change.period),
        );
        all.filter(|period| !is_plain(period))
            .for_each(|period| hide(period, &mut periods));
        // Aliases are numbered by size, which says nothing of the names.
        let mut by_size = Vec::from_iter(production.groups.iter_mut());
        by_size.sort_by(|a, b| b.source_words.total_cmp(&a.source_words));
        let changed = production.changes.iter_mut().map(|change| &mut change.by);
        for by in by_size
            .into_iter()
            .map(|group| &mut group.by)
            .chain(changed)
        {
            by.0.iter_mut()
                .flat_map(|(_, value)| value)
                .for_each(|value| hide(value, &mut values));
        }
        let alias = |by: &crate::By| {
            Vec::from_iter(
                by.0.iter()
                    .map(|(_, value)| value.as_deref().map(ConditionId::from)),
            )
        };
        production
            .groups
            .sort_by_cached_key(|group| (group.langs.clone(), alias(&group.by)));
        self.hold_out
            .iter_mut()
            .for_each(|hold_out| hold_out.with_mt.clear());
    }

    fn hide_earnings(&mut self) {
        if let Some(grid) = &mut self.production.grid {
            grid.languages
                .iter_mut()
                .chain([&mut grid.overall])
                .for_each(|pay| pay.hourly_earnings = None);
        }
        for comparison in &mut self.comparisons {
            comparison.hourly_earnings = None;
            (comparison.counter_offer.iter_mut()).for_each(|it| it.hourly_earnings = None);
        }
        (self.own_work.iter_mut()).for_each(|it| it.hourly_earnings_at_offer = None);
    }

    /// Leaves only shares of time. The report reads the few totals that stay with `hides_speeds` in mind.
    fn hide_speeds(&mut self) {
        self.hides_speeds = true;
        // It would confirm a guess of one job's time.
        self.data_hash.clear();
        for comparison in &mut self.comparisons {
            comparison.words_per_hour = None;
            comparison.words_per_hour_from_scratch = None;
        }
        for effort in self.conditions.iter_mut().map(|it| &mut it.effort) {
            (effort.words_per_hour, effort.chars_per_hour) = (None, None);
        }
        if let Some(own) = &mut self.own_work {
            // The length of a break, beside the saving with and without it, gives all the times away.
            (own.break_even_speed, own.breaks) = (None, None);
        }
        self.excluded.iter_mut().for_each(|it| it.seconds = None);
        self.languages.clear();
        self.participants.clear();
        self.documents.clear();
        self.metric_tracking.clear();
        self.process = Default::default();
        self.production.groups.clear();
        (self.production.rate_card.iter_mut()).for_each(|line| line.revision = None);
        self.production.changes.retain_mut(|change| {
            change.seconds_per_word = None;
            change.time_saved.is_some()
        });
    }

    /// An engine that was trained for a client often bears their name, and a condition its engine's.
    fn hide_engines(&mut self) {
        // Excluded rows keep their own spelling of a condition.
        let fold = |name: &str| name.to_lowercase().replace(' ', "");
        let is_neutral = |name: &str| {
            means_post_editing(name)
                || matches!(name, "mt" | "reference" | "ref")
                || ConditionId::from(name).is_from_scratch(None)
        };
        let (mut scratch, mut names) = (None, Vec::new());
        for condition in self.conditions.iter_mut().map(|it| &mut it.condition) {
            names.extend(condition.engines.drain(..).map(|it| fold(it.as_str())));
            match condition.kind {
                ConditionKind::FromScratch => scratch = Some(fold(condition.id.as_str())),
                _ => names.push(fold(condition.id.as_str())),
            }
        }
        names.retain(|it| !is_neutral(it));
        for (index, tracking) in self.metric_tracking.iter_mut().enumerate() {
            if tracking.given && names.iter().any(|it| fold(&tracking.metric).contains(it)) {
                tracking.metric = format!("Score {}", index + 1);
            }
        }

        let mut engines = Aliases::<ConditionId>::new("Engine");
        for id in self.condition_ids() {
            let name = fold(id.as_str());
            if scratch.as_ref() == Some(&name) {
                *id = "ht".into();
            } else if !is_neutral(&name) {
                *id = name.as_str().into();
                engines.replace([id]);
            }
        }
    }

    /// Every mention of a condition, those in the list of conditions first.
    fn condition_ids(&mut self) -> Vec<&mut ConditionId> {
        let mut ids = Vec::from_iter(self.conditions.iter_mut().map(|it| &mut it.condition.id));
        ids.extend(self.comparisons.iter_mut().map(|it| &mut it.condition));
        ids.extend(self.advice.iter_mut().flat_map(|it| &mut it.engines));
        for duel in &mut self.engine_comparisons {
            ids.extend([&mut duel.condition, &mut duel.against]);
            ids.extend(&mut duel.faster);
        }
        ids.extend(self.excluded.iter_mut().flat_map(|it| &mut it.condition));
        ids.extend(self.languages.iter_mut().map(|it| &mut it.condition));
        ids.extend(self.participants.iter_mut().map(|it| &mut it.condition));
        ids.extend(self.documents.iter_mut().map(|it| &mut it.condition));
        ids.extend(self.quality.checks.iter_mut().map(|it| &mut it.condition));
        let production = &mut self.production;
        ids.extend(
            production
                .groups
                .iter_mut()
                .map(|group| &mut group.condition),
        );
        ids.extend(
            production
                .changes
                .iter_mut()
                .map(|change| &mut change.condition),
        );
        ids.extend(
            production
                .rate_card
                .iter_mut()
                .flat_map(|line| &mut line.condition),
        );
        let process = &mut self.process;
        ids.extend(process.traces.iter_mut().map(|it| &mut it.condition));
        ids.extend(process.hover_by_part.iter_mut().map(|it| &mut it.condition));
        ids.extend(process.time_by_part.iter_mut().map(|it| &mut it.condition));
        ids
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

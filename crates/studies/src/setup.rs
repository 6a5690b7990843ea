//! Making a study, and filling its seats.

use postedit_analysis::plan::{Layout, detectable_saving};
use postedit_commands::check::{Checkers, ProfileOptions, Rules};
use postedit_core::{Lang, Message, Segment, words};
use postedit_files::{FileError, Inputs, Reading};
use postedit_formats::table::Role;
use postedit_store::{ParticipantRecord, Status, StudyRecord};
use postedit_study::{Settings, schedule, tracks};
use serde::Serialize;

use crate::participant::Progress;
use crate::{Participant, Studies, Study, StudyError, check_name, now_ms, secret};

/// The most participants in one study. The largest published ones have about a hundred.
const MAX_PARTICIPANTS: usize = 10_000;

/// A study that has been checked, and is ready to be stored.
#[derive(Debug)]
pub struct NewStudy {
    study: Study,
    participants: usize,
    /// What became of each file of its content.
    pub reading: Reading,
}

/// What the organiser needs to know of a participant.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Invitation {
    /// The pseudonym.
    pub id: String,
    /// The private link without its host, unless it has been revoked.
    pub path: Option<String>,
    /// The language to translate into.
    pub target_lang: Option<String>,
    /// The warm-up, which is left out of the analysis.
    pub warmup: Vec<NamedAssignment>,
    /// The work, in order.
    pub assignments: Vec<NamedAssignment>,
}

/// A document and the condition in which it is done.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NamedAssignment {
    document: String,
    condition: String,
}

/// What a study is to be.
pub struct StudyRequest {
    /// What to call it.
    pub name: String,
    /// The texts, with each engine's output.
    pub content: Inputs,
    /// The design.
    pub settings: Settings,
    /// How many people take part, over all languages.
    pub participants: usize,
    /// The size of the warm-up exactly, in place of the settings'.
    pub warmup: Option<usize>,
    /// What the assignments are drawn from.
    pub seed: u64,
}

/// Work is never dealt again, so neither a study nor a review can start with part of its content.
pub(crate) fn read_content(content: &Inputs) -> Result<(Vec<Segment>, Reading), FileError> {
    let (rows, reading) = content.read(|table| {
        table.required = vec![&[Role::Source]];
        table.keep_other_columns = true;
    })?;
    match reading.failures.is_empty() {
        true => Ok((rows, reading)),
        false => Err(FileError::NothingRead(reading.failures)),
    }
}

impl NewStudy {
    /// Reads the content and lays the study out.
    pub fn plan(request: StudyRequest) -> Result<Self, StudyError> {
        let StudyRequest {
            name,
            content,
            settings,
            participants,
            warmup,
            seed,
        } = request;
        let (mut rows, reading) = read_content(&content)?;
        check_name(&name)?;
        // In a pre-translated job, only the segments that got MT can be done both ways.
        if rows
            .iter()
            .any(|it| it.provenance.start == Some(postedit_core::Start::Mt))
        {
            rows.retain(|it| it.draft().is_some() && it.provenance.locked != Some(true));
        }
        let tracks = tracks(&rows, &settings.design, warmup)?;
        if !(tracks.len()..=MAX_PARTICIPANTS).contains(&participants) {
            return Err(StudyError::TeamSize {
                least: tracks.len(),
                most: MAX_PARTICIPANTS,
            });
        }
        Ok(Self {
            study: Study {
                name,
                settings,
                tracks,
                seed,
            },
            participants,
            reading,
        })
    }

    /// Works out the hints, if the design shows any, and gives what was not checked.
    pub fn add_hints(&mut self, rules: &ProfileOptions) -> Result<Vec<Message>, StudyError> {
        let mut checkers = Checkers::new(Rules::load(rules)?);
        self.study.add_hints(&mut checkers)?;
        Ok(checkers.rules.notes)
    }

    /// The study as it will be stored.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// For each language, the least saving that its team would find four times in five.
    pub fn detectable_savings(&self) -> Vec<Option<f64>> {
        let langs = self.study.tracks.len();
        let team = |track: usize| (self.participants - track).div_ceil(langs);
        (0..langs)
            .map(|it| self.detectable_saving(it, team(it)))
            .collect()
    }

    /// The same for one language, with a team of any size.
    pub fn detectable_saving(&self, track: usize, participants: usize) -> Option<f64> {
        let track = &self.study.tracks[track];
        let documents = &track.documents[track.warmup..];
        let layout = Layout {
            languages: 1,
            participants,
            documents: documents.iter().map(|it| it.texts.len()).collect(),
            engines: track.conditions.len() - 1,
            unmatched: false,
        };
        let texts = documents.iter().flat_map(|it| &it.texts);
        let lengths = texts.map(|it| words::count(&it.source).max(1) as f64);
        detectable_saving(&layout, lengths.collect(), self.study.seed)
    }
}

impl Study {
    fn seat(
        &self,
        number: usize,
        track: usize,
        seat: usize,
    ) -> Result<ParticipantRecord, StudyError> {
        let seed = self.seed.wrapping_add((track as u64) << 32);
        let schedule = schedule(&self.tracks[track], self.settings.design.order, seed, seat);
        Ok(ParticipantRecord {
            id: secret()?,
            study: self.name.clone(),
            number: number as i64,
            track: track as i64,
            seat: seat as i64,
            schedule: serde_json::to_string(&schedule)?,
            token: Some(secret()?),
            status: Status::Active,
            progress: serde_json::to_string(&Progress::new()?)?,
        })
    }
}

impl Studies {
    /// Stores a study. Its participants are dealt to its languages in turn.
    pub async fn create(&self, new: &NewStudy) -> Result<Vec<Invitation>, StudyError> {
        let study = &new.study;
        let langs = study.tracks.len();
        let seats =
            (0..new.participants).map(|index| study.seat(index + 1, index % langs, index / langs));
        let record = StudyRecord {
            name: study.name.clone(),
            seed: study.seed.cast_signed(),
            settings: serde_json::to_string(&study.settings)?,
            content: serde_json::to_string(&study.tracks)?,
            created_ms: now_ms(),
        };
        if !self
            .store
            .add_study(&record, &seats.collect::<Result<Vec<_>, _>>()?)
            .await?
        {
            return Err(StudyError::NameTaken(record.name));
        }
        Ok(self
            .participants(&study.name)
            .await?
            .iter()
            .map(Participant::invitation)
            .collect())
    }

    /// Gives the next seat in a language, or in the one with the fewest, to someone new.
    pub async fn add(&self, name: &str, lang: Option<&Lang>) -> Result<Invitation, StudyError> {
        loop {
            if let Some(new) = self.enrol(self.next_seat(name, lang).await?, None).await? {
                return Ok(new);
            }
        }
    }

    async fn next_seat(
        &self,
        name: &str,
        lang: Option<&Lang>,
    ) -> Result<ParticipantRecord, StudyError> {
        let (study, team) = (self.study(name).await?, self.participants(name).await?);
        let seats = |track: usize| {
            let in_track = team.iter().filter(|it| it.record.track == track as i64);
            in_track
                .map(|it| it.record.seat as usize + 1)
                .max()
                .unwrap_or(0)
        };
        let is_wanted = |&track: &usize| {
            lang.is_none_or(|it| study.tracks[track].lang.as_deref() == Some(it.as_str()))
        };
        let track = (0..study.tracks.len())
            .filter(is_wanted)
            .min_by_key(|&it| seats(it));
        let track = track.ok_or_else(|| StudyError::NoSuchLang {
            wanted: lang.map(Lang::to_string).unwrap_or_default(),
            known: study
                .tracks
                .iter()
                .filter_map(|it| it.lang.as_deref())
                .collect::<Vec<_>>()
                .join(", "),
        })?;
        study.seat(team.len() + 1, track, seats(track))
    }

    /// Gives a participant's seat and assignments to someone new. The old work is kept, but
    /// leaves the analysis.
    pub async fn replace(&self, name: &str, id: &str) -> Result<Invitation, StudyError> {
        let old = self.participant(name, id).await?;
        loop {
            if let Some(new) = self
                .enrol(self.successor(&old).await?, Some(&old.record.id))
                .await?
            {
                return Ok(new);
            }
        }
    }

    async fn successor(&self, old: &Participant) -> Result<ParticipantRecord, StudyError> {
        let team = self.participants(&old.record.study).await?;
        let ParticipantRecord {
            track,
            seat,
            number,
            ..
        } = old.record;
        if team.iter().any(|it| {
            (it.record.track, it.record.seat) == (track, seat) && it.record.number > number
        }) {
            return Err(StudyError::SeatTaken(old.id()));
        }
        Ok(ParticipantRecord {
            schedule: old.record.schedule.clone(),
            ..old
                .study
                .seat(team.len() + 1, track as usize, seat as usize)?
        })
    }

    /// Revokes a participant's link, and with `renew` gives them another. Their work stays theirs.
    pub async fn change_link(
        &self,
        name: &str,
        id: &str,
        renew: bool,
    ) -> Result<Invitation, StudyError> {
        let participant = self.participant(name, id).await?;
        if participant.status() == Status::Withdrawn {
            return Err(StudyError::Withdrawn(participant.id()));
        }
        let token = renew.then(secret).transpose()?;
        self.store
            .set_token(&participant.record.id, token.as_deref())
            .await?;
        Ok(self.participant(name, id).await?.invitation())
    }

    /// Gives nothing if another request has just taken the number.
    async fn enrol(
        &self,
        record: ParticipantRecord,
        replaces: Option<&str>,
    ) -> Result<Option<Invitation>, StudyError> {
        if record.number as usize > MAX_PARTICIPANTS {
            return Err(StudyError::TeamSize {
                least: 1,
                most: MAX_PARTICIPANTS,
            });
        }
        match self.store.add_participant(&record, replaces).await? {
            true => Ok(Some(self.load(record).await?.invitation())),
            false => Ok(None),
        }
    }
}

impl Participant {
    /// Their link and their assignments.
    pub fn invitation(&self) -> Invitation {
        let track = self.track();
        let named = self.schedule.iter().map(|it| NamedAssignment {
            document: track.documents[it.document].name.clone(),
            condition: track.conditions[it.condition].clone(),
        });
        Invitation {
            id: self.id(),
            path: self.path(),
            target_lang: track.lang.clone(),
            warmup: named.clone().take(track.warmup).collect(),
            assignments: named.skip(track.warmup).collect(),
        }
    }
}

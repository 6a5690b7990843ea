//! Making a review, from files or from a study, and changing its raters.

use std::collections::{BTreeSet, HashMap};

use postedit_core::Segment;
use postedit_files::{Inputs, Reading};
use postedit_review::{Pairs, Profile, Protocol, Seat, Task, Texts, Translation, deal, draw};
use postedit_store::{RaterRecord, ReviewRecord, ReviewText, Status};

use super::{RaterOverview, Review};
use crate::{Stage, Studies, StudyError, calculate, check_name, now_ms, secret};

/// The most raters in one review.
const MAX_RATERS: usize = 1000;

/// The middle of the 3,000 to 5,000 words that the holistic method asks for.
const USUAL_WORDS: f64 = 4000.0;

/// The organiser's choices.
#[derive(Debug, Clone)]
pub struct ReviewOptions {
    /// How the texts are judged.
    pub protocol: Protocol,
    /// The thresholds, typology and weights.
    pub profile: Profile,
    /// Which texts, where the rows have both MT and final translations.
    pub texts: Option<Texts>,
    /// The source words to draw for each language and subject, or `None` for all.
    pub words: Option<f64>,
    /// Who judges.
    pub team: Team,
    /// How many raters judge each task, in place of the protocol's usual number.
    pub judgements: Option<usize>,
    /// Which pairs a ranking compares.
    pub pairs: Pairs,
    /// The seed of the draw and of the order.
    pub seed: u64,
}

/// The raters of a review.
#[derive(Debug, Clone)]
pub enum Team {
    /// This many outsiders for each language, or else the fewest whose agreement can be measured.
    Outsiders(Option<usize>),
    /// These people. One whose name is a translator's gets none of that translator's texts.
    Named(Vec<String>),
    /// The translators themselves.
    Peers,
}

impl ReviewOptions {
    /// The usual choices for a protocol.
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            profile: Profile::default(),
            texts: None,
            words: Some(USUAL_WORDS),
            team: Team::Outsiders(None),
            judgements: None,
            pairs: Pairs::default(),
            seed: 1,
        }
    }
}

/// A review that has been checked, and is ready to be stored.
#[derive(Debug)]
pub struct NewReview {
    /// Its settings.
    pub review: Review,
    /// What became of each file of its content.
    pub reading: Reading,
    texts: Vec<Translation>,
    seats: Vec<Seat>,
    /// The id in the store of each of the study's participants, by their pseudonym.
    participants: HashMap<String, String>,
}

impl NewReview {
    /// Reads engine outputs or any bilingual files, and lays a review of them out.
    pub fn plan(name: &str, content: &Inputs, options: ReviewOptions) -> Result<Self, StudyError> {
        let (rows, reading) = crate::setup::read_content(content)?;
        Ok(Self {
            reading,
            ..Self::of_rows(name, &rows, options)?
        })
    }

    fn of_rows(name: &str, rows: &[Segment], options: ReviewOptions) -> Result<Self, StudyError> {
        check_name(name)?;
        let ReviewOptions {
            protocol,
            profile,
            seed,
            ..
        } = options;
        let mut drawn = draw(rows, protocol, options.texts, options.words, seed)?;
        let judgements = options.judgements.unwrap_or(protocol.judgements());
        let raters = raters(options.team, &drawn.texts, judgements)?;
        let dealt = deal(
            &drawn.texts,
            raters,
            (protocol, &profile),
            (judgements, options.pairs),
            seed,
        )?;
        if dealt.short > 0 {
            drawn.notes.push(format!(
                "{} tasks have fewer than {judgements} raters, because nobody judges their own work",
                dealt.short
            ));
        }
        Ok(Self {
            review: Review {
                name: name.into(),
                study: None,
                protocol,
                profile,
                notes: drawn.notes,
            },
            reading: Reading::default(),
            texts: drawn.texts,
            seats: dealt.seats,
            participants: HashMap::new(),
        })
    }

    /// The number of texts.
    pub fn texts(&self) -> usize {
        self.texts.len()
    }
}

fn raters(
    team: Team,
    texts: &[Translation],
    judgements: usize,
) -> Result<Vec<postedit_review::Rater>, StudyError> {
    let langs: BTreeSet<_> = texts.iter().map(|it| &it.place.target_lang).collect();
    let translators = texts
        .iter()
        .filter_map(|it| Some((it.author.translator.as_ref()?, &it.place.target_lang)));
    let mut translators = Vec::from_iter(BTreeSet::from_iter(translators));
    translators.dedup_by_key(|it| it.0);
    let people: Vec<(String, _)> = match team {
        Team::Outsiders(count) => {
            let count = count.unwrap_or(judgements.max(2)).min(MAX_RATERS + 1);
            let seats = langs.iter().flat_map(|&it| std::iter::repeat_n(it, count));
            (1..).map(pseudonym).zip(seats).collect()
        }
        Team::Peers => translators
            .iter()
            .map(|&(name, lang)| (name.clone(), lang))
            .collect(),
        Team::Named(names) => {
            let seat = |name: String| {
                let known = translators
                    .iter()
                    .find(|it| it.0.to_lowercase() == name.to_lowercase());
                match known
                    .map(|it| it.1)
                    .or(langs.first().copied().filter(|_| langs.len() == 1))
                {
                    Some(lang) => Ok((known.map_or(name, |it| it.0.clone()), lang)),
                    None => Err(StudyError::RaterWithoutLang(name)),
                }
            };
            names.into_iter().map(seat).collect::<Result<_, _>>()?
        }
    };
    let names: BTreeSet<_> = people.iter().map(|it| it.0.to_lowercase()).collect();
    if !(1..=MAX_RATERS).contains(&people.len()) || names.len() < people.len() {
        return Err(StudyError::BadTeam(MAX_RATERS));
    }
    let rater = |(name, lang): (String, &Option<String>)| postedit_review::Rater {
        name,
        lang: lang.clone(),
    };
    Ok(people.into_iter().map(rater).collect())
}

fn pseudonym(number: usize) -> String {
    format!("R{number:02}")
}

impl Studies {
    /// Lays out the blind review of a study's finished work. With no name, it takes the study's.
    pub async fn plan_review(
        &self,
        study: &str,
        name: Option<&str>,
        options: ReviewOptions,
    ) -> Result<NewReview, StudyError> {
        let rows = self.segments(study, false).await?;
        if rows.is_empty() {
            return Err(StudyError::NoWorkYet(study.into()));
        }
        let name = match name {
            Some(name) => name.to_owned(),
            None => self.free_review_name(study, "review").await?,
        };
        let mut new = calculate(move || NewReview::of_rows(&name, &rows, options)).await?;
        new.review.study = Some(study.into());
        let mut at_work = 0;
        for participant in self.participants(study).await? {
            let stage = self.stage(&participant).await?;
            at_work += usize::from(!matches!(stage, Stage::After | Stage::Done | Stage::Closed));
            new.participants
                .insert(participant.id(), participant.record.id);
        }
        if at_work > 0 {
            let note = format!(
                "not everyone had finished ({at_work} to go), and their later work is not in this review"
            );
            new.review.notes.push(note);
        }
        Ok(new)
    }

    /// A name that no review has yet, after what is reviewed and how.
    pub async fn free_review_name(&self, what: &str, how: &str) -> Result<String, StudyError> {
        let taken = BTreeSet::from_iter(self.reviews().await?.into_iter().map(|it| it.name));
        let stem = format!("{what:.50}-{how}");
        let mut names = [stem.clone()]
            .into_iter()
            .chain((2..).map(|it| format!("{stem}-{it}")));
        Ok(names.find(|it| !taken.contains(it)).unwrap_or_default())
    }

    /// Stores a review.
    pub async fn create_review(&self, new: &NewReview) -> Result<Vec<RaterOverview>, StudyError> {
        let review = &new.review;
        let participant = |name: Option<&String>| new.participants.get(name?).cloned();
        let text = |it: &Translation| {
            Ok(ReviewText {
                participant: participant(it.author.translator.as_ref()),
                text: serde_json::to_string(it)?,
            })
        };
        let rater = |(number, Seat { rater, tasks }): (i64, &Seat)| {
            Ok(RaterRecord {
                id: secret()?,
                review: review.name.clone(),
                number,
                name: rater.name.clone(),
                lang: rater.lang.clone(),
                participant: participant(Some(&rater.name)),
                tasks: serde_json::to_string(tasks)?,
                token: Some(secret()?),
                status: Status::Active,
            })
        };
        let texts = new
            .texts
            .iter()
            .map(text)
            .collect::<Result<Vec<_>, StudyError>>()?;
        let raters = (1..)
            .zip(&new.seats)
            .map(rater)
            .collect::<Result<Vec<_>, StudyError>>()?;
        let record = ReviewRecord {
            name: review.name.clone(),
            study: review.study.clone(),
            settings: serde_json::to_string(review)?,
            created_ms: now_ms(),
        };
        match self.store.add_review(&record, &texts, &raters).await? {
            true => self.review_overview(&review.name).await,
            false => Err(StudyError::ReviewNameTaken(record.name)),
        }
    }

    /// Gives an outsider what a rater has left undone, or all their tasks if they were stopped.
    pub async fn replace_rater(
        &self,
        review: &str,
        name: &str,
    ) -> Result<RaterOverview, StudyError> {
        let (old, team) = (
            self.rater(review, name).await?,
            self.store.raters(review).await?,
        );
        let is_stopped = old.is_stopped();
        let is_needed = |(number, task): &(usize, Task)| {
            is_stopped || matches!(task, Task::Control { .. }) || !old.answers.contains_key(number)
        };
        let tasks: Vec<_> = old.tasks().filter(is_needed).map(|it| it.1).collect();
        if tasks.iter().all(|it| matches!(it, Task::Control { .. })) {
            return Err(StudyError::NothingLeft(old.record.name));
        }
        let is_free = |name: &String| team.iter().all(|it| !it.name.eq_ignore_ascii_case(name));
        let new = RaterRecord {
            id: secret()?,
            number: team.len() as i64 + 1,
            name: (team.len() + 1..)
                .map(pseudonym)
                .find(is_free)
                .unwrap_or_default(),
            participant: None,
            tasks: serde_json::to_string(&tasks)?,
            token: Some(secret()?),
            status: Status::Active,
            ..old.record.clone()
        };
        match self.store.replace_rater(&old.record.id, &new).await? {
            true => Ok(self.rater(review, &new.name).await?.overview()),
            false => Err(StudyError::RaterReplaced(old.record.name)),
        }
    }

    /// Revokes a rater's link, and with `renew` gives them another.
    pub async fn relink_rater(
        &self,
        review: &str,
        name: &str,
        renew: bool,
    ) -> Result<RaterOverview, StudyError> {
        let rater = self.rater(review, name).await?;
        if rater.record.status != Status::Active {
            return Err(StudyError::RaterInactive(rater.record.name));
        }
        let token = renew.then(secret).transpose()?;
        self.store
            .set_rater_token(&rater.record.id, token.as_deref())
            .await?;
        Ok(self.rater(review, name).await?.overview())
    }
}

//! A study from a study file and the files that come with it, and what its design can find.

use postedit_analysis::plan::{self, Amount, DesignPlan, PlanError};
use postedit_commands::study_file;
use postedit_files::{Input, Inputs, file_name};

use crate::setup::MAX_PARTICIPANTS;
use crate::{AidFiles, NewStudy, Study, StudyError, StudyRequest};

/// Unless told, each language gets the smallest balanced team of at least this many.
const USUAL_TEAM: usize = 12;

/// Enough for a power to be within a few points, and quick.
const QUICK_LOOK_REPLICATES: usize = 300;

impl NewStudy {
    /// Lays out a study from one study file, the aids that it names, and the texts, in any order.
    pub fn from_files(
        name: String,
        mut files: Vec<Input>,
        participants: Option<usize>,
    ) -> Result<Self, StudyError> {
        let study_files = Vec::from_iter(files.extract_if(.., |file| study_file::is_one(file)));
        let [file] = &study_files[..] else {
            return Err(StudyError::NotOneStudyFile);
        };
        let settings = study_file::read(file)?;
        let aids = AidFiles::named(&settings.aids, |wanted| {
            let wanted = wanted.rsplit(['/', '\\']).next()?;
            let place = files
                .iter()
                .position(|file| file_name(file.name()) == wanted)?;
            Some(files.remove(place))
        });
        aids.check(&settings.aids)?;
        let is_an_aid = |file: &&Input| file.has_extension("tmx") || file.has_extension("tbx");
        if let Some(stray) = files.iter().find(is_an_aid) {
            return Err(StudyError::StrayAid(stray.to_string()));
        }
        if files.is_empty() {
            return Err(StudyError::NoTexts);
        }
        let mut new = Self::plan(StudyRequest {
            name,
            content: Inputs {
                items: files,
                ..Inputs::default()
            },
            settings,
            aids,
            participants: participants.unwrap_or(MAX_PARTICIPANTS),
            warmup: None,
            seed: 1,
        })?;
        let Study { designs, .. } = new.study();
        let usual = USUAL_TEAM.next_multiple_of(designs[0].balanced_team()) * designs.len();
        new.participants = participants.unwrap_or(usual);
        new.add_hints(&Default::default())?;
        Ok(new)
    }
}

impl Study {
    /// The power of its contrasts with so many participants over all languages, if times vary as in
    /// the public studies. All languages are taken to have the first one's amount of text.
    pub fn power(&self, participants: usize) -> Result<DesignPlan, PlanError> {
        let (track, languages) = (&self.tracks[0], self.tracks.len());
        let documents = &track.documents[track.warmup..];
        let lengths = Vec::from_iter(documents.iter().map(|document| document.texts.len()));
        let request = plan::Request {
            languages,
            participants: Some(participants.div_ceil(languages)),
            text: Some(Amount::Segments(lengths.iter().sum())),
            replicates: Some(QUICK_LOOK_REPLICATES),
            seed: self.seed,
            ..plan::Request::default()
        };
        plan::plan_design(
            &request,
            &self.designs[0],
            self.settings.design.order,
            Some(lengths),
        )
    }
}

//! What can be asked of a project. A front end fills these in, and the project keeps most of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use postedit_analysis::Terms;
use postedit_core::{EngineId, Lang, Message};
use postedit_engines::{Secret, Spec};
use postedit_offer::{Charset, Offer, Splitting};
use postedit_review::Content;
use postedit_study::{Preset, Settings};
use serde::{Deserialize, Serialize};

use crate::{Screen, Use};

/// One step, with all that it needs but files.
#[derive(Debug)]
pub enum Step {
    /// Reads the files, or crawls the site. A preset replaces the study's settings.
    Read(Source, Option<Preset>),
    /// Takes the columns as they were named, and draws the sample.
    Sample(Source, Sampling),
    /// Adds engines' outputs from files.
    Import(Import),
    /// Adds an engine's output by calling it.
    Call(Call),
    /// Takes an engine's output out of the sample.
    Remove(EngineId),
    /// Gives engines new names, each under its old one.
    Rename(BTreeMap<String, String>),
    /// Screens the outputs with COMET too.
    Comet,
    /// Makes the holistic review of the outputs.
    Forecast(Content),
    /// Works out what the study would cost and detect.
    Plan(StudyPlan, Design),
    /// Changes the design as an uploaded study file says, or else to a preset. Its own texts stay.
    Preset(StudyPlan, Design, Preset),
    /// Makes the study.
    Start(StudyPlan, Design),
    /// Answers an offer, without the file at this place in [`Project::files`](crate::Project::files).
    Answer(Offer, Option<usize>),
    /// Withholds the MT from a part of a job.
    Split(Splitting),
    /// Forgets the split with this number.
    Forget(usize),
    /// Answers from the hours for whole files.
    Hours {
        /// The discount and the rate.
        terms: Terms,
        /// Whether the page to share shows the speeds and the pay for an hour.
        shares_earnings: bool,
        /// Each file's hours, under its split's number and its place there.
        hours: BTreeMap<(usize, usize), f64>,
    },
    /// Keeps the files and the draft of a form that could not be read, and says why.
    Refused(Screen, Message),
}

/// How to read the text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// The address of a bilingual site, which is crawled unless files come with the step.
    pub site: Option<String>,
    /// The files' encoding, unless it is Unicode.
    pub encoding: Option<Charset>,
    /// Where the tables' headers are, unless that is to be guessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<HeaderRows>,
    /// The source language, for rows that name none.
    pub source_lang: Option<Lang>,
    /// The target languages that are wanted.
    pub target_langs: Vec<Lang>,
}

/// What to draw from the text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sampling {
    /// What each header's column is for.
    pub columns: BTreeMap<String, Use>,
    /// The source words for each language, or else all.
    pub words: Option<usize>,
    /// The target language of each sheet or file that has one of its own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, Lang>,
    /// Whether translations are taken even if they seem to be in another language. It holds for one step.
    #[serde(skip)]
    pub trusts_languages: bool,
}

/// The one or two rows of a table that name its columns, counted from 1. Row 0 means that it has no header.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct HeaderRows {
    pub(crate) first: u64,
    pub(crate) last: u64,
}

impl FromStr for HeaderRows {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once(['-', '–', ',']).unwrap_or((text, text));
        match [first, last].map(|row| row.trim().parse::<u32>().map(u64::from)) {
            [Ok(first), Ok(last)] if last == first || first > 0 && last == first + 1 => {
                Ok(Self { first, last })
            }
            _ => Err("write its number, as in 2, or 1-2 for two rows, or 0 if there is none"),
        }
    }
}

impl fmt::Display for HeaderRows {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => write!(out, "{}", self.first),
            false => write!(out, "{}-{}", self.first, self.last),
        }
    }
}

/// What is known of uploaded outputs.
#[derive(Debug, Default)]
pub struct Import {
    /// The engine, if its column or its file does not name it.
    pub name: Option<EngineId>,
    /// The language of rows that name none, or else the sample's first.
    pub lang: Option<Lang>,
    /// The files' encoding, unless it is Unicode.
    pub encoding: Option<Charset>,
    /// Whether they are taken even if they seem to be in another language.
    pub trusts_languages: bool,
}

/// A call to an engine. It holds secrets, so it cannot be kept.
#[derive(Debug)]
pub struct Call {
    /// The engine.
    pub spec: Spec,
    /// Its key, unless the server has one.
    pub key: Option<Secret>,
    /// Amazon's access key ID.
    pub key_id: Option<Secret>,
    /// The one language to translate into, or else all.
    pub lang: Option<Lang>,
}

/// Who does the study, with which engines.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StudyPlan {
    /// The study's name, or else the project's.
    pub name: Option<String>,
    /// The translators for each language, or else a usual number.
    pub team: Option<usize>,
    /// The full rate for a word.
    pub rate: Option<f64>,
    /// The engines that stay out of it.
    pub left_out: BTreeSet<String>,
}

/// The study's settings, which the project keeps as a study file.
#[derive(Debug)]
pub struct Design {
    /// The settings.
    pub settings: Settings,
    /// Whether there are questionnaires. Those that were turned off come back.
    pub has_questions: bool,
}

impl Step {
    /// The page that it is taken on, where its trouble is shown.
    pub(crate) fn screen(&self) -> Screen {
        match self {
            Self::Read(..) | Self::Sample(..) => Screen::Text,
            Self::Import(_)
            | Self::Call(_)
            | Self::Remove(_)
            | Self::Rename(_)
            | Self::Comet
            | Self::Forecast(_) => Screen::Engines,
            Self::Plan(..) | Self::Preset(..) | Self::Start(..) => Screen::Study,
            Self::Answer(..) => Screen::Answer,
            Self::Split(_) | Self::Forget(_) => Screen::Split,
            Self::Hours { .. } => Screen::Hours,
            Self::Refused(screen, _) => *screen,
        }
    }
}

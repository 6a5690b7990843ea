//! What raters said, in one shape, whether it came from the browser or from a spreadsheet.

use std::ops::RangeInclusive;

use postedit_core::names::is_same_name;
use postedit_core::{ConditionId, Segment};
use serde::{Deserialize, Serialize};

use crate::Profile;

/// A piece of source text, in the language that it was translated into.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The target language's tag.
    pub target_lang: Option<String>,
    /// The document.
    pub document: Option<String>,
    /// The segment, unless this is a sample.
    pub segment: Option<String>,
    /// The name of a run of segments that is judged as a whole.
    pub sample: Option<String>,
}

/// Who or what made a translation.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Author {
    /// The engine, or the condition that a person worked in.
    pub system: String,
    /// That person.
    pub translator: Option<String>,
    /// Whether it is an engine's output that nobody has edited.
    pub is_raw: bool,
}

/// A text to judge.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    /// What it translates.
    pub place: Place,
    /// Who made it.
    pub author: Author,
    /// What its content is about.
    pub subject: Option<String>,
    /// The source language's tag.
    pub source_lang: Option<String>,
    /// The source. A sample has a segment on each line.
    pub source: Option<String>,
    /// The translation itself.
    pub target: Option<String>,
    /// An independent translation.
    pub reference: Option<String>,
    /// The source of the segment before.
    pub before: Option<String>,
    /// The words in the source.
    pub words: Option<f64>,
}

/// A number that a judgement gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "`name` describes each")]
pub enum Measure {
    HolisticAdequacy,
    Intelligibility,
    Adequacy,
    Fluency,
    Esa,
    Rank,
    ErrorPoints,
    SeriousErrorPoints,
}

/// One rater's view of one translation.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    /// The rater.
    pub rater: String,
    /// The translation.
    pub text: Translation,
    /// The scores that they gave.
    pub scores: Vec<(Measure, f64)>,
    /// The errors that they found, if they looked for any.
    pub errors: Option<Vec<MarkedError>>,
}

/// An error that a rater found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MarkedError {
    /// Its place in the typology, with `/` between the levels.
    pub category: Option<String>,
    /// The name of its severity.
    pub severity: String,
    /// The words at fault, unless it is about none in particular.
    pub span: Option<Span>,
    /// What it costs.
    #[serde(default)]
    pub points: f64,
    /// Whether it fails the text, whatever the score.
    #[serde(default)]
    pub fails: bool,
}

/// A range of UTF-8 bytes in the translation or its source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are their names")]
pub struct Span {
    pub in_source: bool,
    pub start: usize,
    pub end: usize,
}

/// One or more comparisons of two translations.
#[derive(Debug, Clone, PartialEq)]
pub struct Vote {
    /// The rater, if one is named.
    pub rater: Option<String>,
    /// What both translate, as far as that is known.
    pub place: Place,
    /// Who made each.
    pub pair: [Author; 2],
    /// How often each won.
    pub wins: [u32; 2],
    /// How often they were equal.
    pub ties: u32,
}

/// All that raters said.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// Their views of single translations.
    pub judgements: Vec<Judgement>,
    /// Their comparisons.
    pub votes: Vec<Vote>,
    /// What was odd or left out in reading them.
    pub notes: Vec<String>,
}

impl Place {
    /// The place that a row names.
    pub fn of(row: &Segment) -> Self {
        Self {
            target_lang: row.target_lang.as_ref().map(ToString::to_string),
            document: row.document.as_ref().map(ToString::to_string),
            segment: row.segment.as_ref().map(ToString::to_string),
            sample: None,
        }
    }
}

impl Author {
    /// Takes a name with no translator for an engine's, unless it is that of a usual condition.
    pub fn named(system: &str, translator: Option<&str>) -> Self {
        let is_by_a_person = translator.is_some()
            || ConditionId::from(system).is_from_scratch(None)
            || ["pe", "mtpe", "post-edit"]
                .iter()
                .any(|it| is_same_name(it, system));
        Self {
            system: system.into(),
            translator: translator.map(str::to_owned),
            is_raw: !is_by_a_person || is_same_name(system, "mt"),
        }
    }
}

impl Evidence {
    /// A text called `mt` is raw, unless its translator worked in a condition of that name.
    pub fn recognise_post_edits(&mut self, work: &[Segment]) {
        if self.judgements.is_empty() && self.votes.is_empty() {
            return;
        }
        let named_mt = work.iter().filter(|row| {
            row.condition
                .as_ref()
                .is_some_and(|name| name.as_str().eq_ignore_ascii_case("mt"))
        });
        let editors = foldhash::HashSet::from_iter(
            named_mt.filter_map(|row| Some(row.participant.as_ref()?.as_str())),
        );
        let judged = self
            .judgements
            .iter_mut()
            .map(|judgement| &mut judgement.text.author);
        for author in judged.chain(self.votes.iter_mut().flat_map(|vote| &mut vote.pair)) {
            if is_same_name(&author.system, "mt")
                && author
                    .translator
                    .as_deref()
                    .is_some_and(|name| editors.contains(name))
            {
                author.is_raw = false;
            }
        }
    }
}

impl Translation {
    /// The words that a span covers, if it fits the text.
    pub fn quote(&self, span: Span) -> Option<&str> {
        self.side(span.in_source).get(span.start..span.end)
    }

    /// The source or the translation, which is empty if it is not known.
    pub fn side(&self, in_source: bool) -> &str {
        let text = if in_source {
            &self.source
        } else {
            &self.target
        };
        text.as_deref().unwrap_or_default()
    }
}

impl Measure {
    /// What readers see it called.
    pub fn name(self) -> &'static str {
        match self {
            Self::HolisticAdequacy => "Holistic adequacy",
            Self::Intelligibility => "Intelligibility",
            Self::Adequacy => "Adequacy",
            Self::Fluency => "Fluency",
            Self::Esa => "ESA score",
            Self::Rank => "Rank",
            Self::ErrorPoints => "Error points",
            Self::SeriousErrorPoints => "Serious error points",
        }
    }

    /// Its column in a table.
    pub fn column(self) -> &'static str {
        match self {
            Self::HolisticAdequacy | Self::Adequacy => "adequacy",
            Self::Intelligibility => "intelligibility",
            Self::Fluency => "fluency",
            Self::Esa => "score",
            Self::Rank => "rank",
            Self::ErrorPoints | Self::SeriousErrorPoints => "points",
        }
    }

    /// The values that it can take.
    pub fn range(self, profile: &Profile) -> RangeInclusive<f64> {
        match self {
            Self::HolisticAdequacy | Self::Intelligibility => 0.0..=9.0,
            Self::Adequacy | Self::Fluency => 1.0..=profile.scales.top.into(),
            Self::Esa => 0.0..=100.0,
            Self::Rank => 1.0..=crate::MOST_ITEMS as f64,
            Self::ErrorPoints | Self::SeriousErrorPoints => 0.0..=1e9,
        }
    }

    /// Whether it adds up errors, so that longer texts have more.
    pub fn counts_errors(self) -> bool {
        matches!(self, Self::ErrorPoints | Self::SeriousErrorPoints)
    }

    /// Whether the best texts have the least of it.
    pub fn lower_is_better(self) -> bool {
        self.counts_errors() || self == Self::Rank
    }

    /// Whether it is one of the two holistic scales.
    pub fn is_holistic(self) -> bool {
        matches!(self, Self::HolisticAdequacy | Self::Intelligibility)
    }
}

impl Judgement {
    /// A translation's rank among those of its sentence, which is no single rater's view.
    pub fn of_rank(place: Place, author: Author, rank: f64) -> Self {
        Self {
            rater: String::new(),
            text: Translation {
                place,
                author,
                ..Translation::default()
            },
            scores: vec![(Measure::Rank, rank)],
            errors: None,
        }
    }

    /// Whether it follows the holistic method.
    pub fn is_holistic(&self) -> bool {
        self.scores.iter().any(|it| it.0.is_holistic())
    }

    /// The points of its errors, if any were looked for.
    pub fn points(&self) -> Option<f64> {
        let errors = self.errors.as_ref()?.iter();
        Some(errors.fold(0.0, |sum, it| sum + it.points))
    }

    /// Its scores, and its error points.
    pub fn measures(&self) -> impl Iterator<Item = (Measure, f64)> {
        let measure = match self.is_holistic() {
            true => Measure::SeriousErrorPoints,
            false => Measure::ErrorPoints,
        };
        let points = self.points().map(|it| (measure, it));
        self.scores.iter().copied().chain(points)
    }

    /// One of those.
    pub fn value(&self, measure: Measure) -> Option<f64> {
        self.measures().find(|it| it.0 == measure).map(|it| it.1)
    }
}

impl Evidence {
    /// Adds another review's judgements. Its raters must have names of their own.
    pub fn append(&mut self, mut other: Self) {
        self.judgements.append(&mut other.judgements);
        self.votes.append(&mut other.votes);
        self.notes.append(&mut other.notes);
    }

    /// Whether nobody has said anything.
    pub fn is_empty(&self) -> bool {
        self.judgements.is_empty() && self.votes.is_empty()
    }
}

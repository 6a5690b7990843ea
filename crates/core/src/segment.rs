//! The segment record: one piece of source text, and what one participant made of it.

use std::fmt;
use std::sync::Arc;

use crate::{
    ConditionId, DocumentId, Effort, EngineId, Lang, Layout, ParticipantId, Provenance, SegmentId,
    Start, Tag, Tags, Visit, composed, words,
};

/// A row of the segment table. Whatever its file did not hold is `None` or empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Segment {
    /// Where the row was read.
    pub origin: Origin,
    /// How its table was read, if it is from one.
    pub layout: Option<Arc<Layout>>,
    /// The document that the text belongs to.
    pub document: Option<DocumentId>,
    /// The text's name within the document.
    pub segment: Option<SegmentId>,
    /// The language of the source.
    pub source_lang: Option<Lang>,
    /// The language of the translations.
    pub target_lang: Option<Lang>,
    /// Who worked on it.
    pub participant: Option<ParticipantId>,
    /// How they worked.
    pub condition: Option<ConditionId>,
    /// How long they worked.
    pub seconds: Option<f64>,
    /// The text to translate.
    pub source: Option<String>,
    /// The length of the source in words, as the file states it.
    pub stated_words: Option<f64>,
    /// The length of the source in characters, as the file states it.
    pub stated_chars: Option<f64>,
    /// The raw machine translation that the participant started from.
    pub mt: Option<String>,
    /// Who made `mt`.
    pub engine: Option<EngineId>,
    /// The raw output of each engine, where the file has several.
    pub outputs: Vec<(EngineId, String)>,
    /// The final translation.
    pub target: Option<String>,
    /// An independent translation.
    pub reference: Option<String>,
    /// Keys, pauses and visits.
    pub effort: Effort,
    /// Whether its place in the participant's work is only that in which it was read.
    pub is_order_assumed: bool,
    /// The raw events, where a log had them. They are many, so copies of the row share them.
    pub visits: Arc<[Visit]>,
    /// Whether the log went on recording while other segments were edited.
    pub overlapping_log: Option<bool>,
    /// Whether the participant left the segment without finishing it.
    pub unfinished: Option<bool>,
    /// What it stands for, if a long table's rows were added up as they were read.
    pub summed: Option<Summed>,
    /// What a translation tool recorded about the translation.
    pub provenance: Provenance,
    /// The inline tags of the texts.
    pub tags: Tags,
    /// The file's other columns, kept so that converting it loses nothing.
    pub other: Vec<(Arc<str>, Value)>,
}

/// What is kept of the rows that one segment stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Summed {
    /// How many they are.
    pub rows: u32,
    /// For one row that is long enough to be a break, how many standard deviations it lies out. Otherwise 0.
    pub outlying: f32,
}

impl Segment {
    /// The column, among the others, that says on which day a tool's segment was done.
    pub const DATE: &str = "date";
    /// The column, among the others, with the seconds that a reviser spent on it.
    pub const REVISION_SECONDS: &str = "revision_seconds";

    /// How many rows of its file it stands for.
    pub fn rows(&self) -> usize {
        self.summed.map_or(1, |summed| summed.rows as usize)
    }

    /// Gives an engine its output and that one's tags, and leaves every other engine's as they are.
    pub fn set_output(&mut self, engine: &EngineId, text: String, tags: Option<Vec<Tag>>) {
        self.outputs.retain(|(own, _)| own != engine);
        self.tags.engines.remove(engine.as_str());
        let mut others = self.outputs.iter().map(|(_, text)| text).chain(&self.mt);
        if self.tags.mt.get(&text) != tags.as_ref() {
            let texts = match others.any(|other| *other == text) {
                true => self.tags.engines.entry(engine.to_string()).or_default(),
                false => &mut self.tags.mt,
            };
            texts.insert(text.clone(), tags.unwrap_or_default());
        }
        self.outputs.reserve_exact(1);
        self.outputs.push((engine.clone(), text));
    }

    /// The MT that was edited: `mt`, or else the output that the engine or condition names.
    pub fn draft(&self) -> Option<&str> {
        let output = |name: &str| {
            let mut outputs = self.outputs.iter();
            let (_, text) =
                outputs.find(|(engine, _)| engine.as_str().eq_ignore_ascii_case(name))?;
            Some(text.as_str())
        };
        (self.mt.as_deref())
            .or_else(|| output(self.engine.as_ref()?.as_str()))
            .or_else(|| output(self.condition.as_ref()?.as_str()))
    }

    /// The text as the translator left it: `target`, less any changes by a reviewer.
    pub fn post_edit(&self) -> Option<&str> {
        let known = &self.provenance;
        let before_review = known
            .before_changes
            .as_deref()
            .filter(|_| known.is_reviewed());
        before_review.or(self.target.as_deref())
    }

    /// Records what the translator started from, and the condition that this amounts to.
    pub fn start_from(&mut self, start: Start) {
        self.provenance.start = Some(start);
        self.condition = start.condition().map(Into::into);
    }

    /// The text in the first of the other columns that has one of these headers, in any letter case.
    pub fn cell(&self, headers: &[&str]) -> Option<String> {
        let is_wanted = |own: &str| headers.iter().any(|name| name.eq_ignore_ascii_case(own));
        let (_, value) = self.other.iter().find(|(header, _)| is_wanted(header))?;
        Some(value.to_text())
    }

    /// The words in the source: counted if the text is there, or else as stated.
    pub fn source_words(&self) -> Option<f64> {
        let counted = self.source.as_deref().map(words::count);
        counted.map(|count| count as f64).or(self.stated_words)
    }

    /// The characters in the source: counted if the text is there, or else as stated.
    pub fn source_chars(&self) -> Option<f64> {
        let counted = self
            .source
            .as_ref()
            .map(|text| composed(text).chars().count());
        counted.map(|count| count as f64).or(self.stated_chars)
    }
}

/// A place in an input file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The file, as the user named it.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: u64,
}

impl Origin {
    /// A line of a file.
    pub fn new(file: impl Into<Arc<str>>, line: u64) -> Self {
        let file = file.into();
        Self { file, line }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.file, self.line)
    }
}

/// The content of a table's cell.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Text.
    Text(String),
    /// A finite number.
    Number(f64),
}

impl Value {
    /// The number in digits, or the text without the space around it.
    pub fn to_text(&self) -> String {
        match self {
            Self::Text(text) => text.trim().to_owned(),
            Self::Number(number) => number.to_string(),
        }
    }
}

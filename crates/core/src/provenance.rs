//! What a translation tool records about a segment besides its texts and its time.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Where a translation came from, and how far it has got.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Provenance {
    /// What the translator started from.
    pub start: Option<Start>,
    /// How well the memory's entry matched, from 0 to 100, or above for a match in context.
    pub match_percent: Option<f64>,
    /// The translation that the memory proposed.
    pub memory_match: Option<String>,
    /// The segment's state, in the tool's own words.
    pub status: Option<Arc<str>>,
    /// Whether someone has signed the translation off.
    pub confirmed: Option<bool>,
    /// Whether the translator could not change it.
    pub locked: Option<bool>,
    /// The translation before its tracked changes, or before it was revised.
    pub before_changes: Option<String>,
}

impl Provenance {
    /// Whether a reviewer has had the last word.
    pub fn is_reviewed(&self) -> bool {
        self.status.as_deref().is_some_and(Self::is_review_status)
    }

    /// Whether only a reviewer gives a segment this state, in Trados or in memoQ.
    pub fn is_review_status(status: &str) -> bool {
        matches!(
            status,
            "ApprovedTranslation"
                | "ApprovedSignOff"
                | "RejectedTranslation"
                | "RejectedSignOff"
                | "Reviewer1Confirmed"
                | "Proofread"
                | "Rejected"
        )
    }
}

/// What a translator found in the target box, and so what kind of work it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// Machine translation.
    Mt,
    /// A match from a translation memory.
    Memory,
    /// Nothing: the translation was typed.
    Typed,
    /// The translation of an earlier segment with the same source.
    Propagated,
    /// The source itself, which needed no translating.
    Copied,
    /// A translation that was there already, and that no engine or memory is known to have made.
    Revision,
    /// Machine translation, to be edited without seeing the source.
    Monolingual,
    /// Nothing, but the task was to type the source again.
    Copying,
    /// Another task that is no written translation, such as dictation or authoring.
    OtherTask,
}

impl Start {
    /// The condition of a study that it amounts to, if any.
    pub fn condition(self) -> Option<&'static str> {
        match self {
            Self::Mt => Some("pe"),
            Self::Typed => Some("ht"),
            _ => None,
        }
    }

    /// Each with its own name, and then other usual ones.
    const NAMES: [(Self, &[&str]); 9] = [
        (
            Self::Mt,
            &[
                "mt",
                "nmt",
                "machine translation",
                "pe",
                "mtpe",
                "post-edit",
                "post-edited",
            ],
        ),
        (Self::Memory, &["tm", "memory", "fuzzy"]),
        (
            Self::Typed,
            &[
                "typed",
                "interactive",
                "ht",
                "human",
                "human translation",
                "scratch",
                "from scratch",
                "manual",
                "no mt",
            ],
        ),
        (Self::Propagated, &["propagated", "repetition"]),
        (Self::Copied, &["copied"]),
        (Self::Revision, &["revision", "review"]),
        (Self::Monolingual, &["monolingual-editing", "monolingual"]),
        (Self::Copying, &["copying"]),
        (Self::OtherTask, &["other-task"]),
    ];

    /// The name in the `origin` column.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1[0]
    }

    /// The own name of each.
    pub fn names() -> [&'static str; 9] {
        Self::NAMES.map(|(start, _)| start.name())
    }

    /// What a cell of the `origin` column stands for.
    pub fn named(cell: &str) -> Option<Self> {
        fn letters(text: &str) -> impl Iterator<Item = u8> {
            let letters = text.bytes().filter(|it| !b" -_".contains(it));
            letters.map(|it| it.to_ascii_lowercase())
        }
        let is_it = |name: &&str| letters(name).eq(letters(cell));
        let mut all = Self::NAMES.into_iter();
        all.find_map(|(start, names)| names.iter().any(is_it).then_some(start))
    }
}

/// The inline tags of a segment's texts, which are themselves plain.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tags {
    /// Those of the source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<Tag>,
    /// Those of the final translation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub target: Vec<Tag>,
    /// Those of raw MT that is not the final translation. The key is its plain text, so that they
    /// stay with it under whichever engine's name it is filed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mt: BTreeMap<String, Vec<Tag>>,
    /// Likewise for each engine that has another's plain text, but other tags.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub engines: BTreeMap<String, BTreeMap<String, Vec<Tag>>>,
}

/// Formatting or a placeholder within a text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    /// Its place in the plain text, in UTF-8 bytes.
    pub at: usize,
    /// Whether it begins a stretch of text, ends one, or stands alone.
    pub kind: TagKind,
    /// The name that ties it to its partner, and to its twin in the other language.
    pub id: String,
    /// What it stands for in the original document, such as `<b>`, if the file says.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub code: String,
}

/// The part that a tag plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TagKind {
    /// It begins a stretch of text.
    Open,
    /// It ends one.
    Close,
    /// It stands for something, such as a picture or a line break.
    Placeholder,
}

impl Tags {
    /// Those of a source and its translation.
    pub fn new(source: Vec<Tag>, target: Vec<Tag>) -> Self {
        Self {
            source,
            target,
            ..Self::default()
        }
    }

    /// Those of an engine's output, if they are known.
    pub fn of_output(&self, engine: &str, text: &str) -> Option<&Vec<Tag>> {
        let own = self.engines.get(engine).and_then(|texts| texts.get(text));
        own.or(self.mt.get(text))
    }

    /// Whether no text has a tag.
    pub fn is_empty(&self) -> bool {
        self.source.is_empty()
            && self.target.is_empty()
            && self.mt.is_empty()
            && self.engines.is_empty()
    }
}

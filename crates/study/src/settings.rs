//! The study file: a preset, and whatever the organiser changes in it.

use std::collections::BTreeSet;

use postedit_core::remedy::Command;
use postedit_core::{Explain, Message};
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::{AidSettings, DeclaredFactor, DesignError, Level};

const ROTATION: &str = include_str!("../presets/rotation.toml");
const BLOCKS: &str = include_str!("../presets/blocks.toml");
const DECLARED: &str = include_str!("../presets/declared.toml");
const TEXTS: &str = include_str!("../presets/texts.toml");

/// The highest point of a scale, which starts at 1.
pub const SCALE_TOP: u8 = 7;

/// Everything that an organiser chooses. The presets' files explain each field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the presets' files explain each field")]
pub struct Settings {
    pub preset: Preset,
    pub design: DesignSettings,
    pub editor: EditorSettings,
    pub texts: Texts,
    pub before: Vec<Question>,
    pub after: Vec<Question>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after_document: Vec<Question>,
    #[serde(default, skip_serializing_if = "AidSettings::is_default")]
    pub aids: AidSettings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Level>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub factors: Vec<DeclaredFactor>,
}

/// A published design to start from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// DivEMT's (Sarti et al. 2022).
    Rotation,
    /// Green, Heer and Manning's (2013).
    Blocks,
}

/// Who does what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the presets' files explain each field")]
pub struct DesignSettings {
    pub order: Order,
    pub segments_per_document: usize,
    pub warmup_documents: usize,
    pub repeat_warmup: bool,
    #[serde(default)]
    pub hints: crate::Hints,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub between: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
}

/// How conditions follow each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// Another with every document.
    Rotate,
    /// One after the other.
    Block,
}

/// How the editor behaves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the presets' files explain each field")]
pub struct EditorSettings {
    pub context: bool,
    pub revisit: bool,
    pub idle_seconds: u32,
    pub logging: Logging,
    pub spellcheck: bool,
}

/// How much is recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Logging {
    /// Keys, changes, focus and hover.
    Full,
    /// When each segment was opened and left, and its text then.
    TimeOnly,
}

/// What participants read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the presets' files explain each field")]
pub struct Texts {
    pub title: String,
    pub consent: String,
    pub guidelines: String,
}

/// One question of a questionnaire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The answer's column in exports.
    pub id: String,
    /// The wording.
    pub question: String,
    /// The answers to choose from, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// For a scale, the words at its two ends.
    pub ends: Option<[String; 2]>,
}

/// A study file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum SettingsError {
    #[error("{place}{cause}")]
    Invalid { place: String, cause: String },
    #[error(
        "the question id {0:?} is empty or occurs twice, counting the preset's questions; give each question its own"
    )]
    QuestionId(String),
    #[error("the question {0:?} has both choices and ends; keep one of them")]
    TwoKinds(String),
    #[error(transparent)]
    Design(#[from] DesignError),
}

impl Explain for SettingsError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::Invalid { .. } => {
                text.with(Command::StudyTemplate.run("for a file to compare it with"))
            }
            _ => text,
        }
    }
}

impl Preset {
    /// A complete, commented study file.
    pub fn template(self) -> String {
        let changes = match self {
            Self::Rotation => "",
            Self::Blocks => BLOCKS,
        };
        let key = |line: &str| line.split_once(" = ").map(|(key, _)| key.to_owned());
        let changed = |line| {
            changes
                .lines()
                .find(|it| key(it).is_some() && key(it) == key(line))
        };
        let lines = ROTATION.lines().map(|line| changed(line).unwrap_or(line));
        lines.flat_map(|line| [line, "\n"]).chain([TEXTS]).collect()
    }

    /// The preset as it is.
    pub fn settings(self) -> Settings {
        toml::from_str(&self.template()).expect("the presets are tested")
    }
}

impl Settings {
    /// Reads a study file. What it leaves out comes from its preset, or else from `default`.
    pub fn parse(file: &str, default: Preset) -> Result<Self, SettingsError> {
        let invalid = |error: toml::de::Error| {
            let (place, cause) = match error.span().and_then(|span| file.get(..span.start)) {
                Some(before) => {
                    let line = before.split('\n').count();
                    (format!("line {line}: "), error.message().into())
                }
                None => (String::new(), error.to_string().trim().replace('\n', " ")),
            };
            SettingsError::Invalid { place, cause }
        };
        let changes: Table = file.parse().map_err(invalid)?;
        let preset = changes
            .get("preset")
            .cloned()
            .map_or(Ok(default), toml::Value::try_into);
        let mut all: Table = preset
            .map_err(invalid)?
            .template()
            .parse()
            .map_err(invalid)?;
        let declares = ["conditions", "factors"].map(|key| changes.contains_key(key));
        let reworded = if declares.contains(&true) {
            DECLARED
        } else {
            ""
        };
        let reworded: Table = reworded.parse().map_err(invalid)?;
        for (name, change) in reworded.into_iter().chain(changes) {
            match (all.get_mut(&name), change) {
                (Some(toml::Value::Table(section)), toml::Value::Table(change)) => {
                    section.extend(change)
                }
                (_, change) => _ = all.insert(name, change),
            }
        }
        let settings: Self = all.try_into().map_err(invalid)?;
        settings.check()?;
        settings.check_design()?;
        Ok(settings)
    }

    /// Whether participants are asked anything before or after their work.
    pub fn has_questions(&self) -> bool {
        !self.before.is_empty() || !self.after.is_empty()
    }

    /// The study file that gives these settings.
    pub fn file(&self) -> String {
        let settings = toml::to_string_pretty(self).expect("settings are plain data");
        format!(
            "# A postedit study file. `postedit study template` explains each setting.\n{settings}"
        )
    }

    fn check(&self) -> Result<(), SettingsError> {
        // These become columns of the rows, which are read without regard to letter case.
        let mut ids = BTreeSet::new();
        if let Some(same) =
            (self.after_document.iter()).find(|each| !ids.insert(each.id.to_lowercase()))
        {
            return Err(SettingsError::QuestionId(same.id.clone()));
        }
        let mut ids = BTreeSet::new();
        for Question {
            id, choices, ends, ..
        } in self
            .before
            .iter()
            .chain(&self.after)
            .chain(&self.after_document)
        {
            if id.trim().is_empty() || !ids.insert(id) {
                return Err(SettingsError::QuestionId(id.clone()));
            }
            if ends.is_some() && !choices.is_empty() {
                return Err(SettingsError::TwoKinds(id.clone()));
            }
        }
        Ok(())
    }
}

impl Question {
    /// Whether a participant could have given this answer.
    pub fn accepts(&self, answer: &str) -> bool {
        match (&self.ends, &self.choices[..]) {
            (Some(_), _) => answer.parse().is_ok_and(|it| (1..=SCALE_TOP).contains(&it)),
            (None, []) => !answer.trim().is_empty(),
            (None, choices) => choices.iter().any(|it| it == answer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(file: &str) -> Result<Settings, String> {
        Settings::parse(file, Preset::Rotation).map_err(|it| it.to_string())
    }

    #[test]
    fn a_file_changes_only_what_it_names() {
        let settings = parse("preset = 'blocks'\nafter = []\n[editor]\nrevisit = true").unwrap();
        assert_eq!(
            (settings.design.order, settings.editor.idle_seconds),
            (Order::Block, 180)
        );
        assert!(settings.editor.revisit && settings.after.is_empty());
        assert_eq!(settings.before.len(), 7);
    }

    #[test]
    fn a_template_is_its_preset() {
        for preset in [Preset::Rotation, Preset::Blocks] {
            assert_eq!(parse(&preset.template()).unwrap().preset, preset);
            assert_eq!(parse(&preset.template()).unwrap(), preset.settings());
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (file, message) in [
            ("[editor]\nrevisit = ", "line 2: "),
            ("[editor]\nrevist = true", "unknown field `revist`"),
            ("[editor]\nrevisit = 'no'", "editor.revisit"),
            ("preset = 'latin'", "expected `rotation` or `blocks`"),
            (
                "[[after]]\nid = 'age'\nquestion = '?'",
                "\"age\" is empty or occurs twice",
            ),
        ] {
            let error = parse(file).unwrap_err();
            assert!(error.contains(message), "{error}");
        }
    }
}

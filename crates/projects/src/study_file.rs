//! Brings a study file or a preset into a project's design, without losing what was typed there.

use std::path::PathBuf;

use postedit_files::{Input, file_name};
use postedit_study::{Preset, Settings};
use serde_json::{Value, json};

use crate::{Design, Project, ProjectError, design};

/// Takes the settings of the file, or else of the preset, over those that were just typed.
pub(crate) fn bring_in(
    project: &mut Project,
    typed: Design,
    preset: Preset,
    files: &[PathBuf],
) -> Result<(), ProjectError> {
    let file = files
        .first()
        .map(|file| Input::from(&**file).named(file_name(file)).text(None));
    let file = file.transpose()?;
    let brought = Settings::parse(file.as_deref().unwrap_or_default(), preset)?;
    if !brought.fits_a_preset() {
        let why = "This study file has conditions or aids of its own, which take more than this project’s engines. \
            Drop it with its texts into “Run an experiment” on the first page.";
        return Err(ProjectError::Refused(why.into()));
    }
    let saved = project.settings()?;
    let typed = design::with_questions(project, typed)?;
    let named = file.map(|file| json!(file.parse::<toml::Table>().unwrap_or_default()));
    let merged = merge(&saved, &typed, &brought, named.as_ref());
    // The two questionnaires may now come from different places, and share an id.
    let merged = Settings::parse(&merged.file(), preset)?;
    let stock = typed.preset.settings().texts;
    for (name, stock, typed, merged) in [
        (
            "title",
            &stock.title,
            &typed.texts.title,
            &merged.texts.title,
        ),
        (
            "consent",
            &stock.consent,
            &typed.texts.consent,
            &merged.texts.consent,
        ),
        (
            "guidelines",
            &stock.guidelines,
            &typed.texts.guidelines,
            &merged.texts.guidelines,
        ),
    ] {
        if typed.trim() != stock.trim() && typed.trim() != merged.trim() {
            project.notes.push(
                format!("The file's {name} took the place of yours, which was: {typed}").into(),
            );
        }
    }
    if let Some(file) = files.first().map(file_name) {
        let (before, after) = (merged.before.len(), merged.after.len());
        let note = format!(
            "{file} was brought in. Questions before the work: {before}; after it: {after}."
        );
        project.notes.push(note.into());
    }
    if merged.has_questions() {
        project.with_questions = None;
    }
    project.save_settings(&merged)?;
    design::suggest(project)
}

/// A file changes what it names, unless that is only what the page had when the file was downloaded.
/// A preset alone changes all but the texts.
fn merge(
    saved: &Settings,
    typed: &Settings,
    brought: &Settings,
    named: Option<&Value>,
) -> Settings {
    let stock = json!(typed.preset.settings());
    let (saved, typed, mut merged) = (json!(saved), json!(typed), json!(brought));
    let keys = |section: &str| {
        let keys = stock[section].as_object().into_iter().flatten();
        Vec::from_iter(keys.map(|(key, _)| format!("/{section}/{key}")))
    };
    let questions = vec!["/before".into(), "/after".into()];
    for place in [keys("design"), keys("editor"), keys("texts"), questions].concat() {
        // A page trims its texts.
        let at = |settings: &Value| match settings.pointer(&place)? {
            Value::String(text) => Some(json!(text.trim())),
            other => Some(other.clone()),
        };
        let (is_text, is_own) = (place.starts_with("/texts"), at(&typed) != at(&stock));
        let stays = match named.map(at) {
            None => is_own && is_text,
            Some(None) => is_own,
            Some(in_file) => in_file == at(&saved) || is_text && in_file == at(&stock),
        };
        if let (true, Some(value), Some(own)) =
            (stays, merged.pointer_mut(&place), typed.pointer(&place))
        {
            *value = own.clone();
        }
    }
    serde_json::from_value(merged).expect("each value is from settings of the same shape")
}

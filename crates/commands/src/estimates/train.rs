//! From past work to a model file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use postedit_estimate::{Accuracy, Example, Model, ModelError, Setup, Trained};
use postedit_files::{FileError, Inputs, Reading, output};
use serde::Serialize;

use super::describe::Describer;
use super::past_work::PastWork;
use super::{EstimateError, UnusedRows};
use crate::check::{ProfileOptions, Rules};

/// What to train on, and how.
pub struct TrainRequest {
    /// The past work.
    pub inputs: Inputs,
    /// The model file to write.
    pub out: PathBuf,
    /// The name or folder of a sentence encoder.
    pub encoder: Option<String>,
    /// The checks whose findings are among the features.
    pub rules: ProfileOptions,
    /// Whether to fit a model that holds no words and serves any languages, like the built-in one.
    pub portable: bool,
    /// Decides which texts are held out together.
    pub seed: u64,
}

/// What a model was trained on, and how it did on held-out work.
#[derive(Debug, Serialize)]
pub struct Training {
    /// The model's file.
    pub out: String,
    /// The rows that were read.
    pub rows_read: usize,
    /// The rows that were learned from.
    pub rows_used: usize,
    /// The rest, and times that were not believed.
    pub unused: Vec<UnusedRows>,
    /// The encoder's name or folder.
    pub encoder: Option<String>,
    /// The hash of the checks' profile.
    pub profile: String,
    /// The errors in each pair of languages.
    pub pairs: Vec<Accuracy>,
    /// What became of each file.
    #[serde(skip)]
    pub reading: Reading,
}

/// Trains a model, and saves it.
pub fn train(request: &TrainRequest) -> Result<Training, EstimateError> {
    let (work, out) = (PastWork::read(&request.inputs)?, &request.out);
    output::spare_inputs(out, &work.reading)?;
    spare_other_files(out)?;
    let (rows, unused) = work.label(request.inputs.options.scratch.as_ref())?;
    let mut pairs = IndexSet::new();
    let numbers: Vec<_> = rows.iter().map(|it| pairs.insert_full(it.pair).0).collect();
    let langs: Vec<_> = pairs.iter().map(|it| it.langs()).collect();
    let rules = Rules::load(&request.rules)?;
    let mut describer = Describer::new(rules, request.encoder.as_deref())?;
    postedit_work::stage("Describing segments", Some(pairs.len() as u64));
    let described = describer.describe(&Vec::from_iter(pairs))?;
    let examples = rows.iter().zip(numbers).map(|(row, number)| Example {
        text: &described[number].0,
        langs: &langs[number],
        document: row.segment.document.as_ref().map(|it| it.as_str()),
        participant: row.segment.participant.as_ref().map(|it| it.as_str()),
        post_edit: row.segment.post_edit(),
        hter: row.hter,
        seconds: row.seconds,
    });
    let setup = Setup {
        encoder: describer.mark,
        profile: describer.checkers.rules.profile.hash(),
        seed: request.seed,
    };
    let fit = if request.portable {
        postedit_estimate::train_portable
    } else {
        postedit_estimate::train
    };
    postedit_work::stage("Learning", None);
    let Trained { model, accuracy } = match fit(&Vec::from_iter(examples), setup) {
        Ok(trained) => trained,
        // The rest of the work may well be in the file that could not be read.
        Err(_) if !work.reading.failures.is_empty() => {
            return Err(FileError::NothingRead(work.reading.failures).into());
        }
        Err(cause) => {
            let line = |it: &UnusedRows| format!("\nrows left out ({}): {}", it.message, it.rows);
            let unused = unused.iter().filter(|it| !it.time_only).map(line).collect();
            return Err(EstimateError::TooLittle { cause, unused });
        }
    };
    output::replace(out, |file| model.write(file))?;
    Ok(Training {
        out: out.display().to_string(),
        rows_read: work.segments.len(),
        rows_used: rows.len(),
        unused,
        encoder: model.encoder.map(|it| it.name),
        profile: model.profile,
        pairs: accuracy,
        reading: work.reading,
    })
}

/// Refuses to replace anything but an earlier model or an empty file.
fn spare_other_files(out: &Path) -> Result<(), EstimateError> {
    let mut start = Vec::new();
    if out.is_file()
        && File::open(out)
            .and_then(|it| it.take(100).read_to_end(&mut start))
            .is_ok_and(|it| it > 0)
        && matches!(Model::read(&start), Err(ModelError::NotAModel))
    {
        return Err(EstimateError::WouldOverwrite(out.to_owned()));
    }
    Ok(())
}

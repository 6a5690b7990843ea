//! A study's report with all that was learnt on the way to it, and its files for a paper.

use std::io::{self, Cursor, Write};
use std::path::Path;

use postedit_analysis::Options;
use postedit_analysis::recipes::Name;
use postedit_commands::recipes::Request;
use postedit_commands::{Analysis, command_line};
use postedit_files::{FileError, output};
use postedit_report::recipe::RecipePage;
use postedit_report::{Context, Screening};
use postedit_study::Preset;

use crate::{Studies, StudyError, calculate};

/// A study, analysed.
pub struct Report {
    /// The findings.
    pub analysis: Analysis,
    /// What the page says besides.
    pub context: Context,
    options: Options,
    preset: Preset,
}

impl Studies {
    /// Analyses a study, with the forecasts and the screening that led to it.
    pub async fn report(
        &self,
        name: &str,
        mut options: Options,
        background: Option<(&[String], &Screening)>,
    ) -> Result<Report, StudyError> {
        let mut words = vec!["analyze".into(), "--study".into(), name.into()];
        words.extend(options.terms.arguments());
        let prices = options.engine_prices.iter();
        words.extend(prices.map(|(engine, price)| format!("--engine-price={engine}={price}")));
        let mut context = Context {
            title: Some(name.into()),
            ..Context::default()
        };
        if let Some((forecasts, screening)) = background {
            self.add_reviews(forecasts, &mut options.reviewed).await?;
            words.extend(forecasts.iter().map(|it| format!("--review={it}")));
            words.push("--screening=screening.json".into());
            context.screening = screening.clone();
        }
        context.command = command_line(words);
        Ok(Report {
            analysis: self.analyze(name, &options, None).await?,
            preset: self.study(name).await?.settings.preset,
            context,
            options,
        })
    }
}

impl Report {
    /// The report's folder as a zip file, with the published analysis that goes with the study's preset.
    pub async fn bundle(mut self) -> Result<Vec<u8>, FileError> {
        calculate(move || {
            let scratch = tempfile::tempdir().map_err(FileError::Spool)?;
            self.save(scratch.path())?;
            zip(scratch.path()).map_err(FileError::Spool)
        })
        .await
    }

    fn save(&mut self, folder: &Path) -> Result<(), FileError> {
        let request = Request {
            name: match self.preset {
                Preset::Rotation => Name::Divemt,
                Preset::Blocks => Name::Green,
            },
            joins: Vec::new(),
            encoding: None,
            covariates: Vec::new(),
            formula: None,
            tagged: None,
        };
        match self.analysis.follow(&request, &self.options) {
            Ok(recipe) => {
                let page = RecipePage::new(&recipe, &self.analysis.findings, &self.context);
                self.analysis.save_recipe(&recipe, &page, folder)?;
            }
            Err(cause) => output::replace(&folder.join("why-no-models.txt"), |out| {
                writeln!(out, "{cause}")
            })?,
        }
        if !self.context.screening.engines.is_empty() {
            output::replace(&folder.join("screening.json"), |out| {
                Ok(serde_json::to_writer_pretty(out, &self.context.screening)?)
            })?;
        }
        self.analysis.save(folder, &self.context).map(drop)
    }
}

fn zip(folder: &Path) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Some(name) = path.strip_prefix(folder).ok().filter(|_| path.is_file()) {
            archive.start_file_from_path(name, zip::write::SimpleFileOptions::default())?;
            archive.write_all(&std::fs::read(&path)?)?;
        }
    }
    Ok(archive.finish()?.into_inner())
}

//! Asks a language model about each engine's output. What is to be sent is known before anything is.

use std::path::Path;

use postedit_commands::screening::{LineUp, judge};
use postedit_core::{Message, Segment, group_in_order};
use postedit_engines::{Engine, Passage, Spec};

use crate::cache::Cache;
use crate::translate::{Job, Keys};
use crate::{EngineReport, Progress, TestSetError};

/// Questions for a judge, ready to be sent.
pub struct Judging<'a> {
    /// For each pair of languages, a job and each output that it asks about, with its row.
    jobs: Vec<(Job, Vec<(&'a Segment, &'a str)>)>,
}

impl<'a> Judging<'a> {
    /// Sets the judge up, and looks in the cache. Outputs that are the same are asked about once.
    pub fn plan(
        line_ups: &'a [LineUp],
        spec: &Spec,
        cache: &Path,
        keys: Keys,
    ) -> Result<Self, TestSetError> {
        let ((prompt, schema), mut jobs) = (judge::instructions(), Vec::new());
        for line_ups in group_in_order(line_ups, |line_up| &line_up.langs) {
            let [Some(from), Some(into)] = &line_ups[0].langs else {
                return Err(TestSetError::NoLanguages(
                    line_ups[0].rows[0].origin.clone(),
                ));
            };
            let engine = Engine::judge(spec, [from, into], (&prompt, schema.clone()), keys);
            let engine = engine.map_err(|cause| TestSetError::Engine(spec.name.clone(), cause))?;
            let rows = line_ups.iter().flat_map(|line_up| line_up.rows.iter());
            let outputs = Vec::from_iter(rows.flat_map(|row| {
                row.outputs
                    .iter()
                    .map(move |(_, output)| (row, output.as_str()))
            }));
            let questions = outputs.iter().map(|(row, output)| Passage {
                text: judge::question(row, output),
                ..Passage::default()
            });
            let cache = Cache::read(cache, &engine)?;
            jobs.push((
                Job::new(&spec.name, engine, cache, questions.enumerate().collect()),
                outputs,
            ));
        }
        Ok(Self { jobs })
    }

    /// What is to be sent for each pair of languages.
    pub fn reports(&self) -> Vec<&EngineReport> {
        self.jobs.iter().map(|(job, _)| &job.report).collect()
    }

    /// Makes sure that the judge has its key, and a cache to write to.
    pub fn prepare(&mut self) -> Result<(), TestSetError> {
        self.jobs.iter_mut().try_for_each(|(job, _)| job.prepare())
    }

    /// Sends the questions. Gives the labels, and each different reason why some got no answer.
    pub fn send(
        mut self,
        progress: Progress,
    ) -> Result<(judge::Labels, Vec<Message>), TestSetError> {
        self.prepare()?;
        let unsent = self
            .reports()
            .into_iter()
            .map(|report| report.to_send as u64)
            .sum();
        postedit_work::stage("Judging", Some(unsent));
        let (mut labels, mut reasons) = (judge::Labels::default(), Vec::new());
        let mut unreadable = None;
        for (job, outputs) in &self.jobs {
            let refused = job.send(progress).map_err(TestSetError::JudgeStopped)?;
            reasons.extend(refused.into_iter().map(|(_, reason)| reason));
            labels.models.extend(job.report.settings.model.clone());
            for ((_, question), (row, output)) in job.wanted.iter().zip(outputs) {
                if let Some(answer) = job.cache.get(question) {
                    if !labels.add(row, output, &answer.text) {
                        unreadable.get_or_insert(answer.text);
                    }
                    labels.models.extend(answer.model);
                }
            }
        }
        reasons.extend(unreadable.map(|text| {
            let start = &text[..text.floor_char_boundary(120)];
            format!("its answer is not the list of errors that was asked for, as in {start:?}; try a larger model, or a server that enforces a JSON Schema").into()
        }));
        let distinct = group_in_order(reasons, Message::to_string).into_iter();
        Ok((labels, distinct.filter_map(|mut same| same.pop()).collect()))
    }
}

//! Checks, estimates and metrics that are loaded once, and then applied to batch after batch.

use std::sync::{Arc, Mutex, PoisonError};

use postedit::call::{Call, Failure, FailureKind};
use postedit_commands::check::{Checkers, Verdict};
use postedit_commands::estimates::{Estimate, Forecaster};
use postedit_commands::score::{ScoreOptions, corpus_scores, score_share};
use postedit_core::Segment;
use postedit_metrics::Sum;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::PyCall;
use crate::columns::{self, numbers, texts};
use crate::tasks::{self, exception};

/// Up to this many bytes, a sentence is scored in less time than it takes to hand over the GIL.
const BRIEF_BYTES: usize = 2000;

/// Runs `work` on the batch's segments with what was loaded. A missing MT is an empty one.
fn apply<L: Send + 'static>(
    py: Python,
    loaded: &Arc<Mutex<L>>,
    batch: PyBackedBytes,
    work: fn(&mut L, &[Segment]) -> Result<Vec<u8>, Failure>,
) -> PyResult<Vec<u8>> {
    let loaded = loaded.clone();
    tasks::run(py, move || {
        let mut segments = columns::segments(&batch)?;
        segments
            .iter_mut()
            .for_each(|it| _ = it.mt.get_or_insert_default());
        work(
            &mut loaded.lock().unwrap_or_else(PoisonError::into_inner),
            &segments,
        )
    })
}

#[pyclass(frozen, module = "postedit._native")]
pub(crate) struct Checker(Arc<Mutex<Checkers>>);

#[pymethods]
impl Checker {
    #[new]
    fn new(py: Python, call: PyCall) -> PyResult<Self> {
        Ok(Self(Arc::new(
            tasks::run(py, || Call::from(call).checkers())?.into(),
        )))
    }

    fn apply(&self, py: Python, batch: PyBackedBytes) -> PyResult<Vec<u8>> {
        apply(py, &self.0, batch, |checkers, segments| {
            let rows = checkers.check_each(segments)?;
            let points = |it: &Verdict| it.findings.iter().fold(0.0, |sum, it| sum + it.points);
            let ids =
                |it: &Verdict| Vec::from_iter(it.findings.iter().map(|it| it.check.id())).join(",");
            let messages =
                |it: &Verdict| Vec::from_iter(it.findings.iter().map(|it| &*it.message)).join("; ");
            columns::file([
                ("check_score", numbers(&rows, |it| Some(it.score))),
                ("check_points", numbers(&rows, |it| Some(points(it)))),
                ("check_words", numbers(&rows, |it| Some(it.words as f64))),
                ("check_triage", texts(&rows, |it| it.triage.id().into())),
                ("check_ids", texts(&rows, ids)),
                ("check_findings", texts(&rows, messages)),
            ])
        })
    }

    /// What was not checked so far, and why.
    fn notes(&self, py: Python) -> Vec<String> {
        py.detach(|| {
            let checkers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            checkers
                .rules
                .notes
                .iter()
                .map(|note| note.worded(postedit_wording::PYTHON.wording))
                .collect()
        })
    }
}

#[pyclass(frozen, module = "postedit._native")]
pub(crate) struct Estimator(Arc<Mutex<Forecaster>>);

#[pymethods]
impl Estimator {
    #[new]
    fn new(py: Python, call: PyCall) -> PyResult<Self> {
        Ok(Self(Arc::new(
            tasks::run(py, || Call::from(call).forecaster())?.into(),
        )))
    }

    fn apply(&self, py: Python, batch: PyBackedBytes) -> PyResult<Vec<u8>> {
        apply(py, &self.0, batch, |forecaster, segments| {
            let rows = forecaster.estimate(segments, None)?.segments;
            let column =
                |of: fn(&Estimate) -> Option<f64>| numbers(&rows, |it| of(it.estimate.as_ref()?));
            columns::file([
                ("estimated_hter", column(|it| Some(it.hter))),
                ("estimated_hter_low", column(|it| Some(it.low))),
                ("estimated_hter_high", column(|it| Some(it.high))),
                ("estimated_seconds", column(|it| Some(it.seconds?.estimate))),
                ("estimated_seconds_low", column(|it| Some(it.seconds?.low))),
                (
                    "estimated_seconds_high",
                    column(|it| Some(it.seconds?.high)),
                ),
            ])
        })
    }
}

#[pyclass(frozen, module = "postedit._native")]
pub(crate) struct Scorer {
    options: ScoreOptions,
    buffers: Mutex<postedit_metrics::Scorer>,
}

#[pymethods]
impl Scorer {
    #[new]
    fn new(call: PyCall) -> PyResult<Self> {
        Ok(Self {
            options: Call::from(call).score_options().map_err(exception)?,
            buffers: Mutex::default(),
        })
    }

    /// The first metric's score of one sentence.
    fn sentence(&self, py: Python, hypothesis: &str, reference: &str) -> PyResult<Option<f64>> {
        let score = || {
            let metric = &self.options.metrics(reference)[0];
            let mut statistics = vec![0.0; metric.width()];
            let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
            let measured = buffers.measure(metric, &[hypothesis], &[reference], &mut statistics);
            measured.map(|()| metric.segment_score(&statistics))
        };
        let scored = match hypothesis.len() + reference.len() {
            ..=BRIEF_BYTES => score(),
            _ => py.detach(score),
        };
        scored.map_err(|it| exception(FailureKind::Input.with(it.cause.to_string())))
    }

    /// Each row's scores, and the batch's summed statistics.
    fn apply(&self, py: Python, batch: PyBackedBytes) -> PyResult<(Vec<u8>, Vec<i128>)> {
        let metrics = self.options.metrics("");
        tasks::run(py, move || {
            let share = score_share(&metrics, &columns::segments(&batch)?)?;
            let scores = metrics.iter().zip(&share.scores);
            let file =
                columns::file(scores.map(|(metric, it)| (metric.name(), numbers(it, |it| *it))))?;
            Ok((file, share.sums.iter().map(|it| it.0).collect()))
        })
    }

    /// The scores of a corpus with these summed statistics, as JSON.
    fn corpus(&self, sums: Vec<i128>) -> String {
        let sums = Vec::from_iter(sums.into_iter().map(Sum));
        serde_json::Value::Object(corpus_scores(&self.options.metrics(""), &sums)).to_string()
    }
}

//! Plans a study, from a pilot's files or from public studies.

use std::path::PathBuf;

use postedit_analysis::Options;
use postedit_analysis::plan::{self, Evidence, Pilot, Plan};
use postedit_core::ConditionId;
use postedit_files::{FileError, Inputs, Reading, output};

use crate::analyze::{AnalyzeError, read_timed_work};

/// What to plan.
pub struct Request {
    /// The question, and what is known of the study.
    pub design: plan::Request,
    /// Timed work to take the variation from, in place of the design's own evidence.
    pub pilot: Inputs,
    /// The pilot's conditions that are meant, though they look like mistakes.
    pub conditions: Vec<ConditionId>,
    /// An SVG file for the plot.
    pub plot: Option<PathBuf>,
}

/// Simulates the design that is given, or finds the cheapest that reaches the goal.
pub fn plan(mut request: Request) -> Result<(Plan, Reading), AnalyzeError> {
    let mut reading = Reading::default();
    if !request.pilot.items.is_empty() {
        let segments;
        (segments, _, reading) = read_timed_work(&request.pilot)?;
        // Money is spent on a plan, so it is not made from part of the pilot.
        if !reading.failures.is_empty() {
            return Err(FileError::NothingRead(reading.failures).into());
        }
        let options = Options {
            scratch: request.pilot.options.scratch,
            declared_conditions: request.conditions,
            ..Options::default()
        };
        request.design.evidence = Evidence::Pilot(Pilot::fit(&segments, &options)?);
    }
    let plan = plan::plan(&request.design)?;
    if let Some(path) = &request.plot {
        output::spare_inputs(path, &reading)?;
        let svg = postedit_report::plan_chart(&plan).svg();
        output::replace(path, |out| writeln!(out, "{svg}"))?;
    }
    Ok((plan, reading))
}

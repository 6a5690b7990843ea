//! From a pilot's files to its variation, and from a plan to its plot.

use std::path::Path;

use postedit_analysis::Options;
use postedit_analysis::plan::{Pilot, Plan};
use postedit_files::{FileError, Input, InputOptions, Reading, output};

use crate::analyze;

/// Reads a study as `analyze` does, and finds how its times vary.
pub fn pilot(
    inputs: &[Input],
    input: &InputOptions,
    options: &Options,
) -> Result<(Pilot, Reading), crate::AnalyzeError> {
    let (segments, _, reading) = analyze::read_timed_work(inputs, input)?;
    // Money is spent on a plan, so it is not made from part of the pilot.
    match reading.failures.is_empty() {
        true => Ok((Pilot::fit(&segments, options)?, reading)),
        false => Err(FileError::NothingRead(reading.failures).into()),
    }
}

/// Writes a plan's plot as SVG.
pub fn save_plan_plot(plan: &Plan, path: &Path, reading: &Reading) -> Result<(), FileError> {
    output::spare_inputs(path, reading)?;
    let svg = postedit_report::plan_chart(plan).svg();
    output::replace(path, |out| writeln!(out, "{svg}"))
}

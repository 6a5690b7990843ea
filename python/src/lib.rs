//! `postedit._native`: the commands, and their work on batches of rows, for the Python package.

mod analysis;
mod batches;
mod call;
mod columns;
mod tasks;

use std::ffi::OsString;

use postedit::call::Call;
use postedit_formats::TableFormat;
use pyo3::prelude::*;

use crate::call::PyCall;

/// Runs a command as the terminal does, and gives its exit status.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| postedit::main(words))
}

/// Gives what a command prints.
#[pyfunction]
fn run(py: Python, call: PyCall) -> PyResult<(Vec<u8>, Option<PyErr>)> {
    call.run(py, Call::run)
}

/// A sample's sizes as JSON, and its rows as an Arrow file.
type Drawn = (String, Vec<u8>);

#[pyfunction]
fn sample(py: Python, call: PyCall) -> PyResult<(Drawn, Option<PyErr>)> {
    call.run(py, |call| {
        let (((sample, rows), failure), mut file) = (call.sample()?, Vec::new());
        rows.table().write(TableFormat::Arrow, &mut file)?;
        Ok(((serde_json::json!(sample).to_string(), file), failure))
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::analysis::{Analysis, analyze};
    #[pymodule_export]
    use super::batches::{Checker, Estimator, Scorer};
    #[pymodule_export]
    use super::{main, run, sample};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

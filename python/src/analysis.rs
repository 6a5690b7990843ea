//! An analysed study, whose report and tables are made only when they are asked for.

use std::path::PathBuf;
use std::sync::Arc;

use postedit::call::{self, Call, Failure};
use postedit_commands::analyze::Analysis as Analysed;
use postedit_formats::TableFormat;
use pyo3::prelude::*;

use crate::call::PyCall;
use crate::tasks;

#[pyclass(frozen, module = "postedit._native")]
pub(crate) struct Analysis(Arc<Analysed>);

#[pyfunction]
pub(crate) fn analyze(py: Python, call: PyCall) -> PyResult<(Analysis, Option<PyErr>)> {
    let (analysed, error) = call.run(py, Call::analysis)?;
    Ok((Analysis(Arc::new(analysed)), error))
}

impl Analysis {
    fn written(
        &self,
        py: Python,
        write: impl FnOnce(&Analysed, &mut Vec<u8>) -> Result<(), Failure> + Send + 'static,
    ) -> PyResult<Vec<u8>> {
        let (analysed, mut bytes) = (self.0.clone(), Vec::new());
        tasks::run(py, move || write(&analysed, &mut bytes).map(|()| bytes))
    }
}

#[pymethods]
impl Analysis {
    fn json(&self, py: Python) -> PyResult<Vec<u8>> {
        self.written(py, |it, out| {
            Ok(serde_json::to_writer_pretty(out, &it.to_json()).map_err(std::io::Error::from)?)
        })
    }

    fn html(&self, py: Python) -> PyResult<Vec<u8>> {
        self.written(py, |it, out| Ok(it.write_html(out)?))
    }

    fn summary(&self) -> String {
        call::first_page(&self.0)
    }

    fn tables(&self) -> Vec<&'static str> {
        Analysed::tables().collect()
    }

    /// As an Arrow file, which is empty if there is no such table.
    fn table(&self, py: Python, name: String) -> PyResult<Vec<u8>> {
        self.written(py, move |it, out| {
            let table = it.table(&name);
            Ok(table.map_or(Ok(()), |it| it.write(TableFormat::Arrow, out))?)
        })
    }

    fn save(&self, py: Python, folder: PathBuf) -> PyResult<PathBuf> {
        let analysed = self.0.clone();
        tasks::run(py, move || Ok(analysed.save(&folder)?.0))
    }
}

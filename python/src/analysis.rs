//! An analysed study, whose report and tables are made only when they are asked for.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use postedit::call::{self, Analysed, Failure};
use postedit_formats::TableFormat;
use pyo3::prelude::*;

use crate::tasks::{self, Messages};

#[pyclass(frozen, module = "postedit._native")]
pub(crate) struct Analysis(Arc<Analysed>);

#[pyfunction]
pub(crate) fn analyze(
    py: Python,
    words: Vec<OsString>,
    shown: Vec<OsString>,
) -> PyResult<(Analysis, Messages)> {
    tasks::run(py, move || {
        Ok(Analysis(Arc::new(call::analyse(words, &shown)?)))
    })
}

impl Analysis {
    fn written(
        &self,
        py: Python,
        write: impl FnOnce(&Analysed, &mut Vec<u8>) -> Result<(), Failure> + Send + 'static,
    ) -> PyResult<Vec<u8>> {
        let (analysed, mut bytes) = (self.0.clone(), Vec::new());
        Ok(tasks::run(py, move || write(&analysed, &mut bytes).map(|()| bytes))?.0)
    }
}

#[pymethods]
impl Analysis {
    fn json(&self, py: Python) -> PyResult<Vec<u8>> {
        self.written(py, |it, out| Ok(it.write_json(out)?))
    }

    fn html(&self, py: Python) -> PyResult<Vec<u8>> {
        self.written(py, |it, out| Ok(it.write_html(out)?))
    }

    fn summary(&self) -> String {
        self.0.summary()
    }

    fn tables(&self) -> Vec<&'static str> {
        postedit_commands::Analysis::tables().collect()
    }

    /// As an Arrow file, which is empty if there is no such table.
    fn table(&self, py: Python, name: String) -> PyResult<Vec<u8>> {
        self.written(py, move |it, out| {
            let table = it.analysis.table(&name);
            Ok(table.map_or(Ok(()), |it| it.write(TableFormat::Arrow, out))?)
        })
    }

    fn save(&self, py: Python, folder: PathBuf) -> PyResult<PathBuf> {
        let analysed = self.0.clone();
        Ok(tasks::run(py, move || Ok(analysed.save(&folder)?.0))?.0)
    }
}

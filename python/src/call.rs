//! A call as Python makes it: a command's name, its arguments, and its keywords.

use std::ffi::OsString;

use postedit::call::{Call, Partial, Value};
use postedit_files::Input;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::tasks;

#[derive(FromPyObject)]
enum PyValue {
    Bool(bool),
    Text(OsString),
    /// A name, and the bytes of a table or a text.
    Bytes(String, PyBackedBytes),
}

#[derive(FromPyObject)]
pub(crate) struct PyCall(String, Vec<PyValue>, Vec<(String, PyValue)>);

impl From<PyValue> for Value {
    fn from(value: PyValue) -> Self {
        match value {
            PyValue::Bool(flag) => Self::Bool(flag),
            PyValue::Text(text) => Self::Text(text),
            PyValue::Bytes(name, bytes) => Self::Input(Input::bytes(name, &bytes[..])),
        }
    }
}

impl From<PyCall> for Call {
    fn from(PyCall(command, arguments, keywords): PyCall) -> Self {
        Self {
            command,
            arguments: arguments.into_iter().map(Value::from).collect(),
            keywords: keywords
                .into_iter()
                .map(|(name, value)| (name, value.into()))
                .collect(),
        }
    }
}

impl PyCall {
    /// Gives the result, and the exception that Python is to raise with it, if any.
    pub(crate) fn run<T: Send + 'static>(
        self,
        py: Python,
        work: fn(Call) -> Partial<T>,
    ) -> PyResult<(T, Option<PyErr>)> {
        let call = self.into();
        let (result, failure) = tasks::run(py, move || work(call))?;
        Ok((result, failure.map(tasks::exception)))
    }
}

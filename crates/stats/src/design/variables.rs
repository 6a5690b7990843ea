//! Evaluates the variables of a formula on the rows that have a value for all of them.

use std::cmp::Ordering;

use nalgebra::DVector;

use crate::formula::{Function, Variable};
use crate::frame::Column;
use crate::{FitError, Formula, Frame};

/// Sums of squares of anything larger could overflow.
const MAX_MAGNITUDE: f64 = 1e100;

/// The formula's variables, in its order, without missing values.
pub(super) struct Table {
    pub names: Vec<String>,
    pub values: Vec<Values>,
    pub rows: usize,
    pub dropped_rows: usize,
}

pub(super) enum Values {
    Numeric(DVector<f64>),
    Factor(Levels),
}

/// Each row's level, where every level occurs.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    pub codes: Vec<usize>,
    pub labels: Vec<String>,
}

pub(super) fn evaluate(formula: &Formula, frame: &Frame) -> Result<Table, FitError> {
    let find = |variable: &Variable| {
        let missing = || FitError::MissingColumn {
            wanted: variable.column.clone(),
            found: frame.names().collect::<Vec<_>>().join(", "),
        };
        frame.column(&variable.column).ok_or_else(missing)
    };
    let variables = &formula.variables;
    let columns = variables.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let rows = columns[Formula::RESPONSE].len();
    if let Some(odd) = columns.iter().position(|column| column.len() != rows) {
        return Err(FitError::UnequalColumns {
            column: variables[odd].column.clone(),
            rows: columns[odd].len(),
            expected: rows,
        });
    }
    let complete: Vec<usize> = (0..rows)
        .filter(|&row| columns.iter().all(|column| column.is_present(row)))
        .collect();
    if complete.is_empty() {
        return Err(FitError::NoCompleteRows { rows });
    }
    let values = (variables.iter().zip(columns))
        .map(|(variable, column)| Values::new(variable, column, &complete))
        .collect::<Result<_, _>>()?;
    Ok(Table {
        names: variables.iter().map(Variable::to_string).collect(),
        values,
        rows: complete.len(),
        dropped_rows: rows - complete.len(),
    })
}

impl Values {
    fn new(variable: &Variable, column: &Column, rows: &[usize]) -> Result<Self, FitError> {
        match column {
            Column::Factor(factor) if variable.functions.is_empty() => {
                let codes: Vec<usize> = rows.iter().flat_map(|&row| factor.codes()[row]).collect();
                let label = |&code: &usize| factor.levels()[code].clone();
                Ok(Self::Factor(Levels::of(&codes, Ord::cmp, label)))
            }
            Column::Factor(_) => Err(FitError::NotNumeric {
                variable: variable.to_string(),
            }),
            Column::Numeric(values) => {
                let mut values: Vec<f64> = values.iter().map(|v| v.unwrap_or(f64::NAN)).collect();
                for &function in &variable.functions {
                    apply(function, &mut values);
                }
                let is_usable = |row: usize| values[row].abs() <= MAX_MAGNITUDE;
                if let Some(row) = rows.iter().find(|&&row| !is_usable(row)) {
                    return Err(FitError::NotFinite {
                        variable: variable.to_string(),
                        row: row + 1,
                    });
                }
                let kept = rows.iter().map(|&row| values[row]);
                Ok(Self::Numeric(DVector::from_iterator(rows.len(), kept)))
            }
        }
    }

    /// The values as labels, which is what numbers are after a `|`.
    pub fn to_levels(&self) -> Levels {
        match self {
            Self::Factor(levels) => levels.clone(),
            Self::Numeric(values) => {
                // Adding zero turns -0 into 0, which `total_cmp` would keep apart.
                let values = values.add_scalar(0.0);
                Levels::of(values.as_slice(), f64::total_cmp, f64::to_string)
            }
        }
    }
}

/// As in R, `scale` sees the whole column, including rows that are dropped afterwards.
fn apply(function: Function, values: &mut [f64]) {
    match function {
        Function::Log => values.iter_mut().for_each(|value| *value = value.ln()),
        Function::Scale => {
            let finite = || values.iter().filter(|value| value.is_finite());
            let count = finite().count() as f64;
            let mean = finite().sum::<f64>() / count;
            let squares: f64 = finite().map(|value| (value - mean).powi(2)).sum();
            let sd = (squares / (count - 1.0)).sqrt();
            values.iter_mut().for_each(|v| *v = (*v - mean) / sd);
        }
    }
}

impl Levels {
    /// One level for each distinct key, in the keys' order.
    fn of<Key: Copy>(
        keys: &[Key],
        order: impl Fn(&Key, &Key) -> Ordering,
        label: impl Fn(&Key) -> String,
    ) -> Self {
        let mut distinct = keys.to_vec();
        distinct.sort_unstable_by(&order);
        distinct.dedup_by(|a, b| order(a, b).is_eq());
        let code = |key| distinct.partition_point(|other| order(other, key).is_lt());
        Self {
            codes: keys.iter().map(code).collect(),
            labels: distinct.iter().map(label).collect(),
        }
    }

    /// The combinations of two factors that occur.
    pub(super) fn combine(self, other: Self) -> Self {
        let pairs: Vec<(usize, usize)> = self.codes.into_iter().zip(other.codes).collect();
        Self::of(&pairs, Ord::cmp, |&(left, right)| {
            format!("{}:{}", self.labels[left], other.labels[right])
        })
    }
}

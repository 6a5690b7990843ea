//! Turns terms into numeric columns, with R's treatment coding and column names.

use nalgebra::DVector;

use super::variables::{Table, Values};
use crate::FitError;
use crate::formula::{Term, Terms};

const MAX_COLUMNS: usize = 1000;
/// 400 MB of numbers.
const MAX_CELLS: usize = 50_000_000;

/// Named columns, which may depend on each other.
#[derive(Default)]
pub(crate) struct ModelMatrix {
    pub names: Vec<String>,
    pub columns: Vec<DVector<f64>>,
}

impl ModelMatrix {
    pub(super) fn new(terms: &Terms, table: &Table) -> Result<Self, FitError> {
        let mut matrix = Self::default();
        if terms.has_intercept() {
            matrix.push("(Intercept)".into(), DVector::repeat(table.rows, 1.0));
        }
        // Without an intercept, the first factor takes its place by keeping all its levels.
        let mut spans_intercept = terms.has_intercept();
        let ordered = terms.by_degree();
        for (position, term) in ordered.iter().enumerate() {
            let mut product = Self::default();
            for &variable in *term {
                let name = &table.names[variable];
                let coded = match &table.values[variable] {
                    Values::Numeric(values) => Self {
                        names: vec![name.clone()],
                        columns: vec![values.clone()],
                    },
                    Values::Factor(levels) => {
                        let has_reference =
                            spans_intercept && has_margin(term, variable, &ordered[..position]);
                        spans_intercept = true;
                        Self::indicators(name, levels, has_reference)?
                    }
                };
                product = product.interact(coded)?;
            }
            matrix.names.extend(product.names);
            matrix.columns.extend(product.columns);
            check_size(matrix.columns.len(), table.rows)?;
        }
        Ok(matrix)
    }

    fn indicators(
        name: &str,
        levels: &super::Levels,
        has_reference: bool,
    ) -> Result<Self, FitError> {
        if levels.labels.len() < 2 {
            let variable = name.to_owned();
            return Err(FitError::OneLevel { variable });
        }
        let rows = levels.codes.len();
        check_size(levels.labels.len(), rows)?;
        let mut matrix = Self::default();
        for level in usize::from(has_reference)..levels.labels.len() {
            let is_level = levels.codes.iter().map(|&code| f64::from(code == level));
            let name = format!("{name}{}", levels.labels[level]);
            matrix.push(name, DVector::from_iterator(rows, is_level));
        }
        Ok(matrix)
    }

    /// All products of a column from each side. The left side varies fastest.
    fn interact(self, other: Self) -> Result<Self, FitError> {
        let Some(first) = self.columns.first() else {
            return Ok(other);
        };
        check_size(self.columns.len() * other.columns.len(), first.len())?;
        let mut product = Self::default();
        for (right_name, right) in other.names.iter().zip(&other.columns) {
            for (left_name, left) in self.names.iter().zip(&self.columns) {
                let name = format!("{left_name}:{right_name}");
                product.push(name, left.component_mul(right));
            }
        }
        Ok(product)
    }

    fn push(&mut self, name: String, column: DVector<f64>) {
        self.names.push(name);
        self.columns.push(column);
    }
}

/// Whether the model already covers `term` without `factor`, so that the factor needs columns
/// only for its differences from the reference level.
fn has_margin(term: &Term, factor: usize, earlier: &[&Term]) -> bool {
    let covers = |other: &&Term| term.iter().all(|v| *v == factor || other.contains(v));
    term.len() == 1 || earlier.iter().any(covers)
}

fn check_size(columns: usize, rows: usize) -> Result<(), FitError> {
    FitError::check_size("columns", columns, MAX_COLUMNS.min(MAX_CELLS / rows))
}

//! Restates a design in the columns that the solver works with: well scaled, and sparse.
//!
//! The likelihood stays the same, and the results are carried back by the recorded weights.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::FitError;
use crate::design::{Basis, Design};

/// A fixed column with less that is new gives up its zeros to be made orthogonal to the others.
const MIN_SPARSE_NOVELTY: f64 = 0.05;
/// A residual smaller than this share of the response is rounding error.
const MIN_RESIDUAL_SHARE: f64 = 1e-13;
const MAX_PARAMETERS: usize = 300;

/// The working columns: the fixed ones, the response, then each grouping level by level.
pub(super) struct Model<'a> {
    pub rows: usize,
    pub fixed: Fixed,
    pub groups: Vec<Group<'a>>,
    pub terms: Vec<Term>,
}

/// The fixed columns and the response.
pub(super) struct Fixed {
    /// The positions of the design's columns that are not redundant.
    pub kept: Vec<usize>,
    /// The working columns, followed by the least-squares residual over its root mean square.
    columns: Vec<DVector<f64>>,
    /// Triangular: the working columns are the kept ones times this.
    pub weights: DMatrix<f64>,
    /// The least-squares coefficients that were taken out of the response.
    pub least_squares: DVector<f64>,
    /// What the response was then divided by.
    pub response_scale: f64,
}

/// The columns that all the random terms of one grouping share.
pub(super) struct Group<'a> {
    pub codes: &'a [usize],
    pub levels: usize,
    /// Columns per level.
    pub width: usize,
    first_column: usize,
    /// Each row's values in the columns of its level: one column of this matrix per row.
    values: DMatrix<f64>,
}

/// A random term. Its parameters are the covariance of the effects of its orthogonal [`Basis`].
pub(super) struct Term {
    pub group: usize,
    /// From those effects to the effects of the group's columns.
    pub loadings: DMatrix<f64>,
    /// From those effects to the effects of the design's columns.
    pub weights: DMatrix<f64>,
    /// Its share of the parameter vector.
    pub parameters: Range<usize>,
}

impl<'a> Model<'a> {
    pub fn new(design: &'a Design) -> Result<Self, FitError> {
        check_random_terms(design)?;
        let mut model = Self {
            rows: design.rows(),
            fixed: Fixed::new(design)?,
            groups: Vec::new(),
            terms: Vec::new(),
        };
        let mut vectors = vec![Vec::new(); design.groupings.len()];
        let mut spans = Vec::new();
        for random in &design.random {
            let basis = Basis::of(&random.effects.columns);
            let (first, rank) = (model.parameters(), basis.kept.len());
            spans.push(vectors[random.grouping].len());
            vectors[random.grouping].extend(basis.vectors);
            model.terms.push(Term {
                group: random.grouping,
                loadings: DMatrix::zeros(0, 0),
                weights: basis.weights,
                parameters: first..first + triangle(rank),
            });
        }
        for (group, (grouping, vectors)) in design.groupings.iter().zip(vectors).enumerate() {
            let (values, loadings) = sparse_form(&vectors, model.rows);
            for (term, &first) in model.terms.iter_mut().zip(&spans) {
                if term.group == group {
                    term.loadings = loadings.columns(first, term.rank()).into_owned();
                }
            }
            model.groups.push(Group {
                codes: &grouping.levels.codes,
                levels: grouping.levels.labels.len(),
                width: values.nrows(),
                first_column: model.columns(),
                values,
            });
        }
        Ok(model)
    }

    /// The number of fixed columns and the response, which are never eliminated.
    pub fn shared_columns(&self) -> usize {
        self.fixed.columns.len()
    }

    pub fn columns(&self) -> usize {
        let random = self.groups.iter().map(|group| group.levels * group.width);
        self.shared_columns() + random.sum::<usize>()
    }

    pub fn parameters(&self) -> usize {
        self.terms.last().map_or(0, |term| term.parameters.end)
    }

    /// The columns in which `row` is not zero, with its values there.
    pub fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let shared = self.fixed.columns.iter().map(move |column| column[row]);
        let random = self.groups.iter().flat_map(move |group| {
            let values = &group.values.as_slice()[row * group.width..];
            group.columns(group.codes[row]).zip(values.iter().copied())
        });
        (shared.enumerate().chain(random)).filter(|&(_, value)| value != 0.0)
    }
}

impl Fixed {
    fn new(design: &Design) -> Result<Self, FitError> {
        let basis = Basis::of(&design.fixed.columns);
        let (rows, rank) = (design.rows(), basis.kept.len());
        if rows <= rank {
            let columns = design.fixed.columns.len();
            return Err(FitError::TooFewRows { rows, columns });
        }
        let (coefficients, residual) = basis.regress(&design.response);
        if residual.norm() <= MIN_RESIDUAL_SHARE * design.response.norm() {
            return Err(FitError::NoResidualVariance);
        }
        let root_mean_square = |column: &DVector<f64>| column.norm() / (rows as f64).sqrt();
        let mut weights = basis.weights.select_rows(&basis.kept);
        let mut columns = basis.vectors;
        for (position, &original) in basis.kept.iter().enumerate() {
            if basis.novelty[position] >= MIN_SPARSE_NOVELTY {
                let column = &design.fixed.columns[original];
                let weight = 1.0 / root_mean_square(column);
                columns[position] = column * weight;
                weights.column_mut(position).fill(0.0);
                weights[(position, position)] = weight;
            }
        }
        let response_scale = root_mean_square(&residual);
        columns.push(residual / response_scale);
        Ok(Self {
            least_squares: coefficients.select_rows(&basis.kept),
            kept: basis.kept,
            columns,
            weights,
            response_scale,
        })
    }
}

impl Group<'_> {
    pub fn columns(&self, level: usize) -> Range<usize> {
        let first = self.first_column + level * self.width;
        first..first + self.width
    }
}

impl Term {
    /// The number of independent effects per level.
    pub fn rank(&self) -> usize {
        self.weights.ncols()
    }
}

/// The number of variances and covariances of `size` effects.
pub(super) fn triangle(size: usize) -> usize {
    size * (size + 1) / 2
}

fn check_random_terms(design: &Design) -> Result<(), FitError> {
    let mut parameters = 0;
    for random in &design.random {
        let grouping = &design.groupings[random.grouping];
        let effects = grouping.levels.labels.len() * random.effects.columns.len();
        if effects >= design.rows() {
            return Err(FitError::TooManyRandomEffects {
                group: grouping.name.clone(),
                effects,
                rows: design.rows(),
            });
        }
        parameters += triangle(random.effects.columns.len());
    }
    FitError::check_size("variances and covariances", parameters, MAX_PARAMETERS)
}

/// Splits `vectors` into `values' * loadings`.
///
/// Columns made from a factor have as few distinct rows as the factor has levels. One indicator
/// for each then replaces them, so that a row touches one column of its level and not all.
fn sparse_form(vectors: &[DVector<f64>], rows: usize) -> (DMatrix<f64>, DMatrix<f64>) {
    let width = vectors.len();
    let mut examples: Vec<usize> = Vec::new();
    let mut values = DMatrix::zeros(width, rows);
    for row in 0..rows {
        let is_alike = |&example: &usize| vectors.iter().all(|v| v[example] == v[row]);
        let pattern = examples.iter().position(is_alike).unwrap_or_else(|| {
            examples.push(row);
            examples.len() - 1
        });
        if pattern == width {
            let values = DMatrix::from_fn(width, rows, |column, row| vectors[column][row]);
            return (values, DMatrix::identity(width, width));
        }
        values[(pattern, row)] = 1.0;
    }
    let loadings = DMatrix::from_fn(examples.len(), width, |pattern, column| {
        vectors[column][examples[pattern]]
    });
    (values.resize_vertically(examples.len(), 0.0), loadings)
}

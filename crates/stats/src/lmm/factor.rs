//! Passes over the tree of fronts: up to factor it, and down for derivatives and solutions.

use nalgebra::{DMatrix, DVector};

use super::dense::Block;
use super::fronts::{Pivot, Siblings, Tree};
use super::pivot::{Stored, differentiate, eliminate, specialised};

/// The cross-products with all random effects integrated out, for one set of covariances.
pub(super) struct Factorisation<'a> {
    pub tree: &'a Tree,
    covariances: Covariances,
    storage: Vec<f64>,
}

/// Each group's covariance, repeated along a diagonal as far as the largest pivot needs.
#[derive(Default)]
struct Covariances {
    repeated: Vec<DMatrix<f64>>,
    level_widths: Vec<usize>,
}

impl Covariances {
    fn new(covariances: &[DMatrix<f64>], max_pivot: usize) -> Self {
        let repeat = |covariance: &DMatrix<f64>| {
            let copies = max_pivot / covariance.nrows().max(1);
            DMatrix::identity(copies, copies).kronecker(covariance)
        };
        Self {
            repeated: covariances.iter().map(repeat).collect(),
            level_widths: covariances.iter().map(DMatrix::nrows).collect(),
        }
    }

    #[inline(always)]
    fn of(&self, pivot: Pivot) -> Block<'_> {
        let matrix = &self.repeated[pivot.group];
        Block::new(matrix.as_slice(), pivot.size, pivot.size, matrix.nrows())
    }
}

/// Memory for the fronts on the current path, and for one step's intermediate products.
pub(super) struct Workspace {
    stack: Vec<f64>,
    scratch: Vec<f64>,
}

impl Workspace {
    pub fn new(tree: &Tree) -> Self {
        Self {
            stack: vec![0.0; tree.stack],
            scratch: vec![0.0; (tree.max_width + 2 * tree.max_pivot) * tree.max_pivot],
        }
    }
}

impl<'a> Factorisation<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            covariances: Covariances::default(),
            storage: vec![0.0; tree.storage],
        }
    }

    /// Factors anew. With `V = I + ZΣZ'`, gives `ln |V|` and `[X y]' V⁻¹ [X y]`.
    pub fn update(
        &mut self,
        covariances: &[DMatrix<f64>],
        workspace: &mut Workspace,
    ) -> (f64, DMatrix<f64>) {
        let tree = self.tree;
        self.covariances = Covariances::new(covariances, tree.max_pivot);
        let mut shared = tree.shared.clone();
        let width = shared.nrows();
        let Workspace { stack, scratch } = workspace;
        let log_determinant =
            self.eliminate_all(&tree.roots, shared.as_mut_slice(), width, stack, scratch);
        shared.fill_lower_triangle_with_upper_triangle();
        (log_determinant, shared)
    }

    fn eliminate_all(
        &mut self,
        siblings: &Siblings,
        parent: &mut [f64],
        parent_width: usize,
        stack: &mut [f64],
        scratch: &mut [f64],
    ) -> f64 {
        let mut log_determinant = 0.0;
        for front in self.tree.fronts(siblings) {
            let width = front.width;
            let (matrix, stack) = stack.split_at_mut(width * width);
            let (boundary, own) = matrix.split_at_mut(front.boundary.len() * width);
            boundary.fill(0.0);
            own.copy_from_slice(front.panel);
            if !front.children.is_empty() {
                log_determinant +=
                    self.eliminate_all(&front.children, matrix, width, stack, scratch);
            }
            for &pivot in front.pivots.iter().rev() {
                log_determinant += specialised(
                    pivot,
                    #[inline(always)]
                    |pivot| {
                        let covariance = self.covariances.of(pivot);
                        eliminate(pivot, covariance, matrix, width, &mut self.storage, scratch)
                    },
                );
            }
            front.for_upper_boundary(parent_width, |here, there| parent[there] += matrix[here]);
        }
        log_determinant
    }

    /// The derivative of `ln |V| + f([X y]' V⁻¹ [X y])` in each group's covariance, given that of
    /// `f`. It retraces the factorisation backwards, at about twice its cost.
    pub fn gradient(&self, outer: &DMatrix<f64>, workspace: &mut Workspace) -> Vec<DMatrix<f64>> {
        let widths = &self.covariances.level_widths;
        let mut sums: Vec<_> = widths.iter().map(|&w| DMatrix::zeros(w, w)).collect();
        let Workspace { stack, scratch } = workspace;
        let (roots, width) = (&self.tree.roots, outer.nrows());
        self.differentiate_all(roots, outer.as_slice(), width, stack, scratch, &mut sums);
        sums
    }

    fn differentiate_all(
        &self,
        siblings: &Siblings,
        parent: &[f64],
        parent_width: usize,
        stack: &mut [f64],
        scratch: &mut [f64],
        sums: &mut [DMatrix<f64>],
    ) {
        for front in self.tree.fronts(siblings) {
            let width = front.width;
            let (matrix, stack) = stack.split_at_mut(width * width);
            for (column, &there) in matrix.chunks_exact_mut(width).zip(front.boundary) {
                let source = &parent[there * parent_width..][..parent_width];
                for (value, &row) in column.iter_mut().zip(front.boundary) {
                    *value = source[row];
                }
            }
            for &pivot in front.pivots {
                let extend = pivot.end() < width || !front.children.is_empty();
                specialised(
                    pivot,
                    #[inline(always)]
                    |pivot| {
                        let (covariance, stored) = self.parts(pivot);
                        let explained = differentiate(
                            pivot, covariance, matrix, width, &stored, scratch, extend,
                        );
                        add_levels(&mut sums[pivot.group], pivot, stored.precision, explained);
                    },
                );
            }
            if !front.children.is_empty() {
                self.differentiate_all(&front.children, matrix, width, stack, scratch, sums);
            }
        }
    }

    /// `Z' V⁻¹ r` for the residual `r = [X y] * combination`, indexed by the model's columns.
    /// A level's predicted effects are its covariance times its scores.
    pub fn scores(&self, combination: &DVector<f64>, columns: usize) -> Vec<f64> {
        let mut scores = vec![0.0; columns];
        let mut path = combination.as_slice().to_vec();
        self.solve_all(&self.tree.roots, 0, &mut path, &mut scores);
        scores
    }

    /// `path[parent..]` holds the weight of each of the parent's columns in the final residual.
    fn solve_all(
        &self,
        siblings: &Siblings,
        parent: usize,
        path: &mut Vec<f64>,
        scores: &mut [f64],
    ) {
        let base = path.len();
        for front in self.tree.fronts(siblings) {
            for &there in front.boundary {
                path.push(path[parent + there]);
            }
            for &pivot in front.pivots {
                let (covariance, Stored { coupling, .. }) = self.parts(pivot);
                let own = front.columns(pivot);
                for (index, &column) in own.iter().enumerate() {
                    let weights = path[base..].iter().enumerate();
                    scores[column] = weights.map(|(row, w)| coupling.at(row, index) * w).sum();
                }
                path.extend((0..pivot.size).map(|row| {
                    let terms = own.iter().enumerate();
                    -terms.fold(0.0, |sum, (i, &c)| sum + covariance.at(row, i) * scores[c])
                }));
            }
            self.solve_all(&front.children, base, path, scores);
            path.truncate(base);
        }
    }

    /// A pivot's covariance, and what its elimination stored.
    #[inline(always)]
    pub fn parts(&self, pivot: Pivot) -> (Block<'_>, Stored<'_>) {
        (self.covariances.of(pivot), Stored::of(pivot, &self.storage))
    }
}

/// Adds each level's diagonal block of `precision - explained` to `sum`.
#[inline(always)]
fn add_levels(sum: &mut DMatrix<f64>, pivot: Pivot, precision: Block, explained: Block) {
    let width = sum.nrows();
    let mut first = 0;
    while first < pivot.size {
        for column in 0..width {
            for row in 0..width {
                let (i, j) = (first + row, first + column);
                sum[(row, column)] += precision.at(i, j) - explained.at(i, j);
            }
        }
        first += width;
    }
}

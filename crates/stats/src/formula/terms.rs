//! The algebra of model terms: what `+`, `-`, `:`, `*` and `/` do to lists of interactions.

/// An interaction of variables, as their sorted positions. A main effect has one.
pub(crate) type Term = Vec<usize>;

/// Distinct terms in the order written, and what was said about the intercept.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Terms {
    pub(super) list: Vec<Term>,
    pub(super) intercept: Option<bool>,
}

impl Terms {
    pub(super) fn of(term: Term) -> Self {
        Self {
            list: vec![term],
            intercept: None,
        }
    }

    pub(super) fn intercept(present: bool) -> Self {
        Self {
            list: Vec::new(),
            intercept: Some(present),
        }
    }

    /// There is an intercept unless the formula removes it.
    pub fn has_intercept(&self) -> bool {
        self.intercept.unwrap_or(true)
    }

    /// Main effects first, then pairs and so on: the order of a model's columns.
    pub fn by_degree(&self) -> Vec<&Term> {
        let mut terms: Vec<&Term> = self.list.iter().collect();
        terms.sort_by_key(|term| term.len());
        terms
    }

    /// `self + other`
    pub(super) fn plus(mut self, other: &Self) -> Self {
        for term in &other.list {
            self.insert(term.clone());
        }
        self.intercept = other.intercept.or(self.intercept);
        self
    }

    /// `self - other`
    pub(super) fn minus(mut self, other: &Self) -> Self {
        self.list.retain(|term| !other.list.contains(term));
        self.intercept = other.intercept.map(|present| !present).or(self.intercept);
        self
    }

    /// `self:other`
    pub(super) fn interact(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for left in &self.list {
            for right in &other.list {
                let mut term = [left.as_slice(), right].concat();
                term.sort_unstable();
                term.dedup();
                product.insert(term);
            }
        }
        product
    }

    /// `self * other`
    pub(super) fn cross(&self, other: &Self) -> Self {
        self.clone().plus(other).plus(&self.interact(other))
    }

    /// `self / other`
    pub(super) fn nest(&self, other: &Self) -> Self {
        let outer = Self::of(self.list.concat());
        self.clone().plus(&outer.interact(other))
    }

    /// The intercept and each term on their own, for `||`.
    pub(super) fn separated(&self) -> Vec<Self> {
        let intercept = self.has_intercept().then(|| Self::intercept(true));
        let slopes = self.by_degree().into_iter().map(|term| Self {
            list: vec![term.clone()],
            intercept: Some(false),
        });
        intercept.into_iter().chain(slopes).collect()
    }

    fn insert(&mut self, term: Term) {
        if !self.list.contains(&term) {
            self.list.push(term);
        }
    }
}

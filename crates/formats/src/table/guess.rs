//! Gives columns their roles, in any kind of table: the user's choices first, then the usual headers.

use postedit_core::{composed, names};

/// What a column can mean in one kind of table.
pub(crate) trait ColumnRole: Copy + PartialEq {
    /// Whether a header that stands twice is refused. If not, its first free column is taken.
    const REFUSES_TWINS: bool;

    /// Each role with its own name, and then with its other usual headers from the best to the worst.
    fn aliases() -> impl Iterator<Item = (Self, &'static str)>;

    /// A header without the remark at its end, as `Time (ms)` is `time`.
    fn stem(header: &str) -> Option<String>;

    /// Whether this role's header may end in such a remark.
    fn takes_remark(self) -> bool;

    fn own_name(self) -> &'static str {
        let name = Self::aliases().find_map(|(role, name)| (role == self).then_some(name));
        name.expect("every role has a header")
    }

    /// The role that a header has if it stands alone.
    fn of_header(header: &str) -> Option<Self> {
        let header = Header::new(header, Self::stem);
        Self::aliases().find_map(|(role, alias)| header.is(role, alias).then_some(role))
    }
}

/// Why the columns cannot be told.
pub(crate) enum Unclear<R> {
    /// No column has the name that the user gave.
    Missing(String),
    /// Two columns have this name.
    Twins(String),
    /// These two columns each claim the role.
    Rivals(R, [usize; 2]),
}

/// A table's header line, ready for comparing.
pub(crate) struct Headers<'a>(Vec<Header<'a>>);

struct Header<'a> {
    text: &'a str,
    key: String,
    stem: Option<String>,
}

impl<'a> Header<'a> {
    fn new(text: &'a str, stem: fn(&str) -> Option<String>) -> Self {
        Self {
            text: text.trim(),
            key: names::key(text),
            stem: stem(text).as_deref().map(names::key),
        }
    }

    fn is(&self, role: impl ColumnRole, alias: &str) -> bool {
        let is_alias = |key: &str| key.bytes().eq(alias.bytes().filter(|&byte| byte != b'_'));
        is_alias(&self.key) || role.takes_remark() && self.stem.as_deref().is_some_and(is_alias)
    }
}

impl<'a> Headers<'a> {
    /// `stem` is [`ColumnRole::stem`], where the columns have roles.
    pub fn new(cells: impl Iterator<Item = &'a str>, stem: fn(&str) -> Option<String>) -> Self {
        Self(cells.map(|cell| Header::new(cell, stem)).collect())
    }

    /// The columns that a name typed by the user means: those that are spelled closest to it.
    pub fn named(&self, name: &str, may_have_remark: bool) -> Vec<usize> {
        let (spelling, key) = (composed(name.trim()), names::key(name));
        let tests: [&dyn Fn(&Header) -> bool; 3] = [
            &|header| composed(header.text) == spelling,
            &|header| !key.is_empty() && header.key == key,
            &|header| may_have_remark && header.stem.as_ref() == Some(&key),
        ];
        let mut found = tests.into_iter().map(|test| self.columns(test));
        found
            .find(|columns| !columns.is_empty())
            .unwrap_or_default()
    }

    /// The column of each role that has one. An empty name in `chosen` says that a role has none.
    pub fn assign<R: ColumnRole>(
        &self,
        chosen: &[(R, String)],
    ) -> Result<Vec<(R, usize)>, Unclear<R>> {
        let mut roles: Vec<(R, usize)> = Vec::new();
        for (role, name) in chosen.iter().filter(|(_, name)| !name.is_empty()) {
            let columns = unless_twins(self.named(name, role.takes_remark()), name)?;
            let &column = columns.first().ok_or(Unclear::Missing(name.clone()))?;
            let is_rival = |taken: &&(R, usize)| taken.0 == *role && taken.1 != column;
            if let Some(&(_, other)) = roles.iter().find(is_rival) {
                return Err(Unclear::Rivals(*role, [other, column]));
            }
            roles.push((*role, column));
        }
        for (role, alias) in R::aliases() {
            if chosen.iter().all(|own| own.0 != role) && roles.iter().all(|own| own.0 != role) {
                let column = self.free_column(role, alias, &roles)?;
                roles.extend(column.map(|column| (role, column)));
            }
        }
        Ok(roles)
    }

    /// The column under one of a role's usual headers, unless it is taken.
    pub fn free_column<R: ColumnRole>(
        &self,
        role: R,
        alias: &str,
        taken: &[(R, usize)],
    ) -> Result<Option<usize>, Unclear<R>> {
        let columns = unless_twins(self.columns(|header| header.is(role, alias)), alias)?;
        let is_free = |column: &usize| taken.iter().all(|(_, other)| other != column);
        Ok(columns.into_iter().find(is_free))
    }

    fn columns(&self, test: impl Fn(&Header) -> bool) -> Vec<usize> {
        Vec::from_iter((0..self.0.len()).filter(|&column| test(&self.0[column])))
    }
}

fn unless_twins<R: ColumnRole>(columns: Vec<usize>, name: &str) -> Result<Vec<usize>, Unclear<R>> {
    match R::REFUSES_TWINS && columns.len() > 1 {
        true => Err(Unclear::Twins(name.into())),
        false => Ok(columns),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judgements::Column;
    use crate::table::Role;

    fn assign<R: ColumnRole>(line: &str, chosen: &[(R, String)]) -> Option<Vec<(R, usize)>> {
        Headers::new(line.split(','), R::stem).assign(chosen).ok()
    }

    #[test]
    fn a_users_name_means_the_closest_spelling() {
        let headers = Headers::new("Work (ms),WORK,work".split(','), Role::stem);
        assert_eq!(headers.named("work", true), [2]);
        assert_eq!(headers.named("Work", true), [1, 2]);
        let chosen = [(Role::Seconds, "work".into())];
        assert_eq!(
            assign("time,Work (ms)", &chosen),
            Some(vec![(Role::Seconds, 1)])
        );
    }

    #[test]
    fn twins_are_refused_only_where_the_kind_of_table_says_so() {
        assert_eq!(
            assign("src,Source,source", &[]),
            Some(vec![(Role::Source, 1)])
        );
        assert_eq!(assign::<Column>("Score,score (0-100)", &[]), None);
    }
}

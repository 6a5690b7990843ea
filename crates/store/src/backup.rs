//! Every row of one study or review, to be taken out and put back in any database.

use futures_util::TryStreamExt;
use postedit_core::remedy::{Change, Setting};
use postedit_core::{Explain, Message};
use serde_json::{Map, Value};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use crate::backend::{Access, storable};
use crate::{Store, StoreError};

/// What a backup is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Whole {
    /// A study, with its reviews.
    Study,
    /// A review that belongs to no study.
    Review,
}

/// One row, by the names of its columns.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredRow {
    /// Its table.
    pub table: String,
    /// Its values.
    pub cells: Map<String, Value>,
}

/// Why a backup was not put back. Nothing of it was.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum RestoreError {
    #[error("the database has {0} already")]
    Taken(String),
    #[error("a row of {0:?} is not as postedit writes it; make the backup again")]
    BadRow(String),
}

impl Explain for RestoreError {
    fn explain(&self) -> Message {
        let text = Message::new(self);
        match self {
            Self::Taken(_) => text.with(Setting::Db.fix(Change::Replace)),
            Self::BadRow(_) => text,
        }
    }
}

struct Table {
    name: &'static str,
    /// With `#` before a whole number and `~` before a fraction. The others are text.
    columns: &'static str,
    /// Its rows of the study `$1` or the review `$2`, in a fixed order.
    rows: &'static str,
}

macro_rules! of_people {
    ($order:literal) => {
        concat!(
            "participant IN (SELECT id FROM participants WHERE study = $1) ORDER BY participant, ",
            $order
        )
    };
}

macro_rules! of_reviews {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            "review IN (SELECT name FROM reviews WHERE study = $1 OR name = $2)",
            $after
        )
    };
}

/// A row comes after those that it refers to.
#[rustfmt::skip]
const TABLES: [Table; 9] = [
    Table { name: "studies", columns: "name #seed settings content #created_ms", rows: "name = $1" },
    Table { name: "participants", columns: "id study #number #track #seat schedule token status progress #epoch", rows: "study = $1 ORDER BY number" },
    Table { name: "sessions", columns: "participant id #epoch #started_ms #seen_ms #ended #next_seq #bytes", rows: of_people!("epoch") },
    Table { name: "batches", columns: "participant session #first_seq events", rows: of_people!("session, first_seq") },
    Table { name: "drafts", columns: "participant #assignment #segment text #finished #epoch ~t", rows: of_people!("assignment, segment") },
    Table { name: "reviews", columns: "name study settings #created_ms", rows: "study = $1 OR name = $2 ORDER BY created_ms, name" },
    Table { name: "review_texts", columns: "review #number participant text", rows: of_reviews!("", " ORDER BY review, number") },
    Table { name: "raters", columns: "id review #number name lang participant tasks token status", rows: of_reviews!("", " ORDER BY review, number") },
    Table { name: "judgements", columns: "rater #task #revision #first_text #second_text answer #given_ms", rows: of_reviews!("rater IN (SELECT id FROM raters WHERE ", ") ORDER BY rater, task, revision") },
];

impl Table {
    /// Each column's mark and its name.
    fn columns(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let columns = self.columns.split(' ');
        columns.map(|column| column.split_at(usize::from(column.starts_with(['#', '~']))))
    }

    fn names(&self) -> String {
        Vec::from_iter(self.columns().map(|(_, name)| name)).join(", ")
    }

    fn read(&self, row: &AnyRow) -> Result<StoredRow, sqlx::Error> {
        let mut cells = Map::new();
        for (mark, name) in self.columns() {
            let value = match mark {
                "#" => row.try_get::<i64, _>(name)?.into(),
                "~" => row.try_get::<f64, _>(name)?.into(),
                _ => row.try_get::<Option<String>, _>(name)?.into(),
            };
            cells.insert(name.into(), value);
        }
        let table = self.name.into();
        Ok(StoredRow { table, cells })
    }
}

impl Store {
    /// Hands over every row as it was at one moment, while people go on working.
    pub async fn dump<E: From<StoreError>>(
        &self,
        (whole, name): (Whole, &str),
        mut take: impl FnMut(StoredRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let snapshot = self.backend.begin(&self.readers, Access::Snapshot).await;
        let mut snapshot = snapshot.map_err(StoreError::from)?;
        let [study, review] =
            [Whole::Study, Whole::Review].map(|kind| (kind == whole).then_some(name));
        for table @ Table { name, rows, .. } in &TABLES {
            let query = format!("SELECT {} FROM {name} WHERE {rows}", table.names());
            let mut query = sqlx::query(AssertSqlSafe(query)).bind(study);
            // PostgreSQL refuses a spare value for a statement that it has prepared before.
            if rows.contains("$2") {
                query = query.bind(review);
            }
            let mut rows = query.fetch(&mut *snapshot);
            while let Some(row) = rows.try_next().await.map_err(StoreError::from)? {
                take(table.read(&row).map_err(StoreError::from)?)?;
            }
        }
        Ok(())
    }

    /// Puts back all the rows, or after any failure none.
    pub async fn restore<E: From<StoreError> + From<RestoreError>>(
        &self,
        rows: impl Iterator<Item = Result<StoredRow, E>>,
    ) -> Result<(), E> {
        // The rows are new, so other studies' work can go on meanwhile.
        let transaction = self.backend.begin(&self.writer, Access::Shared).await;
        let mut transaction = transaction.map_err(StoreError::from)?;
        for row in rows {
            let StoredRow { table, cells } = row?;
            let bad = || RestoreError::BadRow(table.clone());
            let table = TABLES
                .iter()
                .find(|each| each.name == table)
                .ok_or_else(bad)?;
            let places = (1..=table.columns().count()).map(|place| format!("${place}"));
            let places = Vec::from_iter(places).join(", ");
            let (name, columns) = (table.name, table.names());
            let insert = format!("INSERT INTO {name} ({columns}) VALUES ({places})");
            let mut insert = sqlx::query(AssertSqlSafe(insert));
            for (mark, name) in table.columns() {
                let value = cells.get(name).ok_or_else(bad)?;
                insert = match mark {
                    "#" => insert.bind(value.as_i64().ok_or_else(bad)?),
                    "~" => insert.bind(value.as_f64().ok_or_else(bad)?),
                    _ => insert.bind(value.as_str().map(storable)),
                };
            }
            match insert.execute(&mut *transaction).await {
                Err(sqlx::Error::Database(error)) if error.is_unique_violation() => {
                    let name = cells.get("name").unwrap_or(&Value::Null);
                    let what = match table.name {
                        "studies" => format!("a study named {name}"),
                        "reviews" => format!("a review named {name}"),
                        _ => "some of these links".into(),
                    };
                    return Err(RestoreError::Taken(what).into());
                }
                other => other.map_err(StoreError::from)?,
            };
        }
        Ok(transaction.commit().await.map_err(StoreError::from)?)
    }
}

//! Studies, which never change once they are made.

use crate::participants::insert;
use crate::queries::from_row;
use crate::{ParticipantRecord, Store, StoreError};

/// A stored study.
#[derive(Debug, Clone, PartialEq)]
pub struct StudyRecord {
    /// Its name.
    pub name: String,
    /// The seed of its schedules.
    pub seed: i64,
    /// Its settings.
    pub settings: String,
    /// Its texts.
    pub content: String,
    /// When it was made, in milliseconds since 1970.
    pub created_ms: i64,
}

from_row!(StudyRecord: name, seed, settings, content, created_ms);

impl Store {
    /// Stores a study with its participants, unless its name is taken.
    pub async fn add_study(
        &self,
        study: &StudyRecord,
        participants: &[ParticipantRecord],
    ) -> Result<bool, StoreError> {
        let mut transaction = self.begin().await?;
        let added =
            sqlx::query("INSERT INTO studies VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING")
                .bind(&study.name)
                .bind(study.seed)
                .bind(&study.settings)
                .bind(&study.content)
                .bind(study.created_ms)
                .execute(&mut *transaction)
                .await?;
        if added.rows_affected() == 0 {
            return Ok(false);
        }
        for participant in participants {
            insert(&mut transaction, participant).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// The study of this name.
    pub async fn study(&self, name: &str) -> Result<Option<StudyRecord>, StoreError> {
        let query = "SELECT * FROM studies WHERE name = $1";
        Ok(self.select(query, name).await?.pop())
    }

    /// The names of all studies, the newest first.
    pub async fn study_names(&self) -> Result<Vec<String>, StoreError> {
        let names = sqlx::query_scalar("SELECT name FROM studies ORDER BY created_ms DESC, name");
        Ok(names.fetch_all(&self.readers).await?)
    }
}

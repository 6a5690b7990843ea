//! Participants: their seats, links and progress, and their erasure.

use sqlx::any::{AnyTypeInfo, AnyValueRef};
use sqlx::{Any, AnyConnection, Decode, Type};
use strum::{AsRefStr, EnumString};

use crate::queries::from_row;
use crate::{Store, StoreError};

/// A stored participant.
#[derive(Debug, Clone, PartialEq)]
pub struct ParticipantRecord {
    /// The id in the database.
    pub id: String,
    /// The study's name.
    pub study: String,
    /// The number within the study, from 1.
    pub number: i64,
    /// Which of the study's languages.
    pub track: i64,
    /// Which seat in that language's design.
    pub seat: i64,
    /// The assignments.
    pub schedule: String,
    /// The secret in the link, unless the link has been revoked.
    pub token: Option<String>,
    /// Whether they still take part.
    pub status: Status,
    /// Consent, answers and the like.
    pub progress: String,
}

from_row!(ParticipantRecord: id, study, number, track, seat, schedule, token, status, progress);

/// Whether a participant or a rater still takes part.
#[derive(Debug, Clone, Copy, PartialEq, Eq, AsRefStr, EnumString, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// They do.
    Active,
    /// Someone else has their seat. Their work is kept.
    Replaced,
    /// They withdrew. Only their number and seat are kept.
    Withdrawn,
}

impl Type<Any> for Status {
    fn type_info() -> AnyTypeInfo {
        <str as Type<Any>>::type_info()
    }
}

impl Decode<'_, Any> for Status {
    fn decode(value: AnyValueRef<'_>) -> Result<Self, sqlx::error::BoxDynError> {
        Ok(<&str as Decode<Any>>::decode(value)?.parse()?)
    }
}

pub(crate) async fn insert(
    connection: &mut AnyConnection,
    participant: &ParticipantRecord,
) -> Result<(), sqlx::Error> {
    sqlx::query("INSERT INTO participants VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 0)")
        .bind(&participant.id)
        .bind(&participant.study)
        .bind(participant.number)
        .bind(participant.track)
        .bind(participant.seat)
        .bind(&participant.schedule)
        .bind(&participant.token)
        .bind(participant.status.as_ref())
        .bind(&participant.progress)
        .execute(connection)
        .await
        .map(drop)
}

impl Store {
    /// Adds a participant, and in the same step marks the one whom they replace.
    ///
    /// Gives `false` if someone else has just taken their number.
    pub async fn add_participant(
        &self,
        participant: &ParticipantRecord,
        replaces: Option<&str>,
    ) -> Result<bool, StoreError> {
        let mut transaction = self.begin().await?;
        match insert(&mut transaction, participant).await {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => return Ok(false),
            other => other?,
        }
        sqlx::query(
            "UPDATE participants SET status = 'replaced' WHERE id = $1 AND status = 'active'",
        )
        .bind(replaces)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// A study's participants, by number.
    pub async fn participants(&self, study: &str) -> Result<Vec<ParticipantRecord>, StoreError> {
        let query = "SELECT * FROM participants WHERE study = $1 ORDER BY number";
        self.select(query, study).await
    }

    /// The participant whose link holds this secret.
    pub async fn participant_with_token(
        &self,
        token: &str,
    ) -> Result<Option<ParticipantRecord>, StoreError> {
        let query = "SELECT * FROM participants WHERE token = $1";
        Ok(self.select(query, token).await?.pop())
    }

    /// Replaces the secret of a participant's link, or with `None` revokes it.
    pub async fn set_token(&self, id: &str, token: Option<&str>) -> Result<(), StoreError> {
        let update = "UPDATE participants SET token = $2 WHERE id = $1 AND status <> 'withdrawn'";
        self.execute(update, &[Some(id), token]).await
    }

    /// Replaces a participant's progress, unless it has changed since `participant` was read.
    pub async fn set_progress(
        &self,
        participant: &ParticipantRecord,
        progress: &str,
    ) -> Result<(), StoreError> {
        let update = "UPDATE participants SET progress = $3 WHERE id = $1 AND progress = $2 AND status <> 'withdrawn'";
        let values = [&*participant.id, &participant.progress, progress];
        self.execute(update, &values.map(Some)).await
    }

    /// Erases all that a participant did and said, in reviews too, leaving no trace in the files.
    pub async fn erase(&self, id: &str) -> Result<(), StoreError> {
        let statements = &[
            "DELETE FROM judgements WHERE rater IN (SELECT id FROM raters WHERE participant = $1)",
            "DELETE FROM judgements WHERE EXISTS (SELECT 1 FROM raters r JOIN review_texts t ON t.review = r.review \
             WHERE r.id = judgements.rater AND t.number IN (judgements.first_text, judgements.second_text) \
             AND t.participant = $1)",
            "UPDATE review_texts SET text = NULL WHERE participant = $1",
            "UPDATE raters SET status = 'withdrawn', token = NULL WHERE participant = $1 AND status = 'active'",
            "DELETE FROM batches WHERE participant = $1",
            "DELETE FROM drafts WHERE participant = $1",
            "DELETE FROM sessions WHERE participant = $1",
            "UPDATE participants SET status = 'withdrawn', token = NULL, progress = '{}' WHERE id = $1",
        ];
        self.erase_by(statements, id).await
    }

    /// Runs statements that delete, and then removes what they deleted from the files.
    pub(crate) async fn erase_by(
        &self,
        statements: &'static [&'static str],
        id: &str,
    ) -> Result<(), StoreError> {
        let (store, id) = (self.clone(), id.to_owned());
        // In a task of its own, so that closing a page cannot stop the erasure halfway.
        let erasure = tokio::spawn(async move {
            let mut transaction = store.begin().await?;
            for &statement in statements {
                let query = sqlx::query(statement).bind(&id);
                query.execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
            store.backend.scrub(&store.writer).await
        });
        (erasure.await).map_err(|cause| StoreError::Write(cause.to_string()))?
    }
}

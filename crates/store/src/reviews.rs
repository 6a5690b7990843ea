//! Reviews and their texts, which never change except by erasure.

use crate::queries::from_row;
use crate::raters::insert;
use crate::{RaterRecord, Store, StoreError};

/// A stored review.
#[derive(Debug, Clone, PartialEq)]
pub struct ReviewRecord {
    /// Its name.
    pub name: String,
    /// The study whose work it reviews.
    pub study: Option<String>,
    /// Its settings.
    pub settings: String,
    /// When it was made, in milliseconds since 1970.
    pub created_ms: i64,
}

from_row!(ReviewRecord: name, study, settings, created_ms);

/// A text to be judged.
#[derive(Debug, Clone, PartialEq)]
pub struct ReviewText {
    /// The id of the participant who wrote it, and whose withdrawal erases it.
    pub participant: Option<String>,
    /// The text.
    pub text: String,
}

impl Store {
    /// Stores a review with its texts, numbered from 0, and its raters, unless its name is taken.
    pub async fn add_review(
        &self,
        review: &ReviewRecord,
        texts: &[ReviewText],
        raters: &[RaterRecord],
    ) -> Result<bool, StoreError> {
        let mut transaction = self.begin().await?;
        let added =
            sqlx::query("INSERT INTO reviews VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING")
                .bind(&review.name)
                .bind(&review.study)
                .bind(&review.settings)
                .bind(review.created_ms)
                .execute(&mut *transaction)
                .await?;
        if added.rows_affected() == 0 {
            return Ok(false);
        }
        for (number, text) in (0_i64..).zip(texts) {
            // Someone may have withdrawn since their work was read.
            let insert = "INSERT INTO review_texts VALUES ($1, $2, $3, CASE WHEN EXISTS \
                (SELECT 1 FROM participants WHERE id = $3 AND status = 'withdrawn') THEN NULL ELSE $4 END)";
            sqlx::query(insert)
                .bind(&review.name)
                .bind(number)
                .bind(&text.participant)
                .bind(&text.text)
                .execute(&mut *transaction)
                .await?;
        }
        for rater in raters {
            insert(&mut transaction, rater).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// The review of this name.
    pub async fn review(&self, name: &str) -> Result<Option<ReviewRecord>, StoreError> {
        let query = "SELECT * FROM reviews WHERE name = $1";
        Ok(self.select(query, name).await?.pop())
    }

    /// The name of each review and of its study, the newest first.
    pub async fn review_names(&self) -> Result<Vec<(String, Option<String>)>, StoreError> {
        let query =
            sqlx::query_as("SELECT name, study FROM reviews ORDER BY created_ms DESC, name");
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// The texts with these numbers, less the erased ones.
    pub async fn review_texts(
        &self,
        review: &str,
        numbers: std::ops::RangeInclusive<i64>,
    ) -> Result<Vec<(i64, String)>, StoreError> {
        let query = sqlx::query_as(
            "SELECT number, text FROM review_texts WHERE review = $1 AND number BETWEEN $2 AND $3 AND text IS NOT NULL",
        );
        let (first, last) = numbers.into_inner();
        let query = query.bind(review).bind(first).bind(last);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// The numbers of a review's erased texts.
    pub async fn erased_texts(&self, review: &str) -> Result<Vec<i64>, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT number FROM review_texts WHERE review = $1 AND text IS NULL",
        );
        Ok(query.bind(review).fetch_all(&self.readers).await?)
    }
}

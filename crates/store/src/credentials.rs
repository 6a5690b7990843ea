//! Hashes of the organiser's key and of the logins made with it.

use crate::{Store, StoreError};

/// What a secret is good for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum Credential {
    /// Logging in.
    Key,
    /// Being logged in.
    Login,
}

impl Store {
    /// Whether there is a key.
    pub async fn has_key(&self) -> Result<bool, StoreError> {
        let query = sqlx::query("SELECT hash FROM credentials WHERE kind = 'key'");
        Ok(query.fetch_optional(&self.readers).await?.is_some())
    }

    /// Stores a secret's hash. A new key ends the old one and every login.
    pub async fn add_credential(
        &self,
        kind: Credential,
        hash: &str,
        expires_ms: i64,
    ) -> Result<(), StoreError> {
        let mut transaction = self.begin().await?;
        if kind == Credential::Key {
            sqlx::query("DELETE FROM credentials")
                .execute(&mut *transaction)
                .await?;
        }
        let insert = sqlx::query("INSERT INTO credentials VALUES ($1, $2, $3)");
        insert
            .bind(hash)
            .bind(kind.as_ref())
            .bind(expires_ms)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Whether a secret with this hash is good now.
    pub async fn has_credential(
        &self,
        kind: Credential,
        hash: &str,
        now_ms: i64,
    ) -> Result<bool, StoreError> {
        let query = sqlx::query(
            "SELECT hash FROM credentials WHERE hash = $1 AND kind = $2 AND expires_ms > $3",
        );
        let found = query
            .bind(hash)
            .bind(kind.as_ref())
            .bind(now_ms)
            .fetch_optional(&self.readers);
        Ok(found.await?.is_some())
    }

    /// Ends a login.
    pub async fn remove_login(&self, hash: &str) -> Result<(), StoreError> {
        let delete = "DELETE FROM credentials WHERE hash = $1 AND kind = 'login'";
        self.execute(delete, &[Some(hash)]).await
    }
}

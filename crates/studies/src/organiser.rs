//! The organiser's key, and logins made with it. Only their hashes are stored.

use postedit_store::Credential;

use crate::{Studies, StudyError, hash, now_ms, secret};

impl Studies {
    /// How long a login lasts.
    pub const LOGIN_SECONDS: i64 = 7 * 24 * 3600;

    async fn new_credential(
        &self,
        kind: Credential,
        expires_ms: i64,
    ) -> Result<String, StudyError> {
        let secret = secret()?;
        let hash = hash(&secret);
        self.store.add_credential(kind, &hash, expires_ms).await?;
        Ok(secret)
    }

    async fn is_credential(&self, kind: Credential, secret: &str) -> Result<bool, StudyError> {
        let hash = hash(secret);
        Ok(self.store.has_credential(kind, &hash, now_ms()).await?)
    }

    /// Makes a key. That ends the old one, and every login.
    pub async fn new_key(&self) -> Result<String, StudyError> {
        self.new_credential(Credential::Key, i64::MAX).await
    }

    /// Makes a key if there is none yet.
    pub async fn first_key(&self) -> Result<Option<String>, StudyError> {
        match self.store.has_key().await? {
            true => Ok(None),
            false => self.new_key().await.map(Some),
        }
    }

    /// Whether this is the key.
    pub async fn is_key(&self, key: &str) -> Result<bool, StudyError> {
        self.is_credential(Credential::Key, key.trim()).await
    }

    /// The secret of a new login, if the key is right.
    pub async fn log_in(&self, key: &str) -> Result<Option<String>, StudyError> {
        match self.is_key(key).await? {
            true => self.new_login().await.map(Some),
            false => Ok(None),
        }
    }

    /// The secret of a new login, for someone who has shown in another way who they are.
    pub async fn new_login(&self) -> Result<String, StudyError> {
        let expires_ms = now_ms() + 1000 * Self::LOGIN_SECONDS;
        self.new_credential(Credential::Login, expires_ms).await
    }

    /// Whether this is the secret of a login that has not ended.
    pub async fn is_logged_in(&self, login: &str) -> Result<bool, StudyError> {
        self.is_credential(Credential::Login, login).await
    }

    /// Ends a login.
    pub async fn log_out(&self, login: &str) -> Result<(), StudyError> {
        Ok(self.store.remove_login(&hash(login)).await?)
    }
}

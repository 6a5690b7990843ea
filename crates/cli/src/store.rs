//! The store that studies are kept in.

use postedit_studies::Studies;

#[derive(clap::Args)]
pub struct StoreArgs {
    /// The database of studies: an SQLite file, or a postgres:// address
    #[arg(
        long,
        global = true,
        env = "POSTEDIT_DB",
        default_value = "postedit.db",
        value_name = "PATH|URL",
        // An address may hold a password.
        hide_env_values = true
    )]
    db: String,
}

impl StoreArgs {
    /// Opens the store, and with `create` makes it if need be, for as long as `work` takes.
    pub fn with<T>(
        &self,
        create: bool,
        work: impl AsyncFnOnce(&Studies) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        tokio::runtime::Runtime::new()?.block_on(async {
            let studies = Studies::open(&self.db, create).await?;
            let result = work(&studies).await;
            studies.close().await;
            result
        })
    }
}

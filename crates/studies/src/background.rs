//! Calculations for pages that are loaded again and again.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use crate::StudyError;

/// How long a page waits for a calculation before it shows the last result.
const MOMENT: Duration = Duration::from_millis(30);

/// Starts `work` and waits a moment for it, unless the last one still holds `running`.
pub(crate) async fn refresh(
    running: Arc<Mutex<()>>,
    work: impl Future<Output = Result<(), StudyError>> + Send + 'static,
) {
    if let Ok(turn) = running.try_lock_owned() {
        let task = tokio::spawn(async move {
            // If the store fails, so does the page.
            _ = work.await;
            drop(turn);
        });
        _ = tokio::time::timeout(MOMENT, task).await;
    }
}

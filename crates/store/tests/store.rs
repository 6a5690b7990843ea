//! The store's promises: nothing twice, nothing lost, and nothing left after erasure.

use postedit_store::{
    Draft, FORMAT, JudgementRecord, ParticipantRecord, RaterRecord, Receipt, RestoreError,
    ReviewRecord, ReviewText, Status, Store, StoreError, StoredRow, StudyRecord, Upload, Whole,
};
use postedit_testkit::Postgres;
use sqlx::{AssertSqlSafe, Connection};

macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test(super::Database::sqlite()).await;
            }

            #[tokio::test]
            async fn postgres() {
                if let Some(database) = super::Postgres::create() {
                    super::$test(super::Database::Postgres(database)).await;
                }
            }
        }
    )*};
}

on_both_databases!(
    repeated_overlapping_and_early_uploads_store_each_event_once,
    a_second_session_waits_until_the_first_ends_or_is_taken_over,
    a_late_draft_does_not_replace_a_newer_one,
    erasure_leaves_no_trace_in_any_file,
    a_newer_database_is_refused_untouched,
    withdrawing_erases_someones_texts_and_judgements_from_a_review,
    two_servers_that_get_the_same_uploads_store_them_once,
    every_earlier_format_is_migrated_wholly_or_not_at_all,
    a_backup_has_every_column_and_is_restored_wholly_or_not_at_all,
);

enum Database {
    Sqlite(tempfile::TempDir),
    Postgres(Postgres),
}

impl Database {
    fn sqlite() -> Self {
        Self::Sqlite(tempfile::tempdir().unwrap())
    }

    fn place(&self) -> String {
        match self {
            Self::Sqlite(folder) => folder.path().join("a study?.db").display().to_string(),
            Self::Postgres(database) => database.url.clone(),
        }
    }

    async fn open(&self) -> Store {
        Store::open(&self.place(), true).await.unwrap()
    }

    async fn run(&self, sql: &str) -> Result<Vec<sqlx::any::AnyRow>, sqlx::Error> {
        sqlx::any::install_default_drivers();
        let url = match self {
            Self::Sqlite(_) => format!("sqlite:{}?mode=rwc", self.place().replace('?', "%3F")),
            Self::Postgres(_) => self.place(),
        };
        let mut connection = sqlx::AnyConnection::connect(&url).await?;
        let rows = sqlx::raw_sql(AssertSqlSafe(sql))
            .fetch_all(&mut connection)
            .await;
        connection.close().await.and(rows)
    }

    /// Whether these bytes are in SQLite's files, or in those of PostgreSQL's tables.
    async fn holds(&self, needle: &str) -> bool {
        let Self::Sqlite(folder) = self else {
            self.run("CHECKPOINT").await.unwrap();
            let files = format!(
                "SELECT 1 FROM pg_class WHERE relkind IN ('r', 't', 'i') AND oid >= 16384 AND \
                 position($${needle}$$::bytea IN pg_read_binary_file(pg_relation_filepath(oid))) > 0"
            );
            return !self.run(&files).await.unwrap().is_empty();
        };
        let mut files = folder
            .path()
            .read_dir()
            .unwrap()
            .map(|it| std::fs::read(it.unwrap().path()).unwrap());
        files.any(|bytes| {
            bytes
                .windows(needle.len())
                .any(|it| it == needle.as_bytes())
        })
    }
}

/// A study with the participants `ann` and `bob`, who each have a session `one`.
async fn fixture(database: &Database) -> Store {
    let store = database.open().await;
    let study = StudyRecord {
        name: "s".into(),
        seed: 1,
        settings: "{}".into(),
        content: "[]".into(),
        created_ms: 0,
    };
    let participant = |(number, id): (i64, &str)| ParticipantRecord {
        id: id.into(),
        study: "s".into(),
        number,
        track: 0,
        seat: number,
        schedule: "[]".into(),
        token: Some(format!("{id}'s link")),
        status: Status::Active,
        progress: format!("{id}'s answers"),
    };
    assert!(
        store
            .add_study(&study, &[(1, "ann"), (2, "bob")].map(participant))
            .await
            .unwrap()
    );
    assert!(!store.add_study(&study, &[]).await.unwrap());
    for id in ["ann", "bob"] {
        assert!(store.start_session(id, "one", 100, 0).await.unwrap());
    }
    store
}

fn upload(participant: &str, first_seq: i64, events: &[&str]) -> Upload {
    Upload {
        participant: participant.into(),
        session: "one".into(),
        first_seq,
        events: events.iter().map(|it| Some(it.to_string())).collect(),
        drafts: Vec::new(),
        ends_session: false,
        now_ms: 100,
        byte_limit: 1 << 30,
    }
}

fn draft(session: &str, text: &str, finished: bool, t: f64) -> Upload {
    let drafts = vec![Draft {
        task: (0, 0),
        text: text.into(),
        finished,
        t,
    }];
    Upload {
        session: session.into(),
        drafts,
        ..upload("ann", 0, &[])
    }
}

async fn repeated_overlapping_and_early_uploads_store_each_event_once(database: Database) {
    let store = fixture(&database).await;
    for (first, events, next_seq) in [
        (0, ["a", "b"], 2),
        (0, ["a", "b"], 2),
        (1, ["b", "c"], 3),
        (4, ["e", "f"], 3),
        (3, ["d", "e"], 5),
    ] {
        let receipt = store.upload(upload("ann", first, &events)).await.unwrap();
        assert_eq!(
            receipt,
            Receipt::Stored {
                next_seq,
                is_current: true
            }
        );
    }
    assert_eq!(
        store.sessions("ann").await.unwrap()[0].events,
        "a\nb\nc\nd\ne\n"
    );
    let too_much = Upload {
        byte_limit: 11,
        ..upload("ann", 5, &["f"])
    };
    assert_eq!(store.upload(too_much).await.unwrap(), Receipt::Full);
}

async fn a_second_session_waits_until_the_first_ends_or_is_taken_over(database: Database) {
    let store = fixture(&database).await;
    assert!(!store.start_session("ann", "two", 101, 50).await.unwrap());
    assert!(store.start_session("ann", "one", 101, 50).await.unwrap());
    assert!(
        store
            .start_session("ann", "two", 101, i64::MAX)
            .await
            .unwrap()
    );
    let late = store.upload(upload("ann", 0, &["a"])).await.unwrap();
    assert_eq!(
        late,
        Receipt::Stored {
            next_seq: 1,
            is_current: false
        }
    );

    store
        .upload(Upload {
            ends_session: true,
            ..upload("bob", 0, &["bye"])
        })
        .await
        .unwrap();
    assert!(store.start_session("bob", "two", 101, 50).await.unwrap());
}

async fn a_late_draft_does_not_replace_a_newer_one(database: Database) {
    let store = fixture(&database).await;
    store
        .start_session("ann", "two", 101, i64::MAX)
        .await
        .unwrap();
    for it in [
        draft("two", "newest", false, 2.0),
        draft("two", "older", false, 1.0),
        draft("one", "oldest", true, 9.0),
    ] {
        store.upload(it).await.unwrap();
    }
    let kept = store.drafts("ann").await.unwrap().remove(0);
    assert_eq!((&*kept.text, kept.finished), ("newest", true));
}

async fn erasure_leaves_no_trace_in_any_file(database: Database) {
    let store = fixture(&database).await;
    for seq in 0..300 {
        for id in ["ann", "bob"] {
            let line = format!("{id}'s typing ").repeat(1 + seq as usize % 40);
            store.upload(upload(id, seq, &[&line])).await.unwrap();
        }
    }
    store
        .upload(draft("one", "ann's draft", true, 1.0))
        .await
        .unwrap();
    assert!(database.holds("ann's").await);
    store.erase("ann").await.unwrap();
    assert!(!database.holds("ann's").await && database.holds("bob's typing").await);
    assert_eq!(
        store.upload(upload("ann", 300, &["more"])).await.unwrap(),
        Receipt::UnknownSession
    );
    assert!(
        !store
            .start_session("ann", "two", 101, i64::MAX)
            .await
            .unwrap()
    );
}

async fn a_newer_database_is_refused_untouched(database: Database) {
    let store = fixture(&database).await;
    store.close().await;
    database
        .run("INSERT INTO schema_versions VALUES (99); DROP TABLE credentials")
        .await
        .unwrap();
    let before = std::fs::read(database.place()).ok();
    let opened = Store::open(&database.place(), true).await;
    assert!(matches!(opened, Err(StoreError::Newer { found: 99, .. })));
    assert!(database.run("SELECT * FROM credentials").await.is_err());
    assert!(std::fs::read(database.place()).ok() == before);
}

async fn withdrawing_erases_someones_texts_and_judgements_from_a_review(database: Database) {
    let store = fixture(&database).await;
    let review = ReviewRecord {
        name: "r".into(),
        study: Some("s".into()),
        settings: "{}".into(),
        created_ms: 0,
    };
    let texts = ["ann", "bob"].map(|id| ReviewText {
        participant: Some(id.into()),
        text: format!("{id}'s text"),
    });
    let rater = |(number, id): (i64, &str)| RaterRecord {
        id: format!("rater {id}"),
        review: "r".into(),
        number,
        name: id.into(),
        lang: None,
        participant: Some(id.into()),
        tasks: "[]".into(),
        token: Some(id.into()),
        status: Status::Active,
    };
    assert!(
        store
            .add_review(&review, &texts, &[(1, "ann"), (2, "bob")].map(rater))
            .await
            .unwrap()
    );
    let judge = async |rater: &str, text: i64, answer: &str| {
        let judgement = JudgementRecord {
            task: text,
            texts: [text; 2],
            answer: answer.into(),
        };
        store.add_judgements(rater, &[judgement], 0).await.unwrap();
    };
    for answer in ["first thought", "second thought"] {
        judge("rater bob", 1, answer).await;
    }
    for is_erased in [false, true] {
        judge("rater ann", 1, "ann's view").await;
        judge("rater bob", 0, "about ann's text").await;
        if !is_erased {
            store.erase("ann").await.unwrap();
        }
    }
    let left = store.answers("rater bob").await.unwrap();
    assert_eq!(
        Vec::from_iter(left.iter().map(|it| (it.revision, &*it.answer))),
        [(1, "second thought")]
    );
    let raters = [
        ("rater ann".into(), Status::Withdrawn, 0),
        ("rater bob".into(), Status::Active, 2),
    ];
    assert_eq!(store.rater_activity("s").await.unwrap(), raters);
    assert_eq!(store.erased_texts("r").await.unwrap(), [0]);
    assert_eq!(store.rater_with_token("ann").await.unwrap(), None);
    assert!(!database.holds("ann's").await);
}

async fn two_servers_that_get_the_same_uploads_store_them_once(database: Database) {
    let stores = [fixture(&database).await, database.open().await];
    let mut senders = tokio::task::JoinSet::new();
    for (store, id) in stores
        .iter()
        .flat_map(|it| ["ann", "bob"].map(|id| (it.clone(), id)))
    {
        senders.spawn(async move {
            for seq in 0..100 {
                let drafts = draft("one", "nul \0", false, seq as f64).drafts;
                let upload = Upload {
                    drafts,
                    ..upload(id, seq, &[&seq.to_string()])
                };
                store.upload(upload).await.unwrap();
            }
        });
    }
    senders.join_all().await;
    let expected = String::from_iter((0..100).map(|it| format!("{it}\n")));
    assert_eq!(stores[1].sessions("ann").await.unwrap()[0].events, expected);
    assert_eq!(stores[0].sessions("bob").await.unwrap()[0].events, expected);
    assert_eq!(stores[0].participant_with_token("\0").await.unwrap(), None);
}

async fn every_earlier_format_is_migrated_wholly_or_not_at_all(database: Database) {
    assert!(matches!(
        Store::open(&database.place(), false).await,
        Err(StoreError::Missing(_))
    ));
    const { assert!(FORMAT == 2, "add the format before this one to the test") };
    let first = format!(
        "CREATE TABLE schema_versions (version BIGINT PRIMARY KEY); INSERT INTO schema_versions VALUES (1); {}; \
         INSERT INTO studies VALUES ('s', 1, '{{}}', '[]', 0); CREATE TABLE judgements (in_the_way TEXT)",
        include_str!("../migrations/1.sql")
    );
    database.run(&first).await.unwrap();
    assert!(Store::open(&database.place(), false).await.is_err());
    assert!(database.run("SELECT * FROM reviews").await.is_err());

    database.run("DROP TABLE judgements").await.unwrap();
    let (store, _) = tokio::join!(database.open(), database.open());
    assert_eq!(store.study_names().await.unwrap(), ["s"]);
    assert_eq!(store.review_names().await.unwrap(), []);
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
enum Failure {
    Store(#[from] StoreError),
    Restore(#[from] RestoreError),
}

async fn dump(store: &Store) -> Vec<StoredRow> {
    let mut rows = Vec::new();
    let keep = |row| {
        rows.push(row);
        Ok::<_, StoreError>(())
    };
    store.dump((Whole::Study, "s"), keep).await.unwrap();
    rows
}

async fn a_backup_has_every_column_and_is_restored_wholly_or_not_at_all(database: Database) {
    let original = Database::sqlite();
    let store = fixture(&original).await;
    let drafts = draft("one", "نص 🙂", true, 0.1 + 0.2).drafts;
    store
        .upload(Upload {
            drafts,
            ..upload("ann", 0, &["a"])
        })
        .await
        .unwrap();
    let review = "INSERT INTO reviews VALUES ('r', 's', '{}', 5); INSERT INTO review_texts VALUES ('r', 0, 'ann', NULL); \
        INSERT INTO raters VALUES ('x', 'r', 1, 'R', NULL, NULL, '[]', 'link', 'active'); \
        INSERT INTO judgements VALUES ('x', 1, 0, 0, 0, '{}', 6)";
    original.run(review).await.unwrap();
    let rows = dump(&store).await;
    let schema = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c \
        WHERE t.type = 'table' AND t.name NOT IN ('credentials', 'schema_versions')";
    for found in original.run(schema).await.unwrap() {
        let [table, column] = [0, 1].map(|it| sqlx::Row::get::<String, _>(&found, it));
        assert!(
            rows.iter()
                .any(|it| it.table == table && it.cells.contains_key(&column)),
            "{table}.{column}"
        );
    }

    let copy = database.open().await;
    let restore =
        async |rows: Vec<StoredRow>| copy.restore(rows.into_iter().map(Ok::<_, Failure>)).await;
    let mut broken = rows.clone();
    broken.last_mut().unwrap().cells.clear();
    assert!(matches!(
        restore(broken).await,
        Err(Failure::Restore(RestoreError::BadRow(_)))
    ));
    assert_eq!(dump(&copy).await, []);
    restore(rows.clone()).await.unwrap();
    assert!(matches!(
        restore(rows.clone()).await,
        Err(Failure::Restore(RestoreError::Taken(_)))
    ));
    // A connection keeps the statements that it has prepared, and a backup shares some.
    for _ in 0..20 {
        copy.study("s").await.unwrap();
        assert_eq!(copy.participants("s").await.unwrap().len(), 2);
    }
    assert_eq!(dump(&copy).await, rows);
}

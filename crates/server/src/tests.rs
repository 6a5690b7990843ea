//! The routes, called in memory on a temporary SQLite store.

mod forms;
mod manual;
mod organiser;
mod repeats;

use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request};
use postedit_files::FileError;
use postedit_projects::Reach;
use postedit_studies::{StudyError, now_ms};
use postedit_wording::PAGES;
use serde_json::{Value, json};
use tower::ServiceExt;

use super::*;
use crate::failure::Failure;

/// A server with the study `pilot`, whose two participants have four documents of one segment.
struct Site {
    server: Server,
    folder: tempfile::TempDir,
    key: String,
    links: Vec<String>,
    /// If there is one, it sends every change twice.
    repeater: Option<repeats::Repeater>,
}

/// Someone who sends the same headers with every request.
struct Client {
    routes: Router,
    headers: Vec<(&'static str, String)>,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    body: String,
}

impl Site {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let place = folder.path().join("studies.db").display().to_string();
        let studies = Studies::open(&place, true).await.unwrap();
        let (projects, reach) = (folder.path().join("projects"), Reach::Hosts(Vec::new()));
        let mut site = Self {
            key: studies.new_key().await.unwrap(),
            server: Server {
                projects: Projects::new(projects, studies.clone(), reach, PAGES),
                studies,
                local: None,
                rates: Arc::default(),
            },
            folder,
            links: Vec::new(),
            repeater: None,
        };
        let team = site
            .program()
            .post_json("/api/v1/studies", study("pilot", 0))
            .await
            .json();
        site.links = [0, 1]
            .map(|index| team[index]["path"].as_str().unwrap().into())
            .into();
        site
    }

    fn guest(&self) -> Client {
        let routes = routes(self.server.clone());
        Client {
            routes: self.repeater.iter().fold(routes, repeats::doubled),
            headers: Vec::new(),
        }
    }

    fn program(&self) -> Client {
        self.guest()
            .with("authorization", &format!("Bearer {}", self.key))
    }

    async fn organiser(&self) -> Client {
        let reply = self
            .guest()
            .post("/login", &format!("key={}", self.key))
            .await;
        let (cookie, _) = reply.header("set-cookie").split_once(';').unwrap();
        self.guest()
            .with("cookie", &format!("theme=dark; {cookie}"))
    }

    /// Both participants do all their work, in 20 seconds a segment from scratch and 10 with MT.
    async fn finish(&self) {
        let guest = self.guest();
        for link in &self.links {
            for stage in ["consent", "guidelines", "before"] {
                guest.post(&format!("{link}?stage={stage}"), "").await;
            }
            let session = json!({ "session": "one", "take_over": false });
            guest.post_json(&format!("{link}/session"), session).await;
            for index in 0..4 {
                let document = guest.get(&format!("{link}/documents/{index}")).await.json();
                let (t, text) = (index * 30_000, &document["segments"][0]["text"]);
                let ms = if document["post_edit"] == true {
                    10_000
                } else {
                    20_000
                };
                let events = json!([
                    { "t": t, "type": "open", "task": [index, 0], "text": text, "wall": now_ms() + t },
                    { "t": t + ms, "type": "close", "task": [index, 0], "text": "Ventil <auf>", "reason": "confirm" },
                ]);
                let batch =
                    json!({ "session": "one", "first": 2 * index, "events": events, "drafts": [] });
                let saved = guest.post_json(&format!("{link}/events"), batch).await;
                assert_eq!(saved.json()["next"], 2 * index + 2);
            }
        }
    }
}

fn study(name: &str, warmup: usize) -> Value {
    let row = |number| json!({ "document": number, "source": format!("Open valve {number}."), "mt": "Ventil öffnen.", "target_lang": "de" });
    json!({ "name": name, "participants": 2, "warmup": warmup, "content": Vec::from_iter((0..4).map(row)) })
}

impl Client {
    fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.into()));
        self
    }

    async fn get(&self, address: &str) -> Reply {
        self.send(Request::get(address), String::new()).await
    }

    async fn post(&self, address: &str, form: &str) -> Reply {
        let request =
            Request::post(address).header("content-type", "application/x-www-form-urlencoded");
        self.send(request, form.to_owned()).await
    }

    async fn post_json(&self, address: &str, body: Value) -> Reply {
        let request = Request::post(address).header("content-type", "application/json");
        self.send(request, body.to_string()).await
    }

    async fn send(
        &self,
        mut request: axum::http::request::Builder,
        body: impl Into<Body>,
    ) -> Reply {
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let request = request.body(body.into()).unwrap();
        let (head, body) = self
            .routes
            .clone()
            .oneshot(request)
            .await
            .unwrap()
            .into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into(),
        }
    }
}

impl Reply {
    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }

    #[track_caller]
    fn is(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.body.contains(words),
            "{}: {}",
            self.status,
            self.body
        );
    }
}

#[tokio::test]
async fn the_dashboard_is_open_only_between_login_and_logout() {
    let site = Site::start().await;
    assert_eq!(
        site.guest().get("/studies/pilot").await.header("location"),
        "/login"
    );
    site.guest()
        .post("/login", "key=wrong")
        .await
        .is(403, "not the current key");

    let organiser = site.organiser().await;
    organiser
        .get("/studies/pilot")
        .await
        .is(200, &site.links[0]);
    organiser.post("/logout", "").await;
    assert_eq!(
        organiser.get("/studies/pilot").await.header("location"),
        "/login"
    );
}

#[tokio::test]
async fn the_cookie_is_secure_where_the_browser_uses_https() {
    let site = Site::start().await;
    for (origin, is_secure) in [("https://mt.example", true), ("http://mt.example", false)] {
        let browser = site
            .guest()
            .with("origin", origin)
            .with("sec-fetch-site", "same-origin");
        let reply = browser.post("/login", &format!("key={}", site.key)).await;
        assert!(
            reply
                .header("set-cookie")
                .contains("HttpOnly; SameSite=Strict")
        );
        assert_eq!(reply.header("set-cookie").ends_with("; Secure"), is_secure);
    }
}

#[tokio::test]
async fn a_form_from_another_site_changes_nothing() {
    let site = Site::start().await;
    let elsewhere = site.organiser().await.with("sec-fetch-site", "cross-site");
    assert_eq!(elsewhere.post("/studies/pilot", "").await.status, 403);
    assert_eq!(
        site.server
            .studies
            .participants("pilot")
            .await
            .unwrap()
            .len(),
        2
    );
}

#[tokio::test]
async fn the_api_takes_the_key_and_not_a_login() {
    let site = Site::start().await;
    assert_eq!(
        site.program().get("/api/v1/studies").await.json(),
        json!(["pilot"])
    );
    let refused = site.organiser().await.get("/api/v1/studies").await;
    refused.is(401, "Authorization: Bearer");
    assert_eq!(refused.header("www-authenticate"), "Bearer");

    let team = site
        .program()
        .get("/api/v1/studies/pilot/participants")
        .await
        .json();
    let first = json!({
        "id": "P01", "path": site.links[0], "target_lang": "de", "status": "active",
        "finished": 0, "segments": 4, "completion_code": null, "warnings": [],
    });
    assert_eq!(team[0], first);
}

#[tokio::test]
async fn a_link_leads_from_consent_to_the_editor_and_ends_on_withdrawal() {
    let site = Site::start().await;
    let (guest, link) = (site.guest(), &site.links[0]);
    for (words, stage) in [
        ("I agree", "consent"),
        ("How to work", "guidelines"),
        ("About you", "before"),
    ] {
        guest.get(link).await.is(200, words);
        let next = guest
            .post(&format!("{link}?stage={stage}"), "position=Student")
            .await;
        assert_eq!(next.header("location"), link);
    }
    let editor = guest.get(link).await;
    editor.is(200, "You are P01, translating into German");
    editor.is(200, "/assets/main.js");
    assert_eq!(editor.header("referrer-policy"), "same-origin");
    assert_eq!(editor.header("cache-control"), "no-store");
    let data = guest.get(&format!("{link}/data")).await.json();
    assert_eq!(data["answers_before"]["position"], "Student");

    guest
        .post(&format!("{link}/withdraw"), "")
        .await
        .is(200, "has been erased");
    guest
        .get(link)
        .await
        .is(404, "<h1>This link does not work</h1>");
    let script = site.guest().with("accept", "application/json");
    assert!(script.get(link).await.json()["message"].is_string());
}

#[tokio::test]
async fn the_editor_can_tell_its_refusals_apart() {
    let site = Site::start().await;
    site.finish().await;
    let (guest, link) = (site.guest(), &site.links[0]);
    guest
        .get(&format!("{link}/documents/4"))
        .await
        .is(403, "not open to you");
    let session = json!({ "session": "two", "take_over": false });
    guest
        .post_json(&format!("{link}/session"), session)
        .await
        .is(409, "another tab");
    let batch = json!({ "session": "two", "first": 0, "events": [], "drafts": [] });
    guest
        .post_json(&format!("{link}/events"), batch)
        .await
        .is(410, "no longer known");
}

#[tokio::test]
async fn a_failure_has_its_status_and_names_no_flag_or_path() {
    let site = Site::start().await;
    let (organiser, program) = (site.organiser().await, site.program());
    let mut replies = Vec::new();
    for (address, status, words) in [
        ("/nowhere", 404, "no page at this address"),
        ("/r/nobody", 404, "does not lead to a study"),
        ("/studies/other", 404, "choose one of: pilot"),
        ("/studies/pilot/participants/P09", 404, "no participant"),
        ("/studies/pilot/report", 409, "nobody has finished"),
        ("/studies/pilot/report?ofer=30", 400, "ofer"),
        ("/studies/pilot/export/all.csv", 404, "segments.csv"),
        ("/reviews/other", 404, "no review named"),
    ] {
        replies.push((organiser.get(address).await, status, words));
    }
    replies.push((
        organiser.post("/studies/pilot", "lang=fr").await,
        409,
        "choose one of: de",
    ));
    let create = async |study| program.post_json("/api/v1/studies", study).await;
    replies.push((create(study("pilot", 0)).await, 409, "exists already"));
    replies.push((create(study("short", 3)).await, 400, "content.jsonl"));

    site.server.studies.close().await;
    replies.push((
        site.guest().get(&site.links[0]).await,
        503,
        "tell the organiser",
    ));
    replies.push((site.guest().get("/health").await, 503, "no-database"));

    let folder = site.folder.path().display().to_string();
    for (reply, status, words) in replies {
        reply.is(status, words);
        for unwanted in ["--", "`postedit", &folder] {
            assert!(!reply.body.contains(unwanted), "{}", reply.body);
        }
    }
}

#[test]
fn a_full_disk_is_reported_without_the_servers_path() {
    let (path, cause) = ("/srv/report.html".into(), io::ErrorKind::StorageFull.into());
    let failure = Failure::from(StudyError::File(FileError::Write { path, cause }));
    assert_eq!(failure.status, StatusCode::SERVICE_UNAVAILABLE);
    assert!(!failure.message.contains("/srv"));
}

#[tokio::test]
async fn finished_work_is_in_the_report_the_exports_and_the_replay() {
    let site = Site::start().await;
    site.finish().await;
    let organiser = site.organiser().await;
    let report = organiser.get("/studies/pilot/report?offer=35").await;
    report.is(200, "35%");
    assert!(
        report
            .header("content-security-policy")
            .contains("style-src 'unsafe-inline'")
    );
    let findings = site
        .program()
        .get("/api/v1/studies/pilot/findings")
        .await
        .json();
    assert_eq!(findings["scope"]["seconds"].as_f64(), Some(120.0));

    for (file, words) in [
        ("segments.csv", ",Ventil <auf>,"),
        ("segments.jsonl", r#""target":"Ventil <auf>""#),
        ("all-segments.csv", "warmup"),
        ("answers.csv", "P02,active"),
        ("events.jsonl", r#""type":"close""#),
        ("study.toml", "[design]"),
        ("results.zip", "report.html"),
        ("results.zip", "answers.csv"),
        ("deposit.zip", "README.txt"),
    ] {
        let reply = organiser
            .get(&format!("/studies/pilot/export/{file}"))
            .await;
        reply.is(200, words);
        assert_eq!(reply.header("content-disposition"), "attachment");
    }

    let segments = organiser.get("/studies/pilot/participants/P01").await;
    segments.is(
        200,
        "<td><bdi>pe</bdi></td>\n<td class=\"number\">10.0</td>",
    );
    let replay = organiser.get("/studies/pilot/participants/P01/0/0").await;
    replay.is(200, "Ventil &#60;auf&#62;");
}

#[tokio::test]
async fn the_organiser_replaces_someone_and_revokes_a_link() {
    let site = Site::start().await;
    let (organiser, guest) = (site.organiser().await, site.guest());
    let replaced = organiser
        .post("/studies/pilot/participants/P01", "change=replace")
        .await;
    assert_eq!(replaced.header("location"), "P03");
    guest
        .get(&site.links[0])
        .await
        .is(200, "Your part in this study has ended");
    organiser
        .post("/studies/pilot/participants/P02", "change=revoke-link")
        .await;
    guest.get(&site.links[1]).await.is(404, "ask the organiser");
}

#[tokio::test]
async fn a_rater_answers_and_withdraws_through_their_link() {
    let site = Site::start().await;
    site.finish().await;
    let (organiser, guest) = (site.organiser().await, site.guest());
    let made = organiser
        .post("/studies/pilot/reviews", "protocol=scales")
        .await;
    let team = site
        .server
        .studies
        .review_overview("pilot-review")
        .await
        .unwrap();
    let link = team[0].path.as_ref().unwrap();
    organiser.get(made.header("location")).await.is(200, link);

    guest.get(link).await.is(200, "Ventil &#60;auf&#62;");
    let answer = async |score: u8| {
        let answer = json!({ "scores": { "adequacy": score, "fluency": score } });
        guest.post_json(&format!("{link}/answers/1"), answer).await
    };
    answer(99).await.is(422, "off its scale");
    assert_eq!(answer(3).await.json(), json!({ "saved": 1 }));
    let judgements = "/reviews/pilot-review/export/judgements.csv";
    organiser.get(judgements).await.is(200, "R01");

    guest
        .post(&format!("{link}/withdraw"), "")
        .await
        .is(200, "have been erased");
    organiser.get(judgements).await.is(409, "nobody has judged");
    answer(3).await.is(404, r#"{"message":"#);
}

#[tokio::test]
async fn the_network_gets_the_links_and_none_of_the_organisers_pages() {
    let site = Site::start().await;
    let mut colleague = site.organiser().await;
    colleague.routes = guarded(guest_routes(), site.server.clone());
    colleague.get(&site.links[0]).await.is(200, "I agree");
    for address in ["/", "/login", "/studies/pilot", "/api/v1/studies"] {
        colleague.get(address).await.is(404, "no page");
    }
}

#[tokio::test]
async fn a_ticket_logs_in_once() {
    let mut site = Site::start().await;
    site.server.local = Some(Arc::new(Local::new("ticket".into(), 0)));
    for (address, logs_in) in [
        ("/enter/other", false),
        ("/enter/ticket", true),
        ("/enter/ticket", false),
    ] {
        let reply = site.guest().get(address).await;
        assert_eq!(reply.headers.contains_key("set-cookie"), logs_in);
    }
}

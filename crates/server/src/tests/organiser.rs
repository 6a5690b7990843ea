//! The organiser's pages: refusals, error pages, the key, logins and restoring.

use postedit_studies::Whole;

use super::*;

const NO_FILE: (&str, &[u8]) = ("", b"");

#[tokio::test]
async fn a_refused_form_comes_back_as_it_was_sent_and_good_terms_are_kept() {
    let site = Site::start().await;
    let browser = site.organiser().await;
    let review = browser
        .post("/studies/pilot/reviews", "protocol=mqm&peers=on")
        .await;
    for words in [
        "role=\"alert\">nobody has finished",
        "\"mqm\" selected",
        "\"peers\" checked",
    ] {
        review.is(409, words);
    }
    for address in ["report", "export/results.zip"] {
        let refused = browser
            .get(&format!(
                "/studies/pilot/{address}?offer=a+third&price:pe=20"
            ))
            .await;
        for words in [
            "role=\"alert\">Discount",
            "value=\"a third\"",
            "\"price:pe\" value=\"20\"",
        ] {
            refused.is(400, words);
        }
    }
    browser
        .get("/studies/pilot")
        .await
        .is(200, "\"offer\" value=\"\"");
    browser
        .get("/studies/pilot/report?offer=35&rate=0,10&price:pe=20")
        .await;
    let page = browser.get("/studies/pilot").await;
    for words in [
        "\"offer\" value=\"35\"",
        "\"rate\" value=\"0,10\"",
        "\"price:pe\" value=\"20\"",
    ] {
        page.is(200, words);
    }
    let removal = browser
        .post("/studies/pilot/participants/P01", "change=remove")
        .await;
    removal.is(409, "Revoke the link");
}

#[tokio::test]
async fn every_error_page_leads_back() {
    let site = Site::start().await;
    let (browser, link) = (
        site.organiser().await.with("accept", "text/html"),
        &site.links[0],
    );
    for (address, status, ways) in [
        ("/nowhere", 404, &["/"][..]),
        ("/studies/other", 404, &["/"]),
        (
            "/studies/pilot/participants/P09",
            404,
            &["/studies/pilot", "/"],
        ),
        (
            "/studies/pilot/participants/P01/x/y",
            400,
            &["/studies/pilot", "/"],
        ),
        ("/studies/pilot/reviews", 405, &["/studies/pilot", "/"]),
        (&format!("{link}/more"), 404, &[link]),
        ("/r/nobody", 404, &[]),
    ] {
        let reply = browser.get(address).await;
        reply.is(status, "That did not work");
        let mut links = forms::Page::parse(address, &reply.body).links;
        links.retain(|link| !link.starts_with("/assets/") && !link.starts_with("/manual/"));
        assert_eq!(links, ways, "{address}");
    }
    site.server.studies.close().await;
    browser
        .get("/studies/pilot")
        .await
        .is(503, ">Try again</a>");
}

#[tokio::test]
async fn a_new_key_ends_the_old_one_and_the_other_logins() {
    let site = Site::start().await;
    let (mine, theirs) = (site.organiser().await, site.organiser().await);
    let change = mine.page("/key").await.press("/key");
    mine.post("/key", "key=password")
        .await
        .is(422, "no key which postedit made");
    assert_eq!(site.program().get("/api/v1/studies").await.status, 200);

    let changed = mine.submit(&change, NO_FILE).await;
    mine.get(changed.header("location"))
        .await
        .is(200, "has been changed");
    assert_eq!(theirs.get("/").await.header("location"), "/login");
    assert_eq!(site.program().get("/api/v1/studies").await.status, 401);
    assert!(
        site.server
            .studies
            .is_key(change.value("key").unwrap())
            .await
            .unwrap()
    );
}

#[tokio::test]
async fn two_servers_on_one_host_keep_their_logins_apart() {
    let sites = [
        (Site::start().await, "127.0.0.1:8080"),
        (Site::start().await, "127.0.0.1:8082"),
    ];
    let mut jar = std::collections::BTreeMap::new();
    for (site, host) in &sites {
        let reply = site
            .guest()
            .with("host", host)
            .post("/login", &format!("key={}", site.key))
            .await;
        let cookie = reply.header("set-cookie").split(';').next().unwrap();
        jar.insert(
            cookie.split('=').next().unwrap().to_owned(),
            cookie.to_owned(),
        );
    }
    let cookies = Vec::from_iter(jar.into_values()).join("; ");
    for (site, host) in &sites {
        let browser = site.guest().with("host", host).with("cookie", &cookies);
        assert_eq!(browser.get("/").await.status, 200);
    }
}

#[tokio::test]
async fn a_raters_link_is_revoked_and_a_replaced_participants_is_not_offered() {
    let site = Site::start().await;
    site.finish().await;
    let browser = site.organiser().await;
    browser
        .post("/studies/pilot/reviews", "protocol=scales")
        .await;
    let page = browser.page("/reviews/pilot-review").await;
    let link = page
        .links
        .iter()
        .find(|link| link.starts_with("/r/"))
        .unwrap();
    let revoke = page
        .presses
        .iter()
        .find(|press| press.button.1 == "revoke-link");
    browser.submit(revoke.unwrap(), NO_FILE).await;
    site.guest().get(link).await.is(404, "ask the organiser");

    browser
        .post("/studies/pilot/participants/P01", "change=replace")
        .await;
    let links = browser.page("/studies/pilot").await.links;
    assert!(!links.contains(&site.links[0]) && links.contains(&site.links[1]));
    browser
        .get("/reviews/pilot-review")
        .await
        .is(200, "P03 has replaced someone");
    let mut team = site
        .server
        .studies
        .review_overview("pilot-review")
        .await
        .unwrap();
    let (rater, link) = (site.guest(), team.remove(1).path.unwrap());
    for task in 1..=8 {
        let answer = json!({ "scores": { "adequacy": 3, "fluency": 3 } });
        rater
            .post_json(&format!("{link}/answers/{task}"), answer)
            .await;
    }
    rater.get(&link).await.is(200, "that is all for now");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_is_restored_from_a_page() {
    let (site, elsewhere) = (Site::start().await, Site::start().await);
    elsewhere
        .program()
        .post_json("/api/v1/studies", study("moved", 0))
        .await;
    let (mut backup, studies) = (Vec::new(), &elsewhere.server.studies);
    studies
        .back_up(Whole::Study, "moved", &mut backup)
        .await
        .unwrap();
    let browser = site.organiser().await;
    let restore = async |bytes: &[u8]| {
        let press = browser.page("/restore").await.press("/restore");
        browser.submit(&press, ("b.gz", bytes)).await
    };
    restore(b"source,mt")
        .await
        .is(422, "role=\"alert\">b.gz: this is no backup");
    restore(&backup[..backup.len() / 2]).await.is(422, "b.gz: ");
    assert_eq!(restore(&backup).await.header("location"), "/studies/moved");
    restore(&backup).await.is(409, "already");
}

#[tokio::test]
async fn a_plain_link_to_the_report_uses_the_terms_that_were_typed_last() {
    let site = Site::start().await;
    site.finish().await;
    let browser = site.organiser().await;
    let with_terms = browser.get("/studies/pilot/report?offer=37").await;
    with_terms.is(200, "37% off");
    browser
        .get("/studies/pilot/report")
        .await
        .is(200, "37% off");
    assert!(
        !browser
            .get("/studies/pilot/report?offer=")
            .await
            .body
            .contains("37% off")
    );
}

#[tokio::test]
async fn a_study_file_without_a_design_makes_no_study_behind_the_presets_back() {
    let site = Site::start().await;
    let browser = site.organiser().await;
    let press = browser.page("/").await.press("/begin/experiment");
    let refused = browser
        .submit(
            &press,
            (
                "questions.toml",
                b"[[after_document]]\nid = 'a'\nquestion = '?'",
            ),
        )
        .await;
    refused.is(400, "Drop in the materials alone");
}

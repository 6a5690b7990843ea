//! The manual as it is served, and the links to it.

use std::collections::BTreeSet;
use std::path::Path;

use super::*;

/// What follows each `start`, up to the next quotation mark or brace.
fn after<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start)
        .skip(1)
        .filter_map(|rest| rest.split(['"', '{']).next())
}

#[tokio::test]
async fn every_link_to_it_and_in_it_leads_to_a_page_and_its_heading() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let screens = after(include_str!("../projects.rs"), "=> \"").chain(after(
        include_str!("../projects.rs"),
        "{\n                \"",
    ));
    let mut open = Vec::from_iter(
        screens
            .filter(|text| text.contains(".md"))
            .map(String::from),
    );
    for file in std::fs::read_dir(folder.join("templates"))
        .unwrap()
        .flatten()
    {
        let template = std::fs::read_to_string(file.path()).unwrap_or_default();
        let links =
            after(&template, "href=\"/manual/").chain(after(&template, "{% block manual %}"));
        let links = Vec::from_iter(links.filter(|link| !link.is_empty()).map(String::from));
        let is_a_page = template.contains("extends \"base.html\"");
        assert!(
            !is_a_page || !links.is_empty() || template.contains("rights.html"),
            "{file:?}"
        );
        open.extend(links);
    }
    let (site, mut seen) = (Site::start().await, BTreeSet::new());
    let guest = site.guest();
    let mut pages = std::collections::BTreeMap::new();
    while let Some(link) = open.pop() {
        let (name, heading) = link.split_once('#').unwrap_or((&link, ""));
        if seen.insert(name.to_owned()) {
            let page = guest.get(&format!("/manual/{name}")).await;
            assert_eq!(page.status, 200, "{link}");
            let links = after(&page.body, "<a href=\"").chain(after(&page.body, "<img src=\""));
            let own = links.filter(|link| !link.starts_with('/') && !link.contains("://"));
            open.extend(own.map(|link| {
                if link.starts_with('#') {
                    format!("{name}{link}")
                } else {
                    link.into()
                }
            }));
            pages.insert(name.to_owned(), page.body);
        }
        assert!(
            heading.is_empty() || pages[name].contains(&format!(" id=\"{heading}\"")),
            "{link}"
        );
    }
    for file in std::fs::read_dir(folder.join("../../docs"))
        .unwrap()
        .flatten()
    {
        assert!(
            file.path().is_dir() || seen.contains(file.file_name().to_str().unwrap()),
            "{file:?}"
        );
    }
    assert_eq!(guest.get("/manual/../Cargo.toml").await.status, 404);
    assert_eq!(
        guest.get("/manual").await.header("location"),
        "/manual/README.md"
    );
}

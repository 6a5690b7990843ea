//! The manual in `docs/`, as pages. Its files keep their names, so their links to each other work as they are.

use askama::Template;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use include_dir::{Dir, include_dir};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::failure::{Failure, not_found};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs");

#[derive(Template)]
#[template(path = "manual.html")]
struct ManualPage<'a> {
    title: &'a str,
    html: String,
}

pub(crate) async fn contents() -> Redirect {
    Redirect::to("/manual/README.md")
}

pub(crate) async fn file(Path(name): Path<String>) -> Result<Response, Failure> {
    let Some(file) = FILES.get_file(&name) else {
        return Err(not_found().await);
    };
    let Some(markdown) = file.contents_utf8() else {
        return Ok(([(header::CONTENT_TYPE, "image/png")], file.contents()).into_response());
    };
    let title = markdown.lines().next().unwrap_or_default();
    Ok(crate::page(&ManualPage {
        title: title.trim_start_matches("# "),
        html: to_html(markdown),
    }))
}

fn to_html(markdown: &str) -> String {
    let mut events = Vec::new();
    for (event, place) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                events.push(Event::Html(
                    format!("<{level} id=\"{}\">", anchor(&markdown[place])).into(),
                ));
            }
            // What is too wide for a phone scrolls, and so must be reachable by keyboard.
            Event::Start(Tag::Table(_) | Tag::CodeBlock(_)) => {
                events.extend([
                    Event::Html("<div class=\"scroll\" tabindex=\"0\">".into()),
                    event,
                ]);
            }
            Event::End(TagEnd::Table | TagEnd::CodeBlock) => {
                events.extend([event, Event::Html("</div>".into())])
            }
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            other => events.push(other),
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// A heading's letters and digits in lower case, with hyphens for spaces, as the manual's links have it.
fn anchor(heading: &str) -> String {
    let mut words = heading.trim_start_matches('#').trim().to_lowercase();
    words.retain(|sign| sign.is_alphanumeric() || " -".contains(sign));
    words.replace(' ', "-")
}

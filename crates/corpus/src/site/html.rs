//! Reads a page's text and links from HTML's tokens, and tells its content from what surrounds it.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use url::Url;

use super::{Block, Link, Page};
use crate::align::BlockKind;

/// Deeper elements are read as if they were part of their parent.
const DEEPEST: usize = 256;

/// A link's text is kept as a label up to this many bytes.
const LONGEST_LABEL: usize = 40;

/// Classes, ids and roles of what surrounds the content.
#[rustfmt::skip]
const SURROUNDINGS: [&str; 24] = [
    "nav", "navbar", "navigation", "navheader", "navfooter", "menu", "main-menu", "breadcrumb", "breadcrumbs",
    "footer", "site-footer", "page-footer", "site-header", "sidebar", "toc", "cookie", "cookies", "cookie-banner",
    "cookie-notice", "cookie-consent", "contentinfo", "complementary", "search", "permalink",
];

/// An element that has not ended yet, with what it hands down to its content.
#[derive(Clone)]
struct Open {
    name: Vec<u8>,
    kind: BlockKind,
    is_left_out: bool,
    is_in_article: bool,
}

struct Reader {
    page: Page,
    base: Url,
    open: Vec<Open>,
    text: String,
    /// How many letters of `text` lie outside links.
    unlinked: usize,
    /// The text so far of the link that is open.
    label: Option<String>,
    /// Whether that link is the last one in `page.links`.
    link_is_listed: bool,
    /// Whether a `<br>` has come since the last text.
    is_after_break: bool,
}

pub(super) fn read(page: Page, html: &str) -> Page {
    let root = Open {
        name: Vec::new(),
        kind: BlockKind::Paragraph,
        is_left_out: false,
        is_in_article: false,
    };
    let mut reader = Reader {
        base: page.url.clone(),
        page,
        open: vec![root],
        text: String::new(),
        unlinked: 0,
        label: None,
        link_is_listed: false,
        is_after_break: false,
    };
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::String(text) => reader.add_text(&String::from_utf8_lossy(&text)),
            Token::StartTag(tag) => reader.start(&tag),
            Token::EndTag(tag) => reader.end(&tag.name),
            _ => {}
        }
    }
    reader.end_block();
    reader.page
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Option<Cow<'a, str>> {
    Some(String::from_utf8_lossy(
        tag.attributes.get(name.as_bytes())?,
    ))
}

#[rustfmt::skip]
fn is_inline(name: &[u8]) -> bool {
    matches!(name, b"a" | b"abbr" | b"acronym" | b"b" | b"bdi" | b"bdo" | b"big" | b"br" | b"cite" | b"code"
        | b"data" | b"del" | b"dfn" | b"em" | b"font" | b"i" | b"img" | b"ins" | b"kbd" | b"mark" | b"nobr"
        | b"q" | b"ruby" | b"rp" | b"rt" | b"s" | b"samp" | b"small" | b"span" | b"strong" | b"sub" | b"sup"
        | b"time" | b"tt" | b"u" | b"var" | b"wbr" | b"script" | b"style")
}

#[rustfmt::skip]
fn is_void(name: &[u8]) -> bool {
    matches!(name, b"area" | b"base" | b"br" | b"col" | b"embed" | b"frame" | b"hr" | b"img" | b"input"
        | b"link" | b"meta" | b"param" | b"source" | b"track" | b"wbr")
}

impl Reader {
    fn current(&self) -> &Open {
        self.open.last().expect("the root stays open")
    }

    fn start(&mut self, tag: &StartTag<()>) {
        let name = &tag.name[..];
        self.note(tag);
        if name == b"br" {
            // A second break, or one after a full sentence, ends a paragraph. Others wrap a line.
            if self.is_after_break || self.text.trim_end().ends_with(['.', '!', '?', ':', '。']) {
                self.end_block();
            }
            self.add_text(" ");
            self.is_after_break = true;
        } else if !is_inline(name) {
            self.end_block();
            // These end by themselves at the next of their kind, and a paragraph at any block.
            let last = &self.current().name[..];
            if last == b"p"
                || last == name && matches!(name, b"li" | b"dd" | b"dt" | b"td" | b"th" | b"option")
            {
                self.open.pop();
            }
        }
        if !is_void(name) && !tag.self_closing && self.open.len() < DEEPEST {
            self.open.push(self.child(tag));
        }
    }

    fn child(&self, tag: &StartTag<()>) -> Open {
        let (name, parent) = (&tag.name[..], self.current());
        let is_named_so = |key| {
            attribute(tag, key).is_some_and(|names| {
                let is_listed =
                    |name: &str| SURROUNDINGS.iter().any(|it| it.eq_ignore_ascii_case(name));
                names.split_whitespace().any(is_listed)
            })
        };
        let is_left_out = match name {
            b"script" | b"style" | b"template" | b"svg" | b"math" | b"noscript" | b"rt" | b"rp" => {
                true
            }
            b"nav" | b"select" | b"button" | b"textarea" | b"iframe" | b"dialog" => true,
            b"header" | b"footer" | b"aside" => !parent.is_in_article,
            b"html" | b"body" | b"main" | b"article" | b"section" | [b'h', b'1'..=b'6'] => false,
            _ => {
                ["class", "id", "role"].into_iter().any(is_named_so)
                    || attribute(tag, "role").as_deref() == Some("banner")
                    || attribute(tag, "hidden").is_some()
            }
        };
        let kind = match name {
            _ if parent.kind == BlockKind::Code => BlockKind::Code,
            b"title" => BlockKind::Title,
            [b'h', b'1'..=b'6'] | b"caption" => BlockKind::Heading,
            b"li" | b"dt" => BlockKind::ListItem,
            b"td" | b"th" => BlockKind::Cell,
            b"pre" => BlockKind::Code,
            b"p" | b"dd" => BlockKind::Paragraph,
            _ => parent.kind,
        };
        Open {
            name: name.to_vec(),
            kind,
            // The content is the content even inside a menu that was never closed.
            is_left_out: is_left_out || parent.is_left_out && name != b"main",
            is_in_article: parent.is_in_article
                || matches!(name, b"main" | b"article" | b"section"),
        }
    }

    /// Takes from a tag what is not text.
    fn note(&mut self, tag: &StartTag<()>) {
        let get = |name| attribute(tag, name);
        match &tag.name[..] {
            b"html" => {
                self.page.declared = get("lang")
                    .or_else(|| get("xml:lang"))
                    .and_then(|it| it.parse().ok())
            }
            b"base" => {
                self.base = get("href")
                    .and_then(|it| self.resolve(&it))
                    .unwrap_or(self.base.clone())
            }
            b"meta" => {
                let name = get("http-equiv")
                    .or_else(|| get("name"))
                    .unwrap_or_default();
                self.note_meta(&name.to_lowercase(), &get("content").unwrap_or_default());
            }
            b"a" => {
                self.end_link();
                if let Some(href) = get("href") {
                    self.link_is_listed = self.add_link(&href, tag);
                    self.label = Some(String::new());
                }
            }
            b"link" if get("hreflang").is_some() => {
                _ = self.add_link(&get("href").unwrap_or_default(), tag)
            }
            b"area" | b"frame" => {
                _ = self.add_link(&get("href").or_else(|| get("src")).unwrap_or_default(), tag)
            }
            b"img" => {
                let source = get("src").filter(|it| !it.starts_with("data:"));
                self.page
                    .landmarks
                    .extend(source.and_then(|it| Some(it.rsplit('/').next()?.to_owned())));
                if let Some(label) = &mut self.label {
                    label.extend([" ", &get("alt").unwrap_or_default()]);
                }
            }
            _ => {}
        }
        self.page.landmarks.extend(get("id").map(Cow::into_owned));
    }

    fn note_meta(&mut self, name: &str, content: &str) {
        let lower = content.to_ascii_lowercase();
        match name {
            "refresh" => {
                let seconds = lower
                    .split([';', ','])
                    .next()
                    .and_then(|it| it.trim().parse::<f64>().ok());
                let place = lower
                    .find("url")
                    .filter(|_| seconds.is_some_and(|it| it <= 10.0));
                let address = place.map(|at| content[at + 3..].trim_matches([' ', '=', '"', '\'']));
                self.page.refresh = address.and_then(|it| self.resolve(it));
            }
            "robots" | "postedit" => self.page.obey(content),
            _ => {}
        }
    }

    fn resolve(&self, href: &str) -> Option<Url> {
        let mut url = self.base.join(href.split('#').next()?).ok()?;
        url.set_fragment(None);
        matches!(url.scheme(), "http" | "https" | "file").then_some(url)
    }

    fn add_link(&mut self, href: &str, tag: &StartTag<()>) -> bool {
        let url = Some(href)
            .filter(|it| !it.starts_with('#'))
            .and_then(|it| self.resolve(it));
        let Some(url) = url else { return false };
        let title = attribute(tag, "title").filter(|it| it.len() <= LONGEST_LABEL);
        self.page.links.push(Link {
            url,
            lang: attribute(tag, "hreflang").and_then(|it| it.parse().ok()),
            labels: title.map(Cow::into_owned).into_iter().collect(),
        });
        true
    }

    fn end_link(&mut self) {
        let label = self
            .label
            .take()
            .filter(|it| self.link_is_listed && it.trim().len() <= LONGEST_LABEL);
        if let Some(link) = self.page.links.last_mut() {
            link.labels.extend(label);
        }
    }

    fn end(&mut self, name: &[u8]) {
        if name == b"a" {
            self.end_link();
        } else if !is_inline(name) {
            self.end_block();
        }
        if let Some(depth @ 1..) = self.open.iter().rposition(|it| it.name == name) {
            self.open.truncate(depth);
        }
    }

    fn add_text(&mut self, text: &str) {
        if let Some(label) = self.label.as_mut().filter(|it| it.len() < 1000) {
            label.push_str(text);
        }
        if !self.current().is_left_out {
            self.text.push_str(text);
            self.is_after_break &= text.trim().is_empty();
            if self.label.is_none() {
                self.unlinked += text.chars().filter(|it| it.is_alphabetic()).count();
            }
        }
    }

    fn end_block(&mut self) {
        let mut text = crate::join(self.text.split_ascii_whitespace());
        self.text.clear();
        let unlinked = std::mem::take(&mut self.unlinked);
        text.retain(|it| !it.is_control() && !matches!(it, '\u{AD}' | '\u{FEFF}' | '¶'));
        let letters = text.chars().filter(|it| it.is_alphabetic()).count();
        if text.contains(char::is_alphanumeric) {
            let kind = self.current().kind;
            self.page.blocks.push(Block {
                text: text.trim().into(),
                kind,
                is_boilerplate: kind == BlockKind::Code || unlinked * 4 < letters && unlinked < 25,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(html: &str) -> Page {
        Page::parse("http://a.test/en/x.html".parse().unwrap(), "a.test", html)
    }

    #[track_caller]
    fn check(html: &str, expected: &[&str]) {
        assert_eq!(page(html).prose().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn navigation_code_and_lists_of_links_are_not_content() {
        check(
            "<header>Acme</header><nav><p>Menu<ul><li>One</ul></nav><div class='x cookie-banner'>We use them.</div>\
             <main><header><h1>Tea</h1></header><p>Hot &amp; <a href=b>very</a>\n sweet.<pre>make tea</pre>\
             <li><a href=c>More about tea</a><script>if (a<b) go('<p>')</script></main><footer>© Acme</footer>",
            &["Tea", "Hot & very sweet."],
        );
    }

    #[test]
    fn broken_markup_still_gives_its_text() {
        check(
            "<p class=menu>Home<p>One<br>line.<br>Two</b></div><td>Three<!-- never",
            &["One line.", "Two", "Three"],
        );
        check(&format!("{}Deep", "<div>".repeat(100_000)), &["Deep"]);
        check("", &[]);
    }

    #[test]
    fn a_wrapped_line_of_japanese_gets_no_space() {
        check(
            "<p>これは\n  ペンです。 Apache\nです。",
            &["これはペンです。 Apache です。"],
        );
    }

    #[test]
    fn links_are_resolved_with_their_language_and_labels() {
        let page = page(
            "<html lang=EN><meta http-equiv=Refresh content='0; URL=Next.html'><meta name=robots content='noindex'>\
             <base href='/d/'><a href='../es/x#top' hreflang=es><img alt=Español></a><a href='mailto:a@a.test'>Mail</a>",
        );
        let link = Link {
            url: "http://a.test/es/x".parse().unwrap(),
            lang: "es".parse().ok(),
            labels: vec![" Español".into()],
        };
        assert_eq!(page.links, [link]);
        assert_eq!(page.refresh.unwrap().path(), "/en/Next.html");
        assert_eq!(
            (page.declared, page.no_index, page.no_follow),
            ("en".parse().ok(), true, false)
        );
    }
}

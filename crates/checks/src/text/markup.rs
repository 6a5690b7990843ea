//! Tells tags, placeholders and addresses from prose that uses the same marks.

use std::ops::Range;

use postedit_core::script::is_hangul_syllable;

use super::script::{Class, class};
use super::{Kind, Token};

/// The endings by which a name with no `http://` or `www.` is known to be an address.
const DOMAINS: [&str; 7] = ["com", "org", "net", "edu", "gov", "info", "io"];

/// Elements that are often written with an attribute that has no value.
const WITH_SWITCHES: [&str; 7] = [
    "input", "option", "button", "video", "audio", "details", "script",
];

#[derive(Default)]
pub(super) struct Scanner {
    /// The braces that are open in an ICU message. At an odd depth, `{` opens a branch of prose.
    depth: usize,
}

impl Scanner {
    /// The markup that the mark at `at` belongs to, if any.
    pub fn at_mark(
        &mut self,
        raw: &str,
        at: usize,
        earlier: &[Token],
    ) -> Option<(Kind, Range<usize>)> {
        let rest = &raw[at..];
        let from_here = |kind, length: usize| (kind, at..at + length);
        let placeholder = |length| from_here(Kind::Placeholder, length);
        let ends_link_text = |token: &Token| token.end == at && token.is_one_of("]");
        match rest.as_bytes() {
            [b'<', ..] => tag(rest).map(|it| from_here(Kind::Tag, it)),
            [b'&', ..] => entity(rest).map(|it| from_here(Kind::Escape, it)),
            [b'%', b'%', ..] => Some(from_here(Kind::Escape, 2)),
            [b'%' | b'$', b'{', ..] => self.braces(&rest[1..]).map(|it| placeholder(it + 1)),
            [b'%', ..] => percent(rest, at, earlier.last()).map(placeholder),
            [b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                // Short names are currencies, as in `$US`.
                let length = name_length(&rest[1..]);
                (length > 3 && rest.is_char_boundary(length + 1)).then(|| placeholder(length + 1))
            }
            [b'\\', b'n' | b't', ..] if !raw.contains(":\\") => Some(from_here(Kind::Escape, 2)),
            [b'(', ..] if earlier.last().is_some_and(ends_link_text) => {
                link_address(rest).map(|it| (Kind::Address, at + it.start..at + it.end))
            }
            [b'{', ..] => self.braces(rest).map(placeholder),
            [b'}', ..] => {
                self.depth = self.depth.saturating_sub(1);
                None
            }
            [b':', b'/', b'/', ..] | [b'@' | b'.', b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..] => {
                address(raw, at, earlier).map(|it| (Kind::Address, it))
            }
            _ => None,
        }
    }

    /// `{}`, `{0:N2}`, `{name}`, `{{ name }}`, or the `{count, plural` of an ICU message.
    fn braces(&mut self, rest: &str) -> Option<usize> {
        if self.depth % 2 == 1 {
            self.depth += 1;
            return None;
        }
        if let Some(inner) = rest.strip_prefix("{{") {
            let end = inner.find(['{', '}'])?;
            return inner[end..].starts_with("}}").then_some(end + 4);
        }
        let end = rest[1..].find(['{', '}'])? + 1;
        let mut parts = rest[1..end].split([',', ':']);
        let (name, kind) = (parts.next()?, parts.next().unwrap_or(""));
        if name.trim().contains(' ') {
            return None;
        }
        if ["plural", "select", "selectordinal"].contains(&kind.trim()) {
            self.depth += 1;
            return Some(name.len() + kind.len() + 2);
        }
        rest[end..].starts_with('}').then_some(end + 1)
    }
}

fn span_of(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&it| is_part(it)).count()
}

fn name_length(text: &str) -> usize {
    span_of(text, |it| it.is_ascii_alphanumeric() || it == b'_')
}

fn tag(rest: &str) -> Option<usize> {
    let start = 1 + usize::from(rest[1..].starts_with('/'));
    let name = span_of(&rest[start..], |it| {
        it.is_ascii_alphanumeric() || b"_-:".contains(&it)
    });
    let (name, after) = rest[start..].split_at(name);
    let is_named = name.starts_with(|it: char| it.is_ascii_alphabetic());
    let mut in_quotes = false;
    let end = after.find(|it| {
        in_quotes ^= it == '"';
        !in_quotes && matches!(it, '<' | '>')
    });
    let end = end.or_else(|| after.find(['<', '>']))?;
    let attributes = after[..end].trim_end_matches('/');
    let is_tag = match attributes.trim() {
        "" => is_named || !name.is_empty() && name.bytes().all(|it| it.is_ascii_digit()),
        _ => {
            (is_named && attributes.starts_with(char::is_whitespace))
                && (attributes.contains('=') || WITH_SWITCHES.contains(&name))
        }
    };
    (is_tag && after[end..].starts_with('>')).then_some(start + name.len() + end + 1)
}

fn entity(rest: &str) -> Option<usize> {
    let length = span_of(&rest[1..], |it| it.is_ascii_alphanumeric() || it == b'#');
    ((2..=8).contains(&length) && rest[length + 1..].starts_with(';')).then_some(length + 2)
}

/// The conversions of C, Java, Python and Objective-C; Qt's `%1`; and `%NAME%`.
fn percent(rest: &str, at: usize, previous: Option<&Token>) -> Option<usize> {
    let number = previous.filter(|it| it.kind == Kind::Digits);
    if number.is_some_and(|it| it.end == at) {
        return None;
    }
    let is_capital = |it: u8| it.is_ascii_uppercase() || it == b'_';
    let capitals = span_of(&rest[1..], is_capital);
    if capitals > 1 && rest[capitals + 1..].starts_with('%') {
        return Some(capitals + 2);
    }
    let digits = |from: usize| from + span_of(&rest[from..], |it| it.is_ascii_digit());
    let mut end = match (digits(1), rest[1..].strip_prefix('(')) {
        (end @ 2.., _) if rest[end..].starts_with('$') => end + 1,
        (_, Some(name)) if name[name_length(name)..].starts_with(')') => name_length(name) + 3,
        _ => 1,
    };
    end = digits(end + span_of(&rest[end..], |it| b"-+#".contains(&it)));
    if rest[end..].starts_with('.') && digits(end + 1) > end + 1 {
        end = digits(end + 1);
    }
    end += span_of(&rest[end..], |it| b"hlz".contains(&it)).min(2);
    let is_named = rest[1..].starts_with('(') && end > 1;
    if rest[end..].starts_with(|it| "sdifuxXegcS@".contains(it) || is_named && it == 'r') {
        // German writes "5 %ig".
        let is_suffix = number.is_some() && rest[end + 1..].starts_with(char::is_alphabetic);
        return (!is_suffix).then_some(end + 1);
    }
    (digits(1) == 2).then_some(2)
}

/// The address in the `(address)` or `(address "title")` of a Markdown link.
fn link_address(rest: &str) -> Option<Range<usize>> {
    let address = rest[1..].trim_start_matches(' ');
    // A placeholder in an address is left to be found, and to be checked as one.
    let ends = |it: char| it.is_whitespace() || matches!(it, '[' | '{');
    let length = find_end(address, ["(", ")"], ends)?;
    let (start, after) = (rest.len() - address.len(), address[length..].trim_start());
    let is_link = length > 0 && after.starts_with([')', '"', '\'']);
    // Japanese puts a word in brackets after another, with no space.
    let is_prose =
        address.starts_with(|it: char| !it.is_ascii()) && !address[..length].contains(['/', '.']);
    (is_link && !is_prose && !address.starts_with(['%', '$'])).then_some(start..start + length)
}

/// The address around a `://`, an `@` or a dot.
fn address(raw: &str, at: usize, earlier: &[Token]) -> Option<Range<usize>> {
    let rest = &raw[at..];
    let is_markup = |it: &&Token| !matches!(it.kind, Kind::Word | Kind::Digits | Kind::Mark);
    let floor = earlier.iter().rev().take(64).find(is_markup);
    let before = &raw[floor.map_or(0, |it| it.end)..at];
    let start = |marks: &str| {
        let is_part = |it: char| it.is_ascii_alphanumeric() || marks.contains(it);
        let name = &before[before.trim_end_matches(is_part).len()..];
        let name = name.trim_start_matches(|it: char| !it.is_ascii_alphanumeric());
        (!name.is_empty()).then_some(at - name.len())
    };
    let is_host = |it: u8| it.is_ascii_alphanumeric() || b".-".contains(&it);
    let host = rest[1..=span_of(&rest[1..], is_host)].trim_end_matches(['.', '-']);
    let after_host = at + 1 + host.len();
    if rest.starts_with(':') {
        return Some(start("")?..path_end(raw, at + 3));
    }
    if rest.starts_with('@') {
        // A hyphen after the last dot joins a word, as in German "a@b.de-Konto".
        let (name, domain) = host.rsplit_once('.')?;
        let domain = span_of(domain, |it| it.is_ascii_alphabetic());
        return (domain > 1).then_some(start("._+-")?..at + name.len() + 2 + domain);
    }
    let start = start(".-")?;
    let is_address = raw[start..at].eq_ignore_ascii_case("www")
        || host.split(['.', '-']).any(|it| DOMAINS.contains(&it));
    match raw[after_host..].bytes().next() {
        Some(b'@') => None,
        Some(b'/') if is_address => Some(start..path_end(raw, after_host)),
        _ => is_address.then_some(start..after_host),
    }
}

fn path_end(raw: &str, from: usize) -> usize {
    let ends = |it: char| match it {
        '<' | '>' | '"' | '\'' => true,
        '!'..='~' => false,
        // Korean particles follow an address without a space.
        _ => class(it) != Class::Letter || is_hangul_syllable(it),
    };
    let path = &raw[from..];
    let path = &path[..find_end(path, ["([", ")]"], ends).unwrap_or(path.len())];
    from + path
        .trim_end_matches(['.', ',', ';', ':', '!', '?', '*'])
        .len()
}

/// The first closing bracket that nothing opened, or the first other character that `ends` a text.
fn find_end(
    text: &str,
    [opening, closing]: [&str; 2],
    ends: impl Fn(char) -> bool,
) -> Option<usize> {
    let mut open = 0;
    text.find(|it| {
        open += i32::from(opening.contains(it)) - i32::from(closing.contains(it));
        open < 0 || ends(it)
    })
}

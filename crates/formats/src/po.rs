//! GNU gettext's PO files and templates. An entry with plurals gives its first form as the target.
//!
//! Its other forms, its context and its flags are kept as columns, with the header's `Plural-Forms`.

use encoding_rs::Encoding;
use postedit_core::{Lang, Segment, Value};

use crate::error::excerpt;
use crate::inline::filled;
use crate::read::{Output, language};
use crate::{Problem, ReadError};

/// Far more than any language has plural forms.
const MAX_STRINGS: usize = 100;

#[derive(Default)]
struct Entry {
    line: u64,
    flags: Vec<String>,
    /// Each keyword with its text.
    strings: Vec<(String, String)>,
}

impl Entry {
    fn get(&self, keyword: &str) -> Option<&str> {
        let found = self.strings.iter().find(|(name, _)| name == keyword);
        found.map(|(_, text)| text.as_str())
    }

    fn has_translation(&self) -> bool {
        self.strings
            .last()
            .is_some_and(|(name, _)| name.starts_with("msgstr"))
    }
}

/// The encoding that the header names.
pub(crate) fn charset(head: &[u8]) -> Option<&'static Encoding> {
    let label = &head[memchr::memmem::find(head, b"charset=")? + "charset=".len()..];
    let label = label.split(|it| b"\\\"".contains(it)).next()?;
    Encoding::for_label(label)
        .map(Encoding::output_encoding)
        .filter(|&it| it != encoding_rs::UTF_8)
}

pub(crate) fn read(text: &str, out: &mut Output) -> Result<(), ReadError> {
    let mut shared = Segment {
        document: Some(out.document()),
        ..Segment::default()
    };
    let (mut count, mut plural_forms) = (0, None);
    for entry in entries(text)? {
        let translation = entry.get("msgstr").or(entry.get("msgstr[0]")).unwrap_or("");
        let Some(source) = filled(entry.get("msgid").unwrap_or("").into()) else {
            let lang = |name| locale(field(translation, name)?);
            plural_forms = field(translation, "Plural-Forms")
                .map(String::from)
                .or(plural_forms);
            shared.source_lang = lang("X-Source-Language").or(shared.source_lang);
            shared.target_lang = lang("Language").or(shared.target_lang);
            continue;
        };
        count += 1;
        let mut segment = Segment {
            segment: Some(count.to_string().into()),
            source: Some(source),
            target: filled(translation.into()),
            ..shared.clone()
        };
        let (fuzzy, flags): (Vec<_>, Vec<_>) =
            entry.flags.iter().cloned().partition(|it| it == "fuzzy");
        let is_fuzzy = !fuzzy.is_empty();
        let plural_forms = entry.get("msgid_plural").and(plural_forms.clone());
        segment.provenance.status = is_fuzzy.then(|| "fuzzy".into());
        segment.provenance.confirmed = segment.target.as_ref().map(|_| !is_fuzzy);
        let mut strings = entry.strings;
        strings.push(("flags".into(), flags.join(", ")));
        strings.push(("plural_forms".into(), plural_forms.unwrap_or_default()));
        for (keyword, text) in strings {
            // A blank form shows that it is wanted.
            let is_kept = !text.is_empty() || keyword.starts_with("msgstr[");
            if is_kept && !matches!(&*keyword, "msgid" | "msgstr" | "msgstr[0]") {
                segment.other.push((keyword.into(), Value::Text(text)));
            }
        }
        out.add(segment, entry.line)?;
    }
    Ok(())
}

/// The value of one of the header's fields.
fn field<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = header.lines().filter_map(|it| it.split_once(':'));
    let (_, value) = fields.find(|(own, _)| own.trim().eq_ignore_ascii_case(name))?;
    Some(value.trim())
}

/// The language of a locale, with the script that a name such as `sr_RS@latin` gives.
fn locale(name: &str) -> Option<Lang> {
    let lang = language(name)?;
    let modifier = name.rsplit_once('@').map(|(_, it)| it.to_lowercase());
    let script = match modifier.as_deref() {
        Some("latin" | "latn") => "Latn",
        Some("cyrillic" | "cyrl") => "Cyrl",
        _ => return Some(lang),
    };
    let (code, region) = lang.as_str().split_at(lang.code().len());
    format!("{code}-{script}{region}")
        .parse()
        .ok()
        .or(Some(lang))
}

fn entries(text: &str) -> Result<Vec<Entry>, ReadError> {
    let (mut entries, mut entry) = (Vec::new(), Entry::default());
    let mut last = (0, "");
    for (number, line) in (1..).zip(text.lines().flat_map(|it| it.split('\r')).map(str::trim)) {
        let bad = || Problem::BadPo(excerpt(line)).at(number);
        if entry.has_translation()
            && !line.is_empty()
            && !line.starts_with('"')
            && !line.starts_with("msgstr")
        {
            entries.push(std::mem::take(&mut entry));
        }
        if let Some(flags) = line.strip_prefix("#,") {
            let flags = flags.split(',').map(str::trim).filter(|it| !it.is_empty());
            entry.flags.extend(flags.map(String::from));
        } else if line.starts_with("#~") {
            // An obsolete entry takes its flags with it.
            entry.flags.clear();
        } else if !line.is_empty() && !line.starts_with('#') {
            let (keyword, quoted) = line.split_at(line.find('"').ok_or_else(bad)?);
            let piece = unquote(quoted).ok_or_else(bad)?;
            match keyword.trim() {
                "" => entry.strings.last_mut().ok_or_else(bad)?.1.push_str(&piece),
                keyword if entry.get(keyword).is_some() || entry.strings.len() == MAX_STRINGS => {
                    return Err(bad());
                }
                keyword if keyword.starts_with("msgstr") && entry.get("msgid").is_none() => {
                    return Err(bad());
                }
                keyword if keyword.starts_with("msg") => {
                    entry.strings.push((keyword.into(), piece))
                }
                _ => return Err(bad()),
            }
            if keyword.trim() == "msgid" {
                entry.line = number;
            }
            last = (number, line);
        }
    }
    if entry.has_translation() {
        entries.push(entry);
    } else if !entry.strings.is_empty() {
        return Err(Problem::BadPo(excerpt(last.1)).at(last.0));
    }
    Ok(entries)
}

/// The text of a string with C's escapes. Those by number stand for bytes of UTF-8.
fn unquote(quoted: &str) -> Option<String> {
    let mut rest = quoted.strip_prefix('"')?.strip_suffix('"')?;
    let mut text = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.extend(plain.bytes());
        let number = |digits: &str, radix, most| {
            let length = digits
                .chars()
                .take(most)
                .take_while(|it| it.is_digit(radix))
                .count();
            Some((u8::from_str_radix(&digits[..length], radix).ok()?, length))
        };
        let (byte, length) = match "ntrabfv\"\\".find(escape.chars().next()?) {
            Some(index) => (b"\n\t\r\x07\x08\x0C\x0B\"\\"[index], 1),
            None => (escape.strip_prefix('x').and_then(|it| number(it, 16, 2)))
                .map(|(byte, length)| (byte, length + 1))
                .or_else(|| number(escape, 8, 3))
                .unwrap_or((b'\\', 0)),
        };
        text.push(byte);
        rest = &escape[length..];
    }
    text.extend(rest.bytes());
    String::from_utf8(text).ok()
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, read, refused};

    const CATALOGUE: &[u8] = b"msgid \"\"\nmsgstr \"Language: pt_BR\\nContent-Type: text/plain; charset=ISO-8859-1\\n\"\n\n\
        #, fuzzy\n#~ msgid \"old\"\n#~ msgstr \"velho\"\n\n\
        msgctxt \"menu\"\nmsgid \"\"\n\"Say \\\"no\\\"\"\nmsgstr \"n\xE3o\"\n\
        #, c-format, fuzzy\nmsgid \"day\"\nmsgid_plural \"days\"\nmsgstr[0] \"dia\"\nmsgstr[1] \"dias\"\n";

    #[test]
    fn entries_are_read_in_the_headers_charset() {
        check("a.po", CATALOGUE, &["Say \"no\" = não", "day = dia"]);
        let segments = read("a.po", CATALOGUE);
        assert_eq!(segments[0].target_lang, "pt-BR".parse().ok());
        let confirmed: Vec<_> = segments.iter().map(|it| it.provenance.confirmed).collect();
        assert_eq!(confirmed, [Some(true), Some(false)]);
    }

    #[test]
    fn a_cut_entry_is_refused() {
        refused("a.po", "msgid \"a\"\nmsgstr \"b", "line 2");
        refused("a.po", "msgid \"a\"\n", "line 1");
    }

    #[test]
    fn a_string_with_no_place_in_its_entry_is_refused() {
        refused(
            "a.po",
            "msgid \"a\"\nmsgstr \"b\"\n\nmsgstr \"c\"",
            "line 4",
        );
        refused("a.po", "msgctxt \"a\"\nmsgstr \"b\"", "line 2");
    }

    #[test]
    fn escapes_by_number_and_a_locales_script_are_read() {
        let file = r#"msgid ""
            msgstr "Language: sr_RS@latin\n"
            msgid "C:\dir\x21"
            msgstr "\304\215aj""#;
        check("a.po", file, &["C:\\dir! = čaj"]);
        assert_eq!(read("a.po", file)[0].target_lang, "sr-Latn-RS".parse().ok());
    }
}

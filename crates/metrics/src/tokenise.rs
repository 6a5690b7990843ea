//! The steps that BLEU's tokenisers and TER's normalisation are made of.
//!
//! They go back to NIST's mteval scripts, where each is a regular expression whose matches do not
//! overlap. So a character that served one match cannot serve the next, and scores depend on that.

use std::borrow::Cow;

/// Where a mark must stand to be set off.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Anywhere,
    After(fn(char) -> bool),
    Before(fn(char) -> bool),
}

/// Puts spaces around those characters, given by their offsets, that stand in the right place.
fn set_off_at(text: &str, offsets: impl Iterator<Item = usize>, place: Place) -> String {
    let mut spaced = String::with_capacity(text.len() + text.len() / 4 + 8);
    let (mut copied, mut used) = (0, 0);
    for start in offsets {
        if start < used {
            continue;
        }
        let end = text.ceil_char_boundary(start + 1);
        used = match place {
            Place::Anywhere => end,
            Place::After(fits) if text[used..start].ends_with(fits) => end,
            Place::Before(fits) if text[end..].starts_with(fits) => {
                text.ceil_char_boundary(end + 1)
            }
            _ => continue,
        };
        spaced.extend([&text[copied..start], " ", &text[start..end], " "]);
        copied = end;
    }
    spaced + &text[copied..]
}

/// Puts spaces around each mark that stands in the right place.
pub(crate) fn set_off(text: &str, is_mark: impl Fn(char) -> bool, place: Place) -> String {
    let marks = text.char_indices().filter(|&(_, it)| is_mark(it));
    set_off_at(text, marks.map(|(offset, _)| offset), place)
}

/// Sets off ASCII punctuation, except for the apostrophe, comma, hyphen and full stop.
pub(crate) fn set_off_symbols(text: &str) -> String {
    const IS_SYMBOL: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_punctuation() && !matches!(byte, b'\'' | b','..=b'.');
            byte += 1;
        }
        table
    };
    let symbols = text
        .bytes()
        .enumerate()
        .filter(|&(_, it)| IS_SYMBOL[usize::from(it)]);
    set_off_at(text, symbols.map(|(offset, _)| offset), Place::Anywhere)
}

/// Sets off commas and full stops outside numbers, and hyphens after a digit.
pub(crate) fn set_off_number_marks(text: &str) -> String {
    let stops = |text: &str, place| {
        set_off_at(
            text,
            memchr::memchr2_iter(b'.', b',', text.as_bytes()),
            place,
        )
    };
    let text = stops(text, Place::After(|it| !it.is_ascii_digit()));
    let text = stops(&text, Place::Before(|it| !it.is_ascii_digit()));
    let hyphens = memchr::memchr_iter(b'-', text.as_bytes());
    set_off_at(&text, hyphens, Place::After(|it| it.is_ascii_digit()))
}

/// Removes each of `removed`, undoes four XML escapes, and puts a space at each end.
pub(crate) fn unescaped(text: &str, removed: &[&str]) -> String {
    const ESCAPES: [(&str, &str); 5] = [
        ("\n", " "),
        ("&quot;", "\""),
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ];
    let mut text = Cow::Borrowed(text);
    if memchr::memchr3(b'<', b'&', b'\n', text.as_bytes()).is_some() {
        for (from, to) in removed.iter().map(|&it| (it, "")).chain(ESCAPES) {
            text = text.replace(from, to).into();
        }
    }
    [" ", &text, " "].concat()
}

/// The text, in lower case if that is wanted.
pub(crate) fn lowered_if(is_wanted: bool, text: &str) -> Cow<'_, str> {
    match is_wanted {
        true => text.to_lowercase().into(),
        false => text.into(),
    }
}

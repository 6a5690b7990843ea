//! Prose for a terminal.

use textwrap::Options;

/// The columns that a line fills.
pub(crate) const WIDTH: usize = 100;

/// Where the text beside a name begins.
const NAME_WIDTH: usize = 14;

/// The characters that are shown of a user's text.
const EXCERPT_CHARS: usize = 160;

/// Text without the control characters by which a file could command the terminal, and
/// without a password that is part of a file's name.
pub fn harmless(text: &str) -> String {
    let text = postedit_core::without_passwords(text);
    text.replace(|it: char| it.is_control() && it != '\n', "\u{FFFD}")
}

/// A wrapped paragraph.
pub fn paragraph(text: impl AsRef<str>) -> String {
    textwrap::fill(text.as_ref(), WIDTH)
}

/// A wrapped paragraph whose first line follows `first`, and whose others are indented by `indent`.
pub fn hanging(first: &str, indent: usize, text: &str) -> String {
    let rest = " ".repeat(indent);
    let layout = Options::new(WIDTH).initial_indent(first);
    textwrap::fill(text, layout.subsequent_indent(&rest))
}

/// A paragraph beside its name, with a line break at its end.
pub fn named(name: &str, text: &str) -> String {
    hanging(&format!("{name:NAME_WIDTH$}"), NAME_WIDTH, text) + "\n"
}

/// Paragraphs beside one name.
pub fn named_list(name: &str, texts: &[impl AsRef<str>]) -> String {
    let names = std::iter::once(name).chain(std::iter::repeat(""));
    String::from_iter(names.zip(texts).map(|(name, it)| named(name, it.as_ref())))
}

/// The start of a long text.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

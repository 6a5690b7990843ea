//! The command that a report names as the way to make it again.

/// `postedit` and these arguments, quoted for a shell.
pub fn command_line(arguments: impl IntoIterator<Item = String>) -> String {
    // `shlex` quotes these signs too, although no shell minds them.
    let is_plain = |it: char| it.is_alphanumeric() || "%=,./_-".contains(it);
    let quote = |word: String| match !word.is_empty() && word.chars().all(is_plain) {
        true => Some(word),
        false => shlex::try_quote(&word).map(String::from).ok(),
    };
    let masked = arguments
        .into_iter()
        .map(|it| postedit_core::without_passwords(&it).into_owned());
    let words = masked.filter_map(quote);
    Vec::from_iter(["postedit".to_owned()].into_iter().chain(words)).join(" ")
}

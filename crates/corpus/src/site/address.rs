//! What addresses and link texts say about languages.

use isolang::Language;
use postedit_core::Lang;
use url::Url;

/// What sites call a language, beside its codes and its English name, in ASCII.
#[rustfmt::skip]
const NAMES: [(&str, &str); 27] = [
    ("ar", "lrbyh"), ("ca", "catala"), ("cs", "cesky cestina cz"), ("da", "dansk dk"),
    ("de", "deutsch ger aleman allemand"), ("el", "ellinika greek gr"),
    ("en", "ingles anglais englisch inglese angles"), ("es", "espanol castellano esp espagnol spanisch"),
    ("eu", "euskara"), ("fi", "suomi"), ("fr", "francais fre frances"), ("gl", "galego"), ("hu", "magyar"),
    ("it", "italiano"), ("ja", "ribenyu jp"), ("ko", "hangugeo kr"), ("nb", "norsk no"), ("nl", "nederlands"),
    ("no", "norsk nb"), ("pl", "polski"), ("pt", "portugues"), ("ro", "romana"), ("ru", "russkiy"),
    ("sv", "svenska"), ("tr", "turkce"), ("uk", "ukrainska ua"), ("zh", "zhongwen jiantizhongwen cn chi"),
];

/// Parts of an address that say nothing about which page it is.
const FILLERS: [&str; 14] = [
    "www", "index", "default", "html", "htm", "php", "asp", "aspx", "lang", "language", "locale",
    "hl", "lng", "idioma",
];

/// The source and the target language, with the words that stand for each.
#[derive(Debug, Clone)]
pub struct Languages {
    /// The source language, then the target language.
    pub tags: [Lang; 2],
    markers: [Vec<String>; 2],
}

/// An address taken apart.
#[derive(Debug, PartialEq)]
pub(super) struct Address {
    /// What is left without the language. A page and its translation often have the same.
    pub key: String,
    /// The side whose language the address names.
    pub side: Option<usize>,
}

/// The site that an address belongs to: its host without `www.`, and any unusual port.
pub fn site_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    let port = url.port().map(|it| format!(":{it}")).unwrap_or_default();
    format!("{}{port}", host.strip_prefix("www.").unwrap_or(host))
}

impl Languages {
    /// Looks up the words for two languages.
    pub fn new(source: Lang, target: Lang) -> Self {
        let tags = [source, target];
        let markers = tags.each_ref().map(|tag| {
            let code = code(tag);
            let known = Language::from_639_1(&code).or_else(|| Language::from_639_3(&code));
            let standard = known
                .into_iter()
                .flat_map(|it| [it.to_639_3(), it.to_name()]);
            let own = NAMES
                .iter()
                .filter(|it| it.0 == code)
                .flat_map(|it| it.1.split(' '));
            standard
                .chain(own)
                .chain([&*code])
                .map(str::to_lowercase)
                .collect()
        });
        Self { tags, markers }
    }

    /// The side that a tag stands for. `es-MX` stands for `es`, but not for `es-ES`.
    pub fn side_of_tag(&self, tag: &Lang) -> Option<usize> {
        let tag: Lang = tag.short_tag().parse().ok()?;
        let agrees = |side: &usize| {
            let own = self.tags[*side].short_tag().parse();
            own.is_ok_and(|own: Lang| own.agrees_with(&tag))
        };
        (0..2)
            .find(|&it| self.tags[it] == tag)
            .or_else(|| (0..2).find(agrees))
    }

    /// The side that a link's text names, such as `Español` or `EN`.
    pub fn side_of_label(&self, label: &str) -> Option<usize> {
        let plain = any_ascii::any_ascii(label)
            .replace(['\'', '`'], "")
            .to_lowercase();
        let words: Vec<_> = pieces(&plain).collect();
        let named = |side: &usize| match words[..] {
            [word] => self.marks(*side, word),
            // "En español" is not English, and "de" or "it" are also words.
            [_, _] | [_, _, _] => words.iter().any(|it| it.len() > 3 && self.marks(*side, it)),
            _ => false,
        };
        (0..2).find(named)
    }

    fn marks(&self, side: usize, word: &str) -> bool {
        self.markers[side].iter().any(|it| it == word)
    }

    pub(super) fn address(&self, url: &Url) -> Address {
        let text = url[url::Position::BeforeHost..url::Position::AfterQuery].to_lowercase();
        let (host, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let (name, ending) = host
            .rsplit_once('.')
            .filter(|_| url.domain().is_some())
            .unwrap_or((host, ""));
        let mut side = (0..2).find(|&it| self.marks(it, ending));
        let mut key = Vec::new();
        // A whole folder, value or part of a name outweighs a word within one, as in `casa-en-venta`.
        let mut is_whole = false;
        for part in [name, rest]
            .iter()
            .flat_map(|it| it.split(['/', '.', '?', '&', '=']))
        {
            let mut words: Vec<_> = pieces(part).filter(|it| !FILLERS.contains(it)).collect();
            let named = |word: Option<&&str>| {
                (0..2).find(|&it| word.is_some_and(|word| self.marks(it, word)))
            };
            let is_region = |it: &&str| it.len() == 2 || ["hans", "hant", "419"].contains(it);
            if let Some(found) = named(words.first())
                .filter(|_| words.len() <= 2 && words[1..].iter().all(is_region))
            {
                let exact = part.parse().ok().and_then(|it| self.side_of_tag(&it));
                (side, is_whole) = (exact.or(Some(found)), true);
                continue;
            }
            if let Some(at) = [words.len().saturating_sub(1), 0]
                .into_iter()
                .find(|&it| named(words.get(it)).is_some())
            {
                side = if is_whole { side } else { named(words.get(at)) };
                words.remove(at);
            }
            key.extend(words);
        }
        Address {
            key: key.join("/"),
            side,
        }
    }

    /// The address with one language's code changed for the other's, if it has one.
    pub fn counterpart(&self, url: &Url) -> Option<Url> {
        let side = self.address(url).side?;
        let [own, other] = [side, 1 - side].map(|it| code(&self.tags[it]));
        let text = url.as_str();
        let is_border = |it: Option<char>| it.is_none_or(|it| "/.=&_-".contains(it));
        let mut places = text.rmatch_indices(&own).map(|(at, _)| at);
        let at = places.find(|&at| {
            is_border(text[..at].chars().next_back())
                && is_border(text[at + own.len()..].chars().next())
        })?;
        format!("{}{other}{}", &text[..at], &text[at + own.len()..])
            .parse()
            .ok()
    }

    /// The folders of an address that are named like a language: what comes before each, and
    /// whether it is one of the two. `/it/` is Italian only where `/en/` lies beside it.
    pub fn folders<'a>(&self, url: &'a Url) -> impl Iterator<Item = (&'a str, bool)> {
        let text = &url[..url::Position::AfterPath];
        let slashes = text.match_indices('/').map(|(at, _)| at).skip(2);
        let bounds = slashes.clone().zip(slashes.skip(1));
        bounds.filter_map(move |(start, end)| {
            let tag = Lang::recognise(&text[start + 1..end])?;
            let is_a_code = tag.code().len() == 2 && end - start <= 8;
            is_a_code.then(|| (&text[..start], self.side_of_tag(&tag).is_some()))
        })
    }
}

/// The language's shortest code.
pub(super) fn code(tag: &Lang) -> String {
    tag.short_tag()
        .split('-')
        .next()
        .unwrap_or_default()
        .to_owned()
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '%')
        .filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn languages(target: &str) -> Languages {
        Languages::new("en".parse().unwrap(), target.parse().unwrap())
    }

    fn address(text: &str) -> Address {
        languages("es").address(&format!("http://{text}").parse().unwrap())
    }

    #[test]
    fn the_usual_patterns_give_one_key() {
        for (source, target) in [
            ("a.test/en/x.html", "a.test/es/x.html"),
            ("a.test/x/", "www.a.test/es-MX/x/index.php"),
            ("a.test/ch01.en.html", "a.test/ch01.es.html"),
            ("a.test/x_eng.htm", "a.test/x_esp.htm"),
            ("a.test/p?id=3", "a.test/p?id=3&lang=es"),
            ("en.a.test/x", "es.a.test/x"),
            ("a.test/english/x", "a.es/x"),
        ] {
            assert_eq!(address(source).key, address(target).key, "{target}");
            assert_eq!(address(target).side, Some(1), "{target}");
        }
        assert_ne!(
            address("a.test/en/p?id=3").key,
            address("a.test/es/p?id=4").key
        );
        assert_ne!(address("a.test/en/x").key, address("a.test/fr/x").key);
        assert_eq!(address("a.test/es/en-venta").side, Some(1));
    }

    #[test]
    fn links_name_languages_in_their_own_words() {
        for (code, label) in [
            ("es", "En español"),
            ("es", " ES "),
            ("ja", "日本語"),
            ("ru", "Русский"),
            ("ko", "한국어"),
            ("zh", "中文"),
            ("ar", "العربية"),
            ("el", "Ελληνικά"),
            ("uk", "Українська"),
        ] {
            assert_eq!(
                languages(code).side_of_label(label),
                Some(1),
                "{}",
                any_ascii::any_ascii(label)
            );
        }
        assert_eq!(languages("es").side_of_label("Qué es"), None);
    }

    #[test]
    fn a_counterpart_changes_only_the_code() {
        let url = "http://a.test/garden/index.en.html".parse().unwrap();
        let found = languages("es").counterpart(&url).unwrap();
        assert_eq!(found.as_str(), "http://a.test/garden/index.es.html");
    }
}

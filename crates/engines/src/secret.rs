//! Keys, and addresses that may hold one.

use std::fmt;

use postedit_net::Url;

/// The one parameter that services ask for in an address and that is known to be no key.
const HARMLESS_PARAMETER: &str = "api-version=";

/// A shorter value is no key, and hiding it would garble a message.
const SHORTEST_KEY: usize = 6;

/// A key or a password. It cannot be serialised or displayed.
#[derive(Clone, PartialEq)]
pub struct Secret(String);

impl Secret {
    /// Its text, for sending it to the service that it is for.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// The values in an address's query, as they are written and decoded. Any may be a key.
    pub fn all_in(url: &Url) -> Vec<Self> {
        let parameters = url.query().unwrap_or_default().split('&');
        let written = parameters.filter_map(|parameter| parameter.splitn(2, '=').last());
        let decoded = url.query_pairs().map(|(_, value)| value.into_owned());
        let values = written.map(String::from).chain(decoded);
        (values.filter(|value| value.len() >= SHORTEST_KEY).map(Self)).collect()
    }

    /// A text from elsewhere, with this masked wherever it is repeated.
    pub fn mask(&self, text: String) -> String {
        text.replace(&self.0, "[key]")
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("[key]")
    }
}

/// An address as it was typed, well-formed or not, less any `user:password@`.
pub fn without_login(address: &str) -> String {
    let scheme = if address.contains("://") {
        ""
    } else {
        "https://"
    };
    let url = Url::parse(&format!("{scheme}{address}"));
    match address.rsplit_once('@') {
        Some((before, host)) if url.ok().is_none_or(|url| url.authority().contains('@')) => {
            let scheme = before.find("://").map_or("", |at| &before[..at + 3]);
            format!("{scheme}{host}")
        }
        _ => address.into(),
    }
}

/// What may be kept of a service's address: no login, and no parameter that could be a key.
pub fn without_keys(address: &str) -> String {
    let address = without_login(address);
    let mut parts = address.split(['?', '&', '#']);
    let place = parts.next().unwrap_or_default();
    match parts.find(|parameter| parameter.starts_with(HARMLESS_PARAMETER)) {
        Some(parameter) => format!("{place}?{parameter}"),
        None => place.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_whatever_may_be_a_key() {
        for (typed, kept) in [
            ("https://a.test/v2?auth_key=k#k", "https://a.test/v2"),
            ("https://me:p@ss@a.test/v2", "https://a.test/v2"),
            ("https://me:p/s?s@a.test", "https://a.test"),
            ("me:pass@a.test:5000", "a.test:5000"),
            ("a.test/@cf/model", "a.test/@cf/model"),
            (
                "https://a.test?k=k&api-version=1",
                "https://a.test?api-version=1",
            ),
        ] {
            assert_eq!(without_keys(typed), kept);
        }
    }

    #[test]
    fn an_engine_shows_no_key_when_it_is_debugged() {
        let spec: crate::Spec = "deepl,url=https://a.test?k=hidden".parse().unwrap();
        assert!(!format!("{spec:?}").contains("hidden"));
    }
}

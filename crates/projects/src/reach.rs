//! What a page may make its server call.

use postedit_corpus::site::site_of;
use postedit_engines::{Kind, Spec};
use postedit_net::Url;

use crate::ProjectError;

/// The hosts and programs that are open to whoever is logged in.
///
/// A crawl stays on its site and an engine's client follows no redirect, so the first address decides.
#[derive(Debug, Clone)]
pub enum Reach {
    /// Any host, and an installed Apertium: the person at the page is the person at the machine.
    Own,
    /// These hosts, each with its port unless that is the usual one, and no program.
    Hosts(Vec<String>),
}

impl Reach {
    /// A host as its operator writes it, in the form that [`Self::Hosts`] holds.
    pub fn host(text: &str) -> Result<String, &'static str> {
        let scheme = if text.contains("://") { "" } else { "https://" };
        let url = Url::parse(&format!("{scheme}{}", text.trim())).ok();
        let is_plain = |it: &Url| it.has_host() && it.path() == "/" && it.username().is_empty();
        let url = url.filter(|it| is_plain(it) && !text.contains('*'));
        url.map(|it| site_of(&it))
            .ok_or("write one host, as in api.deepl.com or localhost:5000")
    }

    /// Whether nothing at all may be called.
    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Hosts(hosts) if hosts.is_empty())
    }

    pub(crate) fn allow(&self, url: &Url) -> Result<(), ProjectError> {
        match self {
            Self::Hosts(hosts) if !hosts.contains(&site_of(url)) => {
                Err(ProjectError::HostNotAllowed(site_of(url)))
            }
            _ => Ok(()),
        }
    }

    /// This comes before the engine is set up, which already asks a program what it can do.
    pub(crate) fn allow_kind(&self, spec: &Spec) -> Result<(), ProjectError> {
        match self {
            _ if spec.kind == Kind::Command => Err(ProjectError::NoPrograms),
            Self::Hosts(_) if spec.is_program() => Err(ProjectError::NoPrograms),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_host_and_port_are_allowed() {
        let hosts =
            ["https://WWW.Example.com/", "localhost:5000"].map(|it| Reach::host(it).unwrap());
        let allows = |url: &str| {
            Reach::Hosts(hosts.to_vec())
                .allow(&url.parse().unwrap())
                .is_ok()
        };
        for url in [
            "http://example.com/en/",
            "https://www.example.com",
            "http://localhost:5000/a",
        ] {
            assert!(allows(url), "{url}");
        }
        for url in [
            "https://example.com:8443",
            "https://a.example.com",
            "https://example.com.test",
            "https://example.com@other.test",
            "http://localhost",
            "http://127.0.0.1:5000",
        ] {
            assert!(!allows(url), "{url}");
        }
        assert!(
            ["*", "*.example.com", "example.com/en", ""]
                .iter()
                .all(|it| Reach::host(it).is_err())
        );
    }
}

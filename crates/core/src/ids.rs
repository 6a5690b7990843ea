//! Names of things, as the user wrote them.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::composed;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
        pub struct $name(Arc<str>);

        impl $name {
            /// The name as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(name: &str) -> Self {
                Self(name.into())
            }
        }

        impl From<String> for $name {
            fn from(name: String) -> Self {
                Self(name.into())
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                natural_order(&self.0, &other.0)
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
    };
}

id!(
    /// A run of source text that is translated as a whole.
    DocumentId
);
id!(
    /// A sentence or paragraph within its document.
    SegmentId
);
id!(
    /// A translator.
    ParticipantId
);
id!(
    /// A machine translation system.
    EngineId
);
id!(
    /// A way of working: from scratch, or post-editing some engine's output.
    ConditionId
);

impl ConditionId {
    /// Whether this is translating without MT: the user's `name` for that, or else a usual one.
    pub fn is_from_scratch(&self, name: Option<&Self>) -> bool {
        let usual = [
            "ht",
            "scratch",
            "from scratch",
            "from-scratch",
            "from_scratch",
        ];
        match name {
            Some(name) => self.is_named(name),
            None => usual.iter().any(|name| self.0.eq_ignore_ascii_case(name)),
        }
    }

    /// Whether this is `name`, whatever its letter case and however its accents were typed.
    pub fn is_named(&self, name: &Self) -> bool {
        composed(&self.0).to_lowercase() == composed(name.0.trim()).to_lowercase()
    }
}

/// Orders names as people do: `T2` comes before `T10`.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    runs(left).cmp(runs(right)).then_with(|| left.cmp(right))
}

/// Runs of digits and of other bytes, as keys that sort numbers by value and before text.
fn runs(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
    name.as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(|run| {
            if run[0].is_ascii_digit() {
                let zeros = run.iter().take_while(|&&digit| digit == b'0').count();
                (run.len() - zeros, &run[zeros..])
            } else {
                (usize::MAX, run)
            }
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["T10", "T2", "10", "9", "T02", "anna", ""].map(SegmentId::from);
        names.sort();
        assert_eq!(
            names.each_ref().map(SegmentId::as_str),
            ["", "9", "10", "T02", "T2", "T10", "anna"]
        );
    }
}

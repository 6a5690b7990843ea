//! One system or person under several spellings.

use foldhash::HashMap;
use postedit_review::Author;
use unicode_normalization::UnicodeNormalization;

/// The first spelling of each name, by all its spellings and by its folded form.
#[derive(Default)]
pub(super) struct Names {
    by_spelling: HashMap<String, String>,
    by_folded: HashMap<String, String>,
}

/// An id, however its accents and the width of its digits were typed.
pub(super) fn id(text: &str) -> String {
    match text.is_ascii() {
        true => text.into(),
        false => text.nfkc().collect(),
    }
}

impl Names {
    /// A name as it was first spelled. Letter case, spaces and a final full stop make no other name,
    /// except that single letters, as in a long list of items, keep their case.
    pub(super) fn usual(&mut self, name: &str) -> String {
        if let Some(usual) = self.by_spelling.get(name) {
            return usual.clone();
        }
        let mut folded = id(name).trim_end_matches('.').replace(' ', "");
        if folded.chars().count() > 1 {
            folded = folded.to_lowercase();
        }
        let usual = self.by_folded.entry(folded).or_insert_with(|| name.into());
        self.by_spelling.insert(name.into(), usual.clone());
        usual.clone()
    }

    /// An author under their usual names.
    pub(super) fn author(&mut self, author: Author) -> Author {
        Author {
            system: self.usual(&author.system),
            translator: author.translator.map(|it| self.usual(&it)),
            ..author
        }
    }
}

//! Parts of speech from CoNLL-U, the format of Universal Dependencies.

use crate::{Problem, ReadError};

/// Each token as it stands in the text, with its universal tag.
///
/// A token that stands for several words, such as `du` for `de le`, takes the first word's tag.
pub fn tokens(text: &str) -> Result<Vec<(&str, &str)>, ReadError> {
    let mut tokens: Vec<(&str, &str)> = Vec::new();
    let mut words_to_skip = 0..0;
    for (line, row) in (1..).zip(text.lines()) {
        if row.trim().is_empty() || row.starts_with('#') {
            words_to_skip = 0..0;
            continue;
        }
        let broken = || Problem::NotConllu.at(line);
        let &[id, form, _, tag, _, _, _, _, _, _] = &row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(broken());
        };
        let number = |it: &str| it.parse::<u32>().map_err(|_| broken());
        if let Some((first, last)) = id.split_once('-') {
            words_to_skip = number(first)?..number(last)?.saturating_add(1);
            tokens.push((form, tag));
        } else if id.contains('.') {
            // An empty node, which is not in the text.
        } else if !words_to_skip.contains(&number(id)?) {
            tokens.push((form, tag));
        } else if let (true, Some(token)) = (number(id)? == words_to_skip.start, tokens.last_mut())
        {
            token.1 = tag;
        }
    }
    if tokens.is_empty() {
        Err(Problem::Empty.into())
    } else {
        Ok(tokens)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_those_of_the_text() {
        let rows = [
            "1-2 vámonos _ _",
            "1 vamos ir VERB",
            "2 nos yo PRON",
            "2.1 ya ya ADV",
            "3 ya ya ADV",
        ];
        let lines: String = rows
            .map(|it| it.replace(' ', "\t") + &"\t_".repeat(6) + "\n")
            .concat();
        assert_eq!(
            tokens(&format!("# text = vámonos ya\n{lines}")).unwrap(),
            [("vámonos", "VERB"), ("ya", "ADV")]
        );
        assert_eq!(tokens("\n1 ya ADV").unwrap_err().line, Some(2));
    }
}

//! A program fills placeholders in, so each must survive translation exactly.

use std::ops::Range;

use super::Pair;
use crate::checker::Findings;
use crate::context::Arguments;
use crate::gettext::Format;
use crate::gettext::printf::{self, Dialect};
use crate::text::{Kind, Text, Token};
use crate::{Check, Context, Side};

pub(crate) struct Placeholder {
    /// It says which argument is taken, and as what, so that order does not matter.
    pub name: String,
    /// The argument's number, in a format string that counts them.
    pub position: Option<usize>,
    pub span: Range<usize>,
}

/// The placeholders that only one side has.
#[derive(Default)]
pub(crate) struct Differences {
    pub missing: Vec<Range<usize>>,
    pub added: Vec<Range<usize>>,
    /// A directive that keeps the target from being a format string at all.
    invalid: Option<Range<usize>>,
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.missing.is_empty() && self.added.is_empty() && self.invalid.is_none()
    }
}

pub(crate) fn check(pair: &Pair, context: &Context, found: &mut Findings) {
    let Pair { source, target, .. } = pair;
    if context.arguments != Arguments::Checked {
        let Differences {
            missing,
            added,
            invalid,
        } = differences(source, target, context);
        pair.report_differences(Check::Placeholders, "placeholder", missing, added, found);
        if let Some(span) = invalid {
            let message = format!(
                "“{}” is no valid placeholder here; a percent sign is written “%%”",
                target.raw[span.clone()].trim_end()
            );
            found.add(Check::Placeholders, Side::Target, span, message);
        }
    }
    if !source.has(Kind::Escape) {
        return;
    }
    let escapes = |text: &Text, escape| {
        let all = text.all(Kind::Escape).filter(|it| text.of(it) == escape);
        Vec::from_iter(all.map(|it| it.span()))
    };
    let has_bare_percent = |text: &Text| text.tokens.iter().find(|it| it.is_one_of("%％")).copied();
    if let (Some(sign), None) = (has_bare_percent(target), has_bare_percent(source))
        && escapes(source, "%%").len() > escapes(target, "%%").len()
        && sign.first == '%'
        && context.format == Format::Unstated
    {
        let message = "The percent sign must be written “%%”, as in the source";
        found.add(Check::Placeholders, Side::Target, sign.span(), message);
    }
    for escape in ["\\n", "\\t"] {
        let missing = (escapes(source, escape).into_iter()).skip(escapes(target, escape).len());
        pair.report_differences(Check::Placeholders, "escape", missing, [], found);
    }
}

pub(crate) fn differences(source: &Text, target: &Text, context: &Context) -> Differences {
    let (mut ours, mut theirs) = (guessed(source), guessed(target));
    let directives = match context.format {
        Format::Unstated => None,
        Format::Braces => {
            for it in ours.iter_mut().chain(&mut theirs) {
                it.name.drain(..it.name.find('{').unwrap_or(0));
            }
            Some((Vec::new(), Ok(Vec::new())))
        }
        Format::Prose => Some((Vec::new(), Ok(Vec::new()))),
        Format::Printf(dialect) => (printf::directives(source.raw, dialect).ok())
            .map(|it| (it, printf::directives(target.raw, dialect))),
    };
    match directives {
        None => {}
        Some((_, Err(span))) => {
            let invalid = Some(span);
            return Differences {
                invalid,
                ..Differences::default()
            };
        }
        Some((in_source, Ok(in_target))) => {
            for (all, directives) in [(&mut ours, in_source), (&mut theirs, in_target)] {
                all.retain(|it| !it.name.starts_with('%'));
                all.extend(directives);
            }
        }
    }
    let mut missing = only_in(&ours, &theirs, target);
    let added = only_in(&theirs, &ours, source);
    // Python refuses a tuple that is too long, and C cannot skip an argument.
    let can_be_left_out = |it: &Placeholder| {
        it.position.is_none()
            || context.format != Format::Printf(Dialect::Python)
                && theirs.iter().all(|other| other.position < it.position)
    };
    // "Nothing is selected" needs none of the arguments of "%d of %d are selected".
    let is_count = |it: &Placeholder| it.name == missing[0].name || context.counts.contains(&0);
    if context.arguments == Arguments::AllButTheCount
        && added.is_empty()
        && missing.iter().all(|it| is_count(it) && can_be_left_out(it))
    {
        missing.clear();
    }
    let [missing, added] =
        [missing, added].map(|all| all.iter().map(|it| it.span.clone()).collect());
    Differences {
        missing,
        added,
        invalid: None,
    }
}

/// Whatever looks like a placeholder.
fn guessed(text: &Text) -> Vec<Placeholder> {
    if !text.has(Kind::Placeholder) {
        return Vec::new();
    }
    let mut unnumbered = 0..;
    let mut name = |written: &str| match written.strip_prefix('%') {
        Some(rest) if !rest.contains(['$', '(', '{', '%']) && rest.parse::<u8>().is_err() => {
            format!("%{}${rest}", unnumbered.next().unwrap_or(0) + 1)
        }
        _ if written == "{}" => format!("{{{}}}", unnumbered.next().unwrap_or(0)),
        // Templates and ICU messages ignore spaces; .NET and Python do not.
        _ if written.starts_with("{{") || written.contains(',') => {
            let name = written.replace(' ', "");
            // One language needs a plural where another just prints the number.
            let kinds = [",plural", ",selectordinal", ",number}"];
            let count = kinds.iter().find_map(|it| name.strip_suffix(it));
            count.map_or_else(|| name.clone(), |it| format!("{it}}}"))
        }
        _ => written.to_owned(),
    };
    let placeholder = |token: &Token| Placeholder {
        name: name(text.of(token)),
        position: None,
        span: token.span(),
    };
    text.all(Kind::Placeholder).map(placeholder).collect()
}

fn only_in<'a>(
    ours: &'a [Placeholder],
    theirs: &[Placeholder],
    their_text: &Text,
) -> Vec<&'a Placeholder> {
    // Turkish writes five per cent as "%5".
    let is_percentage = |name: &str| {
        their_text.tokens.windows(2).any(|it| {
            name.strip_prefix('%') == Some(their_text.of(&it[0]))
                && (it[1].is_one_of("%") || their_text.of(&it[1]).starts_with("per"))
        })
    };
    (ours.iter())
        .filter(|one| !theirs.iter().any(|it| it.name == one.name) && !is_percentage(&one.name))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::Check::Placeholders;
    use crate::testing::{checker, flags, passes};
    use crate::{Check, Profile};

    #[test]
    #[rustfmt::skip]
    fn a_placeholder_that_would_fail_is_flagged() {
        flags(Placeholders, &[
            ("en,ru", "Hi {user}", "Привет, {имя}", &["{имя}"]),
            ("en,de", "%s and %s", "%s und andere", &["%s"]),
            ("en,de", "%(n)d of %.2f", "%(n)s von %.2f", &["%(n)s"]),
            ("en,de", "Hi {{name}}", "Hallo {name}", &["{name}"]),
            ("en,de", "%d%% done", "%d% fertig", &["%"]),
            ("en,zh", "Hi %s", "你好％s", &["%s"]),
            ("en,de", "One\\nTwo", "Eins Zwei", &["\\n"]),
            ("en,de", "In ${HOME}", "In ${HEIM}", &["${HEIM}"]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn prose_and_lawful_reordering_pass() {
        passes(Placeholders, &[
            ("en,de", "%s has %d", "%2$d hat %1$s"),
            ("en,de", "A 5% solution, 100% sure", "Eine 5%ige oder 5 %ige Lösung"),
            ("en,tr", "Save 5% or 20%", "%5 veya %20 indirim"),
            ("en,de", "Hi {{ name }}", "Hallo {{name}}"),
            ("en,de", "{g, select, male {He} other {They}}", "{g, select, male {Er} other {Sie}}"),
            ("en,fr", "Pay $5", "Payez 5 $US"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn a_count_may_become_a_plural_or_stop_being_one() {
        for (langs, source, target) in [
            ("en,pl", "You have {n} files.", "Masz {n, plural, =0 {0 plików} one {jeden plik} few {# pliki} many {# plików} other {{n} pliku}}."),
            ("en,zh", "{n, plural, one {1 file} other {# files}}", "{n} 个文件"),
            ("en,de", "{n, plural, =1 {1 file} other {{n, number} files}}", "{n, plural, one {# Datei} other {# Dateien}}"),
        ] {
            assert_eq!(checker(&Profile::default(), langs).check(source, target), []);
        }
    }

    #[test]
    #[rustfmt::skip]
    fn each_branch_of_an_icu_message_is_checked() {
        flags(Placeholders, &[
            ("en,pl", "{n} of {who}", "{n, plural, few {# pliki} other {# od {who}}}", &["{who}"]),
            ("en,pl", "{n} files", "{n, plural, one {plik} other {pliki}}", &["{n}"]),
            ("en,pl", "{n} files", "{ile, plural, other {# pliki}}", &["{ile, plural"]),
            ("en,de", "{g, select, male {He} other {They}}", "{g, select, Mann {Er} other {Sie}}", &["Mann"]),
            ("en,de", "{n, plural, one {# file} other {# files}}", "{n, plural, eine {# Datei} other {# Dateien}}", &["eine"]),
            ("en,pl", "{n} files", "{n, plural, inne {#}}", &["{n, plural, inne {#}}"]),
        ]);
        flags(Check::Numbers, &[("en,pl", "{n} of 5", "{n, plural, few {# z 6} other {# z 5}}", &["6"])]);
    }
}

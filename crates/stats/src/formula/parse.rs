//! Reads a formula by recursive descent, expanding each operator as soon as it has its operands.
//!
//! ```text
//! formula     = variable "~" sum
//! sum         = ["-"] product {("+" | "-") product}
//! product     = interaction {("*" | "/") interaction}
//! interaction = atom {":" atom}
//! atom        = "0" | "1" | variable | "(" sum [("|" | "||") grouping] ")"
//! grouping    = variable {(":" | "/") variable}
//! variable    = name | ("log" | "scale") "(" variable ")"
//! ```

use super::{Formula, FormulaError, Function, RandomTerms, Terms, Variable};

/// Bounds the stack.
const MAX_DEPTH: usize = 32;
/// Bounds time and memory, since each `*` can double the terms.
const MAX_TERMS: usize = 1024;

type Parsed<T> = Result<T, FormulaError>;

pub(super) fn formula(text: &str) -> Parsed<Formula> {
    let mut parser = Parser {
        text,
        offset: 0,
        depth: 0,
        variables: Vec::new(),
    };
    let response = parser.variable()?;
    parser.variables.push(response);
    parser.expect("~", "expected `~` after the response, as in `y ~ x`")?;
    let Part { fixed, random } = parser.sum()?;
    if parser.rest().starts_with('|') {
        return parser.fail("put a random term in parentheses, as in `(1 | g)`");
    }
    if !parser.rest().is_empty() {
        return parser.fail("expected `+`, `-`, `*`, `:`, `/` or the end of the formula");
    }
    Ok(Formula {
        text: text.trim().to_owned(),
        variables: parser.variables,
        fixed,
        random,
    })
}

/// The meaning of a stretch of the right-hand side.
#[derive(Default)]
struct Part {
    fixed: Terms,
    random: Vec<RandomTerms>,
}

impl From<Terms> for Part {
    fn from(fixed: Terms) -> Self {
        let random = Vec::new();
        Self { fixed, random }
    }
}

struct Parser<'a> {
    text: &'a str,
    offset: usize,
    depth: usize,
    variables: Vec<Variable>,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Parsed<Part> {
        let mut sum = if self.rest().starts_with('-') {
            Part::default()
        } else {
            self.product()?
        };
        while let Some((at, operator)) = self.operator(&["+", "-"]) {
            let next = self.product()?;
            if operator == "+" {
                sum.fixed = sum.fixed.plus(&next.fixed);
                sum.random.extend(next.random);
            } else if next.random.is_empty() {
                sum.fixed = sum.fixed.minus(&next.fixed);
            } else {
                return self.fail_at(at, "a random term can only be added; use `+`");
            }
            self.check_count(at, sum.fixed.list.len() + sum.random.len())?;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Parsed<Part> {
        let mut left = self.interaction()?;
        while let Some((at, operator)) = self.operator(&["*", "/"]) {
            let right = self.interaction()?;
            self.check_operands(at, &left, &right)?;
            left.fixed = match operator {
                "*" => left.fixed.cross(&right.fixed),
                _ => left.fixed.nest(&right.fixed),
            };
        }
        Ok(left)
    }

    fn interaction(&mut self) -> Parsed<Part> {
        let mut left = self.atom()?;
        while let Some((at, _)) = self.operator(&[":"]) {
            let right = self.atom()?;
            self.check_operands(at, &left, &right)?;
            left.fixed = left.fixed.interact(&right.fixed);
        }
        Ok(left)
    }

    fn atom(&mut self) -> Parsed<Part> {
        if self.operator(&["("]).is_some() {
            return self.until_closed(Self::sum_or_random);
        }
        if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            let at = self.offset;
            return match self.word() {
                "0" => Ok(Terms::intercept(false).into()),
                "1" => Ok(Terms::intercept(true).into()),
                _ => self.fail_at(
                    at,
                    "the only numbers allowed are 0 and 1; put a name that starts with a digit \
                     in backticks",
                ),
            };
        }
        Ok(Terms::of(vec![self.predictor()?]).into())
    }

    fn sum_or_random(&mut self) -> Parsed<Part> {
        let inner = self.sum()?;
        let Some((at, bar)) = self.operator(&["||", "|"]) else {
            return Ok(inner);
        };
        if !inner.random.is_empty() {
            return self.fail_at(at, "a random term cannot hold another; join them with `+`");
        }
        if inner.fixed.list.is_empty() && !inner.fixed.has_intercept() {
            return self.fail_at(at, "this random term has no effects; try `(1 | g)`");
        }
        let blocks = match bar {
            "||" => inner.fixed.separated(),
            _ => vec![inner.fixed],
        };
        let groupings = self.groupings()?;
        self.check_count(at, blocks.len() * groupings.len())?;
        let mut part = Part::default();
        for effects in &blocks {
            part.random
                .extend(groupings.iter().map(|grouping| RandomTerms {
                    effects: effects.clone(),
                    grouping: grouping.clone(),
                }));
        }
        Ok(part)
    }

    /// `g/h` gives `h:g` and then `g`, which is how lme4 names and orders them.
    fn groupings(&mut self) -> Parsed<Vec<Vec<usize>>> {
        let mut groupings: Vec<Vec<usize>> = Vec::new();
        loop {
            let mut grouping = vec![self.predictor()?];
            while self.operator(&[":"]).is_some() {
                grouping.push(self.predictor()?);
            }
            grouping.extend(groupings.first().into_iter().flatten());
            self.check_count(self.offset, grouping.len())?;
            groupings.insert(0, grouping);
            if self.operator(&["/"]).is_none() {
                return Ok(groupings);
            }
        }
    }

    /// Reads a variable of the right-hand side and gives its position.
    fn predictor(&mut self) -> Parsed<usize> {
        let at = self.next_offset();
        let variable = self.variable()?;
        match self.variables.iter().position(|known| *known == variable) {
            Some(Formula::RESPONSE) => {
                self.fail_at(at, "the response cannot predict itself; remove it here")
            }
            Some(position) => Ok(position),
            None => {
                self.check_count(at, self.variables.len())?;
                self.variables.push(variable);
                Ok(self.variables.len() - 1)
            }
        }
    }

    fn variable(&mut self) -> Parsed<Variable> {
        let at = self.next_offset();
        let name = self.name()?;
        if self.operator(&["("]).is_none() {
            return Ok(Variable {
                column: name.to_owned(),
                functions: Vec::new(),
            });
        }
        let function = match name {
            "log" => Function::Log,
            "scale" => Function::Scale,
            _ => {
                let problem = "the only functions are log() and scale(); add a column instead";
                return self.fail_at(at, problem);
            }
        };
        let mut variable = self.until_closed(Self::variable)?;
        variable.functions.push(function);
        Ok(variable)
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if let Some(quoted) = self.rest().strip_prefix('`') {
            let Some((name, _)) = quoted.split_once('`') else {
                return self.fail("this backtick is never closed");
            };
            self.offset += name.len() + 2;
            return Ok(name);
        }
        if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            return self.fail("expected a column name, not a number");
        }
        match self.word() {
            "" => self.fail("expected a column name"),
            name => Ok(name),
        }
    }

    /// Anything outside ASCII counts as a letter, so that combining marks do.
    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let ends_word = |c: char| {
            c.is_whitespace() || (c.is_ascii() && !c.is_alphanumeric() && c != '_' && c != '.')
        };
        let length = rest.find(ends_word).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Reads what follows an opening parenthesis, and the closing one.
    fn until_closed<T>(&mut self, inside: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.fail(&format!(
                "more than {MAX_DEPTH} nested parentheses; simplify the formula"
            ));
        }
        self.depth += 1;
        let value = inside(self)?;
        self.depth -= 1;
        self.expect(")", "expected `)`")?;
        Ok(value)
    }

    /// Takes the first of `symbols` that comes next, and gives it with its offset.
    fn operator(&mut self, symbols: &[&'static str]) -> Option<(usize, &'static str)> {
        let rest = self.rest();
        let symbol = symbols.iter().find(|&&symbol| rest.starts_with(symbol))?;
        let at = self.offset;
        self.offset += symbol.len();
        Some((at, symbol))
    }

    fn expect(&mut self, symbol: &'static str, problem: &str) -> Parsed<()> {
        match self.operator(&[symbol]) {
            Some(_) => Ok(()),
            None => self.fail(problem),
        }
    }

    /// Skips white space and gives the unread text.
    fn rest(&mut self) -> &'a str {
        &self.text[self.next_offset()..]
    }

    fn next_offset(&mut self) -> usize {
        self.offset = self.text.len() - self.text[self.offset..].trim_start().len();
        self.offset
    }

    fn check_operands(&self, at: usize, left: &Part, right: &Part) -> Parsed<()> {
        let is_plain = |part: &Part| part.random.is_empty() && part.fixed.intercept.is_none();
        if !is_plain(left) || !is_plain(right) {
            return self.fail_at(at, "0, 1 and random terms can only be added; use `+`");
        }
        self.check_count(at, left.fixed.list.len() * right.fixed.list.len())
    }

    fn check_count(&self, at: usize, count: usize) -> Parsed<()> {
        if count > MAX_TERMS {
            let problem = format!("this makes more than {MAX_TERMS} terms; simplify the formula");
            return self.fail_at(at, &problem);
        }
        Ok(())
    }

    fn fail<T>(&self, problem: &str) -> Parsed<T> {
        self.fail_at(self.offset, problem)
    }

    fn fail_at<T>(&self, offset: usize, problem: &str) -> Parsed<T> {
        Err(FormulaError {
            formula: self.text.to_owned(),
            offset,
            problem: problem.to_owned(),
        })
    }
}

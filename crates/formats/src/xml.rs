//! Walks XML element by element. Entities other than XML's own five are an error.

use std::borrow::Cow;

use quick_xml::errors::{Error, SyntaxError};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::decode::Lines;
use crate::error::excerpt;
use crate::{Problem, ReadError};

/// How deep elements may nest. Real logs need 7 levels.
const MAX_DEPTH: usize = 100;

/// A position in a document.
pub(crate) struct Cursor<'a> {
    reader: Reader<&'a [u8]>,
    lines: Lines<'a>,
    open: Vec<BytesStart<'a>>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self {
            reader,
            lines: Lines::new(text),
            open: Vec::new(),
        }
    }

    /// Enters the current element's next child, or leaves the element if it has no more.
    ///
    /// The caller leaves each child in turn: by calling this until `None`, or by [`Self::text`].
    pub(crate) fn child(&mut self) -> Result<Option<BytesStart<'a>>, ReadError> {
        loop {
            match self.next()? {
                Event::Start(element) => return Ok(Some(element)),
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Leaves the current element, and gives all the text in it.
    pub(crate) fn text(&mut self) -> Result<Cow<'a, str>, ReadError> {
        let depth = self.open.len();
        let mut text = Cow::Borrowed("");
        while self.open.len() >= depth.max(1) {
            match self.next()? {
                Event::Text(piece) => text += piece.xml10_content(),
                Event::CData(piece) => text += piece.xml10_content(),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    let piece = quick_xml::escape::unescape(&reference);
                    text.to_mut()
                        .push_str(&piece.map_err(|it| self.broken(it))?);
                }
                _ => {}
            }
        }
        Ok(text)
    }

    /// Leaves the current element unread.
    pub(crate) fn skip(&mut self) -> Result<(), ReadError> {
        let depth = self.open.len();
        while self.open.len() >= depth.max(1) {
            self.next()?;
        }
        Ok(())
    }

    pub(crate) fn attribute<'e>(
        &mut self,
        element: &'e BytesStart,
        name: &str,
    ) -> Result<Option<Cow<'e, str>>, ReadError> {
        let attribute = element.try_get_attribute(name);
        attribute
            .map_err(|error| self.broken(error))?
            .map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0))
            .transpose()
            .map_err(|error| self.broken(error))
    }

    pub(crate) fn required_attribute<'e>(
        &mut self,
        element: &'e BytesStart,
        attribute: &'static str,
    ) -> Result<Cow<'e, str>, ReadError> {
        self.attribute(element, attribute)?.ok_or_else(|| {
            let element = element.name().0.to_owned();
            Problem::MissingAttribute { element, attribute }.at(self.line())
        })
    }

    /// The line that reading has reached.
    pub(crate) fn line(&mut self) -> u64 {
        self.lines.at(self.reader.buffer_position() as usize)
    }

    fn next(&mut self) -> Result<Event<'a>, ReadError> {
        let event = self.reader.read_event();
        let ran_out = match &event {
            Err(Error::Syntax(SyntaxError::InvalidBangMarkup)) => false,
            // Every other syntax error is markup that was still open at the end of the text.
            Ok(Event::Eof) | Err(Error::Syntax(_)) => true,
            Err(_) => self.reader.get_ref().is_empty(),
            Ok(_) => false,
        };
        if let (true, Some(element)) = (ran_out, self.open.last()) {
            let inside = excerpt(element.name().0);
            return Err(Problem::TruncatedXml(inside).at(self.lines.at(usize::MAX)));
        }
        let event = event.map_err(|error| self.broken(error))?;
        match &event {
            Event::Start(_) if self.open.len() == MAX_DEPTH => {
                return Err(Problem::TooDeep(MAX_DEPTH).at(self.line()));
            }
            Event::Start(element) => self.open.push(element.clone()),
            Event::End(_) => _ = self.open.pop(),
            _ => {}
        }
        Ok(event)
    }

    fn broken(&mut self, cause: impl ToString) -> ReadError {
        Problem::BadXml(cause.to_string()).at(self.line())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root_text(xml: &str) -> Result<String, ReadError> {
        let mut cursor = Cursor::new(xml);
        cursor.child()?;
        cursor.text().map(Cow::into_owned)
    }

    #[test]
    fn text_joins_references_sections_and_children() {
        let xml = "<a>1 &lt; <b>2</b>&#x1F600;<![CDATA[<&>]]></a>";
        assert_eq!(root_text(xml).unwrap(), "1 < 2😀<&>");
    }

    #[test]
    fn declared_entities_are_never_expanded() {
        let xml = "<!DOCTYPE a [<!ENTITY e SYSTEM 'notes.txt'>]>\n<a>&e;</a>";
        let error = root_text(xml).unwrap_err();
        assert!(matches!(error.problem, Problem::BadXml(_)));
        assert_eq!(error.line, Some(2));
    }

    #[test]
    fn deep_nesting_is_refused() {
        let error = root_text(&"<a>".repeat(1000)).unwrap_err();
        assert_eq!(error.problem, Problem::TooDeep(MAX_DEPTH));
    }
}

//! Plain text with a segment on each line, read a batch at a time so that any length will do.

use std::io::{BufRead, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Encoding, Problem, ReadError};

/// How much is read at a time, and so the most that one line may hold.
const BATCH_BYTES: usize = 1 << 19;

/// Reads lines that end in a line feed. No other character ends one, and an empty line is a line.
pub struct LineReader {
    input: Box<dyn Read>,
    /// Lines up to `taken` were handed out, and the last may be incomplete.
    buffer: Vec<u8>,
    taken: usize,
    /// Where the complete lines after `taken` end.
    ends: Vec<usize>,
    lines_taken: u64,
    is_at_end: bool,
    /// Whether the first line ended as on Windows. Otherwise a carriage return is text.
    has_returns: Option<bool>,
}

impl LineReader {
    /// Starts to read, unpacking gzip. A byte-order mark overrides `encoding`, UTF-8 by default.
    ///
    /// With `keeps_mark`, UTF-8's mark stays part of the first line, as it does in Python and Java.
    pub fn new(
        input: impl BufRead + 'static,
        encoding: Option<&'static Encoding>,
        keeps_mark: bool,
    ) -> Result<Self, ReadError> {
        let bytes = crate::decode::gunzip(input)?;
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding.filter(|&it| it != encoding_rs::UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(!keeps_mark)
            .build(bytes);
        Ok(Self {
            input: Box::new(text),
            buffer: Vec::with_capacity(BATCH_BYTES + 1),
            taken: 0,
            ends: Vec::new(),
            lines_taken: 0,
            is_at_end: false,
            has_returns: None,
        })
    }

    /// Reads on, and says how many lines are ready. Only at the end are there none.
    pub fn fill(&mut self) -> Result<usize, ReadError> {
        if self.is_at_end {
            return Ok(self.ends.len());
        }
        self.buffer.drain(..self.taken);
        self.ends.iter_mut().for_each(|end| *end -= self.taken);
        self.taken = 0;
        let (known, room) = (self.buffer.len(), BATCH_BYTES - self.buffer.len());
        let read = (&mut self.input)
            .take(room as u64)
            .read_to_end(&mut self.buffer);
        self.is_at_end = read.map_err(Problem::from)? < room;
        if memchr::memchr(0, &self.buffer[known..]).is_some() {
            return Err(Problem::NotLines.into());
        }
        self.ends
            .extend(memchr::memchr_iter(b'\n', &self.buffer[known..]).map(|it| known + it));
        let is_first_line_open = self.lines_taken == 0 && self.ends.is_empty();
        if is_first_line_open && self.buffer.trim_ascii_end().contains(&b'\r') {
            return Err(Problem::NotLines.into());
        }
        if self.is_at_end && self.buffer.last().is_some_and(|&it| it != b'\n') {
            self.ends.push(self.buffer.len());
            self.buffer.push(b'\n');
        }
        if self.ends.is_empty() && !self.is_at_end {
            return Err(Problem::LongLine.at(self.lines_taken + 1));
        }
        Ok(self.ends.len())
    }

    /// The next `count` of the lines that are ready.
    pub fn take(&mut self, count: usize) -> Result<Vec<&str>, ReadError> {
        let count = count.min(self.ends.len());
        let first = self.taken;
        self.taken = self.ends[..count].last().map_or(first, |end| end + 1);
        let text =
            simdutf8::compat::from_utf8(&self.buffer[first..self.taken]).map_err(|error| {
                let before = self
                    .ends
                    .partition_point(|&end| end < first + error.valid_up_to());
                Problem::WrongEncoding("UTF-8").at(self.lines_taken + before as u64 + 1)
            })?;
        self.lines_taken += count as u64;
        let mut start = 0;
        let line = |end: usize| {
            let line = &text[std::mem::replace(&mut start, end - first + 1)..end - first];
            match *self.has_returns.get_or_insert_with(|| line.ends_with('\r')) {
                true => line.strip_suffix('\r').unwrap_or(line),
                false => line,
            }
        };
        Ok(self.ends.drain(..count).map(line).collect())
    }

    /// Reads to the end, and says how many lines there were in all.
    pub fn count(&mut self) -> Result<u64, ReadError> {
        while let ready @ 1.. = self.fill()? {
            self.take(ready)?;
        }
        Ok(self.lines_taken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: impl Into<Vec<u8>>, keeps_mark: bool) -> Result<Vec<String>, ReadError> {
        let mut reader = LineReader::new(std::io::Cursor::new(bytes.into()), None, keeps_mark)?;
        let mut lines = Vec::new();
        while let ready @ 1.. = reader.fill()? {
            lines.extend(
                reader
                    .take(ready.div_ceil(2))?
                    .into_iter()
                    .map(String::from),
            );
        }
        Ok(lines)
    }

    #[test]
    fn only_a_line_feed_ends_a_line() {
        assert_eq!(
            lines("a\u{2028}b\n\nc\rd\r\né", false).unwrap(),
            ["a\u{2028}b", "", "c\rd\r", "é"]
        );
        assert_eq!(lines("a\rb\r", false), Err(Problem::NotLines.into()));
    }

    #[test]
    fn files_from_windows_read_alike() {
        assert_eq!(lines("\u{FEFF}a\r\nü\r\n", false).unwrap(), ["a", "ü"]);
        assert_eq!(
            lines("\u{FEFF}a\r\nü\r\n", true).unwrap(),
            ["\u{FEFF}a", "ü"]
        );
        assert_eq!(
            lines(*b"\xFF\xFEa\0\r\0\n\0\xFC\0", true).unwrap(),
            ["a", "ü"]
        );
    }

    #[test]
    fn lines_and_their_numbers_carry_over_from_batch_to_batch() {
        let expected: Vec<_> = (0..150_000).map(|it| format!("北京{it}")).collect();
        let text = expected.join("\n");
        assert_eq!(lines(text.clone(), false).unwrap(), expected);
        let damaged = [text.as_bytes(), b"\n\xFC\n"].concat();
        assert_eq!(
            lines(damaged, false),
            Err(Problem::WrongEncoding("UTF-8").at(150_001))
        );
    }

    #[test]
    fn an_endless_line_is_refused() {
        assert_eq!(
            lines("a\n".to_owned() + &"b".repeat(BATCH_BYTES), false),
            Err(Problem::LongLine.at(2))
        );
    }
}

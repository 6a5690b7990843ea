//! A file's bytes as text.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

pub use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use crate::limits::MAX_FILE_BYTES;
use crate::{Problem, ReadError};

pub(crate) const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

/// The encoding with a name of the WHATWG standard, or with a Windows code page such as `cp932`.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let name = name.trim().to_ascii_lowercase();
    let by_label = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let by_code_page = || {
        let mut prefixes = ["cp", "windows", "win", "ms", "ibm", ""].into_iter();
        let number = prefixes.find_map(|it| name.strip_prefix(it))?;
        let number = number.trim_start_matches(['-', '_', ' ']).parse().ok()?;
        codepage::to_encoding_no_replacement(number)
    };
    by_label(&name)
        .or_else(|| by_label(&name.replace('_', "-")))
        .or_else(|| by_label(&name.replace(['_', '-'], "")))
        .or_else(by_code_page)
}

/// Reads to the end, unpacking gzip. A byte-order mark overrides `encoding`, UTF-8 by default.
pub fn decode(
    input: impl BufRead,
    encoding: Option<&'static Encoding>,
) -> Result<String, ReadError> {
    Ok(as_text(&unpack(input, MAX_FILE_BYTES)?, encoding)?.into_owned())
}

/// As [`decode`], for bytes that are unpacked. UTF-8 is not copied.
pub(crate) fn as_text<'a>(
    bytes: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<Cow<'a, str>, ReadError> {
    let (text, encoding, malformed) = encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(Problem::NotText.into());
    }
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(Problem::WrongEncoding(encoding.name()).at(Lines::new(&text).at(offset)));
    }
    Ok(text)
}

/// The stream, unpacked if it is gzip.
pub fn gunzip<'a>(mut input: impl BufRead + 'a) -> Result<Box<dyn BufRead + 'a>, Problem> {
    Ok(match input.fill_buf()?.starts_with(GZIP_SIGNATURE) {
        true => Box::new(BufReader::with_capacity(
            1 << 16,
            MultiGzDecoder::new(input),
        )),
        false => Box::new(input),
    })
}

/// All the bytes, unpacked if they are gzip.
pub(crate) fn unpack(input: impl BufRead, limit: u64) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    gunzip(input)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(Problem::TooLarge(limit / 1_000_000));
    }
    Ok(bytes)
}

/// Turns byte offsets into line numbers, counting each stretch of the text once.
pub(crate) struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u64,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text: text.as_bytes(),
            offset: 0,
            line: 1,
        }
    }

    /// The line that holds `offset`, which is no smaller than the last one asked for.
    pub(crate) fn at(&mut self, offset: usize) -> u64 {
        let end = offset.clamp(self.offset, self.text.len());
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &self.text[self.offset..end])
            .filter(|index| !self.text[self.offset + index..].starts_with(b"\r\n"));
        self.line += breaks.count() as u64;
        self.offset = end;
        self.line
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(bytes).unwrap();
        packer.finish().unwrap()
    }

    #[test]
    fn gzip_and_byte_order_marks_are_undone() {
        for bytes in [
            &gzip("aü".as_bytes()),
            &b"\xEF\xBB\xBFa\xC3\xBC"[..],
            b"\xFF\xFEa\0\xFC\0",
        ] {
            assert_eq!(decode(bytes, None).unwrap(), "aü");
        }
    }

    #[test]
    fn another_encoding_must_be_named() {
        let latin = &b"a\r\nb\r\xFC"[..];
        assert_eq!(
            decode(latin, None),
            Err(Problem::WrongEncoding("UTF-8").at(3))
        );
        let text = decode(latin, Some(encoding_rs::WINDOWS_1252)).unwrap();
        assert!(text.ends_with('ü'));
    }

    #[test]
    fn an_encoding_has_its_windows_names() {
        for (name, encoding) in [
            ("cp932", encoding_rs::SHIFT_JIS),
            ("CP936", encoding_rs::GBK),
            ("949", encoding_rs::EUC_KR),
            ("windows-950", encoding_rs::BIG5),
            ("cp874", encoding_rs::WINDOWS_874),
            ("cp65001", encoding_rs::UTF_8),
            ("euc_jp", encoding_rs::EUC_JP),
            ("latin-1", encoding_rs::WINDOWS_1252),
        ] {
            assert_eq!(encoding_named(name), Some(encoding), "{name}");
        }
        assert_eq!(["ansi", "cp1", ""].map(encoding_named), [None; 3]);
    }

    #[test]
    fn a_cut_archive_is_refused() {
        let packed = gzip(&[b'a'; 1000]);
        let error = decode(&packed[..packed.len() - 9], None).unwrap_err();
        assert!(matches!(error.problem, Problem::Unreadable(_)));
    }

    #[test]
    fn unpacking_stops_at_the_limit() {
        let packed = gzip(&vec![b'a'; 3_000_000]);
        assert_eq!(unpack(&packed[..], 2_000_000), Err(Problem::TooLarge(2)));
    }
}

//! The sizes past which a file is refused. Each is far above what real files need.

/// One file that is held in memory, once unpacked. XML is streamed, and may be any size.
pub const MAX_FILE_BYTES: u64 = 1_000_000_000;

/// The files in one archive.
pub(crate) const MAX_ENTRIES: usize = 20_000;

/// The rows of one sheet times its columns, blank ones aside.
pub(crate) const MAX_CELLS: usize = 100_000_000;

/// The nesting of XML. Trados nests one level for each time that a segment's origin changed.
pub(crate) const MAX_DEPTH: usize = 200;

/// One unit of XML with its history, matches or log.
pub(crate) const MAX_UNIT_BYTES: u64 = 16_000_000;

/// One run of text outside the units. Trados embeds the whole original document as one.
pub(crate) const MAX_PIECE_BYTES: u64 = 256_000_000;

/// One text of one segment.
pub(crate) const MAX_TEXT_BYTES: usize = 1_000_000;

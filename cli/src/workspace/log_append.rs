//! Putting entries before a log's closing bracket, in constant time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use vxs_ir::Diagnostic;
use vxs_ir::interchange::action_log::Entry;

use super::ledger::LogRecord;
use crate::system::files::{self, io_error};

pub(super) struct LogAppend {
    path: PathBuf,
    file: File,
    offset: u64,
    old_tail: Vec<u8>,
    new_tail: String,
}

impl LogAppend {
    /// The append, and the log's record after it. It is `None` unless the log is writable and ends as `record` expects.
    pub(super) fn new(path: PathBuf, record: LogRecord, entries: &[Entry]) -> Option<(Self, LogRecord)> {
        const TAIL_BYTES: u64 = 64;
        let mut file = files::open_to_change(&path).ok()?;
        let start = record.bytes.saturating_sub(TAIL_BYTES);
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut tail)).ok()?;
        let content = tail.trim_ascii_end().strip_suffix(b"]")?.trim_ascii_end();
        if content.last() != Some(if record.count == 0 { &b'[' } else { &b'}' }) {
            return None;
        }
        let lines: Vec<_> = entries.iter().map(Entry::to_json).collect();
        let separator = |index| if record.count + index == 0 { "\n  " } else { ",\n  " };
        let added: String = lines.iter().enumerate().flat_map(|(index, line)| [separator(index), line]).collect();
        let kept = content.len();
        let mut record = record.with(lines.iter());
        let offset = start + kept as u64;
        let new_tail = added + if record.count == 0 { "]\n" } else { "\n]\n" };
        record.bytes = offset + new_tail.len() as u64;
        Some((Self { path, file, offset, old_tail: tail.split_off(kept), new_tail }, record))
    }

    pub(super) fn commit(mut self) -> Result<(), Diagnostic> {
        files::replace_tail(&mut self.file, self.offset, &self.old_tail, self.new_tail.as_bytes())
            .map_err(|error| io_error("write", &self.path, &error))
    }
}

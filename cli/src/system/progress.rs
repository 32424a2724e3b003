//! Progress on standard error. A terminal gets one line that changes, and a log gets a line every few seconds.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

pub(crate) struct Progress {
    start: Instant,
    last_tick: AtomicU64,
    is_terminal: bool,
}

impl Progress {
    pub(crate) fn start() -> Self {
        Self { start: Instant::now(), last_tick: AtomicU64::new(0), is_terminal: stderr().is_terminal() }
    }

    /// Shows a line, unless the last one is too recent.
    pub(crate) fn show(&self, line: std::fmt::Arguments) {
        let tick = self.start.elapsed().as_millis() as u64 / if self.is_terminal { 100 } else { 2000 };
        if self.last_tick.fetch_max(tick, Relaxed) < tick {
            let _ = if self.is_terminal { write!(stderr(), "\r\x1b[K{line}") } else { writeln!(stderr(), "{line}") };
        }
    }

    pub(crate) fn clear(&self) {
        if self.is_terminal && self.last_tick.load(Relaxed) > 0 {
            let _ = write!(stderr(), "\r\x1b[K");
        }
    }
}

//! The process's one renderer, started when it is first needed.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use vxs_backend_render::{Backend, Renderer};
use vxs_ir::Diagnostic;

use crate::system::report::Report;
use crate::system::{fence, process};

pub(crate) struct LazyRenderer {
    backend: Backend,
    shows_progress: bool,
    started: std::sync::OnceLock<Result<Renderer, Diagnostic>>,
}

impl LazyRenderer {
    pub(crate) fn new(backend: Backend, report: &Report) -> Self {
        let is_unsafe = backend == Backend::Auto && !process::has_room_for_drivers();
        Self {
            backend: if is_unsafe { Backend::Cpu } else { backend },
            shows_progress: !report.is_json() && !fence::is_up(),
            started: Default::default(),
        }
    }

    /// Does other work while a device starts.
    pub(crate) fn start_beside<T>(&self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            if self.backend != Backend::Cpu && self.started.get().is_none() {
                let _ = std::thread::Builder::new().spawn_scoped(scope, || self.get().is_ok());
            }
            work()
        })
    }

    pub(super) fn get(&self) -> Result<&Renderer, Diagnostic> {
        let reporting =
            |renderer: Renderer| if self.shows_progress { renderer.reporting(progress()) } else { renderer };
        self.started.get_or_init(|| Renderer::new(self.backend).map(reporting)).as_ref().map_err(Diagnostic::clone)
    }
}

/// A terminal gets one line that changes. A log gets a line every few seconds.
fn progress() -> impl Fn(f64) {
    let (start, shown, is_terminal) = (Instant::now(), AtomicU64::new(0), std::io::stderr().is_terminal());
    move |share| {
        let tick = start.elapsed().as_millis() as u64 / if is_terminal { 100 } else { 2000 };
        let (is_due, line) =
            (shown.fetch_max(tick, Ordering::Relaxed) < tick, format!("tracing: {:3.0}%", 100.0 * share));
        let _ = match is_terminal {
            true if share >= 1.0 => write!(std::io::stderr(), "\r{}\r", " ".repeat(line.len())),
            true if is_due => write!(std::io::stderr(), "\r{line}"),
            false if is_due && share < 1.0 => writeln!(std::io::stderr(), "{line}"),
            _ => Ok(()),
        };
    }
}

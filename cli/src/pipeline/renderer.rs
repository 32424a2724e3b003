//! The process's one renderer, started when it is first needed.

use vxs_backend_render::{Backend, Renderer};
use vxs_ir::Diagnostic;

use crate::system::progress::Progress;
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

fn progress() -> impl Fn(f64) {
    let progress = Progress::start();
    move |share| {
        if share < 1.0 { progress.show(format_args!("tracing: {:3.0}%", 100.0 * share)) } else { progress.clear() }
    }
}

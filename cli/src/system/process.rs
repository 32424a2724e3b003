//! The process's own set-up: what it does when memory, threads or disk space run out.

#![expect(unsafe_code, reason = "allocators, signals, resource limits and the environment have no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Address space that one more thread may take: mostly the allocator's arena for it.
const SPACE_PER_THREAD: u64 = 512 << 20;
/// Address space below which a graphics driver may abort rather than fail.
const SPACE_FOR_DRIVERS: u64 = 8 << 30;

const STACK_BYTES: usize = 8 << 20;

static IS_JSON: AtomicBool = AtomicBool::new(false);
static WAITS_FOR_DEVICE: AtomicBool = AtomicBool::new(false);

/// The system's allocator, except that running out is an ordinary error and not an abort. Only the binaries install
/// it, so that a program that embeds the library keeps its own.
#[doc(hidden)]
pub struct Allocator;

/// Must be called while the process has one thread.
pub(crate) fn prepare(is_json: bool) {
    IS_JSON.store(is_json, Relaxed);
    // Mesa's device-select layer complains on standard error wherever there is no desktop session.
    if std::env::var_os("MESA_VK_DEVICE_SELECT").is_none() {
        // SAFETY: there is no other thread to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // With the signal ignored, a write past `ulimit -f` fails as it would on a full disk, and can be undone.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Tells this build from any other. The version cannot, since many builds share one.
pub(crate) fn build_id() -> impl std::fmt::Debug {
    let program = std::env::current_exe().and_then(std::fs::metadata);
    program.and_then(|about| Ok((about.len(), about.modified()?))).map_err(|_| std::process::id())
}

/// Has the system end this process if its parent is killed.
pub(crate) fn end_with_parent() {
    #[cfg(target_os = "linux")]
    // SAFETY: this option takes only the number of a signal.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
    }
}

/// Asks for one extra thread, since one will often be waiting for a graphics device. Call it before any parallel work.
pub(crate) fn expect_waits_for_device() {
    WAITS_FOR_DEVICE.store(true, Relaxed);
}

/// Runs work that uses rayon, on as many threads as the process can have.
pub(crate) fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
        // 0 leaves the count to rayon, which honours RAYON_NUM_THREADS.
        let has_spare = WAITS_FOR_DEVICE.load(Relaxed) && std::env::var_os("RAYON_NUM_THREADS").is_none();
        let threads = address_space()
            .map_or(if has_spare { cores + 1 } else { 0 }, |space| (space / SPACE_PER_THREAD).clamp(1, cores));
        let several = (threads != 1).then(|| ThreadPoolBuilder::new().num_threads(threads as usize).build().ok());
        several.flatten().or_else(|| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok())
    };
    match POOL.get_or_init(start) {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Runs `work` on up to `most` threads at once. Evaluating a script uses one core, so it takes several to use them all.
pub(crate) fn side_by_side(most: usize, work: impl Fn() + Sync) {
    let count = if most > 1 { most.min(in_parallel(rayon::current_num_threads)) } else { 1 };
    std::thread::scope(|scope| {
        (1..count).for_each(|_| drop(std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work)));
        work();
    });
}

/// Does two things at once if a thread can be had, and else one after the other.
pub(crate) fn both<A: Send, B>(first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &first);
        let second = second();
        (thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(&first), second)
    })
}

/// Starts a detached thread with as much stack as the main thread.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) {
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
}

/// Sets disk space aside for a file that can be made again. Without that, ext4 writes the whole file out when it is
/// renamed over another.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux needs it"))]
pub(crate) fn reserve_space(file: &std::fs::File, length: usize) {
    #[cfg(target_os = "linux")]
    if length > 0 {
        // SAFETY: the descriptor is open. A failure changes nothing, and the write that follows reports any cause.
        unsafe {
            libc::fallocate(std::os::fd::AsRawFd::as_raw_fd(file), libc::FALLOC_FL_KEEP_SIZE, 0, length as libc::off_t)
        };
    }
}

/// Whether there is enough address space to try a graphics driver for `--renderer auto`.
pub(crate) fn has_room_for_drivers() -> bool {
    address_space().is_none_or(|space| space >= SPACE_FOR_DRIVERS)
}

/// The limit that `ulimit -v` sets, in bytes.
#[cfg(unix)]
fn address_space() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a live `rlimit`.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0;
    #[allow(clippy::unnecessary_cast, reason = "its type differs among systems")]
    (is_known && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as u64)
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        prepared(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        prepared(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        prepared(unsafe { System.realloc(pointer, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[inline]
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux is asked for huge pages"))]
fn prepared(pointer: *mut u8, size: usize) -> *mut u8 {
    #[cfg(unix)]
    if pointer.is_null() {
        out_of_memory();
    }
    // Faulting in a large block 4 KiB at a time can take longer than all the work that is done in it.
    #[cfg(target_os = "linux")]
    if size >= 3 << 20 {
        let into_page = pointer as usize % 4096;
        // SAFETY: this advice changes no contents, and the pages are those of a live block.
        unsafe { libc::madvise(pointer.wrapping_sub(into_page).cast(), size + into_page, libc::MADV_HUGEPAGE) };
    }
    pointer
}

/// Reports and exits without allocating. Files are only ever replaced whole, so none is left half written.
#[cfg(unix)]
#[cold]
fn out_of_memory() -> ! {
    const TEXT: &str = "[limit] Error: out of memory: the model needs more than this process's memory limit allows\n";
    const JSON: &str = concat!(
        r#"{"ok":false,"diagnostics":[{"severity":"error","code":"limit","message":"out of memory: the model needs "#,
        r#"more than this process's memory limit allows","file":null,"line":null,"column":null}]}"#,
        "\n"
    );
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    while IS_EXITING.swap(true, Relaxed) {
        std::thread::yield_now();
    }
    let (stream, message) =
        if IS_JSON.load(Relaxed) { (libc::STDOUT_FILENO, JSON) } else { (libc::STDERR_FILENO, TEXT) };
    // SAFETY: the pointer and length are those of a string constant.
    unsafe {
        libc::write(stream, message.as_ptr().cast(), message.len());
        libc::_exit(1)
    }
}

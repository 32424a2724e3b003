//! Timing, and a process's peak memory.

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The median of some runs, in milliseconds.
pub(crate) fn time<T>(runs: usize, mut run: impl FnMut() -> T) -> f64 {
    median((0..runs).map(|_| once(&mut run).0).collect())
}

/// Each command's median milliseconds and megabytes. The commands take turns, so that machine load affects all alike.
pub(crate) fn compare<const N: usize>(runs: usize, mut commands: [&mut Command; N]) -> [(f64, f64); N] {
    let rounds: Vec<[_; N]> = (0..runs).map(|_| commands.each_mut().map(|command| once(|| run(command)))).collect();
    std::array::from_fn(|i| {
        (
            median(rounds.iter().map(|round| round[i].0).collect()),
            median(rounds.iter().map(|round| round[i].1).collect()),
        )
    })
}

fn once<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(run());
    (start.elapsed().as_secs_f64() * 1000.0, result)
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs a command that must succeed, and returns its peak in megabytes.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, clippy::zombie_processes, reason = "std does not report a child's memory, and `wait4` does")]
pub(crate) fn run(command: &mut Command) -> f64 {
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it starts");
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live values.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    let mut status = 1;
    unsafe { libc::wait4(child.id() as i32, &mut status, 0, &mut usage) };
    assert_eq!(status, 0, "{command:?}");
    usage.ru_maxrss as f64 * 1024.0 / 1e6
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn run(command: &mut Command) -> f64 {
    assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("it starts").success());
    f64::NAN
}

//! Working on many files in one call: side by side, with progress, and going on past a failure.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use vxs_ir::{Code, Order};

use crate::pipeline::loader::Setting;
use crate::pipeline::outputs::Outputs;
use crate::pipeline::protected::Protected;
use crate::system::files::shown;
use crate::system::process;
use crate::system::progress::Progress;
use crate::system::report::{Done, Failure, Report};

/// Gives each file the place for its output. A file that is named twice is taken once, and two for one place are refused.
pub(super) fn with_places(
    settings: Vec<Setting>,
    place_of: impl Fn(&Path) -> PathBuf,
) -> Done<Vec<(Setting, PathBuf)>> {
    let mut placed = Vec::new();
    let mut taken = HashMap::new();
    for setting in settings {
        let place = place_of(&setting.script);
        match taken.insert(shown(&place).to_lowercase(), setting.script.clone()) {
            None => placed.push((setting, place)),
            Some(other) if other == setting.script => {}
            Some(other) => {
                let [one, other, place] = [&other, &setting.script, &place].map(|path| shown(path));
                let error = Code::Usage.error(format!("{one} and {other} would both go to {place}"));
                return Err(Failure::usage(vec![error.with_hint("use two calls, each with its own --out")]));
            }
        }
    }
    Ok(placed)
}

/// Does some work for each file, on up to `most` at once. The outcomes are in the files' order, each with its report.
pub(super) fn for_all<T: Send>(
    files: &[&Path],
    most: usize,
    is_json: bool,
    work: impl Fn(usize, &mut Report) -> Done<T> + Sync,
) -> Vec<(Done<T>, Report)> {
    let next = AtomicUsize::new(0);
    let finished = Mutex::new(Vec::new());
    let progress = Progress::start();
    process::side_by_side(files.len().min(most), || {
        for (index, file) in
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).map_while(|index| Some((index, files.get(index)?)))
        {
            if files.len() > 1 && !is_json {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                progress.show(format_args!("[{}/{}] {}", index + 1, files.len(), name.escape_debug()));
            }
            let mut report = Report::new(is_json);
            let outcome = work(index, &mut report);
            finished.lock().unwrap_or_else(PoisonError::into_inner).push((index, outcome, report));
        }
    });
    progress.clear();
    let mut finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
    finished.order_by_key(|(index, ..)| *index);
    finished.into_iter().map(|(_, outcome, report)| (outcome, report)).collect()
}

/// Joins the outputs of the files that succeeded, and reports the others. A file that may not be written refuses them all.
pub(super) fn gather<T>(
    finished: Vec<(Done<(T, Outputs)>, Report)>,
    report: &mut Report,
) -> Done<(Vec<Option<T>>, Outputs)> {
    let is_refused =
        finished.iter().any(|(outcome, _)| outcome.as_ref().is_err_and(|failure| failure.has(Code::ProtectedFile)));
    let mut all = Outputs::default();
    let mut results = Vec::new();
    for (outcome, own) in finished {
        report.append(own);
        let mut result = None;
        report.absorb(outcome.map(|(made, outputs)| {
            all.append(outputs);
            result = Some(made);
        }));
        results.push(result);
    }
    if is_refused { Err(Failure::reported()) } else { Ok((results, all)) }
}

/// The files that any of some models has read.
pub(super) fn read_by<'a>(settings: impl Iterator<Item = &'a Setting>) -> Protected {
    Protected::new(settings.flat_map(|setting| setting.inputs.list()))
}

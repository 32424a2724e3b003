//! Waiting for the files that a model is made from to change.
//!
//! Editors save in place, by renaming or by deleting and creating, so it is the folders that are watched. A slow poll
//! covers file systems that send no events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::files::folder_of;

const POLL: Duration = Duration::from_millis(250);
/// A save may be several writes, so a change counts once there has been none for this long.
const QUIET: Duration = Duration::from_millis(15);
const LONGEST_SETTLING: Duration = Duration::from_millis(100);

pub(crate) type Stamp = Option<(u64, SystemTime)>;

/// The files that have been read or looked for so far, each with its stamp from just before the read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs(Arc<Mutex<BTreeMap<PathBuf, Stamp>>>);

pub(crate) struct Watcher {
    system: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    sender: Sender<Signal>,
    signals: Receiver<Signal>,
}

enum Signal {
    Touched(Vec<PathBuf>),
    Wake,
}

impl Inputs {
    pub(crate) fn add(&self, path: &Path) {
        self.lock().entry(path.into()).or_insert_with(|| stamp(path));
    }

    pub(crate) fn extend(&self, stamps: impl IntoIterator<Item = (PathBuf, Stamp)>) {
        self.lock().extend(stamps);
    }

    pub(crate) fn stamps(&self) -> Vec<(PathBuf, Stamp)> {
        self.lock().clone().into_iter().collect()
    }

    pub(crate) fn list(&self) -> Vec<PathBuf> {
        self.lock().keys().cloned().collect()
    }

    pub(crate) fn have_changed(&self) -> bool {
        self.lock().iter().any(|(path, before)| stamp(path) != *before)
    }

    /// Whether a file has just gone or been emptied, as it is halfway through a save.
    fn has_vanished(&self) -> bool {
        let is_blank = |stamp: Stamp| stamp.is_none_or(|(length, _)| length == 0);
        self.lock().iter().any(|(path, before)| !is_blank(*before) && is_blank(stamp(path)))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Stamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher {
    pub(crate) fn new() -> Self {
        let (sender, signals) = mpsc::channel();
        let events = sender.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
                let _ = events.send(Signal::Touched(event.paths));
            }
        });
        Self { system: system.ok(), folders: BTreeSet::new(), sender, signals }
    }

    /// A function that another thread can call to end a wait.
    pub(crate) fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(Signal::Wake))
    }

    /// Waits for a change, and returns the indices of the models affected. After a call of the waker, it returns all.
    pub(crate) fn wait(&mut self, models: &[&Inputs]) -> Vec<usize> {
        let places =
            |inputs: &&Inputs| inputs.list().iter().flat_map(|path| real_places(path)).collect::<BTreeSet<_>>();
        let places: Vec<_> = models.iter().map(places).collect();
        self.follow(places.iter().flatten().map(|path| folder_of(path).into()).collect());
        let mut changed = BTreeSet::new();
        let mut settling_since = None;
        loop {
            changed.extend((0..models.len()).filter(|&model| models[model].have_changed()));
            let is_settling = !changed.is_empty();
            let is_whole = is_settling && changed.iter().all(|&model| !models[model].has_vanished());
            // Stop waiting for quiet after a while, or a recorder that never pauses would block every rebuild.
            if is_whole && settling_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_SETTLING {
                return changed.into_iter().collect();
            }
            let deadline = Instant::now() + if is_whole { QUIET } else { POLL };
            let touched = loop {
                match self.signals.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(Signal::Wake) => {
                        // One build answers all the requests that have piled up.
                        self.signals.try_iter().for_each(drop);
                        return Vec::from_iter(0..models.len());
                    }
                    Ok(Signal::Touched(paths))
                        if paths.iter().any(|path| places.iter().any(|own| own.contains(path))) =>
                    {
                        break paths;
                    }
                    Ok(Signal::Touched(_)) if Instant::now() < deadline => {}
                    _ if is_settling => return changed.into_iter().collect(),
                    _ => break Vec::new(),
                }
            };
            changed.extend((0..models.len()).filter(|&model| touched.iter().any(|path| places[model].contains(path))));
        }
    }

    fn follow(&mut self, folders: BTreeSet<PathBuf>) {
        let Some(system) = &mut self.system else { return };
        self.folders.difference(&folders).for_each(|gone| drop(system.unwatch(gone)));
        // Watching a folder again is harmless, and follows one that has been replaced.
        folders.iter().for_each(|folder| drop(system.watch(folder, RecursiveMode::NonRecursive)));
        self.folders = folders;
    }
}

pub(crate) fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|about| Some((about.len(), about.modified().ok()?)))
}

/// The real path of a file, and of its target if it is a link.
fn real_places(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let own = dunce::canonicalize(folder_of(path)).ok().zip(path.file_name()).map(|(folder, name)| folder.join(name));
    own.into_iter().chain(dunce::canonicalize(path).ok())
}

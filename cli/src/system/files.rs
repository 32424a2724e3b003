//! Reading text, and writing files atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use vxs_ir::{Code, Diagnostic, limits};
use vxs_lang::Encoding;

use super::report::{Done, Failure};
use super::{fence, process};

#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub(crate) text: String,
    pub(crate) encoding: Encoding,
}

/// A new version of a file, written beside it and not yet in its place. Dropping it throws it away.
pub(crate) struct Staged {
    /// `None` for a device or a pipe, which is written to directly.
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl Text {
    pub(crate) fn read(path: &Path, most_bytes: usize) -> Done<Self> {
        Self::decode(read(path, most_bytes)?, &shown(path))
    }

    pub(crate) fn read_if_there(path: &Path, most_bytes: usize) -> Done<Option<Self>> {
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            _ => Self::decode(read_plain(path, most_bytes)?, &shown(path)).map(Some),
        }
    }

    pub(crate) fn read_from(reader: impl Read, name: &str, most_bytes: usize) -> Done<Self> {
        Self::decode(read_all(reader, 0, name, most_bytes)?, name)
    }

    pub(crate) fn decode(bytes: Vec<u8>, name: &str) -> Done<Self> {
        let (text, encoding) = Encoding::decode(bytes).map_err(|fault| {
            let error = Code::BadEncoding.error(fault.message).with_hint("save the file as UTF-8");
            let place = place_of(&fault.readable, fault.readable.len());
            Failure::in_file(name, &(fault.readable + "\u{fffd}"), place, error)
        })?;
        Ok(Self { text, encoding })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [self.encoding.mark(), &self.encoding.encode(&self.text)].concat()
    }
}

impl Staged {
    /// Missing folders are created. A link is followed, and the file keeps its permissions.
    pub(crate) fn new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self, Diagnostic> {
        Self::of_length(path, 0, fill)
    }

    /// Like `new`, for a file of at least this many bytes. Saying so makes it quicker to write and to put in place.
    pub(crate) fn of_length(
        path: &Path,
        length: usize,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Diagnostic> {
        let target = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let write = || {
            fence::check(path)?;
            let (file, temporary) = match fs::metadata(&target) {
                Ok(existing) if !existing.is_file() => (File::options().write(true).open(path)?, None),
                existing => {
                    // Renaming would replace even a file that may not be written.
                    existing.as_ref().map_or(Ok(()), |_| open_to_change(&target).map(drop))?;
                    fs::create_dir_all(folder_of(&target))?;
                    // Use the ordinary permissions of a new file. By default, `tempfile` makes it private to its owner.
                    let made = tempfile::Builder::new()
                        .prefix(".vxs-")
                        .suffix(".tmp")
                        .make_in(folder_of(&target), |name| File::create_new(name));
                    let (file, temporary) = made?.into_parts();
                    existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
                    process::reserve_space(&file, length);
                    (file, Some(temporary))
                }
            };
            let mut out = BufWriter::new(file);
            fill(&mut out).and_then(|()| out.flush()).map(|()| temporary)
        };
        let temporary = write().map_err(|error| io_error("write", path, &error))?;
        Ok(Self { temporary, target })
    }

    pub(crate) fn with_bytes(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        Self::new(path, |out| out.write_all(bytes))
    }

    pub(crate) fn commit(self) -> Result<(), Diagnostic> {
        let persisted = self.temporary.map_or(Ok(()), |temporary| temporary.persist(&self.target));
        persisted.map_err(|failure| io_error("write", &self.target, &failure.error))
    }

    /// Like `commit`, for a file that cannot be made again. Once this returns, it survives a power cut.
    pub(crate) fn commit_durably(self) -> Result<(), Diagnostic> {
        let sync = |path: &TempPath| File::options().write(true).open(path)?.sync_all();
        self.temporary.as_ref().map_or(Ok(()), sync).map_err(|error| io_error("write", &self.target, &error))?;
        let folder = folder_of(&self.target).to_owned();
        self.commit()?;
        // The new name is in the folder. Windows cannot open a folder like this, and does not need to.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// Opens a plain file to change it. A read-only one is refused, even for a user whom the system would let write.
pub(crate) fn open_to_change(path: &Path) -> io::Result<File> {
    fence::check(path)?;
    match path.metadata()? {
        about if !about.is_file() => Err(io::Error::other("it is not a file")),
        about if about.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => File::options().read(true).write(true).open(path),
    }
}

/// Writes a small file of our own in place, which is quicker than replacing it. Its reader must notice a torn one.
pub(crate) fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = open_private(path, File::options().write(true))?;
    file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64))
}

/// Opens or makes a file that only we write. A link in its place could lead anywhere, so it is refused.
pub(crate) fn open_private(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    fence::check(path)?;
    if path.symlink_metadata().is_ok_and(|about| !about.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    options.create(true).open(path)
}

/// Undoes an append, or with no old length, the making of a file. That needs no space, so it works on a full disk.
pub(crate) fn cut_back(path: &Path, old_length: Option<u64>) {
    let _ = fence::check(path).and_then(|()| match old_length {
        Some(length) => File::options().write(true).open(path).and_then(|file| file.set_len(length)),
        None => fs::remove_file(path),
    });
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    fence::check_read(path).and_then(|()| File::open(path))
}

pub(crate) fn read(path: &Path, most_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
    let file = open(path).map_err(|error| io_error("read", path, &error))?;
    let length = file.metadata().map_or(0, |about| about.len());
    if length > most_bytes as u64 {
        return Err(too_large(&shown(path), most_bytes));
    }
    read_all(file, length as usize, &shown(path), most_bytes)
}

/// Reads a path that another file names. Only a plain file is accepted, since opening a pipe could block for ever.
pub(crate) fn read_plain(path: &Path, most_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
    if path.exists() && !path.is_file() { Err(not_a_file(path)) } else { read(path, most_bytes) }
}

fn not_a_file(path: &Path) -> Diagnostic {
    io_error("read", path, &io::Error::other("it is not a file"))
}

fn read_all(reader: impl Read, likely_bytes: usize, name: &str, most_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::with_capacity(likely_bytes + 1);
    reader
        .take(most_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| io_error("read", Path::new(name), &error))?;
    if bytes.len() > most_bytes { Err(too_large(name, most_bytes)) } else { Ok(bytes) }
}

/// The first bytes of a plain file, or none if it cannot be read.
pub(crate) fn start_of(path: &Path, most_bytes: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = open(path).and_then(|file| file.take(most_bytes).read_to_end(&mut start));
    }
    start
}

/// Whether a plain file has exactly these bytes.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    let has_same_length = path.metadata().is_ok_and(|about| about.is_file() && about.len() == bytes.len() as u64);
    has_same_length && read(path, bytes.len()).is_ok_and(|stored| stored == bytes)
}

/// Whether a plain file has exactly the bytes that `fill` writes. They are compared as a stream, to save memory.
pub(crate) fn holds_output(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> bool {
    let compare = || {
        let mut stored = Comparison(io::BufReader::new(open(path)?));
        fill(&mut stored)?;
        stored.0.read(&mut [0]).map(|left_over| left_over == 0)
    };
    path.is_file() && compare().unwrap_or(false)
}

/// A sink that fails unless it is given exactly the bytes of a reader.
struct Comparison<R>(R);

impl<R: Read> Write for Comparison<R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stored = vec![0; bytes.len()];
        self.0.read_exact(&mut stored)?;
        if stored == bytes { Ok(bytes.len()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Replaces a file whole, unless it has these bytes already.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    if holds(path, bytes) { Ok(()) } else { Staged::with_bytes(path, bytes)?.commit() }
}

/// Makes a file unless something has that name, and says whether it did.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<bool, Diagnostic> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    match Staged::with_bytes(path, bytes)?.temporary.map_or(Ok(()), |temporary| temporary.persist_noclobber(path)) {
        Ok(()) => Ok(true),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(io_error("write", path, &failure.error)),
    }
}

/// Replaces the end of a file, `old`, which starts at `offset`, with `new`. On failure the file is as it was.
pub(crate) fn replace_tail(file: &mut File, offset: u64, old: &[u8], new: &[u8]) -> io::Result<()> {
    let mut put = |bytes: &[u8]| {
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)?;
        file.set_len(offset + bytes.len() as u64)
    };
    put(new).inspect_err(|_| drop(put(old)))
}

pub(crate) fn io_error(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    let cause = error.to_string();
    Code::Io.error(format!("cannot {verb} {}: {}", shown(path), cause.split(" (os error").next().unwrap_or(&cause)))
}

pub(crate) fn too_large(name: &str, most_bytes: usize) -> Diagnostic {
    limits::exceeded(&format!("{name} is too large"), format!("{} MiB", most_bytes >> 20))
}

/// The name that a file in a folder really has. Files from Windows name each other without regard to letter case.
pub(crate) fn name_on_disk(folder: &Path, name: &str) -> String {
    let entries =
        folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let alike = entries.filter(|other| other.to_lowercase() == name.to_lowercase());
    alike.min_by_key(|other| (other != name, other.clone())).unwrap_or_else(|| name.into())
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// A file's ending in lower case, without the dot.
pub(crate) fn ending(path: &Path) -> String {
    let last = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match last(path) {
        json if json == "json" && last(&path.with_extension("")) == "geo" => "geo.json".into(),
        other => other,
    }
}

pub(crate) fn without_ending(path: &Path) -> PathBuf {
    ending(path).split('.').fold(path.into(), |path: PathBuf, _| path.with_extension(""))
}

/// A file's name, without its ending.
pub(crate) fn stem(path: &Path) -> String {
    without_ending(path).file_name().unwrap_or_default().to_string_lossy().into()
}

/// Whether a path names a device or a pipe, such as `/dev/stdout`.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir())
}

pub(crate) fn shown(path: &Path) -> String {
    path.display().to_string()
}

/// The line of a byte of some text, and its place in that line, both from 1.
pub(crate) fn place_of(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    (before.matches('\n').count() + 1, offset - before.rfind('\n').map_or(0, |end| end + 1) + 1)
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

//! Copies a user's project into a sandbox. The project is only ever read.

use std::fs::{self, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;
use walkdir::{DirEntry, WalkDir};

const MOST_FILES: usize = 200_000;
const MOST_BYTES: u64 = 4 << 30;

/// Large folders that builds and tests only read.
const LINKED: [&str; 4] = [".git", ".hg", ".svn", "node_modules"];
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
/// They could hold the result of an earlier text of a file.
const CACHES: [&str; 4] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

pub struct Import<'a> {
    /// An absolute path without links.
    pub from: &'a str,
    pub to: &'a str,
    /// Absolute paths that are not part of the project, such as our own reports.
    pub left_out: &'a [PathBuf],
}

impl Import<'_> {
    /// Returns a hash of all names and contents.
    pub fn copy(&self) -> io::Result<u64> {
        let mut fingerprint = XxHash3_64::new();
        let ours = [1, 2].map(|stream| fs::metadata(format!("/proc/self/fd/{stream}")).ok());
        for entry in self.entries()? {
            let name = entry.path().strip_prefix(self.from).map_err(io::Error::other)?;
            let (to, found) = (Path::new(self.to).join(name), entry.metadata()?);
            let is_same = |ours: &Metadata| (ours.dev(), ours.ino()) == (found.dev(), found.ino());
            if is_linked(&entry) {
                symlink(entry.path(), to)?;
            } else if found.is_dir() {
                fs::create_dir_all(to)?;
            } else if found.is_symlink() {
                symlink(self.target(entry.path())?, to)?;
                (name, fs::read_link(entry.path())?).hash(&mut fingerprint);
            } else if found.is_file() && !ours.iter().flatten().any(is_same) {
                // What we cannot read, the tests cannot read either.
                let Ok(bytes) = fs::read(entry.path()) else { continue };
                (name, &bytes).hash(&mut fingerprint);
                write_like(&to, &bytes, &found)?;
            }
        }
        Ok(fingerprint.finish())
    }

    /// Makes each path into the project a path into the copy.
    pub fn relocated(&self, text: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let (mut result, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices(self.from) {
            let end = at + self.from.len();
            // `-I/project` counts, and `/other/project` or `https://host/project` does not.
            let before = text[..at].rsplit(|c: char| !is_in_name(c) && c != '/').next();
            let starts = before.is_none_or(|word| word.is_empty() || word.starts_with('-'));
            if starts && !text[end..].starts_with(is_in_name) {
                result.extend([&text[copied..at], self.to]);
                copied = end;
            }
        }
        result + &text[copied..]
    }

    /// All is listed first, so that a folder that is too large is refused before any copying.
    fn entries(&self) -> io::Result<Vec<DirEntry>> {
        let is_wanted = |entry: &DirEntry| {
            !CACHES.iter().any(|name| entry.file_name() == *name)
                && !self.left_out.iter().any(|path| path == entry.path())
        };
        let mut walk =
            WalkDir::new(self.from).sort_by_file_name().into_iter().filter_entry(is_wanted);
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            if is_linked(&entry) {
                walk.skip_current_dir();
            }
            bytes += entry.metadata().map_or(0, |file| file.len());
            entries.push(entry);
            if entries.len() > MOST_FILES || bytes > MOST_BYTES {
                let limit = format!("it has over {MOST_FILES} files or {} GiB", MOST_BYTES >> 30);
                return Err(io::Error::other(limit));
            }
        }
        Ok(entries)
    }

    /// A link into the project leads into the copy, and any other to where it did.
    fn target(&self, link: &Path) -> io::Result<PathBuf> {
        let written = fs::read_link(link)?;
        let Ok(real) = fs::canonicalize(link) else {
            return Ok(self.relocated(&written.to_string_lossy()).into());
        };
        Ok(match real.strip_prefix(self.from) {
            Ok(inside) => Path::new(self.to).join(inside),
            Err(_) => real,
        })
    }
}

fn is_linked(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (LINKED.iter().any(|name| entry.file_name() == *name)
            || ENVIRONMENT_MARKS.iter().any(|name| entry.path().join(name).exists()))
}

/// Changes a text file without making it look new to a build.
pub fn rewrite(path: &Path, change: impl FnOnce(&str) -> io::Result<String>) -> io::Result<()> {
    let Ok(old) = fs::read_to_string(path) else { return Ok(()) };
    let (new, like) = (change(&old)?, fs::metadata(path)?);
    if new == old { Ok(()) } else { write_like(path, new.as_bytes(), &like) }
}

pub(crate) fn write_like(path: &Path, bytes: &[u8], like: &Metadata) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.set_permissions(fs::Permissions::from_mode(like.mode() & 0o777))?;
    file.set_modified(like.modified()?)
}

//! The ways in which commands and build files may spell the project's path.

use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

/// The files that tell a build system what to do. In others, such a path may be data.
pub(crate) fn build_files(folder: &str) -> Vec<PathBuf> {
    const NAMES: [&str; 7] = [
        "Makefile",
        "makefile",
        "GNUmakefile",
        "CMakeCache.txt",
        "CMakeLists.txt",
        "config.status",
        "libtool",
    ];
    const EXTENSIONS: [&str; 10] =
        ["mk", "make", "cmake", "ninja", "d", "Po", "Plo", "la", "tcl", "sh"];
    let is_build_file = |path: &PathBuf| {
        NAMES.iter().any(|name| path.ends_with(name))
            || EXTENSIONS.iter().any(|known| path.extension().is_some_and(|own| own == *known))
            || path.iter().any(|part| part == "CMakeFiles")
    };
    let files =
        WalkDir::new(folder).into_iter().flatten().filter(|file| file.file_type().is_file());
    files.map(|file| file.into_path()).filter(is_build_file).collect()
}

/// The real path, and any through a link that the shell or CMake has used.
pub(crate) fn spellings(root: &str, build_files: &[PathBuf]) -> Vec<String> {
    let caches = build_files
        .iter()
        .filter(|path| path.ends_with("CMakeCache.txt"))
        .flat_map(fs::read_to_string);
    let home = |cache: String| {
        cache
            .lines()
            .find_map(|line| Some(line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL=")?.to_string()))
    };
    let mut spellings = vec![root.to_string()];
    for used in caches.filter_map(home).chain(env::var("PWD")) {
        let is_root =
            |folder: &&Path| fs::canonicalize(folder).is_ok_and(|real| real == Path::new(root));
        let spelling =
            Path::new(&used).ancestors().find(is_root).map(|folder| folder.display().to_string());
        spellings.extend(spelling.filter(|spelling| !spellings.contains(spelling)));
    }
    spellings
}

/// Makes each path into the project a path into its `copy`.
pub(crate) fn relocated(text: &str, spellings: &[String], copy: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    spellings.iter().fold(text.to_string(), |text, root| {
        let (mut result, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices(root) {
            let end = at + root.len();
            // `-I/project` counts, and `/other/project` or `https://host/project` does not.
            let before = text[..at].rsplit(|c: char| !is_in_name(c) && c != '/').next();
            let starts = before.is_none_or(|word| word.is_empty() || word.starts_with('-'));
            if starts && !text[end..].starts_with(is_in_name) {
                result.extend([&text[copied..at], copy]);
                copied = end;
            }
        }
        result + &text[copied..]
    })
}

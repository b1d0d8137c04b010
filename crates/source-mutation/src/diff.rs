//! The lines that a unified diff adds, or leaves next to a deletion.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use mutineer_syntax::{Diagnostic, Source};
use regex::Regex;

use crate::CodeFile;

static HUNK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@").expect("the pattern is valid")
});

pub struct Changes {
    diff: String,
    /// By the path after `+++`.
    files: BTreeMap<String, Changed>,
    new_files: BTreeSet<String>,
}

#[derive(Default)]
struct Changed {
    lines: BTreeSet<usize>,
    /// What the diff says that lines of the new file hold.
    texts: Vec<(usize, String)>,
}

impl Changes {
    pub fn read(diff: &Source) -> Result<Changes, Diagnostic> {
        let mut files: BTreeMap<String, Changed> = BTreeMap::new();
        let (mut path, mut lines) = (String::new(), diff.text().lines());
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix("+++ ") {
                path = unquoted(name.split('\t').next().unwrap_or_default());
            } else if let Some(hunk) = HUNK.captures(line) {
                let number = |group| hunk.get(group).and_then(|n| n.as_str().parse().ok());
                let [old, first, new]: [usize; 3] =
                    [1, 2, 3].map(|group| number(group).unwrap_or(1));
                // A hunk with no new lines names the line before it.
                let first = first.saturating_add(usize::from(new == 0));
                files.entry(path.clone()).or_default().add(&mut lines, first, old, new);
            }
        }
        let is_diff = diff.text().trim().is_empty() || diff.text().starts_with("diff ");
        if files.is_empty() && !is_diff {
            return Err(Diagnostic::error(format!("{} is not a unified diff", diff.name()))
                .hint("make it with `git diff --no-color` or `diff -u`"));
        }
        Ok(Changes { diff: diff.name().into(), files, new_files: BTreeSet::new() })
    }

    /// Counts a whole file as changed, by its path from the project's folder.
    pub fn add_new_file(&mut self, path: &str) {
        self.new_files.insert(path.into());
    }

    /// The changed lines of a file that lies in the folder `root`.
    pub(crate) fn lines(&self, root: &str, file: &CodeFile) -> Result<BTreeSet<usize>, Diagnostic> {
        if self.new_files.contains(&file.path) {
            return Ok((1..=file.line(file.text().len() as u32)).collect());
        }
        let whole = Path::new(root).join(&file.path);
        // The first part of a path may be a prefix such as `b/`.
        let fit = |path: &str| {
            let forms = [path, path.split_once('/').map_or(path, |(_, rest)| rest)];
            let forms = forms.into_iter().map(|form| form.trim_start_matches("./"));
            let is_other = |form: &str| form != file.path && Path::new(root).join(form).exists();
            forms.filter(|form| whole.ends_with(form) && !is_other(form)).map(str::len).max()
        };
        let fitting = self.files.iter().filter_map(|(path, changed)| Some((fit(path)?, changed)));
        let Some((_, changed)) = fitting.max_by_key(|(length, _)| *length) else {
            return Ok(BTreeSet::new());
        };
        let lines: Vec<_> = file.text().lines().collect();
        let plain = |text: &str| text.replace(|c: char| !c.is_ascii_graphic(), "");
        let differs = |(number, text): &&(usize, String)| {
            lines.get(number.wrapping_sub(1)).is_none_or(|line| plain(line) != plain(text))
        };
        match changed.texts.iter().find(differs) {
            None => Ok(changed.lines.clone()),
            Some((number, _)) => Err(Diagnostic::error(format!(
                "line {number} of {} is not what {} says",
                file.source.name(),
                self.diff
            ))
            .hint("make the diff again, with the files as they are now on its new side")),
        }
    }
}

impl Changed {
    fn add(
        &mut self,
        lines: &mut std::str::Lines,
        mut next: usize,
        mut old: usize,
        mut new: usize,
    ) {
        let mut follows_deletion = false;
        while let Some(line) = (old > 0 || new > 0).then(|| lines.next()).flatten() {
            let (sign, text) = line.split_at_checked(1).unwrap_or_default();
            match sign {
                "\\" => continue,
                "-" => (old, follows_deletion) = (old.saturating_sub(1), true),
                _ => {
                    if sign == "+" {
                        self.lines.insert(next);
                    } else {
                        self.lines.extend(
                            [next.saturating_sub(1), next].iter().filter(|_| follows_deletion),
                        );
                        old = old.saturating_sub(1);
                    }
                    self.texts.push((next, text.into()));
                    (next, new, follows_deletion) =
                        (next.saturating_add(1), new.saturating_sub(1), false);
                }
            }
        }
        self.lines.extend([next.saturating_sub(1), next].iter().filter(|_| follows_deletion));
    }
}

/// Git quotes a name that is not ASCII, and writes its bytes in octal.
fn unquoted(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.into();
    };
    let escape = regex::bytes::Regex::new(r"\\([0-3][0-7]{2}|.)").expect("the pattern is valid");
    let bytes = escape.replace_all(quoted.as_bytes(), |escaped: &regex::bytes::Captures| {
        let octal = u8::from_str_radix(&String::from_utf8_lossy(&escaped[1]), 8);
        octal.map_or(escaped[1].to_vec(), |byte| vec![byte])
    });
    String::from_utf8_lossy(&bytes).into()
}

//! Names as people type them: one spelling for what looks alike, and the nearest known name.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The spelling by which names are compared: composed accents, straight quotes and dashes, and
/// one plain space for any run of spaces or control characters.
pub fn canonical(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Cow::Borrowed(name);
    }
    let plain: String = name
        .nfc()
        .map(|c| match c {
            '‘' | '’' => '\'',
            '–' | '—' | '‑' => '-',
            c if is_double_quote(c) => '"',
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => ' ',
            c => c,
        })
        .collect();
    Cow::Owned(plain.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

/// The known name that takes the fewest keystrokes to reach, letter case aside.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = folded(name);
    known.into_iter().min_by_key(|candidate| strsim::osa_distance(&name, &folded(candidate)))
}

/// Whether one name could be a slip for the other, or a part of it.
pub fn is_near(name: &str, other: &str) -> bool {
    let (name, other) = (folded(name), folded(other));
    let holds = |whole: &str, part: &str| part.len() > 2 && whole.contains(part);
    holds(&name, &other)
        || holds(&other, &name)
        || strsim::osa_distance(&name, &other) <= name.len().div_ceil(3)
}

/// Edit distance is quadratic, and the start of a name says enough.
fn folded(name: &str) -> String {
    name.chars().take(80).collect::<String>().to_lowercase()
}

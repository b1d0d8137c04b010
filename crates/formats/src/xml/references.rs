//! References as EMF writes them: `file#fragment`, where the fragment is an id or a path.

use mutineer_syntax::{Diagnostic, Resolver, Source, Span};
use percent_encoding::percent_decode_str;
use smol_str::SmolStr;

use super::{Forest, Node};

const MOST_FILES: usize = 1000;

/// The references in an attribute's value, without the types that stand before some.
pub(crate) fn references_in(value: &str) -> impl Iterator<Item = &str> {
    let (mut is_in_key, mut start) = (false, 0);
    let parts = value.as_bytes().split(move |&byte| {
        is_in_key = byte == b'[' || (is_in_key && byte != b']');
        byte == b' ' && !is_in_key
    });
    parts.filter_map(move |part| {
        start += part.len() + 1;
        let (token, rest) = (&value[start - part.len() - 1..start - 1], &value[start - 1..]);
        let is_type = || {
            token.contains(':')
                && !token.contains(['#', '/'])
                && rest.split_whitespace().next().is_some_and(|next| next.contains('#'))
        };
        (token.starts_with('/') || (!token.is_empty() && !is_type())).then_some(token)
    })
}

/// Only files are opened: a path, or one in Eclipse's workspace, which is looked for further up.
pub(crate) fn open_file(
    resolver: &dyn Resolver,
    from: &Source,
    uri: &str,
) -> Result<Source, Diagnostic> {
    let path = percent_decode_str(uri).decode_utf8_lossy();
    if let Some(inside) = path.strip_prefix("platform:/resource/") {
        let above = (1..8).map(|levels| "../".repeat(levels) + inside);
        let mut tries = above.chain(inside.rsplit('/').next().map(String::from));
        let missing = || {
            Diagnostic::error(format!("cannot find {uri}"))
                .hint("put that file beside this one, or its project beside this project")
        };
        return tries.find_map(|path| resolver.open(from, &path).ok()).ok_or_else(missing);
    }
    let path = path.strip_prefix("file:").unwrap_or(&path);
    if path.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/')) {
        return Err(Diagnostic::error(format!("{uri} is no file here, and nothing is fetched"))
            .hint("put a copy of that file beside this one, and refer to it by its path"));
    }
    resolver.open(from, path)
}

impl Forest {
    /// Reads every file that one of `features` refers to, at any remove. `open` gives nothing for
    /// a library that the caller knows, and `join` gives a file its offset.
    pub fn follow(
        &mut self,
        features: &[&str],
        mut open: impl FnMut(&Forest, &Source, &str) -> Option<Result<Source, Diagnostic>>,
        mut join: impl FnMut(&Source) -> u32,
    ) {
        let mut file = 0;
        while file < self.files.len() {
            let references = self
                .root(file)
                .descendants()
                .flat_map(|node| features.iter().flat_map(move |feature| node.references(feature)));
            let mut uris: Vec<SmolStr> =
                references.filter_map(|(text, _)| Some(text.split_once('#')?.0.into())).collect();
            uris.retain(|uri| !uri.is_empty());
            for uri in uris {
                if self.files[file].links.contains_key(&uri) {
                    continue;
                }
                let Some(opened) = open(self, &self.files[file].source, &uri) else { continue };
                let linked = opened.and_then(|source| self.add_once(&source, &mut join));
                self.files[file].links.insert(uri, linked);
            }
            file += 1;
        }
    }

    pub fn add_once(
        &mut self,
        source: &Source,
        join: impl FnOnce(&Source) -> u32,
    ) -> Result<usize, Diagnostic> {
        match self.files.iter().position(|known| known.source.text() == source.text()) {
            Some(known) => Ok(known),
            None if self.files.len() == MOST_FILES => {
                Err(Diagnostic::error(format!("the model has more than {MOST_FILES} files"))
                    .hint("that is the limit"))
            }
            None => self.add(source, join(source)),
        }
    }

    fn find(&self, file: usize, fragment: &str) -> Option<Node<'_>> {
        let Some(path) = fragment.strip_prefix('/') else {
            let id = percent_decode_str(fragment).decode_utf8_lossy();
            return self.ids.get(&(file, id.into())).map(|&index| self.node(index));
        };
        let mut segments = path.split('/');
        let first = segments
            .next()
            .filter(|first| !first.is_empty())
            .map_or(Some(0), |first| first.parse().ok())?;
        segments.try_fold(*self.roots(file).get(first)?, |node, segment| {
            let segment = percent_decode_str(segment).decode_utf8_lossy();
            let numbered = segment
                .rsplit_once('.')
                .and_then(|(name, number)| Some((name, number.parse().ok()?)));
            let (name, number) = numbered.unwrap_or((&segment, 0));
            match (name.strip_prefix('@'), self.names.get(&(node.index, SmolStr::new(&segment)))) {
                (Some(tag), _) => node.all(tag).nth(number),
                (None, Some(&index)) => Some(self.node(index)),
                (None, None) => {
                    node.children().filter(|child| child.get("name") == Some(name)).nth(number)
                }
            }
        })
    }
}

impl<'f> Node<'f> {
    /// What a feature refers to, in an attribute or in elements of its own.
    pub fn references(self, feature: &str) -> impl Iterator<Item = (&'f str, Span)> {
        let listed = self
            .attribute(feature)
            .into_iter()
            .flat_map(|(value, span)| references_in(value).map(move |text| (text, span)));
        listed.chain(
            self.all(feature)
                .filter_map(|child| child.attribute("href").or(child.attribute("idref"))),
        )
    }

    /// The element that a reference of this one names.
    pub fn resolve(self, (text, span): (&str, Span)) -> Result<Node<'f>, Diagnostic> {
        let (uri, fragment) = text.split_once('#').unwrap_or(("", text));
        let file = match self.forest.files[self.file()].links.get(uri) {
            Some(Ok(file)) => Some(*file),
            Some(Err(error)) if error.location.is_some() => return Err(error.clone()),
            Some(Err(error)) => return Err(error.clone().at(self.locate(span))),
            None => uri.is_empty().then_some(self.file()),
        };
        file.and_then(|file| self.forest.find(file, fragment)).ok_or_else(|| {
            Diagnostic::error(format!("`{text}` refers to nothing"))
                .at(self.locate(span))
                .hint("it may have been renamed or removed; set the reference again")
        })
    }
}

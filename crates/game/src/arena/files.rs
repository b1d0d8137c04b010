//! An uploaded model. It can name no file but those that came with it.

use std::path::Path;

use mutineer_subjects::{FileKind, ModelFormat, Request, Subject, decode_within};
use mutineer_syntax::{Diagnostic, Diagnostics, NoFiles, Source};
use serde::{Deserialize, Serialize};

const MOST_FILES: usize = 8;
/// Of all the texts, after any unzipping.
const MOST_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFiles {
    /// Names and texts: the model, and any `.ocl` files and metamodels that go with it.
    pub files: Vec<(String, String)>,
    /// In a MERODE model, the class whose life cycle alone is meant.
    pub part: Option<String>,
}

impl ModelFiles {
    pub fn decode(files: Vec<(String, Vec<u8>)>, part: Option<String>) -> Result<Self, Diagnostic> {
        if files.len() > MOST_FILES {
            return Err(Diagnostic::error(format!("a model has at most {MOST_FILES} files")));
        }
        let (mut texts, mut size) = (Vec::new(), 0);
        for (name, bytes) in files {
            let source = decode_within(&name, bytes, MOST_BYTES)?;
            size += source.text().len();
            if size > MOST_BYTES {
                return Err(Diagnostic::error("this model has more than 4 MiB of text")
                    .hint("play on a part of it"));
            }
            texts.push((name, source.text().to_string()));
        }
        Ok(ModelFiles { files: texts, part })
    }

    /// With any warnings.
    pub(crate) fn read(&self) -> Result<(Subject, ModelFormat, Diagnostics), Diagnostics> {
        let (mut model, mut companions) = (None, Vec::new());
        for (name, text) in &self.files {
            let source = Source::new(name, text);
            match FileKind::of_file(Path::new(name), || text.bytes().take(4096).collect())? {
                FileKind::Model(format) if model.is_none() => model = Some((source, format)),
                FileKind::Model(ModelFormat::Ecore | ModelFormat::Uml) | FileKind::Constraints => {
                    companions.push(source)
                }
                _ => {
                    return Err(Diagnostic::error(format!("{name} is no part of one model"))
                        .hint("upload one model, with any `.ocl` files for it")
                        .into());
                }
            }
        }
        let (source, format) = model.ok_or_else(|| {
            Diagnostic::error("there is no model here")
                .hint("models end in .mmd, .puml, .dot, .use, .ecore, .uml or .mxp")
        })?;
        let mut diagnostics = Diagnostics::default();
        let request = Request {
            source: &source,
            part: self.part.as_deref(),
            companions: &companions,
            resolver: &NoFiles,
        };
        match format.read(request, &mut diagnostics) {
            Some(subject) => Ok((subject, format, diagnostics)),
            None => Err(diagnostics),
        }
    }
}

use mutineer_syntax::{Diagnostic, Resolver, Source};

pub struct NoFiles;

impl Resolver for NoFiles {
    fn open(&self, _: &Source, path: &str) -> Result<Source, Diagnostic> {
        Err(Diagnostic::error(format!("this benchmark opens no further file, such as {path}")))
    }
}

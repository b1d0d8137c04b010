//! Reads a model with all that it imports, each file once.

use mutineer_class_models::declaration::{Import, Unit};
use mutineer_class_models::{Dialect, Model};
use mutineer_syntax::{Diagnostics, Resolver, Source};

use super::model::parse;

const MAX_IMPORT_DEPTH: usize = 64;

/// `None` if there are errors. They, and any warnings, go to `diagnostics`.
pub fn read_model(
    source: &Source,
    resolver: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<Model> {
    let mut loader = Loader {
        resolver,
        units: Vec::new(),
        open: Vec::new(),
        diagnostics: Diagnostics::default(),
    };
    let model = loader
        .load(source)
        .and_then(|_| Model::compile(Dialect::Use, loader.units, &mut loader.diagnostics));
    diagnostics.extend(loader.diagnostics);
    model
}

struct Loader<'a> {
    resolver: &'a dyn Resolver,
    /// Each after those that it imports.
    units: Vec<Unit>,
    /// The files whose imports are being read.
    open: Vec<Source>,
    diagnostics: Diagnostics,
}

impl Loader<'_> {
    fn load(&mut self, source: &Source) -> Option<usize> {
        if let Some(known) = self.units.iter().position(|unit| unit.source.name() == source.name())
        {
            return Some(known);
        }
        let (mut unit, requests) = parse(source, &mut self.diagnostics)?;
        self.open.push(source.clone());
        for request in requests {
            let opened = self
                .resolver
                .open(source, &request.path)
                .map_err(|error| error.at(source.at(request.span)))
                .and_then(|imported| {
                    let refuse =
                        |message: String, hint| Err(source.error(request.span, message).hint(hint));
                    match self.open.iter().any(|open| open.text() == imported.text()) {
                        true => refuse(
                            format!("{} imports itself through this", imported.name()),
                            "move what both need into a third file",
                        ),
                        false if self.open.len() > MAX_IMPORT_DEPTH => refuse(
                            format!("imports are nested more than {MAX_IMPORT_DEPTH} deep"),
                            "that is the limit",
                        ),
                        false => Ok(imported),
                    }
                });
            let imported = self.diagnostics.keep(opened)?;
            unit.imports.push(Import { unit: self.load(&imported)?, names: request.names });
        }
        self.open.pop();
        self.units.push(unit);
        Some(self.units.len() - 1)
    }
}

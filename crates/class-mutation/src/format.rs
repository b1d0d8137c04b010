//! The format of a model's file, which decides what a mutant can be and how it is written.

use mutineer_class_models::{Edit, Model};
use mutineer_formats::class_diagrams::{self, Language};
use mutineer_formats::use_tool::Rewriter;
use mutineer_formats::{ecore, merode, uml};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Use,
    Ecore,
    Uml,
    Merode,
    Diagram(Language),
}

impl Format {
    pub(crate) fn has_visibility(self) -> bool {
        !matches!(self, Format::Ecore | Format::Merode)
    }

    /// Whether its tests are events, unless other operators are asked for.
    pub fn is_tested_by_events(self, model: &Model) -> bool {
        self == Format::Merode
            || (matches!(self, Format::Diagram(_)) && model.body_ids().next().is_none())
    }

    /// The whole file of a mutant. A `.use` file is edited, and any other is written anew.
    pub(crate) fn write(
        self,
        model: &Model,
        edits: &[Edit],
        moved: &dyn Fn(&str) -> String,
    ) -> Option<String> {
        Some(match self {
            Format::Use => {
                let rewriter = Rewriter::new(model)?;
                rewriter.move_imports(&rewriter.text(edits)?, moved)
            }
            Format::Ecore => ecore::write(&model.edited(edits)?).text,
            Format::Uml => uml::write(&model.edited(edits)?).text,
            Format::Merode => merode::write(&model.edited(edits)?).ok()?.text,
            Format::Diagram(language) => {
                class_diagrams::write(language, &model.edited(edits)?).text
            }
        })
    }
}

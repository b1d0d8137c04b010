//! The class diagram with a model's sites on it, and each survivor's text and witness.

use mutineer_analysis::Mutant;
use mutineer_class_models::{Edit, Element, Owner, class_diagram, object_diagram};
use mutineer_diagram::{Crowded, Graph, Mark, draw};
use mutineer_report::{Change, Illustrated};
use mutineer_syntax::Span;

use crate::operators::Place;
use crate::{Mutation, Search};

pub struct Picture<'a> {
    pub mutation: &'a Mutation,
    pub search: Option<&'a Search<'a>>,
}

impl Illustrated for Picture<'_> {
    fn graph(&self) -> Graph {
        class_diagram(self.mutation.model.schema())
    }

    fn key(&self, site: usize) -> usize {
        let (model, schema) = (&self.mutation.model, self.mutation.model.schema());
        let element = match self.mutation.sites[site].0 {
            Place::Element(element) => element,
            Place::State(class, _) => Element::Class(class),
            Place::Body(body) => match model.body(body).owner {
                Owner::Invariant(class) => Element::Class(class),
                Owner::Attribute(id) => Element::Attribute(id),
                Owner::End(id, _) => Element::Association(id),
                Owner::Operation(id) | Owner::Before(id) | Owner::After(id) => {
                    Element::Operation(id)
                }
            },
        };
        match element {
            Element::Class(id) => id.index(),
            Element::Attribute(id) => schema[id].class.index(),
            Element::Operation(id) => schema[id].class.index(),
            Element::Association(id) => schema.classes.len() + id.index(),
            Element::Enumeration(_) => usize::MAX,
        }
    }

    fn note(&self) -> &'static str {
        "A class's colour is that of its members and constraints."
    }

    fn change(&self, mutant: Mutant) -> Change {
        let (model, planted) = (&self.mutation.model, self.mutation.planted(mutant));
        let excerpt = model.schema().source().and_then(|source| {
            let (body, part, text) = match &planted.edits[..] {
                [Edit::Text { body, part, text }] => (*body, *part, text.as_str()),
                [Edit::RemoveConstraint(body)] => (*body, *body, ""),
                _ => return None,
            };
            Some(
                [
                    source.slice(Span { end: part.start, ..body }),
                    source.slice(part),
                    text,
                    source.slice(Span { start: part.end, ..body }),
                ]
                .map(String::from),
            )
        });
        let state = self.search.and_then(|search| search.found(mutant)?.state(model));
        let objects = state
            .and_then(|(mut session, _)| object_diagram(&mut session).ok())
            .filter(|graph| !graph.nodes.is_empty());
        Change {
            excerpt,
            objects: objects.map(|graph| draw(&graph, Crowded::Rows)),
            ..Change::default()
        }
    }

    /// The mutant's own diagram, with the changed element marked.
    fn graph_of(&self, mutant: Mutant) -> Graph {
        let (planted, key) = (self.mutation.planted(mutant), Some(self.key(mutant.site)));
        let is_gone = planted
            .edits
            .iter()
            .any(|edit| matches!(edit, Edit::Change(_, mutineer_class_models::Change::Remove)));
        let (mut graph, mark) = if is_gone {
            (self.graph(), Mark::Removed)
        } else {
            (class_diagram(self.mutation.build(mutant).schema()), Mark::Added)
        };
        graph
            .arrows
            .iter_mut()
            .filter(|arrow| arrow.key == key)
            .for_each(|arrow| arrow.mark = mark);
        for node in graph.nodes.iter_mut().filter(|node| node.key == key) {
            node.mark = mark;
            node.compartments.push(vec![format!(
                "{}: {}",
                self.mutation.name(self.mutation.sites[mutant.site].0),
                planted.description
            )]);
        }
        graph
    }
}

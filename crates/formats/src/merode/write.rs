//! Writes a model as `.mxp`. One without events of its own gets MERODE's default ones.

use mutineer_class_models::{Behaviour, Dependency, Effect, Model, Schema, Type};
use mutineer_syntax::Diagnostic;

use super::KINDS;
use crate::classes::{Kept, Written};
use crate::xml::Writer;

/// Each kind of element takes its ids from a range of its own.
struct Ids {
    classes: usize,
    dependencies: usize,
    events: usize,
    methods: usize,
    last: usize,
}

impl Ids {
    fn next(&mut self) -> usize {
        self.last += 1;
        self.last
    }
}

struct File<'m> {
    schema: &'m Schema,
    behaviour: &'m Behaviour,
    ids: Ids,
    /// What the view needs: the ids of life cycles, of transitions, and of states with their places.
    machines: Vec<usize>,
    transitions: Vec<usize>,
    states: Vec<(usize, [f64; 2])>,
    out: Writer,
}

pub fn write(model: &Model) -> Result<Written, Diagnostic> {
    let schema = model.schema();
    let kind = |id: mutineer_class_models::AssociationId| {
        let bounds = &schema[id].ends[1 - schema[id].master()?].multiplicity;
        KINDS.iter().find(|(_, least, most)| bounds.0 == [(*least, *most)]).map(|(kind, ..)| *kind)
    };
    let kinds = schema.association_ids().map(|id| {
        kind(id).ok_or_else(|| {
            Diagnostic::error(format!(
                "MERODE has no place for the association `{}`",
                schema[id].name.text
            ))
            .hint("a dependency has 1 at one end, and 0..1, *, 1 or 1..* at the other")
        })
    });
    let kinds: Vec<_> = kinds.collect::<Result<_, _>>()?;
    let default = schema
        .behaviour
        .life_cycles
        .is_empty()
        .then(|| Behaviour::default_for(schema))
        .transpose()?;
    let behaviour = default.as_ref().unwrap_or(&schema.behaviour);
    let [dependencies, events, methods] =
        [schema.classes.len(), schema.associations.len(), behaviour.events.len()];
    let (events, methods) = (1 + dependencies + events, 1 + dependencies + events + methods);
    let ids = Ids {
        classes: 1,
        dependencies: 1 + dependencies,
        events,
        methods,
        last: methods + behaviour.methods.len(),
    };
    let mut file = File {
        schema,
        behaviour,
        ids,
        machines: Vec::new(),
        transitions: Vec::new(),
        states: Vec::new(),
        out: Writer::new(),
    };
    file.out
        .open("mxp:mermaidmodel")
        .set("xmlns:mxp", "http://merode.econ.kuleuven.ac.be/mermaid/mxp/1.5")
        .set("mxp.version", "1.7")
        .set("jmermaid.version", "1.0")
        .set("timestamp", 0);
    file.out
        .open("mxp:metamodel")
        .set("lastid", LAST_ID)
        .open("mxp:datatypes")
        .close()
        .open("mxp:metaobjects");
    schema.class_ids().for_each(|class| file.object_type(class));
    file.out.close();
    file.events_and_dependencies(&kinds);
    file.out.close();
    file.view();
    let text = file.out.finish().replacen(LAST_ID, &file.ids.last.to_string(), 1);
    Ok(Written::new(text, model, &[Kept::LifeCycles]))
}

/// It stands first in the file, and is known last.
const LAST_ID: &str = "LAST-ID";

impl File<'_> {
    fn empty(&mut self, tags: &[&str]) {
        tags.iter().for_each(|tag| _ = self.out.open(&format!("mxp:{tag}")).close());
    }

    fn object_type(&mut self, id: mutineer_class_models::ClassId) {
        let (schema, class) = (self.schema, &self.schema[id]);
        self.out
            .open("mxp:metaobject")
            .set("id", self.ids.classes + id.index())
            .set("name", &class.name.text)
            .set("abstract", class.is_abstract);
        self.empty(&["metadescription", "metaconstraints"]);
        self.out.open("mxp:metamultiplepropagationconstraints");
        for constraint in self.behaviour.path_constraints.iter().filter(|own| own.class == id) {
            self.out
                .open("mxp:metamultiplepropagationconstraint")
                .set("id", self.ids.next())
                .set("type", if constraint.must_meet { "EQUAL_TO" } else { "NOT_EQUAL_TO" });
            for (index, path) in constraint.paths.iter().enumerate() {
                self.out
                    .open("mxp:metapath")
                    .set("id", self.ids.next())
                    .set("name", "")
                    .set("isenabled", index == 0);
                path.iter().rev().for_each(|step| {
                    _ = self
                        .out
                        .open("mxp:metadependencyinpath")
                        .set("id", self.ids.dependencies + step.index())
                        .close()
                });
                self.out.close();
            }
            self.out.close();
        }
        self.out.close().open("mxp:metaattributes");
        for attribute in
            schema.all_attributes(id).map(|own| &schema[own]).filter(|own| own.derivation.is_none())
        {
            let usual = if attribute.ty == Type::Real {
                "Float".into()
            } else {
                schema.type_text(&attribute.ty)
            };
            let is_own =
                attribute.origin.type_class.is_empty() && attribute.origin.type_uri.is_none();
            self.out
                .open("mxp:metaattribute")
                .set("id", self.ids.next())
                .set("name", &attribute.name.text)
                .set(
                    "type",
                    attribute.origin.type_name.as_deref().filter(|_| is_own).unwrap_or(&usual),
                );
            self.empty(&["description", "validation", "implementation"]);
            self.out.close();
        }
        self.out.close().open("mxp:metafsms");
        self.behaviour.life_cycle(id).into_iter().for_each(|life| self.life_cycle(life));
        self.out.close().close();
    }

    fn life_cycle(&mut self, life: &mutineer_class_models::LifeCycle) {
        self.machines.push(self.ids.next());
        self.out
            .open("mxp:metafsm")
            .set("id", self.ids.last)
            .set("name", "LifeCycle")
            .set("type", "USER_DEFINED")
            .set("codegeneration", true)
            .open("mxp:metastates");
        let first = self.ids.last + 1;
        for (index, state) in life.states.iter().enumerate() {
            let kind = if index == life.start {
                "INITIAL_STATE"
            } else if state.is_final {
                "FINAL_STATE"
            } else {
                "STATE"
            };
            self.states.push((
                self.ids.next(),
                state
                    .place
                    .unwrap_or([60.0 + 220.0 * index as f64, 60.0 + 150.0 * (index % 2) as f64]),
            ));
            self.out
                .open("mxp:metastate")
                .set("id", self.ids.last)
                .set("name", &state.name.text)
                .set("type", kind)
                .close();
        }
        self.out.close().open("mxp:metatransitions");
        let mut between: indexmap::IndexMap<_, Vec<_>> = indexmap::IndexMap::new();
        life.transitions
            .iter()
            .for_each(|own| between.entry((own.source, own.target)).or_default().push(own.method));
        for ((source, target), methods) in between {
            self.transitions.push(self.ids.next());
            let name =
                format!("{}_{}", life.states[source].name.text, life.states[target].name.text);
            self.out
                .open("mxp:metatransition")
                .set("id", self.ids.last)
                .set("name", name)
                .set("sourcestateid", first + source)
                .set("targetstateid", first + target)
                .open("mxp:metatransitionmethods");
            for method in methods {
                self.out
                    .open("mxp:metatransitionmethod")
                    .set("safeid", self.ids.next())
                    .set("methodid", self.ids.methods + method)
                    .set("methodname", &self.behaviour.methods[method].name.text)
                    .close();
            }
            self.out.close().close();
        }
        self.out.close().close();
    }

    fn events_and_dependencies(&mut self, kinds: &[&str]) {
        self.out.open("mxp:metaevents");
        for (event, id) in self.behaviour.events.iter().zip(self.ids.events..) {
            self.out.open("mxp:metaevent").set("id", id).set("name", &event.name.text);
            self.empty(&["metadescription", "metaattributes"]);
            self.out.close();
        }
        self.out.close().open("mxp:metaspecialisedevents").close().open("mxp:metadependencies");
        for ((association, kind), id) in
            self.schema.associations.iter().zip(kinds).zip(self.ids.dependencies..)
        {
            let master = association.master().unwrap_or_default();
            self.out
                .open("mxp:metadependency")
                .set("id", id)
                .set("name", &association.name.text)
                .set("type", kind);
            for (side, end) in [
                ("master", &association.ends[master]),
                ("dependent", &association.ends[1 - master]),
            ] {
                self.out.set(side, self.ids.classes + end.class.index()).set_if(
                    end.origin.name.as_deref() != Some(""),
                    &format!("{side}role"),
                    &end.role.text,
                );
            }
            let is_marked = association.dependency != Dependency::Given;
            self.out
                .set_if(is_marked, "xmlns:mutineer", "urn:mutineer")
                .set_if(is_marked, "mutineer:mark", association.dependency.name())
                .close();
        }
        self.out.close().open("mxp:metainheritances").close().open("mxp:metamethods");
        for (method, id) in self.behaviour.methods.iter().zip(self.ids.methods..) {
            let effect = match method.effect {
                Effect::Create => "CREATE",
                Effect::Modify => "MODIFY",
                Effect::End => "END",
            };
            self.out
                .open("mxp:metamethod")
                .set("id", id)
                .set("name", &method.name.text)
                .set("provenance", if method.via.is_some() { "ACQUIRED" } else { "OWNED" })
                .set("type", effect);
            self.out
                .set("ownerobjectid", self.ids.classes + method.class.index())
                .set("ownereventid", self.ids.events + method.event);
            method.via.into_iter().for_each(|(dependency, from)| {
                _ = self
                    .out
                    .set("viamethod", self.ids.methods + from)
                    .set("viadependency", self.ids.dependencies + dependency.index())
            });
            self.empty(&[
                "metaprecondition",
                "metaimplementation",
                "metapostcondition",
                "metaattributes",
            ]);
            self.out.close();
        }
        self.out.close();
    }

    /// A list of the view's shapes, each with MERLIN's default style.
    fn shapes(&mut self, kind: &str, shapes: impl IntoIterator<Item = (usize, Option<[f64; 2]>)>) {
        self.out.open(&format!(
            "mxp:gui{}",
            kind.strip_suffix('y').map_or(format!("{kind}s"), |stem| format!("{stem}ies"))
        ));
        for (id, place) in shapes {
            self.out.open(&format!("mxp:gui{kind}")).set("refid", id);
            let is_line = matches!(kind, "dependency" | "transition");
            match place {
                Some([x, y]) => self
                    .out
                    .set("location", format!("{:.2}!{:.2}", x - 50.0, y - 25.0))
                    .set("size", "100.00!50.00")
                    .set("borderthickness", 1)
                    .set("bordercolor", "0-0-0")
                    .set("backgroundcolor", "255-255-255")
                    .set("gradientcolor", "null"),
                None if is_line => self
                    .out
                    .set("linewidth", 1)
                    .set("linecolor", "0-0-0")
                    .set("labelvisible", kind == "transition")
                    .set("labelposition", "0.00!0.00"),
                None => self.out.set("backgroundcolor", "null"),
            };
            self.out
                .set("textcolor", "0-0-0")
                .set("fontfamily", "Arial")
                .set("fontsize", 12)
                .set("fontbold", false)
                .set("fontitalic", false);
            if kind == "dependency" {
                self.out.open("mxp:dependencylabels");
                [true, false].into_iter().for_each(|side| {
                    _ = self
                        .out
                        .open("mxp:dependencyumllabel")
                        .set("masterside", side)
                        .set("position", "0.00!0.00")
                        .close()
                });
                self.out.close();
            }
            self.empty(if is_line { &["edgecontrolpoints"] } else { &[] });
            self.out.close();
        }
        self.out.close();
    }

    fn listed(&mut self, tag: &str, ids: impl IntoIterator<Item = usize>) {
        self.out.open(&format!("mxp:{tag}s"));
        ids.into_iter()
            .for_each(|id| _ = self.out.open(&format!("mxp:{tag}")).set("refid", id).close());
        self.out.close();
    }

    fn grid(&mut self, tag: &str) {
        self.out
            .open(tag)
            .set("gridcolor", "128-128-128")
            .set("backgroundcolor", "255-255-255")
            .set("gridenabled", false)
            .set("gridvisible", false)
            .set("gridmode", 0)
            .set("gridsize", 16)
            .set("scale", "1.0")
            .close();
    }

    fn view(&mut self) {
        let Ids { classes, dependencies, events, methods, .. } = self.ids;
        self.out
            .open("mxp:guimodel")
            .set("currentview", 1)
            .set("topview.lastid", 1)
            .open("mxp:view")
            .set("id", 1)
            .set("name", "Main")
            .set("isdefault", true)
            .leaf("mxp:guidescription", "The main view");
        let in_grid =
            |index: usize| [100.0 + 200.0 * (index % 4) as f64, 60.0 + 140.0 * (index / 4) as f64];
        self.shapes(
            "object",
            self.schema.classes.iter().enumerate().map(|(index, class)| {
                (classes + index, Some(class.origin.place.unwrap_or(in_grid(index))))
            }),
        );
        self.shapes("dependency", (dependencies..events).map(|id| (id, None)));
        self.empty(&["guiinheritances"]);
        self.shapes("event", (events..methods).map(|id| (id, None)));
        for (kind, is_acquired) in [("ownedmethod", false), ("acquiredmethod", true)] {
            self.shapes(
                kind,
                self.behaviour
                    .methods
                    .iter()
                    .zip(methods..)
                    .filter(|(own, _)| own.via.is_some() == is_acquired)
                    .map(|(_, id)| (id, None)),
            );
        }
        self.empty(&["guiinheritedmethods", "guispecialisedmethods"]);
        self.listed("guifsm", self.machines.clone());
        self.shapes("state", self.states.clone().into_iter().map(|(id, place)| (id, Some(place))));
        self.shapes("transition", self.transitions.clone().into_iter().map(|id| (id, None)));
        self.grid("mxp:edgview");
        self.out
            .open("mxp:oetview")
            .set("highlightercolor", "255-200-0")
            .set("linecolor", "122-138-153")
            .set("backgroundcolor", "255-255-255")
            .set("headerrotation", 90)
            .set("hidedisabledmethods", false)
            .set("scale", "1.0");
        self.listed("oetobject", classes..dependencies);
        self.listed("oetevent", events..methods);
        self.out.close();
        self.grid("mxp:fsmview");
    }
}

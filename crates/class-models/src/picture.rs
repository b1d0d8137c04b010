//! Class diagrams and object diagrams, as neutral graphs.

use mutineer_diagram::{Arrow, Graph, Line, Node, Outline};
use rustc_hash::FxHashMap;

use crate::declaration::Header;
use crate::ocl::ast::Name;
use crate::{Association, Class, Dependency, End, Failure, Ownership, Schema, Session, Type};

/// The keys count through the classes, and then the associations.
pub fn class_diagram(schema: &Schema) -> Graph {
    let mut graph = Graph { title: schema.name().to_string(), ..Graph::default() };
    for (index, class) in schema.classes.iter().enumerate() {
        graph.nodes.push(Node {
            key: Some(index),
            place: class.origin.place,
            ..class_box(schema, class)
        });
        let parents = class.parents.iter().map(|parent| Arrow {
            from: parent.index(),
            to: index,
            line: Line::Generalisation,
            ..Arrow::default()
        });
        let uses = class.origin.uses.iter().map(|(used, label)| Arrow {
            from: index,
            to: used.index(),
            label: label.to_string(),
            line: Line::Usage,
            ..Arrow::default()
        });
        graph.arrows.extend(parents.chain(uses));
    }
    for enumeration in &schema.enumerations {
        let literals =
            enumeration.literals.iter().map(|literal| literal.text.to_string()).collect();
        graph.nodes.push(boxed(
            enumeration.name.text.to_string(),
            Some("«enumeration»"),
            vec![literals],
        ));
    }
    for (association, key) in schema.associations.iter().zip(schema.classes.len()..) {
        let first = graph.arrows.len();
        let ends = association.ends.iter().map(|end| (end.class.index(), end_label(schema, end)));
        connect(
            &mut graph,
            association,
            ends.collect(),
            association.class.map(|class| class.index()),
        );
        graph.arrows[first..].iter_mut().for_each(|arrow| arrow.key = Some(key));
    }
    graph
}

pub fn object_diagram(session: &mut Session) -> Result<Graph, Failure> {
    let model = session.model().clone();
    let schema = model.schema();
    let mut graph = Graph { title: schema.name().to_string(), ..Graph::default() };
    let objects: Vec<_> = session.state().objects().collect();
    for &object in &objects {
        let class = session.state().class_of(object);
        let values = schema.all_attributes(class).map(|id| {
            let value = session.attribute(object, id)?;
            Ok(format!("{} = {}", schema[id].name.text, session.shown(&value).brief()))
        });
        let values = values.collect::<Result<_, Failure>>()?;
        let name = format!("{} : {}", session.state().name_of(object), schema[class].name.text);
        graph.nodes.push(Node { outline: Outline::Instance, ..boxed(name, None, vec![values]) });
    }
    let nodes: FxHashMap<_, _> = objects.into_iter().zip(0..).collect();
    for link in session.state().links() {
        let association = &schema[link.association];
        let is_unnamed = association.written_name().is_empty();
        let needs_role = |end: &End| {
            let is_reflexive =
                association.ends.iter().filter(|other| other.class == end.class).count() > 1;
            !end.is_hidden && (is_reflexive || (is_unnamed && end.origin.name.is_none()))
        };
        let ends = link.objects().iter().zip(&association.ends).enumerate().map(
            |(index, (object, end))| {
                let keys = link
                    .qualifiers()
                    .get(index)
                    .into_iter()
                    .flatten()
                    .map(|key| format!("[{}]", session.shown(key).brief()));
                (
                    nodes[object],
                    needs_role(end)
                        .then(|| end.role.text.to_string())
                        .into_iter()
                        .chain(keys)
                        .collect(),
                )
            },
        );
        connect(
            &mut graph,
            association,
            ends.collect(),
            link.link_object().map(|object| nodes[&object]),
        );
    }
    Ok(graph)
}

fn boxed(name: String, detail: Option<&str>, compartments: Vec<Vec<String>>) -> Node {
    Node {
        name,
        detail: detail.map(String::from),
        compartments,
        outline: Outline::Square,
        ..Node::default()
    }
}

fn visibility(header: &Header) -> &'static str {
    if header.is_private { "- " } else { "" }
}

/// A diagram may leave a type out.
fn typed(schema: &Schema, name: &Name, ty: &Type) -> String {
    let ty = schema.type_text(ty);
    if ty.is_empty() { name.text.to_string() } else { format!("{} : {ty}", name.text) }
}

fn class_box(schema: &Schema, class: &Class) -> Node {
    let attributes = class.attributes.iter().map(|&id| &schema[id]).map(|attribute| {
        let derived = if attribute.derivation.is_some() { "/" } else { "" };
        format!(
            "{}{derived}{}",
            visibility(attribute),
            typed(schema, &attribute.name, &attribute.ty)
        )
    });
    let operations = class.operations.iter().map(|&id| &schema[id]).map(|operation| {
        let parameters: Vec<_> =
            operation.parameters.iter().map(|(name, ty)| typed(schema, name, ty)).collect();
        let result = operation
            .result
            .iter()
            .filter(|_| !operation.is_constructor)
            .map(|ty| format!(" : {}", schema.type_text(ty)));
        format!(
            "{}{}({}){}",
            visibility(operation),
            operation.written_name(),
            parameters.join(", "),
            result.collect::<String>()
        )
    });
    let detail = if class.shape.is_some() {
        Some("«dataType»")
    } else {
        class.is_abstract.then_some("{abstract}")
    };
    boxed(
        format!("{}{}", visibility(class), class.name.text),
        detail,
        vec![attributes.collect(), operations.collect()],
    )
}

fn end_label(schema: &Schema, end: &End) -> String {
    let derived = if end.derivation.is_some() || end.is_union { "/" } else { "" };
    let keys = end
        .qualifiers
        .iter()
        .map(|(name, ty)| format!(" [{} : {}]", name.text, schema.type_text(ty)));
    let ordered = if end.is_ordered { " {ordered}" } else { "" };
    let role = end.origin.name.as_ref().unwrap_or(&end.role.text);
    if end.is_hidden {
        return String::new();
    }
    format!("{derived}{role} {}{ordered}{}", end.multiplicity, keys.collect::<String>())
        .trim()
        .to_string()
}

/// Two ends get one line. More, or a class of the association's own, meet in a small diamond.
fn connect(
    graph: &mut Graph,
    association: &Association,
    ends: Vec<(usize, String)>,
    class: Option<usize>,
) {
    let line = match association.ownership {
        Ownership::None => Line::Plain,
        Ownership::Aggregation => Line::Aggregation,
        Ownership::Composition => Line::Composition,
    };
    // A name that a reader made up tells nothing.
    let label = association.origin.name.as_ref().unwrap_or(&association.name.text);
    let label = match association.dependency {
        Dependency::Given => label.to_string(),
        mark => format!("{label} {{{}}}", mark.name()).trim().to_string(),
    };
    if let ([(from, first), (to, second)], None) = (&ends[..], class) {
        let ends = [first.clone(), second.clone()];
        return graph.arrows.push(Arrow {
            from: *from,
            to: *to,
            label,
            ends,
            line,
            ..Arrow::default()
        });
    }
    let junction = graph.nodes.len();
    graph.nodes.push(Node {
        name: if class.is_none() { label } else { String::new() },
        outline: if ends.len() == 2 { Outline::Point } else { Outline::Junction },
        ..Node::default()
    });
    for (index, (node, text)) in ends.into_iter().enumerate() {
        graph.arrows.push(match index {
            0 => Arrow {
                from: node,
                to: junction,
                ends: [text, String::new()],
                line,
                ..Arrow::default()
            },
            _ => Arrow {
                from: junction,
                to: node,
                ends: [String::new(), text],
                line: Line::Plain,
                ..Arrow::default()
            },
        });
    }
    graph.arrows.extend(class.map(|to| Arrow {
        from: junction,
        to,
        line: Line::Dashed,
        ..Arrow::default()
    }));
}

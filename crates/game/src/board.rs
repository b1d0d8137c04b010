//! A model as the browser shows it: its diagrams, what may be changed, and the steps of a test.
//!
//! A *place* is the name of an element as players read it, such as `upgrade from lowPriority`.

use mutineer_diagram::{Area, Graph, Line, Outline, place};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tested {
    AsMachine,
    ByEvents,
    ByActions,
}

#[derive(Serialize, ToSchema)]
pub struct Board {
    pub about: String,
    pub tested: Tested,
    /// The main diagram, and then any life cycles.
    pub sheets: Vec<Sheet>,
    pub constraints: Vec<Constraint>,
    pub steps: Vec<Form>,
    /// What can be added to the last step.
    pub outcomes: Vec<Form>,
}

#[derive(Serialize, ToSchema)]
pub struct Sheet {
    /// The class, if this is its life cycle.
    pub owner: String,
    /// Empty in a class diagram.
    pub events: Vec<String>,
    /// What its transitions can output; in a Moore machine, its states.
    pub outputs: Vec<String>,
    /// Left, top, width and height.
    #[schema(value_type = Vec<f64>)]
    pub bounds: Area,
    /// SVG path data of the arrow into the start.
    pub entry: Option<String>,
    pub shapes: Vec<Shape>,
    pub links: Vec<Link>,
}

#[derive(Serialize, ToSchema)]
pub struct Shape {
    pub name: String,
    /// Only states and classes have one.
    pub place: Option<String>,
    #[schema(value_type = Vec<f64>)]
    pub area: Area,
    pub detail: Option<String>,
    pub compartments: Vec<Vec<String>>,
    pub is_junction: bool,
    pub is_final: bool,
    /// Of a state in a Moore machine.
    pub output: Option<String>,
    pub parameters: Vec<Parameter>,
}

#[derive(Serialize, ToSchema)]
pub struct Parameter {
    pub owner: String,
    pub name: String,
    pub ty: String,
    pub choices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Caption {
    pub text: String,
    #[schema(value_type = Vec<f64>)]
    pub area: Area,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stroke {
    Arrow,
    Plain,
    Dashed,
    Generalisation,
    Aggregation,
    Composition,
}

#[derive(Serialize, ToSchema)]
pub struct Link {
    pub place: Option<String>,
    /// Positions among the shapes.
    pub from: usize,
    pub to: usize,
    /// SVG path data.
    pub path: String,
    pub stroke: Stroke,
    pub label: Caption,
    pub end_texts: Vec<Caption>,
    pub transition: Option<Transition>,
    pub association: Option<Association>,
}

#[derive(Serialize, ToSchema)]
pub struct Transition {
    pub event: String,
    pub output: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Association {
    pub name: String,
    pub is_removable: bool,
    /// The end on which the other depends, if it can be retargeted.
    pub master: Option<usize>,
    pub ends: Vec<End>,
}

#[derive(Serialize, ToSchema)]
pub struct End {
    pub class: String,
    pub role: String,
    pub bounds: String,
    pub choices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Constraint {
    pub name: String,
    pub text: String,
    pub is_removable: bool,
}

/// A step or an outcome, with blanks for the player to fill.
#[derive(Serialize, ToSchema)]
pub struct Form {
    pub label: String,
    pub group: String,
    pub parts: Vec<Part>,
}

#[derive(Clone, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Part {
    Text {
        text: String,
    },
    /// An object made so far, of one of the classes. If none is picked, `prefix` goes too.
    Object {
        label: String,
        classes: Vec<String>,
        prefix: String,
        is_optional: bool,
    },
    /// A name for the object that the step makes.
    NewName {
        class: String,
        stem: String,
    },
    /// Any text; the first suggestion is filled in.
    Value {
        label: String,
        suggestions: Vec<String>,
    },
}

impl Part {
    pub(crate) fn text(text: impl Into<String>) -> Part {
        Part::Text { text: text.into() }
    }
}

impl Form {
    pub(crate) fn plain(group: &str, label: &str, text: String) -> Form {
        Form { label: label.into(), group: group.into(), parts: vec![Part::Text { text }] }
    }
}

impl Sheet {
    /// Its shapes and links are in the graph's order, and have no places yet.
    pub(crate) fn of(graph: Graph) -> Sheet {
        let placed = place(&graph);
        let caption = |(text, area)| Caption { text, area };
        let shapes = graph.nodes.into_iter().zip(placed.nodes).map(|(node, area)| Shape {
            name: node.name,
            place: None,
            area,
            detail: node.detail,
            compartments: node.compartments.into_iter().filter(|own| !own.is_empty()).collect(),
            is_junction: matches!(node.outline, Outline::Junction | Outline::Point),
            is_final: node.double_border,
            output: None,
            parameters: Vec::new(),
        });
        let links = graph.arrows.iter().zip(placed.arrows).map(|(arrow, route)| Link {
            place: None,
            from: arrow.from,
            to: arrow.to,
            path: route.path,
            stroke: match arrow.line {
                Line::Transition => Stroke::Arrow,
                Line::Plain => Stroke::Plain,
                Line::Dashed | Line::Usage => Stroke::Dashed,
                Line::Generalisation => Stroke::Generalisation,
                Line::Aggregation => Stroke::Aggregation,
                Line::Composition => Stroke::Composition,
            },
            label: caption(route.label),
            end_texts: route.end_texts.into_iter().map(caption).collect(),
            transition: None,
            association: None,
        });
        Sheet {
            owner: String::new(),
            events: Vec::new(),
            outputs: Vec::new(),
            bounds: placed.bounds,
            entry: placed.entry,
            shapes: shapes.collect(),
            links: links.collect(),
        }
    }
}

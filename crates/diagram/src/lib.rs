//! A neutral graph, its layout, and its SVG. It knows nothing of what the graph stands for.

mod columns;
mod end_texts;
mod geometry;
mod graph;
mod layered;
mod layout;
mod placement;
mod stored;
mod svg;

pub use graph::{Arrow, Graph, Line, Mark, Node, Outline};
pub use layout::Crowded;
pub use placement::{Area, Placement, Route, place};
pub use svg::draw;

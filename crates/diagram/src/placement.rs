//! A layout as plain figures, for a page that draws the graph itself.

use crate::geometry::{LINE_HEIGHT, PADDING, Rect, curve, text_width};
use crate::layout::Layout;
use crate::{Graph, Node};

const ROOM: f64 = 900.0;

/// Left, top, width and height.
pub type Area = [f64; 4];

pub struct Placement {
    pub bounds: Area,
    /// SVG path data, from the entry's dot to the start.
    pub entry: Option<String>,
    /// In the graph's order, as are the arrows.
    pub nodes: Vec<Area>,
    pub arrows: Vec<Route>,
}

#[derive(Clone, Default)]
pub struct Route {
    /// SVG path data. Transitions between the same two states have the same.
    pub path: String,
    pub label: (String, Area),
    pub end_texts: Vec<(String, Area)>,
}

fn area(rect: Rect) -> Area {
    [rect.top_left().x, rect.top_left().y, rect.width, rect.height].map(f64::round)
}

pub fn place(graph: &Graph) -> Placement {
    // A stored layout may have been stretched far beyond a screen to make room for its labels.
    let unplaced = Graph {
        nodes: graph.nodes.iter().map(|node| Node { place: None, ..node.clone() }).collect(),
        ..graph.clone()
    };
    let extent = |layout: &Layout| {
        let bounds = layout.bounds(graph);
        bounds.width.max(bounds.height)
    };
    let mut layout = Layout::labelled(graph);
    if graph.nodes.iter().all(|node| node.place.is_some()) && extent(&layout) > ROOM {
        layout = std::cmp::min_by(layout, Layout::labelled(&unplaced), |a, b| {
            extent(a).total_cmp(&extent(b))
        });
    }
    let mut arrows = vec![Route::default(); graph.arrows.len()];
    for bundle in &layout.bundles {
        let corner = bundle.labels.unwrap_or_default().top_left();
        for (row, &arrow) in bundle.arrows.iter().enumerate() {
            let text = graph.arrows[arrow].text();
            let width = text_width(&text) + PADDING;
            let centre = corner.moved(width / 2.0, (row as f64 + 0.5) * LINE_HEIGHT);
            arrows[arrow] = Route {
                path: curve(&bundle.points),
                label: (text, area(Rect { centre, width, height: LINE_HEIGHT })),
                end_texts: bundle
                    .end_texts
                    .iter()
                    .map(|(text, at)| (text.clone(), area(*at)))
                    .collect(),
            };
        }
    }
    let entry = layout.entry.zip(graph.start);
    Placement {
        bounds: area(layout.bounds(graph)),
        entry: entry.map(|(dot, start)| curve(&[dot, layout.nodes[start].border_towards(dot)])),
        nodes: layout.nodes.iter().copied().map(area).collect(),
        arrows,
    }
}

//! The layout of a small graph: in layers from the top, with labels along the arrows.

use dagre::graph::{Graph as DagreGraph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use crate::Graph;
use crate::geometry::{LINE_HEIGHT, PADDING, Point, Rect, text_width};
use crate::layout::{Bundle, Layout};

const ENTRY: &str = "entry";
const LOOP_REACH: f64 = 26.0;

pub(crate) fn arrange(graph: &Graph, layout: &mut Layout) {
    for bundle in &mut layout.bundles {
        let widths = bundle.arrows.iter().map(|&arrow| text_width(&graph.arrows[arrow].label));
        let height = bundle.arrows.len() as f64 * LINE_HEIGHT;
        bundle.labels = Some(Rect::sized(widths.fold(0.0, f64::max) + PADDING, height));
    }
    let mut placed = to_dagre(graph, layout);
    let options = LayoutOptions { nodesep: 44.0, ranksep: 52.0, ..LayoutOptions::default() };
    dagre::layout(&mut placed, Some(options));

    let point = |x: Option<f64>, y: Option<f64>| Point { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) };
    let centre = |name: &str| placed.node(name).map(|node| point(node.x, node.y));
    layout.entry = centre(ENTRY);
    for (index, node) in layout.nodes.iter_mut().enumerate() {
        node.centre = centre(&index.to_string()).unwrap_or_default();
    }
    for bundle in &mut layout.bundles {
        let (from, to) = (layout.nodes[bundle.from], layout.nodes[bundle.to]);
        if bundle.from == bundle.to {
            route_loop(bundle, from);
        } else if let Some(edge) =
            placed.edge(&bundle.from.to_string(), &bundle.to.to_string(), None)
            && let [_, bends @ .., _] = &edge.points[..]
            && let (Some(first), Some(last)) = (bends.first(), bends.last())
        {
            bundle.points.push(from.border_towards(Point { x: first.x, y: first.y }));
            bundle.points.extend(bends.iter().map(|bend| Point { x: bend.x, y: bend.y }));
            bundle.points.push(to.border_towards(Point { x: last.x, y: last.y }));
            bundle.labels.iter_mut().for_each(|labels| labels.centre = point(edge.x, edge.y));
        }
    }
}

fn to_dagre(graph: &Graph, layout: &Layout) -> DagreGraph<NodeLabel, EdgeLabel> {
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut placed = DagreGraph::with_options(options);
    let sized = |size: Rect| {
        Some(NodeLabel { width: size.width, height: size.height, ..NodeLabel::default() })
    };
    // Cycles are broken by a search from the first node, so the start ends up on top.
    if graph.start.is_some() {
        placed.set_node(ENTRY.to_string(), sized(Rect::sized(10.0, 10.0)));
    }
    for (index, node) in layout.nodes.iter().enumerate() {
        placed.set_node(index.to_string(), sized(*node));
    }
    if let Some(start) = graph.start {
        placed.set_edge(ENTRY, start.to_string(), Some(EdgeLabel::default()), None);
    }
    for bundle in &layout.bundles {
        let Rect { width, height, .. } = bundle.labels.unwrap_or_default();
        let width = if bundle.from == bundle.to { width + LOOP_REACH } else { width };
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        placed.set_edge(bundle.from.to_string(), bundle.to.to_string(), Some(label), None);
    }
    placed
}

/// A loop on the node's right, with its labels beside it in the room that dagre left there.
fn route_loop(bundle: &mut Bundle, node: Rect) {
    let side = node.centre.moved(node.width / 2.0, 0.0);
    bundle.points = [(0.0, -7.0), (LOOP_REACH, -18.0), (LOOP_REACH, 18.0), (0.0, 7.0)]
        .map(|(right, down)| side.moved(right, down))
        .to_vec();
    if let Some(labels) = &mut bundle.labels {
        labels.centre = side.moved(LOOP_REACH + 2.0 + labels.width / 2.0, 0.0);
    }
}

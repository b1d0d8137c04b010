//! The layout of a small graph: in layers from the top, with labels along the arrows.

use dagre::graph::{Graph as DagreGraph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use crate::Graph;
use crate::geometry::{PADDING, Point, Rect, text_width};
use crate::layout::{Bundle, Layout};

const ENTRY: &str = "entry";
pub(crate) const LOOP_REACH: f64 = 26.0;

pub(crate) fn arrange(graph: &Graph, layout: &mut Layout) {
    for bundle in &mut layout.bundles {
        bundle.labels = Some(bundle.labels_size(graph));
    }
    let mut order = layout.layers(graph).0.concat();
    order.sort_by_key(|&node| layout.leaving[node].is_empty());
    let mut ranks = vec![0; graph.nodes.len()];
    order.into_iter().zip(0..).for_each(|(node, rank)| ranks[node] = rank);
    let mut placed = to_dagre(graph, layout, &ranks);
    let has_end_texts =
        graph.arrows.iter().any(|arrow| arrow.ends.iter().any(|text| !text.is_empty()));
    let ranksep = if has_end_texts { 104.0 } else { 46.0 };
    let options = LayoutOptions { nodesep: 44.0, ranksep, ..LayoutOptions::default() };
    dagre::layout(&mut placed, Some(options));

    let point = |x: Option<f64>, y: Option<f64>| Point { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) };
    let centre = |name: &str| placed.node(name).map(|node| point(node.x, node.y));
    layout.entry = centre(ENTRY);
    for (index, node) in layout.nodes.iter_mut().enumerate() {
        node.centre = centre(&index.to_string()).unwrap_or_default();
    }
    let mut loop_heights = vec![None; graph.nodes.len()];
    for bundle in layout.bundles.iter().filter(|bundle| bundle.from == bundle.to) {
        loop_heights[bundle.from] = bundle.labels.map(|labels| labels.height);
    }
    for bundle in &mut layout.bundles {
        let (from, to) = (layout.nodes[bundle.from], layout.nodes[bundle.to]);
        if bundle.from == bundle.to {
            route_loop(bundle, from);
        } else if let (upper, lower, name) = edge_of(graph, bundle, &ranks)
            && let Some(edge) = placed.edge(&upper, &lower, Some(&name))
            && let [_, bends @ .., _] = &edge.points[..]
            && !bends.is_empty()
        {
            let mut bends: Vec<_> =
                bends.iter().map(|bend| Point { x: bend.x, y: bend.y }).collect();
            if upper != bundle.from.to_string() {
                bends.reverse();
            }
            bends.splice(..0, round_loop(from, loop_heights[bundle.from], bends[0]));
            bends.extend(round_loop(to, loop_heights[bundle.to], bends[bends.len() - 1]));
            let ends = [from.border_towards(bends[0]), to.border_towards(bends[bends.len() - 1])];
            bundle.points = [&ends[..1], &bends, &ends[1..]].concat();
            bundle.labels.iter_mut().for_each(|labels| labels.centre = point(edge.x, edge.y));
        }
    }
}

/// An edge's ends and name for dagre. Each points away from any start, which keeps the picture short.
fn edge_of(graph: &Graph, bundle: &Bundle, ranks: &[usize]) -> (String, String, String) {
    let (from, to, name) =
        (bundle.from.to_string(), bundle.to.to_string(), bundle.arrows[0].to_string());
    if graph.start.is_some() && ranks[bundle.from] > ranks[bundle.to] {
        (to, from, name)
    } else {
        (from, to, name)
    }
}

fn to_dagre(graph: &Graph, layout: &Layout, ranks: &[usize]) -> DagreGraph<NodeLabel, EdgeLabel> {
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut placed = DagreGraph::with_options(options);
    let sized = |size: Rect| {
        Some(NodeLabel { width: size.width, height: size.height, ..NodeLabel::default() })
    };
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
        let beside = graph.arrows[bundle.arrows[0]]
            .ends
            .iter()
            .map(|text| text_width(text))
            .fold(0.0, f64::max);
        let width = if bundle.from == bundle.to {
            width + LOOP_REACH
        } else {
            width.max(beside + 3.0 * PADDING)
        };
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        let (upper, lower, name) = edge_of(graph, bundle, ranks);
        placed.set_edge(upper, lower, Some(label), Some(&name));
    }
    placed
}

/// A bend that keeps a line between a node and `bend` off the labels of the node's loop.
fn round_loop(node: Rect, loop_height: Option<f64>, bend: Point) -> Option<Point> {
    let clearance = loop_height?.max(node.height) / 2.0 + 2.0 * PADDING;
    let corner = node.centre.moved(node.width / 2.0, clearance.copysign(bend.y - node.centre.y));
    (bend.x > corner.x + LOOP_REACH).then_some(corner)
}

/// A loop on the node's right, with its labels beside it in the room that dagre left there.
pub(crate) fn route_loop(bundle: &mut Bundle, node: Rect) {
    let side = node.centre.moved(node.width / 2.0, 0.0);
    bundle.points = [(0.0, -7.0), (LOOP_REACH, -18.0), (LOOP_REACH, 18.0), (0.0, 7.0)]
        .map(|(right, down)| side.moved(right, down))
        .to_vec();
    if let Some(labels) = &mut bundle.labels {
        labels.centre = side.moved(LOOP_REACH + 2.0 + labels.width / 2.0, 0.0);
    }
}

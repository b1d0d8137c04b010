//! Where everything goes, and the choice between the two ways of laying a graph out.

use indexmap::IndexMap;

use crate::geometry::{LINE_HEIGHT, PADDING, Point, Rect, text_width};
use crate::{Graph, Line, Mark, Node, Outline, columns, end_texts, layered, stored};

/// Beyond these, labels along the arrows can no longer be read.
const MOST_LABELLED_ARROWS: usize = 100;
const MOST_LABELLED_NODES: usize = 60;
const WIDEST_LABELLED: f64 = 1500.0;

/// How a graph with too many arrows to label shows them inside the node that they leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crowded {
    /// A line of text each, for a picture that must stand alone.
    Rows,
    /// A small square each, for a page that names it on a click.
    Chips,
}

/// The arrows from one node to another, which share a line.
pub(crate) struct Bundle {
    pub from: usize,
    pub to: usize,
    pub arrows: Vec<usize>,
    /// Empty if the line is not drawn.
    pub points: Vec<Point>,
    pub labels: Option<Rect>,
    /// The texts at the two ends of the line, each with its place.
    pub end_texts: Vec<(String, Rect)>,
    pub faint: bool,
}

pub(crate) struct Layout {
    pub nodes: Vec<Rect>,
    pub bundles: Vec<Bundle>,
    /// The dot of the entry arrow.
    pub entry: Option<Point>,
    pub inside: Option<Crowded>,
    /// The arrows that leave each node.
    pub leaving: Vec<Vec<usize>>,
}

impl Bundle {
    /// The room for the labels of its arrows.
    pub fn labels_size(&self, graph: &Graph) -> Rect {
        let widths = self.arrows.iter().map(|&arrow| text_width(&graph.arrows[arrow].text()));
        Rect::sized(widths.fold(0.0, f64::max) + PADDING, self.arrows.len() as f64 * LINE_HEIGHT)
    }
}

impl Layout {
    pub fn of(graph: &Graph, crowded: Crowded) -> Layout {
        // Without a start there are no columns to read along, so layers serve for longer.
        let leeway = if graph.start.is_some() { 1 } else { 3 };
        if graph.arrows.len() <= leeway * MOST_LABELLED_ARROWS
            && graph.nodes.len() <= leeway * MOST_LABELLED_NODES
        {
            let layout = Layout::labelled(graph);
            if graph.start.is_none()
                || graph.nodes.iter().all(|node| node.place.is_some())
                || layout.bounds(graph).width <= WIDEST_LABELLED
            {
                return layout;
            }
        }
        let mut layout = Layout::unplaced(graph);
        columns::arrange(graph, &mut layout, crowded);
        layout
    }

    /// With every label on its line, as the file stores it or else in layers.
    pub fn labelled(graph: &Graph) -> Layout {
        let mut layout = Layout::unplaced(graph);
        if !(graph.nodes.iter().all(|node| node.place.is_some())
            && stored::arrange(graph, &mut layout))
        {
            layout = Layout::unplaced(graph);
            layered::arrange(graph, &mut layout);
        }
        end_texts::place(graph, &mut layout);
        layout
    }

    fn unplaced(graph: &Graph) -> Layout {
        let mut between: IndexMap<_, Vec<usize>> = IndexMap::new();
        let mut leaving = vec![Vec::new(); graph.nodes.len()];
        for (index, arrow) in graph.arrows.iter().enumerate() {
            // Transitions share a line, and so do all loops at one node.
            let own = (arrow.line != Line::Transition && arrow.from != arrow.to).then_some(index);
            between.entry((arrow.from, arrow.to, own)).or_default().push(index);
            leaving[arrow.from].push(index);
        }
        let bundles = between.into_iter().map(|((from, to, _), arrows)| Bundle {
            from,
            to,
            arrows,
            points: Vec::new(),
            labels: None,
            end_texts: Vec::new(),
            faint: false,
        });
        let nodes = graph.nodes.iter().map(size).collect();
        Layout { nodes, bundles: bundles.collect(), entry: None, inside: None, leaving }
    }

    /// The nodes by distance from the start, then those out of reach; and each node's parent.
    pub fn layers(&self, graph: &Graph) -> (Vec<Vec<usize>>, Vec<Option<usize>>) {
        let mut parents = vec![None; graph.nodes.len()];
        let mut seen: Vec<_> =
            (0..graph.nodes.len()).map(|node| Some(node) == graph.start).collect();
        let mut layers = Vec::new();
        let mut layer = Vec::from_iter(graph.start);
        while !layer.is_empty() {
            let mut next = Vec::new();
            for arrow in
                layer.iter().flat_map(|&node| &self.leaving[node]).map(|&a| &graph.arrows[a])
            {
                // What a mutant adds does not move the nodes about.
                if arrow.mark != Mark::Added && !std::mem::replace(&mut seen[arrow.to], true) {
                    parents[arrow.to] = Some(arrow.from);
                    next.push(arrow.to);
                }
            }
            layers.push(std::mem::replace(&mut layer, next));
        }
        layers.push((0..seen.len()).filter(|&node| !seen[node]).collect());
        (layers, parents)
    }

    pub fn bounds(&self, graph: &Graph) -> Rect {
        let dot = |centre: &Point| Rect { centre: *centre, ..Rect::default() };
        let points = self.bundles.iter().flat_map(|bundle| &bundle.points).chain(&self.entry);
        let labels = self.bundles.iter().filter_map(|bundle| bundle.labels);
        let beside =
            self.bundles.iter().flat_map(|bundle| &bundle.end_texts).map(|(_, area)| *area);
        let names = self.nodes.iter().zip(&graph.nodes).map(|(&area, node)| {
            if node.outline == Outline::Junction { junction_name(node, area) } else { area }
        });
        let all = names.chain(beside).chain(labels).chain(points.map(dot));
        all.reduce(Rect::union).unwrap_or_default().grown(2.0 * PADDING)
    }
}

/// A junction's name stands to its right.
pub(crate) fn junction_name(node: &Node, area: Rect) -> Rect {
    let width = text_width(&node.name);
    Rect { centre: area.centre.moved((area.width + width) / 2.0 + 4.0, 0.0), width, ..area }
}

pub(crate) fn compartment_height(lines: &[String]) -> f64 {
    lines.len() as f64 * LINE_HEIGHT + PADDING
}

/// The room for all that a node itself holds.
pub(crate) fn size(node: &Node) -> Rect {
    if node.outline == Outline::Junction {
        return Rect::sized(18.0, 18.0);
    }
    if node.outline == Outline::Point {
        return Rect::sized(3.0, 3.0);
    }
    let heading = heading_size(node);
    let widths = node.compartments.iter().flatten().map(|line| text_width(line) + 2.0 * PADDING);
    let filled = node.compartments.iter().filter(|lines| !lines.is_empty());
    Rect::sized(
        widths.fold(heading.width, f64::max),
        heading.height + filled.map(|lines| compartment_height(lines)).sum::<f64>(),
    )
}

/// The room for a node's name and detail.
fn heading_size(node: &Node) -> Rect {
    let width = text_width(&node.name).max(node.detail.as_deref().map_or(0.0, text_width));
    let lines = if node.detail.is_some() { 2.0 } else { 1.0 };
    Rect::sized((width + 3.0 * PADDING).max(48.0), lines * LINE_HEIGHT + 2.0 * PADDING)
}

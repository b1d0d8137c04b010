//! Where everything goes, and the choice between the two ways of laying a graph out.

use indexmap::IndexMap;

use crate::geometry::{LINE_HEIGHT, PADDING, Point, Rect, text_width};
use crate::{Graph, Mark, Node, columns, layered};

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

impl Layout {
    pub fn of(graph: &Graph, crowded: Crowded) -> Layout {
        if graph.arrows.len() <= MOST_LABELLED_ARROWS && graph.nodes.len() <= MOST_LABELLED_NODES {
            let mut layout = Layout::unplaced(graph);
            layered::arrange(graph, &mut layout);
            if layout.bounds().width <= WIDEST_LABELLED {
                return layout;
            }
        }
        let mut layout = Layout::unplaced(graph);
        columns::arrange(graph, &mut layout, crowded);
        layout
    }

    fn unplaced(graph: &Graph) -> Layout {
        let mut between: IndexMap<(usize, usize), Vec<usize>> = IndexMap::new();
        let mut leaving = vec![Vec::new(); graph.nodes.len()];
        for (index, arrow) in graph.arrows.iter().enumerate() {
            between.entry((arrow.from, arrow.to)).or_default().push(index);
            leaving[arrow.from].push(index);
        }
        let bundles = between.into_iter().map(|((from, to), arrows)| Bundle {
            from,
            to,
            arrows,
            points: Vec::new(),
            labels: None,
            faint: false,
        });
        let nodes = graph.nodes.iter().map(heading_size).collect();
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

    pub fn bounds(&self) -> Rect {
        let dot = |centre: &Point| Rect { centre: *centre, ..Rect::default() };
        let points = self.bundles.iter().flat_map(|bundle| &bundle.points).chain(&self.entry);
        let labels = self.bundles.iter().filter_map(|bundle| bundle.labels);
        let all = self.nodes.iter().copied().chain(labels).chain(points.map(dot));
        all.reduce(Rect::union).unwrap_or_default().grown(2.0 * PADDING)
    }
}

/// The room for a node's name and detail.
pub(crate) fn heading_size(node: &Node) -> Rect {
    let width = text_width(&node.name).max(node.detail.as_deref().map_or(0.0, text_width));
    let lines = if node.detail.is_some() { 2.0 } else { 1.0 };
    Rect::sized((width + 3.0 * PADDING).max(48.0), lines * LINE_HEIGHT + 2.0 * PADDING)
}

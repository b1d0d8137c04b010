//! The layout of a crowded graph: a column for each distance from the start, in linear time.
//! Arrows are listed inside their nodes, and only a shortest way to each node is drawn boldly.

use crate::geometry::{LINE_HEIGHT, PADDING, Point, Rect, text_width};
use crate::layout::{Crowded, Layout};
use crate::{Arrow, Graph};

pub(crate) const CHIP: f64 = 12.0;
const COLUMN_GAP: f64 = 36.0;
const ROW_GAP: f64 = 16.0;
/// Beside chips a name is set larger, as the whole picture is seen from afar.
const NAME_SCALE_WITH_CHIPS: f64 = 1.4;
/// More lines than this would be a grey haze.
const MOST_FAINT_LINES: usize = 400;

pub(crate) fn row_text(graph: &Graph, arrow: &Arrow) -> String {
    if arrow.from == arrow.to {
        return format!("{} ↻", arrow.full_text());
    }
    format!("{} → {}", arrow.full_text(), graph.nodes[arrow.to].name)
}

pub(crate) fn chips_per_row(chips: usize) -> usize {
    (3 * chips / 2).isqrt().max(4)
}

pub(crate) fn arrange(graph: &Graph, layout: &mut Layout, crowded: Crowded) {
    layout.inside = Some(crowded);
    for (node, leaving) in layout.nodes.iter_mut().zip(&layout.leaving) {
        let body = match crowded {
            Crowded::Rows => {
                let widths =
                    leaving.iter().map(|&a| text_width(&row_text(graph, &graph.arrows[a])));
                Rect::sized(widths.fold(0.0, f64::max), leaving.len() as f64 * LINE_HEIGHT)
            }
            Crowded::Chips => {
                node.width =
                    node.width.max((node.width - 3.0 * PADDING) * NAME_SCALE_WITH_CHIPS + PADDING);
                let across = chips_per_row(leaving.len());
                Rect::sized(across as f64 * CHIP, leaving.len().div_ceil(across) as f64 * CHIP)
            }
        };
        *node = Rect::sized(node.width.max(body.width + 2.0 * PADDING), node.height + body.height);
    }
    let (layers, parents) = layout.layers(graph);
    place(&layers, &mut layout.nodes);
    layout.entry = graph.start.map(|start| {
        let node = layout.nodes[start];
        node.centre.moved(-node.width / 2.0 - 32.0, 0.0)
    });
    let draw_all = layout.bundles.len() <= MOST_FAINT_LINES;
    for bundle in layout.bundles.iter_mut().filter(|bundle| bundle.from != bundle.to) {
        let (from, to) = (layout.nodes[bundle.from], layout.nodes[bundle.to]);
        bundle.faint = parents[bundle.to] != Some(bundle.from);
        if !bundle.faint {
            let leave = from.centre.moved(from.width / 2.0, 0.0);
            let arrive = to.centre.moved(-to.width / 2.0, 0.0);
            let bend = COLUMN_GAP / 3.0;
            bundle.points = vec![leave, leave.moved(bend, 0.0), arrive.moved(-bend, 0.0), arrive];
        } else if draw_all {
            let (dx, dy) = (to.centre.x - from.centre.x, to.centre.y - from.centre.y);
            let bend = from.centre.halfway_to(to.centre).moved(dy / 8.0, -dx / 8.0);
            bundle.points = vec![from.border_towards(bend), bend, to.border_towards(bend)];
        }
    }
}

/// Stacks each layer around the middle line. A layer that would make the picture much taller
/// than it is wide takes several columns.
fn place(layers: &[Vec<usize>], nodes: &mut [Rect]) {
    let area = |node: &Rect| (node.width + COLUMN_GAP) * (node.height + ROW_GAP);
    let tallest = 1.8 * nodes.iter().map(area).sum::<f64>().sqrt();
    let stacked = |column: &[usize], nodes: &[Rect]| -> f64 {
        column.iter().map(|&node| nodes[node].height + ROW_GAP).sum()
    };
    let mut left = 0.0;
    for layer in layers.iter().filter(|layer| !layer.is_empty()) {
        let columns = (stacked(layer, nodes) / tallest).ceil() as usize;
        for column in layer.chunks(layer.len().div_ceil(columns)) {
            let width = column.iter().map(|&node| nodes[node].width).fold(0.0, f64::max);
            let mut top = -stacked(column, nodes) / 2.0;
            for &index in column {
                let node = &mut nodes[index];
                node.width = width;
                node.centre = Point { x: left + width / 2.0, y: top + node.height / 2.0 };
                top += node.height + ROW_GAP;
            }
            left += width + COLUMN_GAP;
        }
    }
}

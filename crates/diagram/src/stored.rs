//! The layout that a file stores, stretched until nothing covers anything else.

use crate::Graph;
use crate::geometry::{PADDING, Point, Rect};
use crate::layered::route_loop;
use crate::layout::Layout;

/// False if no stretch is enough, as when two nodes have one place.
pub(crate) fn arrange(graph: &Graph, layout: &mut Layout) -> bool {
    let steps = || (0..12).map(|step| 1.2f64.powi(step));
    let mut stretches: Vec<_> =
        steps().flat_map(|across| steps().map(move |down| [across, down])).collect();
    stretches.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
    stretches.into_iter().any(|stretch| fits(graph, layout, stretch))
}

fn fits(graph: &Graph, layout: &mut Layout, [across, down]: [f64; 2]) -> bool {
    for (area, node) in layout.nodes.iter_mut().zip(&graph.nodes) {
        let [x, y] = node.place.unwrap_or_default();
        area.centre = Point { x: x * across, y: y * down };
    }
    // An association needs room for the texts at its ends.
    let margin = if graph.start.is_some() { PADDING } else { 5.0 * PADDING };
    let is_clear =
        |area: Rect, others: &[Rect]| others.iter().all(|other| area.overlap(*other) == 0.0);
    let mut taken = layout.nodes.clone();
    if !(0..taken.len()).all(|node| is_clear(taken[node].grown(2.0 * margin), &taken[..node])) {
        return false;
    }
    layout.entry =
        graph.start.map(|start| taken[start].centre.moved(-taken[start].width / 2.0 - 30.0, 0.0));
    for bundle in &mut layout.bundles {
        let (from, to, size) =
            (layout.nodes[bundle.from], layout.nodes[bundle.to], bundle.labels_size(graph));
        bundle.labels = Some(size);
        if bundle.from == bundle.to {
            route_loop(bundle, from);
            let beside = bundle.labels.unwrap_or(size);
            if !is_clear(beside, &taken) {
                return false;
            }
            taken.push(beside);
            continue;
        }
        let (dx, dy) = (to.centre.x - from.centre.x, to.centre.y - from.centre.y);
        let length = dx.hypot(dy);
        let reach = (size.width * dy.abs() + size.height * dx.abs()) / length + PADDING;
        let aside = |steps: f64| {
            from.centre
                .halfway_to(to.centre)
                .moved(-dy / length * reach * steps, dx / length * reach * steps)
        };
        let free = [0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5]
            .into_iter()
            .find(|&steps| is_clear(Rect { centre: aside(steps), ..size }.grown(PADDING), &taken));
        let Some(steps) = free else { return false };
        // A curve gets half as far aside as the point at which it bends.
        let bend = aside(2.0 * steps);
        bundle.points = vec![from.border_towards(bend), bend, to.border_towards(bend)];
        bundle.labels = Some(Rect { centre: aside(steps), ..size });
        taken.extend(bundle.labels);
    }
    true
}

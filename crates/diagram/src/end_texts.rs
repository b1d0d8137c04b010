//! Places roles and multiplicities: near the end of their line, where they cover the least.

use crate::Graph;
use crate::geometry::{LINE_HEIGHT, Point, Rect, text_width};
use crate::layout::Layout;

/// What it costs, as a distance, that a text seems to belong to another line.
const NEARER_ANOTHER_LINE: f64 = 80.0;

pub(crate) fn place(graph: &Graph, layout: &mut Layout) {
    let named =
        layout.bundles.iter().filter(|bundle| !graph.arrows[bundle.arrows[0]].text().is_empty());
    let mut taken: Vec<_> =
        layout.nodes.iter().copied().chain(named.filter_map(|bundle| bundle.labels)).collect();
    let tips: Vec<Point> = layout
        .bundles
        .iter()
        .flat_map(|bundle| bundle.points.first().into_iter().chain(bundle.points.last()))
        .copied()
        .collect();
    for bundle in layout.bundles.iter_mut().filter(|bundle| bundle.from != bundle.to) {
        let ([first, second, ..], [.., before, last]) = (&bundle.points[..], &bundle.points[..])
        else {
            continue;
        };
        let texts = graph.arrows[bundle.arrows[0]].ends.iter();
        for (text, (end, next)) in
            texts.zip([(first, second), (last, before)]).filter(|(text, _)| !text.is_empty())
        {
            let cost = |(area, distance): &(Rect, f64)| {
                let away = |tip: &Point| (tip.x - area.centre.x).hypot(tip.y - area.centre.y);
                let nearest = tips
                    .iter()
                    .filter(|tip| *tip != end)
                    .map(away)
                    .fold(NEARER_ANOTHER_LINE, f64::min);
                let misleads =
                    if nearest < away(end) { NEARER_ANOTHER_LINE } else { -nearest / 8.0 };
                taken.iter().map(|other| area.overlap(*other)).sum::<f64>() + distance + misleads
            };
            let best = candidates(text, *end, *next).min_by(|a, b| cost(a).total_cmp(&cost(b)));
            // With a margin, or two multiplicities would read as one.
            taken.extend(best.map(|(area, _)| Rect { width: area.width + 24.0, ..area }));
            bundle.end_texts.extend(best.map(|(area, _)| (text.clone(), area)));
        }
    }
}

/// Places on either side of the line, each with its distance from the end.
fn candidates(text: &str, end: Point, next: Point) -> impl Iterator<Item = (Rect, f64)> {
    let (width, height) = (text_width(text) + 4.0, LINE_HEIGHT - 3.0);
    let length = (next.x - end.x).hypot(next.y - end.y).max(1.0);
    let (dx, dy) = ((next.x - end.x) / length, (next.y - end.y) / length);
    (1..8).flat_map(move |step| {
        let distance = f64::from(step) * 13.0;
        let on_line = end.moved(dx * distance, dy * distance);
        // The line leaves through one quarter, and the text may lie in a quarter beside that.
        [1.0, -1.0].map(|side| {
            let (right, down) = (side * dx.signum(), -side * dy.signum());
            let centre = on_line.moved(
                right * (width / 2.0 + 6.0 * dy.abs()),
                down * (height / 2.0 + 3.0) * dx.abs(),
            );
            (Rect { centre, width, height }, distance)
        })
    })
}

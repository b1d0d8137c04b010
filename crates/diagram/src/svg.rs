//! Writes a laid-out graph as SVG. Every text from the graph is escaped.

use std::fmt::{self, Write};

use html_escape::encode_text;

use crate::columns::{CHIP, chips_per_row, row_text};
use crate::geometry::{LINE_HEIGHT, PADDING, Point, Rect, curve, text_width};
use crate::layout::{Bundle, Crowded, Layout, compartment_height, junction_name, size};
use crate::{Arrow, Graph, Line, Mark, Node, Outline};

/// From the middle of a line of text down to its baseline.
const BASELINE: f64 = 4.0;

/// What stands at the start of a line: its name, its class and its outline.
const SYMBOLS: [(&str, &str, &str); 3] = [
    ("triangle", "hollow", "M0,6L13,0V12z"),
    ("shared", "hollow", "M0,6L8,1L16,6L8,11z"),
    ("owned", "tip", "M0,6L8,1L16,6L8,11z"),
];

/// A whole SVG document, which may also stand inside a page.
pub fn draw(graph: &Graph, crowded: Crowded) -> String {
    Picture { graph, layout: Layout::of(graph, crowded) }.to_string()
}

struct Picture<'a> {
    graph: &'a Graph,
    layout: Layout,
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = self.layout.bounds(self.graph);
        let (Point { x, y }, Rect { width, height, .. }) = (bounds.top_left(), bounds);
        let chips = if self.layout.inside == Some(Crowded::Chips) { " chips" } else { "" };
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="diagram{chips}" width="{width:.0}" height="{height:.0}" viewBox="{x:.0} {y:.0} {width:.0} {height:.0}">"#
        )?;
        writeln!(out, "<title>{}</title>", encode_text(&self.graph.title))?;
        writeln!(out, "<style>\n{}</style><defs>", include_str!("diagram.css"))?;
        for class in Mark::ALL.map(Mark::class) {
            writeln!(
                out,
                r#"<marker id="tip-{class}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="10" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto"><path class="tip {class}" d="M0,1L10,5L0,9z"/></marker>"#
            )?;
        }
        for (name, fill, path) in SYMBOLS {
            writeln!(
                out,
                r#"<marker id="{name}" viewBox="-1 -1 18 14" refX="0" refY="6" markerWidth="18" markerHeight="14" markerUnits="userSpaceOnUse" orient="auto"><path class="{fill} plain" d="{path}"/></marker>"#
            )?;
        }
        writeln!(out, r#"</defs><rect class="paper" {}/>"#, placed(bounds))?;
        self.entry(out)?;
        self.layout.bundles.iter().try_for_each(|bundle| self.line(out, bundle))?;
        self.layout.bundles.iter().try_for_each(|bundle| self.labels(out, bundle))?;
        (0..self.graph.nodes.len()).try_for_each(|node| self.node(out, node))?;
        writeln!(out, "</svg>")
    }
}

impl Picture<'_> {
    fn entry(&self, out: &mut impl Write) -> fmt::Result {
        let (Some(dot), Some(start)) = (self.layout.entry, self.graph.start) else { return Ok(()) };
        writeln!(out, r#"<circle class="dot plain" cx="{:.1}" cy="{:.1}" r="5"/>"#, dot.x, dot.y)?;
        let path = curve(&[dot, self.layout.nodes[start].border_towards(dot)]);
        writeln!(out, r#"<path class="line plain" marker-end="url(#tip-plain)" d="{path}"/>"#)
    }

    fn line(&self, out: &mut impl Write, bundle: &Bundle) -> fmt::Result {
        if bundle.points.is_empty() {
            return Ok(());
        }
        let marks = bundle.arrows.iter().map(|&arrow| self.graph.arrows[arrow].mark);
        // A line goes only when all of its arrows do; otherwise it shows the worst of them.
        let mark = marks.filter(|&mark| mark != Mark::Removed).max().unwrap_or(Mark::Removed);
        let faint = if bundle.faint && mark < Mark::Removed { " faint" } else { "" };
        let symbol = match self.graph.arrows[bundle.arrows[0]].line {
            Line::Transition => format!(r#" marker-end="url(#tip-{})""#, mark.class()),
            Line::Plain => String::new(),
            Line::Dashed => r#" stroke-dasharray="5 4""#.into(),
            Line::Usage => r#" stroke-dasharray="5 4" marker-end="url(#tip-plain)""#.into(),
            Line::Generalisation => r#" marker-start="url(#triangle)""#.into(),
            Line::Aggregation => r#" marker-start="url(#shared)""#.into(),
            Line::Composition => r#" marker-start="url(#owned)""#.into(),
        };
        writeln!(
            out,
            r#"<path class="line {class}{faint}" data-ends="{}-{}"{symbol} d="{}"/>"#,
            bundle.from,
            bundle.to,
            curve(&bundle.points),
            class = mark.class(),
        )
    }

    fn labels(&self, out: &mut impl Write, bundle: &Bundle) -> fmt::Result {
        let Some(area) = bundle.labels else { return Ok(()) };
        for (row, arrow) in bundle.arrows.iter().map(|&a| &self.graph.arrows[a]).enumerate() {
            let corner = area.top_left().moved(0.0, row as f64 * LINE_HEIGHT);
            label(out, arrow, &arrow.text(), corner)?;
        }
        for (text, area) in &bundle.end_texts {
            write!(out, r#"<rect class="paper" {}/>"#, placed(*area))?;
            write_text(out, "detail", area.centre, text)?;
        }
        Ok(())
    }

    fn node(&self, out: &mut impl Write, index: usize) -> fmt::Result {
        let (node, area) = (&self.graph.nodes[index], self.layout.nodes[index]);
        let (class, key) = (node.mark.class(), key(node.key));
        write!(out, r#"<g class="node {class}" data-node="{index}"{key}>"#)?;
        contents(out, node, area)?;
        let body = area.top_left().moved(PADDING, size(node).height - PADDING + 2.0);
        let leaving = &self.layout.leaving[index];
        for (position, arrow) in leaving.iter().map(|&a| &self.graph.arrows[a]).enumerate() {
            match self.layout.inside {
                Some(Crowded::Rows) => {
                    let corner = body.moved(-PADDING / 2.0, position as f64 * LINE_HEIGHT);
                    label(out, arrow, &row_text(self.graph, arrow), corner)?;
                }
                Some(Crowded::Chips) => {
                    let across = chips_per_row(leaving.len());
                    let (column, row) = ((position % across) as f64, (position / across) as f64);
                    let centre = body.moved((column + 0.5) * CHIP, (row + 0.5) * CHIP);
                    let chip = placed(Rect { centre, width: CHIP - 2.0, height: CHIP - 2.0 });
                    let text = row_text(self.graph, arrow);
                    write!(out, r#"<rect {} rx="2" {chip}>"#, arrow_attributes("chip", arrow))?;
                    write!(out, "<title>{}</title></rect>", encode_text(&text))?;
                }
                None => break,
            }
        }
        writeln!(out, "</g>")
    }
}

/// A node's outline and all that it holds of its own.
fn contents(out: &mut impl Write, node: &Node, area: Rect) -> fmt::Result {
    if node.outline == Outline::Point && area.width == size(node).width {
        return write!(out, r#"<rect class="dot plain" rx="2" {}/>"#, placed(area));
    }
    if node.outline == Outline::Junction && area.width == size(node).width {
        write!(
            out,
            r#"<path class="box" d="M{}l9,9l-9,9l-9,-9z"/>"#,
            area.centre.moved(0.0, -9.0)
        )?;
        return write_text(out, "detail", junction_name(node, area).centre, &node.name);
    }
    let rounding = if node.outline == Outline::Rounded { 9 } else { 0 };
    write!(out, r#"<rect class="box" rx="{rounding}" {}/>"#, placed(area))?;
    if node.double_border {
        write!(out, r#"<rect class="ring" rx="6" {}/>"#, placed(area.grown(-3.5)))?;
    }
    let (left, mut top) = (area.top_left().x, area.top_left().y + PADDING);
    let name = if node.outline == Outline::Instance { "name instance" } else { "name" };
    for (class, text) in [(name, Some(&node.name)), ("detail", node.detail.as_ref())] {
        let Some(text) = text else { continue };
        write_text(out, class, Point { x: area.centre.x, y: top + LINE_HEIGHT / 2.0 }, text)?;
        top += LINE_HEIGHT;
    }
    top += PADDING;
    for lines in node.compartments.iter().filter(|lines| !lines.is_empty()) {
        write!(out, r#"<path class="ring" d="M{left:.1},{top:.1}h{:.1}"/>"#, area.width)?;
        for (row, line) in lines.iter().enumerate() {
            write_text(
                out,
                "member",
                Point {
                    x: left + PADDING,
                    y: top + PADDING / 2.0 + (row as f64 + 0.5) * LINE_HEIGHT,
                },
                line,
            )?;
        }
        top += compartment_height(lines);
    }
    Ok(())
}

fn write_text(out: &mut impl Write, class: &str, at: Point, text: &str) -> fmt::Result {
    write!(
        out,
        r#"<text class="{class}" x="{:.1}" y="{:.1}">{}</text>"#,
        at.x,
        at.y + BASELINE,
        encode_text(&text.replace(char::is_control, " "))
    )
}

fn label(out: &mut impl Write, arrow: &Arrow, text: &str, corner: Point) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    let width = text_width(text) + PADDING;
    let centre = corner.moved(width / 2.0, LINE_HEIGHT / 2.0);
    writeln!(
        out,
        r#"<g {}><rect rx="3" {}/><text x="{:.1}" y="{:.1}">{}</text></g>"#,
        arrow_attributes("label", arrow),
        placed(Rect { centre, width, height: LINE_HEIGHT }),
        corner.x + PADDING / 2.0,
        centre.y + BASELINE,
        encode_text(text),
    )
}

fn arrow_attributes(kind: &str, arrow: &Arrow) -> String {
    let Arrow { from, to, mark, .. } = arrow;
    format!(r#"class="{kind} {}" data-ends="{from}-{to}"{}"#, mark.class(), key(arrow.key))
}

fn key(key: Option<usize>) -> String {
    key.map(|key| format!(r#" data-key="{key}""#)).unwrap_or_default()
}

fn placed(area: Rect) -> String {
    let Point { x, y } = area.top_left();
    format!(r#"x="{x:.1}" y="{y:.1}" width="{:.1}" height="{:.1}""#, area.width, area.height)
}

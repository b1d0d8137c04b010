//! Points, boxes, curves and the size of text.

use std::fmt;

use unicode_width::UnicodeWidthStr;

pub const LINE_HEIGHT: f64 = 17.0;
pub const PADDING: f64 = 8.0;

/// Text is set in a 12 px monospace font, so its width is known without the font.
pub fn text_width(text: &str) -> f64 {
    text.width() as f64 * 7.25
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn moved(self, right: f64, down: f64) -> Point {
        Point { x: self.x + right, y: self.y + down }
    }

    pub fn halfway_to(self, other: Point) -> Point {
        Point { x: (self.x + other.x) / 2.0, y: (self.y + other.y) / 2.0 }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rect {
    pub centre: Point,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn sized(width: f64, height: f64) -> Rect {
        Rect { centre: Point::default(), width, height }
    }

    pub fn top_left(self) -> Point {
        self.centre.moved(-self.width / 2.0, -self.height / 2.0)
    }

    pub fn grown(self, margin: f64) -> Rect {
        Rect { width: self.width + 2.0 * margin, height: self.height + 2.0 * margin, ..self }
    }

    pub fn union(self, other: Rect) -> Rect {
        let (a, b) = (self.top_left(), other.top_left());
        let corner = Point { x: a.x.min(b.x), y: a.y.min(b.y) };
        let width = (a.x + self.width).max(b.x + other.width) - corner.x;
        let height = (a.y + self.height).max(b.y + other.height) - corner.y;
        Rect { centre: corner.moved(width / 2.0, height / 2.0), width, height }
    }

    /// The area that the two have in common.
    pub fn overlap(self, other: Rect) -> f64 {
        let both = self.union(other);
        (self.width + other.width - both.width).max(0.0)
            * (self.height + other.height - both.height).max(0.0)
    }

    /// Where the line from the centre to `point` crosses the border.
    pub fn border_towards(self, point: Point) -> Point {
        let (dx, dy) = (point.x - self.centre.x, point.y - self.centre.y);
        let reach = (2.0 * dx.abs() / self.width).max(2.0 * dy.abs() / self.height).max(1e-9);
        self.centre.moved(dx / reach, dy / reach)
    }
}

/// SVG path data for a curve from the first point to the last that bends at the others.
pub fn curve(points: &[Point]) -> String {
    let [first, bends @ .., last] = points else { return String::new() };
    let mut path = format!("M{first}");
    for (index, bend) in bends.iter().enumerate() {
        let end = bends.get(index + 1).map_or(*last, |next| bend.halfway_to(*next));
        path += &format!("Q{bend} {end}");
    }
    if bends.is_empty() { format!("{path}L{last}") } else { path }
}

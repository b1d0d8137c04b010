//! What is drawn.

/// How an element is coloured. The tested marks go from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    #[default]
    Plain,
    Good,
    Fair,
    Poor,
    Untested,
    Removed,
    Added,
}

impl Mark {
    pub(crate) const ALL: [Mark; 7] = [
        Mark::Plain,
        Mark::Good,
        Mark::Fair,
        Mark::Poor,
        Mark::Untested,
        Mark::Removed,
        Mark::Added,
    ];

    pub(crate) fn class(self) -> &'static str {
        ["plain", "good", "fair", "poor", "untested", "removed", "added"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// A second line, below the name.
    pub detail: Option<String>,
    pub double_border: bool,
    pub mark: Mark,
    /// Written to the SVG as `data-key`, so that a page can tell what was clicked.
    pub key: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub mark: Mark,
    pub key: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
    /// The node that gets the entry arrow.
    pub start: Option<usize>,
}

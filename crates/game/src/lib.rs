//! The game of attackers and defenders. It reads no clock and no file: callers say what time it is.
//!
//! An [`Arena`] is a model made ready for play. A [`Game`] judges each [`Move`] on it, and appends
//! the judgement to a log of [`Entry`]s. A [`Tally`] is the score of such a log, and runs nothing.

mod arena;
mod board;
mod bot;
mod course;
mod edit;
mod exercise;
mod fairness;
mod game;
mod log;
mod puzzles;
mod receipt;
mod repertoire;
mod replay;
mod review;
mod rules;
mod tally;
mod usefulness;
mod view;

pub use arena::{Arena, ModelFiles, Mutant, Trial};
pub use board::{Board, Tested};
pub use bot::{Bot, Strength};
pub use course::{EXAMPLES, Example, course};
pub use edit::Edit;
pub use exercise::Scenario;
pub use fairness::{Budget, Setting};
pub use game::{Game, Move};
pub use log::{Entry, Event, Seat, Time};
pub use puzzles::Puzzle;
pub use receipt::Receipt;
pub use repertoire::Repertoire;
pub use review::Review;
pub use rules::{Level, Play, Role, Rules};
pub use tally::{Fate, Phase, Tally};
pub use usefulness::{Contribution, contributions};
pub use view::{MutantDetail, Sight, Status, TestDetail, View};

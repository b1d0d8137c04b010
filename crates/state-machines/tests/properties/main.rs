//! Seeded property tests on random machines of every kind.

mod completeness;
mod generation;
mod judging;
mod random;
mod rivals;

//! A progress bar on standard error. It appears only on a terminal, and only for long work.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use mutineer_analysis::Progress;

const PATIENCE: Duration = Duration::from_millis(300);
const TICKS: u64 = 1000;

pub fn with_progress<T>(task: &'static str, work: impl FnOnce(Progress) -> T) -> T {
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar:.cyan/blue} {percent}% ({elapsed})");
    let bar = ProgressBar::new(TICKS).with_style(style.expect("the template is valid"));
    if bar.is_hidden() {
        return work(&|_, _| {});
    }
    let (bar, start, shown) = (bar.with_prefix(task), Instant::now(), AtomicU64::new(0));
    let result = work(&|done, all| {
        let tick = done * TICKS / all.max(1);
        if shown.swap(tick, Relaxed) != tick && start.elapsed() > PATIENCE {
            bar.set_position(tick);
        }
    });
    bar.finish_and_clear();
    result
}

/// For work that may run other programs for long without any progress to report.
pub fn with_stage<T>(task: &'static str, work: impl FnOnce(Progress) -> T) -> T {
    let style = |template| ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style("{prefix} ({elapsed})")).with_prefix(task);
    if !bar.is_hidden() {
        bar.enable_steady_tick(PATIENCE);
    }
    let result = work(&|done, all| {
        if bar.length().is_none() {
            bar.set_style(style("{prefix} {wide_bar:.cyan/blue} {percent}% ({elapsed})"));
            bar.set_length(all);
        }
        bar.set_position(done);
    });
    bar.finish_and_clear();
    result
}

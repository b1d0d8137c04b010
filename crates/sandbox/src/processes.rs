//! Our descendants: what they use, and how they end. Orphans are handed to us, since we are their
//! reaper, so that not even a process in a session of its own gets away.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

/// The processes that we started ourselves. It is locked while one starts, so that none is taken
/// for an orphan, and none inherits a program that another thread is about to run.
static STARTED: Mutex<BTreeSet<i32>> = Mutex::new(BTreeSet::new());

pub(crate) fn started() -> MutexGuard<'static, BTreeSet<i32>> {
    STARTED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(crate) struct Census {
    pub cpu: Duration,
    pub memory: u64,
    pub processes: usize,
    pub is_busy: bool,
}

impl Census {
    pub fn of(processes: &[Pid]) -> Census {
        let mut census = Census::default();
        for stat in processes.iter().flat_map(|pid| fs::read(format!("/proc/{pid}/stat"))) {
            // The fields are those of proc_pid_stat(5), after the name, which may hold anything.
            let stat = String::from_utf8_lossy(&stat);
            let fields: Vec<_> = stat.rsplit(") ").next().unwrap_or_default().split(' ').collect();
            let field = |number: usize| -> u64 {
                fields.get(number - 3).and_then(|field| field.parse().ok()).unwrap_or(0)
            };
            let ticks: u64 = (14..=17).map(field).sum();
            census.cpu +=
                Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
            census.memory += field(24) * rustix::param::page_size() as u64;
            census.processes += 1;
            census.is_busy |= matches!(fields[0], "R" | "D");
        }
        census
    }
}

fn listed(path: impl AsRef<std::path::Path>) -> Vec<Pid> {
    let list = fs::read_to_string(path).unwrap_or_default();
    list.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}

pub(crate) fn children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    threads.flat_map(|thread| listed(thread.path().join("children"))).collect()
}

/// These processes and all below them.
pub(crate) fn family(mut processes: Vec<Pid>) -> Vec<Pid> {
    let mut next = 0;
    while let Some(&parent) = processes.get(next) {
        processes.extend(children(parent));
        next += 1;
    }
    processes
}

/// The living orphans whose environment holds `mark`. Any dead ones are reaped on the way.
pub(crate) fn orphans(mark: &[u8]) -> Vec<Pid> {
    let mut adopted = listed(format!("/proc/self/task/{}/children", getpid()));
    let started = started();
    adopted.retain(|&pid| {
        !started.contains(&pid.as_raw_pid())
            && matches!(waitpid(Some(pid), WaitOptions::NOHANG), Ok(None))
            && fs::read(format!("/proc/{pid}/environ"))
                .is_ok_and(|environment| memchr::memmem::find(&environment, mark).is_some())
    });
    adopted
}

pub(crate) fn kill_family(processes: Vec<Pid>) {
    family(processes).into_iter().for_each(|pid| _ = kill_process(pid, Signal::KILL));
}

/// Kills and reaps what `find` finds, until it finds no more.
pub(crate) fn end_all(find: impl Fn() -> Vec<Pid>) {
    while let found @ [_, ..] = &find()[..] {
        kill_family(found.to_vec());
        found.iter().for_each(|&pid| _ = waitpid(Some(pid), WaitOptions::empty()));
    }
}

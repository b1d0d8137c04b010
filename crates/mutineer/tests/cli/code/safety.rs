//! Mutants can do anything, and none of it lasts.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use super::{ALONE, Project, fate, files};

/// A program whose one mutant runs `deed`.
fn misbehaving(deed: &str) -> Project {
    let headers = ["stdio", "stdlib", "string", "unistd"]
        .map(|name| format!("#include <{name}.h>\n"))
        .concat();
    let program = format!(
        "{headers}static void deed(void) {{ {deed} }} // mutineer: skip\n\
         int main(void) {{ int is_wild = 1; is_wild = 0; if (is_wild)\n\
         deed(); }} // mutineer: skip\n"
    );
    Project::new(&[("a.c", &program)])
}

/// Its fate in a fork server, and in a script.
fn fates(project: &Project) -> [String; 2] {
    ["./t", "./t; exit $?"].map(|test| {
        fate(
            &project.run(&format!("a.c --build 'cc -o t a.c' --test '{test}' --operators SDL")),
            "is_wild",
        )
    })
}

/// Processes that were started for the project.
fn processes(project: &Project) -> usize {
    let mark = format!("MUTINEER_SANDBOX={}", project.scratch().display());
    let environments = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|process| fs::read(process.path().join("environ")));
    environments.filter(|environment| String::from_utf8_lossy(environment).contains(&mark)).count()
}

const STOPPED: [&str; 2] = ["killed: a test runs into a limit"; 2];

#[test]
fn a_runaway_allocation_is_stopped() {
    assert_eq!(fates(&misbehaving("for (;;) memset(malloc(1 << 24), 1, 1 << 24);")), STOPPED);
}

#[test]
fn endless_output_that_is_not_utf8_is_stopped() {
    assert_eq!(fates(&misbehaving(r#"for (;;) fputs("\xff\xfe\x80 and more", stdout);"#)), STOPPED);
}

#[test]
fn a_failing_test_may_print_what_is_not_utf8() {
    let project = misbehaving("");
    project
        .ends(3, r#"run a.c --build 'cc -o t a.c' --test 'printf "caf\351 is shut"; false'"#)
        .complains("is shut");
}

#[test]
fn a_mutant_that_waits_for_ever_is_stopped() {
    let report = misbehaving("pause();").run(&format!("{ALONE} --operators SDL --patience 0.2"));
    assert_eq!(fate(&report, "is_wild"), STOPPED[0]);
}

#[test]
fn a_file_cannot_grow_without_end() {
    let project = misbehaving(
        r#"FILE *file = fopen("big", "w"); fseek(file, 1L << 34, SEEK_SET); fputc(1, file);"#,
    );
    assert_eq!(fate(&project.run(&format!("{ALONE} --operators SDL")), "is_wild"), STOPPED[0]);
}

#[test]
fn a_fork_does_not_outlive_its_parent_even_in_a_session_of_its_own() {
    for escape in ["", "setsid();"] {
        let project =
            misbehaving(&format!("if (!fork()) {{ {escape} sleep(600); }} usleep(30000);"));
        assert_eq!(fates(&project), ["survived"; 2]);
        assert_eq!(processes(&project), 0);
    }
}

#[test]
fn a_mutant_cannot_write_to_the_project() {
    let project = misbehaving("PLACE");
    let deed = format!(
        r#"if (remove("{0}/a.c") && !fopen("{0}/new", "w")) exit(1);"#,
        project.path().display()
    );
    project.folder.write("a.c", project.folder.read("a.c").replace("PLACE", &deed));
    if mutineer_sandbox::can_confine() {
        assert_eq!(fates(&project), ["killed"; 2]);
    } else {
        misbehaving("").ends(0, &format!("run {ALONE}")).complains("no Landlock");
    }
}

#[test]
fn what_one_mutant_writes_is_gone_before_the_next() {
    let program = r#"#include <stdio.h>
#include <stdlib.h>
int idle(int n) { return n + 1; }
int main(void) { // mutineer: off
    if (idle(1) == 77 || !fopen("data/needed", "r") || fopen("left", "r")) return 1;
    return system("rm -r data; touch left");
}
"#;
    let report =
        Project::new(&[("a.c", program), ("data/needed", "")]).run(&format!("{ALONE} --jobs 1"));
    assert_eq!(report["counts"]["killed"], 0);
}

#[test]
fn a_sanitiser_build_kills_what_it_sees() {
    let program = "#include <stdlib.h>\nvoid use(void) { char *room = malloc(4); room[3] = 0; free(room); }\n\
        int main(void) { use(); } // mutineer: skip\n";
    let report = Project::new(&[("a.c", program)])
        .run("a.c --build 'cc -fsanitize=address -o t a.c' --test ./t --operators CON");
    assert_eq!([fate(&report, "`room[4]`"), fate(&report, "`room[2]`")], ["killed", "survived"]);
    assert_eq!(report["judged_plainly"], 0);
}

#[test]
fn ctrl_c_leaves_no_process_no_scratch_folder_and_no_change() {
    assert_eq!(left_after_signal(2, 0), (0, 0));
}

#[test]
fn nor_does_being_killed_outright() {
    assert_eq!(left_after_signal(9, 3000), (0, 0));
}

/// The processes and scratch folders that are left, after at most this many pauses.
fn left_after_signal(signal: i32, pauses: usize) -> (usize, usize) {
    let project = misbehaving(r#"if (!fork()) setsid(); fclose(fopen("started", "w")); pause();"#);
    let before = files(project.path());
    let mut command = project.command(&format!("run {ALONE} --operators SDL --patience 100"));
    let mut run = command.stdout(Stdio::null()).spawn().unwrap();
    let has_started = || {
        walkdir::WalkDir::new(project.scratch())
            .into_iter()
            .flatten()
            .any(|file| file.file_name() == "started")
    };
    while !has_started() {
        assert!(run.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(20));
    }
    assert!(processes(&project) > 0);
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap();
    assert_eq!(run.wait().unwrap().signal(), Some(signal));
    assert!(files(project.path()) == before);
    let left = || (processes(&project), fs::read_dir(project.scratch()).unwrap().count());
    (0..pauses)
        .take_while(|_| left() != (0, 0))
        .for_each(|_| thread::sleep(Duration::from_millis(20)));
    left()
}

#[test]
fn a_file_in_a_folder_that_is_usually_linked_is_copied() {
    let program = "int main(void) { return 1 - 1; }\n";
    let project = Project::new(&[("node_modules/a.c", program)]);
    let report = project.run("node_modules/a.c --build 'cc -o t node_modules/a.c' --test ./t");
    assert_eq!(fate(&report, "`1 + 1`"), "killed");
}

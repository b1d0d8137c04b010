//! Python, in forks of pytest and through other test commands.

use super::{Project, fate};
use crate::{items, text};

const DOUBLE: &str = "def double(n):\n    return n + n\n";
const TEST: &str = "from maths import double\n\ndef test_double():\n    assert double(3) == 6\n";

#[test]
fn imports_caches_fixtures_and_other_processes_have_the_verdicts_of_plain_edits() {
    let report = Project::fixture("python_traps").agrees("src --operators SDL,CON");
    for words in [
        "`7 * 7`",
        "`register(\"book\")`",
        "`2 + 1`",
        "`self.__items = 1`",
        "`return 4`",
        "`n + 2`",
        "`yield",
    ] {
        assert_eq!(fate(&report, words), "killed", "{words}");
    }
    assert_eq!(fate(&report, "`MOST = 4`"), "survived");
    assert_eq!(report["judged_plainly"], 0);
}

#[test]
fn the_killers_do_not_depend_on_jobs_and_the_matrix_has_them_all() {
    let project = Project::of("examples/postage");
    assert_eq!(project.run("postage.py --jobs 1"), project.run("postage.py --jobs 3"));
    let report = project.ends(0, "run postage.py --operators RET --matrix m.csv --json").json();
    let kills =
        Vec::from_iter(items(&report["tests"]).iter().map(|test| test["kills"].as_u64().unwrap()));
    assert_eq!(kills, [1, 1, 1, 1, 1, 0, 0, 2]);
}

#[test]
fn an_editable_install_does_not_lead_back_to_the_users_files() {
    let project = Project::new(&[
        ("src/maths/__init__.py", DOUBLE),
        ("tests/test_maths.py", TEST),
        ("tests/conftest.py", "import maths\n"),
    ]);
    let install = "python3 -m venv --without-pip .venv && site=$(echo .venv/lib/*/site-packages) && echo $PWD/src >$site/maths.pth \
        && python3 -c 'import site; print(site.getsitepackages()[0])' >$site/tools.pth";
    assert!(project.shell(install).status.success());
    let report = project.run("src --test '.venv/bin/python -m pytest' --operators AOR");
    assert_eq!((&report["counts"]["killed"], &report["judged_plainly"]), (&5.into(), &0.into()));
}

#[test]
fn a_test_that_needs_an_earlier_one_neither_kills_by_itself_nor_is_left_out() {
    let tests = "from maths import double\nseen = []\n\ndef test_first():\n    seen.append(double(2))\n\n\
        def test_second():\n    double(1)\n    assert seen == [4]\n";
    let report = Project::new(&[("maths.py", DOUBLE), ("test_maths.py", tests)])
        .run("maths.py --operators AOR");
    assert_eq!([fate(&report, "`n * n`"), fate(&report, "`n - n`")], ["survived", "killed"]);
}

#[test]
fn a_skip_or_a_warning_counts_as_it_does_in_pytest() {
    let code = "import warnings\n\ndef level(n):\n    if n > 5:\n        warnings.warn('high')\n    return n\n";
    let tests = "import pytest\nfrom maths import level\n\ndef test_level():\n    if level(5) != 5:\n        pytest.skip()\n";
    let project = Project::new(&[
        ("maths.py", code),
        ("test_maths.py", tests),
        ("pytest.ini", "[pytest]\nfilterwarnings = error\n"),
    ]);
    let report = project.run("maths.py");
    assert_eq!([fate(&report, "`n >= 5`"), fate(&report, "`return None`")], ["killed", "survived"]);
}

#[test]
fn a_mutant_that_hangs_is_killed() {
    let code = "def double(n):\n    total = 0\n    while total < 2 * n:\n        total += 1\n    return total\n";
    let report = Project::new(&[("maths.py", code), ("test_maths.py", TEST)])
        .run("maths.py --operators SDL");
    assert_eq!(fate(&report, "`total += 1`"), "killed: a test runs into a limit");
}

#[test]
fn any_other_command_runs_whole() {
    let project = Project::new(&[
        ("maths.py", DOUBLE),
        ("check.py", "from maths import double\nassert double(2) == 4\n"),
    ]);
    let report = project.run("maths.py --test 'python3 check.py' --operators AOR");
    assert_eq!([fate(&report, "`n * n`"), fate(&report, "`n - n`")], ["survived", "killed"]);
    project.folder.write("test_other.py", "def test_nothing():\n    pass\n");
    project.ends(2, "run maths.py").complains("pass even when the code is made to fail");
}

#[test]
fn every_mutant_is_valid_python() {
    let code = r#""""A docstring."""
def f(a, b: int | None = 1, *c):
    count = 0
    def inner():
        nonlocal count
        count += 1
    if (not
            a) or a not in c: del b; return
    elif x := a: print(f"{a == b} {a + 1!r:>{b}} {a=}")
    match a:
        case -1 | 2 if b: raise ValueError(a,
            b)  # on two lines
    y = [n for n in c if n] if a else(1)if b else 0
    return(a
        + 2), 0 .real, 1_000, 0o17, 1e3, 2j
"#;
    let project = Project::new(&[("a.py", code)]);
    let listing = project.ends(0, "mutants a.py --out m --json").json();
    assert!(
        items(&listing["mutants"])
            .iter()
            .any(|mutant| text(&mutant["element"]).starts_with("f.inner: "))
    );
    let compiled = project.shell("python3 -m compileall -q m");
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stdout));
}

#[test]
fn code_that_runs_where_no_line_is_seen_is_still_judged() {
    let child =
        "subprocess.check_output([sys.executable, '-c', 'import maths; print(maths.double(3))']";
    let ways = [
        "def test_it():\n    with multiprocessing.get_context('spawn').Pool(1) as pool:\n        assert pool.map(maths.double, [3]) == [6]".to_string(),
        "def test_it():\n    names = {}\n    exec(open(maths.__file__).read(), names)\n    assert names['double'](3) == 6".to_string(),
        format!("SEEN = {child})\ndef test_it():\n    assert SEEN == b'6\\n'"),
        format!("def test_it():\n    assert {child}, cwd='/', env={{}}) == b'6\\n'"),
    ];
    for way in ways {
        let tests = format!("import multiprocessing, subprocess, sys, maths\n{way}\n");
        let report = Project::new(&[("maths.py", DOUBLE), ("test_maths.py", &tests)])
            .run("maths.py --operators RET");
        assert_eq!(report["counts"]["killed"], 1, "{way}");
    }
}

#[test]
fn a_hook_at_the_end_of_the_session_can_kill() {
    let hook = "from maths import double\n\ndef pytest_sessionfinish(session):\n    if double(3) != 6:\n        session.exitstatus = 1\n";
    let test = TEST.replace("double(3) == 6", "double(2) == 4");
    let report =
        Project::new(&[("maths.py", DOUBLE), ("test_maths.py", &test), ("conftest.py", hook)])
            .run("maths.py --operators AOR");
    assert_eq!(fate(&report, "`n * n`"), "killed");
}

#[test]
fn a_legacy_encoding_and_a_module_named_like_a_standard_one_change_nothing() {
    let test = "import calendar\nfrom app.calendar import sign\n\ndef test_sign():\n    assert sign(1) == '\\u0416' and calendar.MONDAY == 0\n";
    let project = Project::new(&[("test_sign.py", test)]);
    project.folder.write(
        "app/calendar.py",
        b"# coding: cp1251\ndef sign(n):\n    n = n + 1\n    return '\xC6'\n",
    );
    assert_eq!(fate(&project.run("app/calendar.py --operators AOR"), "`n - 1`"), "survived");
}

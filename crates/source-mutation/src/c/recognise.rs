//! CMake with CTest, and Makefiles that can run tests.

use std::fs;
use std::path::Path;

use regex::bytes::Regex;

use crate::Commands;

pub(super) fn commands(folder: &Path) -> Option<Commands> {
    let says = |name: &str, pattern: &str| {
        let text = fs::read(folder.join(name)).ok()?;
        Regex::new(pattern).expect("the pattern is valid").is_match(&text).then_some(())
    };
    let has_ctest = || {
        let lists = ["CMakeLists.txt", "test/CMakeLists.txt", "tests/CMakeLists.txt"];
        let testing = r"(?im-u)^[^#\n]*(enable_testing\s*\(|include\s*\(\s*CTest\b)";
        says(lists[0], r"(?im-u)^\s*project\s*\(")
            .and(lists.iter().find_map(|list| says(list, testing)))
    };
    if has_ctest().is_some() {
        return Some(Commands {
            build: Some("cmake -S . -B mutineer-build && cmake --build mutineer-build".into()),
            test: Some("cd mutineer-build && ctest".into()),
            recognised: Some("CMake with CTest"),
        });
    }
    let makefile = ["GNUmakefile", "makefile", "Makefile"]
        .into_iter()
        .find(|name| folder.join(name).exists())?;
    let has_rule = |target: &&str| {
        says(makefile, &format!(r"(?m-u)^([^\s:=#]+ +)*{target}( +[^\s:=#]+)* *::?([^=:]|$)"))
            .is_some()
    };
    let target = ["test", "check"].into_iter().find(has_rule)?;
    Some(Commands {
        build: None,
        test: Some(format!("make {target}")),
        recognised: Some("a Makefile"),
    })
}

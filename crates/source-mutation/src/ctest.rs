//! The tests that a `ctest` command would run, so that we can start each ourselves.

use std::io;

use mutineer_sandbox::{Command, Sandbox};
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::baseline::FIRST_RUN;
use crate::suite::{Expected, Test};

/// These say nothing of whether a test passes. Our own limits stand for its timeout.
const HARMLESS: [&str; 7] =
    ["COST", "LABELS", "PROCESSORS", "RESOURCE_LOCK", "RUN_SERIAL", "TIMEOUT", "MEASUREMENT"];

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Value,
}

/// `None` if the tests need more of CTest than we do, such as fixtures.
pub(crate) fn tests(ctest: &Command, sandbox: &Sandbox) -> io::Result<Option<Vec<Test>>> {
    let mut listing = ctest.clone();
    listing.words.push("--show-only=json-v1".into());
    sandbox.run(&listing, &FIRST_RUN)?;
    let output = sandbox.output()?;
    let json = &output[memchr::memchr(b'{', &output).unwrap_or(0)..];
    let Ok(Listing { mut tests }) = serde_json::from_slice(json) else { return Ok(None) };
    let is_disabled = |property: &Property| property.name == "DISABLED" && property.value == true;
    tests.retain(|test| !test.properties.iter().any(is_disabled));
    Ok(tests.into_iter().map(|listed| test(listed, ctest)).collect())
}

fn test(Listed { name, command: words, properties }: Listed, ctest: &Command) -> Option<Test> {
    let (mut command, mut expected) = (Command { words, ..ctest.clone() }, Expected::default());
    for Property { name, value } in properties {
        let texts = || value.as_array().into_iter().flatten().filter_map(Value::as_str);
        let pattern = || {
            let choices: Vec<_> = texts().map(|choice| format!("(?:{choice})")).collect();
            Regex::new(&format!("(?s-u){}", choices.join("|"))).ok()
        };
        match name.as_str() {
            "WORKING_DIRECTORY" => command.folder = value.as_str()?.into(),
            "ENVIRONMENT" => {
                let variables = texts().filter_map(|variable| variable.split_once('='));
                command
                    .environment
                    .extend(variables.map(|(name, text)| (name.into(), text.into())));
            }
            "WILL_FAIL" => expected.failure = value == true,
            "PASS_REGULAR_EXPRESSION" => expected.output = Some(pattern()?),
            "FAIL_REGULAR_EXPRESSION" => expected.forbidden_output = Some(pattern()?),
            // GoogleTest's discovery sets it for all. A skipped test there also exits with 0.
            "SKIP_REGULAR_EXPRESSION" if texts().all(|text| text.contains("SKIPPED")) => {}
            name if HARMLESS.contains(&name) => {}
            _ => return None,
        }
    }
    Some(Test { name, command, is_direct: true, expected })
}

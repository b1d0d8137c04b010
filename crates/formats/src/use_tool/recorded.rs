//! Holds a command's response against what USE printed for it: the `*` lines of an `.in` file.
//! Values are compared to the letter; of errors and checks, only the outcome is.

use std::collections::BTreeSet;

use mutineer_syntax::{Diagnostic, Snippet};

use super::script::Response;

/// `None` if nothing that can be compared is recorded, and else any difference.
pub(super) fn compare(
    command: Snippet,
    response: &Result<Response, Diagnostic>,
    has_warned: bool,
    recorded: &[Snippet],
) -> Option<Option<String>> {
    let lines = || recorded.iter().map(|line| line.after(1).text);
    let is_error = |line: &&str| {
        ["Error", "[Error]", "<input>:"].iter().any(|start| line.starts_with(start))
            && !line.contains("Warning")
    };
    let (answer, error) = match lines().find_map(|line| line.strip_prefix("->")).map(str::trim) {
        Some(excuse) if excuse.starts_with("Could not evaluate") => (None, Some(excuse)),
        answer => (answer, lines().find(is_error)),
    };
    let differs =
        |expected: &str, seen: &str| Some(format!("expected `{expected}`, but saw `{seen}`"));
    let is_refused = lines().any(|line| line.ends_with("is false"));
    if recorded.is_empty() {
        return None;
    }
    Some(match (response, answer, error) {
        (Ok(Response::Checked(findings)), ..) => {
            let failed = lines().filter(|line| line.ends_with("FAILED."));
            let failed: BTreeSet<_> =
                failed.filter_map(|line| line.split(['`', '\'']).nth(1)).collect();
            let violated = findings.invariants.iter().map(|violation| violation.name.as_str());
            let broken = lines().any(|line| {
                line.starts_with("Multiplicity")
                    || line.starts_with("Constraint")
                    || is_error(&line)
            });
            let agrees = failed == violated.collect() && broken != findings.structure.is_empty();
            differs(
                &format!(
                    "failed invariants {failed:?} and a{} structure",
                    if broken { " broken" } else { " sound" }
                ),
                &findings.verdict(),
            )
            .filter(|_| !agrees)
        }
        _ if !command.text.starts_with(['!', '?', ':']) => return None,
        (Ok(Response::Answer(seen)), Some(expected), _) => {
            differs(expected, seen).filter(|_| expected != seen)
        }
        (Ok(Response::Refused(_)) | Err(_), None, Some(_)) => None,
        // USE's own tests run with switches that turn its warnings about types into errors.
        (Ok(_), None, Some(_)) if has_warned => None,
        (Ok(Response::Answer(seen)), None, Some(expected)) => differs(expected, seen),
        (Ok(Response::Done), _, Some(expected)) => differs(expected, "success"),
        (Ok(Response::Done), None, None) if is_refused && !has_warned => {
            differs("a false condition", "success")
        }
        (Ok(Response::Refused(_)), None, None)
            if lines().any(|line| line.contains("only applicable")) =>
        {
            None
        }
        (Ok(Response::Refused(refusal)), None, None) if is_refused => unless_a_condition(refusal),
        (Ok(Response::Refused(problem)) | Err(problem), Some(expected), _) => {
            differs(expected, &problem.message)
        }
        _ => return None,
    })
}

/// USE printed that a pre- or postcondition is false, so that is what must have been refused.
fn unless_a_condition(refusal: &Diagnostic) -> Option<String> {
    (!refusal.message.contains("condition"))
        .then(|| format!("expected a condition to be false, but saw `{}`", refusal.message))
}

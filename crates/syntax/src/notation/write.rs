//! Lays out a test for a file that people will read.

const LINE_WIDTH: usize = 100;

/// Appends a test to `text`: on one line if it fits, and else under `name`, one step a line.
pub fn write_test(text: &mut String, name: &str, steps: &[String]) {
    if steps.iter().map(|step| step.len() + 2).sum::<usize>() <= LINE_WIDTH {
        *text += &steps.join(", ");
        text.push('\n');
        return;
    }
    if !text.is_empty() && !text.ends_with("\n\n") {
        text.push('\n');
    }
    *text += &format!("test \"{name}\"\n");
    text.extend(steps.iter().flat_map(|step| ["  ", step, "\n"]));
    text.push('\n');
}

//! Faults in the SOIL bodies of operations.

use mutineer_class_models::ocl::ast::StatementForm;

use super::constraints::{ARITHMETIC, RELATIONAL};
use super::expressions::brief;
use super::{Offers, Rule, Set, rule};

pub(super) const RULES: &[Rule] = &[
    rule!("drop-statement", Set::Further, "A statement is missing.", "Removes each statement that holds no other.", "Look at all that the operation changes.",
        "self.lent := false" => "", dropped),
    rule!("negate-branch", Set::Further, "A branch is taken in the wrong case.", "Negates the condition of each `if` and `while` statement.", "Take the branch, and look at what it changes.",
        "if n > 9 then" => "if not (n > 9) then", negated),
    rule!("swap-in-body", Set::Further, "An operator in a body is wrong.", "Swaps arithmetic, relational and logical operators in statements, as WCO4, WCO6 and WCO8 do in constraints.", "Call it with values on the border, and look at what it changes.",
        "self.pages := self.pages + n" => "self.pages := self.pages - n", |offers| [&ARITHMETIC[..], &RELATIONAL, &["and", "or"]].into_iter().for_each(|group| offers.swap(true, group))),
];

fn dropped(offers: &mut Offers) {
    for walked in offers.walked {
        for (statement, parent) in
            walked.statements.iter().filter(|(own, _)| own.parts().0.is_empty())
        {
            let text = walked.source.slice(statement.span);
            // A body of one statement has the span of the whole block.
            let (text, left) = match parent {
                None => (text.trim_start_matches("begin").trim_end_matches("end"), "begin end"),
                Some(_) => (text, ""),
            };
            if !matches!(statement.form, StatementForm::Block(..)) {
                offers.rewrite(
                    walked,
                    (
                        format!("`{}` is missing", brief(text)),
                        vec![walked.splice(statement.span, left)],
                    ),
                );
            }
        }
    }
}

fn negated(offers: &mut Offers) {
    for walked in offers.walked {
        for (statement, _) in &walked.statements {
            if let StatementForm::If(condition, ..) | StatementForm::While(condition, _) =
                &statement.form
            {
                let text = format!("not {}", walked.operand(condition, 9));
                offers.rewrite(
                    walked,
                    (
                        format!("`{}` becomes `{}`", brief(walked.text(condition)), brief(&text)),
                        vec![walked.splice(condition.span, &text)],
                    ),
                );
            }
        }
    }
}

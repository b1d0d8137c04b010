use mutineer_formats::use_tool::TestSuite;
use mutineer_syntax::{Diagnostics, Source};

use crate::{LIBRARY, model};

pub const SUITE: &str = "testsuite Lending for model library.use
setup
  !create ada : Member
  !create emma : Book
end
testcase variations
  beginVariation
    !ada.fines := 21
    assert invalid invs
    assert invalid invs Member
    assert valid invs Book
    assert invalid inv Member::barredForFines
  endVariation
  assert valid invs
  assert valid ada.fines = 0
end
testcase conditions
  assert valid pre ada borrow(emma, 1)
  !ada.standing := Standing::barred
  assert invalid pre ada borrow(emma, 1)
end
testcase wrong
  assert valid ada.fines = 1, 'no fines yet'
end";

#[test]
fn each_case_runs_after_the_setup_and_variations_are_taken_back() {
    let (suite, model) =
        (TestSuite::read(&Source::new("t.testsuite", SUITE)).unwrap(), model(LIBRARY));
    let outcomes: Vec<_> = suite
        .cases
        .iter()
        .map(|case| {
            suite
                .run(case, &model, Default::default(), &mut Diagnostics::default())
                .map_err(|failure| failure.into_diagnostic().render())
        })
        .collect();
    assert_eq!(outcomes[..2], [Ok(()), Ok(())]);
    assert!(outcomes[2].as_ref().unwrap_err().contains("no fines yet"));
}

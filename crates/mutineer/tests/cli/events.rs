use crate::Folder;

fn diagram(lines: &str) -> Folder {
    Folder::new().with("m.mmd", format!("classDiagram\n{lines}"))
}

#[test]
fn a_step_is_refused_whole_for_each_of_the_four_reasons() {
    let start = "crTuxedo(Red): t, crPerson('A, #1 (b'): p => success";
    let steps = [
        "crRental[t, q]: r => failure, crRental[t, p] => success",
        "crRental[t] => failure",
        "crRental[p, t], crRental[p, t] => failure",
        "crRental[p, t]: r, endPerson[p] => failure, endRental[r], endPerson[p] => p is ended",
        "crRental[p, t]: r, endRental[r] => success, endRental[r] => failure",
    ];
    let tests: String = steps.iter().map(|step| format!("{start}, {step}\n")).collect();
    Folder::new().tests(0, "tuxedo.mmd", &tests).prints("5 passed");
    Folder::new().tests(1, "tuxedo.mmd", "crRental").complains("its master `tuxedo` is missing");
}

#[test]
fn parameters_are_the_attributes_and_a_wrong_one_is_bad_input() {
    let folder = diagram(
        "class Size {\n<<enumeration>>\nS\nL\n}\nclass A {\nSize size\nfloat price\nDate due\nString note\n}",
    );
    folder.tests(0, "m.mmd", "test \"t\"\n crA(L, 2, 2027-01-02, New York): a\n ?a.size => Size::L\n ?a.price => 2.0\n ?a.note => 'New York'");
    folder.tests(2, "m.mmd", "crA(L, 2, x) => failure").complains("takes 4 parameters, and gets 3");
    folder
        .tests(2, "m.mmd", "crA(L, two, x, y) => failure")
        .complains("does not fit `price : Real`");
    folder.tests(2, "m.mmd", "crA(M, 2, x, y)").complains("`S` and `L`");
}

#[test]
fn a_role_settles_a_tie() {
    let folder =
        diagram("P \"1 buyer\" -- \"0..1 bought\" Sale\nP \"1 seller\" -- \"* sold\" Sale");
    folder
        .tests(2, "m.mmd", "crP: a, crP: b, crSale[a, b]")
        .complains("`buyer: a` and `seller: a`");
    folder.tests(
        0,
        "m.mmd",
        "crP: a, crP: b, crSale[a, seller: b] => success, crSale[buyer: a, b] => failure",
    );
}

#[test]
fn lower_bounds_count_at_the_last_outcome_only() {
    let folder = diagram("Order \"1\" -- \"1..2\" Line");
    folder.tests(0, "m.mmd", "crOrder: o => failure\ncrOrder: o => success, crLine[o] => success");
}

#[test]
fn marks_change_how_a_master_is_found_and_survive_each_format() {
    let folder = diagram("A \"1\" -- \"0..1\" B : {implicit}\nC \"1\" -- \"0..1\" B : {unchecked}");
    let tests = "crB => failure
crA: old, crA: new, crB => success, endA[new] => success, endA[old] => failure
crA, crB => success, crB => failure
crA, crA, crC: c, crB[c], crB[c], endC[c] => success";
    folder.tests(0, "m.mmd", tests);
    for name in ["n.mmd", "n.puml", "n.mxp", "n.ecore", "n.uml"] {
        folder.ends(0, &format!("convert m.mmd -o {name}"));
        folder.tests(0, name, tests).prints("4 passed");
    }
}

#[test]
fn an_association_class_depends_on_its_ends() {
    let tests = "crShelf(1): s, crBook[s](a, b, 1): b, crMember(m, good, 0): m, crLoan[m, b](7): l => success, endMember[m] => failure, endLoan[l], endMember[m] => success";
    Folder::new().tests(0, "library.use", tests);
}

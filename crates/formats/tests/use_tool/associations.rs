use crate::{LENDING, LIBRARY, built, model, plays, violated};

#[test]
fn link_objects_go_with_their_ends() {
    plays(
        LIBRARY,
        "!new Member('ada'); new Book('emma')
        !create l : Loan between (ada, emma)
        !insert (ada, emma) into Loan => refused: already a link
        ?l.borrowed => emma
        ?ada.booksOut => 1
        !destroy emma
        ?Loan.allInstances() => Set{}
        ?l => null",
    );
}

#[test]
fn a_multiplicity_is_named_by_its_association_and_role() {
    let mut session =
        built(&model(LIBRARY), &format!("{LENDING}!delete (fiction, emma) from Holds"));
    assert_eq!(violated(&mut session), ["Holds::shelf"]);
}

#[test]
fn a_single_role_with_two_links_is_not_taken_for_empty() {
    plays(
        LIBRARY,
        "!new Shelf('a'); new Shelf('b'); new Book('x')
        !insert (a, x) into Holds; insert (b, x) into Holds
        ?x.shelf.isUndefined() => refused: leads to 2",
    );
}

#[test]
fn ordered_qualified_ternary_and_derived_ends() {
    let text = "model M
        class A end  class B attributes n : Integer end  class C end
        association Queue between A [*] role queues  B [*] role queued ordered end
        association Keyed between A [*] role owners qualifier (key : String)  B [0..1] role item end
        association Three between A [*] role x  B [*] role y  C [*] role z end
        association Big between A [*] role fans  B [*] role big derived = self.queued->select(n > 1) end";
    plays(
        text,
        "!create a : A
        !create b1, b2 : B
        !create c : C
        !insert (a, b2) into Queue; insert (a, b1) into Queue
        ?a.queued => OrderedSet{b2,b1}
        !insert (a, {'k'}, b1) into Keyed
        ?a.item['k'] => b1
        ?a.item['other'] => null
        !insert (a, b1, c) into Three
        ?c.y->asSet() => Set{b1}
        !b2.n := 2
        ?a.big => Set{b2}
        ?b2.fans => Set{a}
        !b2.n := 0
        ?b2.fans => Set{}",
    );
}

#[test]
fn unions_gather_and_redefinitions_replace() {
    let text = "model M
        class Box end  class Item end  class Tool < Item end  class Saw < Tool end
        association All between Box [*] role anyBox union  Item [*] role all union end
        association Loose between Box [*] role looseIn subsets anyBox  Item [*] role loose subsets all end
        association Items between Box [0..1] role box  Item [*] role items end
        association Tools between Box [0..1] role toolBox redefines box  Tool [*] role tools end
        association Saws between Box [0..1] role sawBox redefines box  Saw [*] role saws end";
    plays(
        text,
        "!new Box('b'); new Item('i'); new Saw('s')
        !insert (b, i) into Loose
        ?b.all => Set{i}
        !insert (b, s) into Items => refused: redefined
        !insert (b, s) into Tools => refused: insert them into `Saws`
        !insert (b, s) into Saws
        ?s.box => b
        ?b.tools => Set{s}",
    );
}

#[test]
fn a_part_cannot_hold_its_whole() {
    let tree = "model M class N end composition Has between N [0..1] role up  N [*] role down end";
    plays(
        tree,
        "!create a, b : N
        !insert (a, b) into Has
        check => valid
        ?a.down->closure(down) => Set{b}
        !insert (b, a) into Has
        check => refused: and so of itself",
    );
}

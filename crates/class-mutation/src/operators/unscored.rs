//! The faults that no test is asked to find. They are listed at each element where they could stand.

use mutineer_class_models::Element;

use super::{Offers, Place, Rule, Set, rule};

const BY_CHECK: &str = "Not scored: `check` refuses such a model.";
const BY_COVERAGE: &str =
    "Not scored: the expected behaviour stays, so only structural coverage or a review shows it.";
const CHECK: Set = Set::Unscored("check");
const COVERAGE: Set = Set::Unscored("coverage");

pub(super) const RULES: &[Rule] = &[
    rule!("UCO1", CHECK, "A constraint is there twice.", "Each invariant and condition.", BY_CHECK, "inv small: pages < 100" => "inv small: pages < 100 inv small: pages < 100", constraints),
    rule!("UCO2", COVERAGE, "There is a constraint too many.", "Each class.", BY_COVERAGE, "inv small: pages < 100" => "inv small: pages < 100 inv extra: true", classes),
    rule!("UAS1", CHECK, "An association is there twice.", "Each association.", BY_CHECK, "association Lends" => "association Lends between Note [1] Print [1] end association Lends", associations),
    rule!("UAS2", COVERAGE, "A derived association repeats another.", "Each association.", BY_COVERAGE, "association Lends" => "association Again between Shelf [*] role on Book [*] role again derived = self.books end association Lends", associations),
    rule!("UAS3", COVERAGE, "There is an association too many.", "Each class.", BY_COVERAGE, "association Lends" => "association Extra between Note [*] Print [*] end association Lends", classes),
    rule!("UAS4", COVERAGE, "There is a derived association too many.", "Each class.", BY_COVERAGE, "association Lends" => "association Extra between Note [*] Print [*] derived = Set{} end association Lends", classes),
    rule!("UGE1", COVERAGE, "A generalisation follows from the others.", "Each class that has a parent.", BY_COVERAGE, "class Poster < Print" => "class Poster < Print, Print", |offers| classes_where(offers, |class| !class.parents.is_empty())),
    rule!("UGE2", COVERAGE, "There is a generalisation too many.", "Each class.", BY_COVERAGE, "class Note" => "class Note < Print", classes),
    rule!("UCL1", CHECK, "A class is there twice.", "Each class that is no association class.", BY_CHECK, "class Print end" => "class Print end class Print end", |offers| classes_where(offers, |class| class.association.is_none())),
    rule!("UCL2", CHECK, "An association class is there twice.", "Each association class.", BY_CHECK, "associationclass Review" => "associationclass Review between Note [*] Print [*] end associationclass Review", association_classes),
    rule!("UCL3", COVERAGE, "There is a class too many.", "Beside each class.", BY_COVERAGE, "class Print end" => "class Print end class Extra end", classes),
    rule!("UCL4", COVERAGE, "There is an association class too many.", "Each association that is no class.", BY_COVERAGE, "association Cites" => "associationclass Cites", |offers| associations_where(offers, |own| own.class.is_none())),
    rule!("WCL2", COVERAGE, "A class with two masters should be an association class.", "Each class that depends on two others.", BY_COVERAGE, "class Pass end" => "class Pass end associationclass Admits between Shelf [*] role site Note [*] role notice end", with_two_masters),
    rule!("WCL3", COVERAGE, "An association class should be a class with two associations.", "Each association class.", BY_COVERAGE, "associationclass Review between Shelf [*] role reviewer Poster [*] role reviewed end" => "class Review end association By between Shelf [1] Review [*] end association On between Poster [1] Review [*] end", association_classes),
    rule!("WCL4", COVERAGE, "A class is abstract by mistake, or the reverse.", "Each class.", BY_COVERAGE, "class Print end" => "abstract class Print end", classes),
    rule!("UAT1", CHECK, "An attribute is there twice.", "Each attribute.", BY_CHECK, "text : String" => "text : String text : String", attributes),
    rule!("UAT2", COVERAGE, "There is an attribute too many.", "Each class.", BY_COVERAGE, "text : String" => "text : String extra : Integer", classes),
    rule!("WAT4", COVERAGE, "An attribute has the wrong visibility.", "Each attribute.", BY_COVERAGE, "text : String" => "@Visibility(kind=\"private\") text : String", attributes),
    rule!("UOP1", CHECK, "An operation is there twice.", "Each operation.", BY_CHECK, "count() : Integer" => "count() : Integer count() : Integer", |offers| operations(offers, 0)),
    rule!("UOP2", COVERAGE, "There is an operation too many.", "Each class.", BY_COVERAGE, "count() : Integer" => "count() : Integer extra()", classes),
    rule!("WOP1", COVERAGE, "An operation's parameters are in the wrong order.", "Each operation with two or more.", BY_COVERAGE, "stamp(day : Integer, by : String)" => "stamp(by : String, day : Integer)", |offers| operations(offers, 2)),
    rule!("UPA1", CHECK, "A parameter is there twice.", "Each operation that has one.", BY_CHECK, "by : String)" => "by : String, by : String)", |offers| operations(offers, 1)),
];

fn list(offers: &mut Offers, elements: impl IntoIterator<Item = Element>) {
    elements.into_iter().for_each(|element| offers.first_of(Place::Element(element), Vec::new()));
}

fn constraints(offers: &mut Offers) {
    offers
        .walked
        .iter()
        .filter(|walked| walked.is_condition)
        .for_each(|walked| offers.first_of(Place::Body(walked.body), Vec::new()));
}

fn classes_where(offers: &mut Offers, test: fn(&mutineer_class_models::Class) -> bool) {
    let schema = offers.schema;
    list(offers, offers.classes().into_iter().filter(|&id| test(&schema[id])).map(Element::Class));
}

fn classes(offers: &mut Offers) {
    classes_where(offers, |class| class.shape.is_none());
}

fn association_classes(offers: &mut Offers) {
    classes_where(offers, |class| class.association.is_some());
}

fn with_two_masters(offers: &mut Offers) {
    let schema = offers.schema;
    list(
        offers,
        offers
            .classes()
            .into_iter()
            .filter(|&id| {
                schema.dependencies().filter(|(.., dependent)| *dependent == id).count() == 2
            })
            .map(Element::Class),
    );
}

fn associations_where(offers: &mut Offers, test: fn(&mutineer_class_models::Association) -> bool) {
    let schema = offers.schema;
    list(
        offers,
        offers.associations().into_iter().filter(|&id| test(&schema[id])).map(Element::Association),
    );
}

fn associations(offers: &mut Offers) {
    associations_where(offers, |_| true);
}

fn attributes(offers: &mut Offers) {
    list(offers, offers.attributes().into_iter().map(Element::Attribute));
}

fn operations(offers: &mut Offers, parameters: usize) {
    let schema = offers.schema;
    list(
        offers,
        offers
            .operations()
            .into_iter()
            .filter(|&id| schema[id].parameters.len() >= parameters)
            .map(Element::Operation),
    );
}

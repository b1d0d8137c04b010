use crate::Folder;

pub const SCHOOL: &str = r#"<uml:Model xmlns:uml="u" xmlns:xmi="x" name="school">
  <packagedElement xmi:type="uml:Class" xmi:id="c" name="Course">
    <ownedRule name="small"><specification xmi:type="uml:OpaqueExpression"><language>OCL</language><body>seats &lt; 30</body></specification></ownedRule>
    <ownedRule name="fun"><specification xmi:type="uml:OpaqueExpression"><language>English</language><body>It is fun.</body></specification></ownedRule>
    <ownedAttribute name="seats"><type href="pathmap://UML_LIBRARIES/UMLPrimitiveTypes.library.uml#Integer"/><defaultValue xmi:type="uml:LiteralInteger" value="20"/></ownedAttribute>
    <ownedAttribute xmi:id="e1" name="lessons" type="l" aggregation="composite"><lowerValue/><upperValue value="*"/></ownedAttribute>
    <ownedOperation xmi:id="o" name="close"/>
    <ownedBehavior xmi:type="uml:OpaqueBehavior" specification="o"><language>Alf</language><body>return;</body></ownedBehavior>
  </packagedElement>
  <packagedElement xmi:type="uml:Class" xmi:id="l" name="Lesson"/>
  <packagedElement xmi:type="uml:Association" name="Has" memberEnd="e1 e2"><ownedEnd xmi:id="e2" type="c"/></packagedElement>
</uml:Model>"#;

#[test]
fn rules_come_from_the_model_and_from_files_beside_it() {
    let rules = "import 'school.uml'\npackage school\ncontext Course\ndef: length : Integer = lessons->size()\ninv broken: length +\ninv short: length < 2\ncontext Lesson inv: self.Course = course\nendpackage";
    let folder = Folder::new()
        .with("school.uml", SCHOOL)
        .with("rules.ocl", rules)
        .with("other.ocl", "context Course inv: false");
    folder
        .ends(0, "check school.uml")
        .complains("`English` is not run: `Course::fun`")
        .complains("`Alf` is not run: `Course::close`")
        .complains("rules.ocl:6");
    let tests = "test \"t\"\n !new Course('d')\n ?d.seats => 20\n check => valid\n crLesson => failure\n crCourse(30): c, crLesson[c], crLesson[c]: l\n ?l.oclContainer() => c\n check => violates Course::small, Course::short";
    folder.tests(0, "school.uml", tests);
}

#[test]
fn a_dangling_type_is_an_error() {
    Folder::new()
        .with("school.uml", SCHOOL.replace("type=\"l\"", "type=\"gone\""))
        .ends(2, "check school.uml")
        .complains("`gone` refers to nothing")
        .complains("school.uml:6");
}

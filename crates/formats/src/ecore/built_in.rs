//! What a metamodel may use without declaring it: the types of Ecore itself and of XML Schema.

use mutineer_class_models::Type;
use mutineer_syntax::Source;

use crate::classes::primitive;
use crate::xml::Writer;

pub(crate) const ECORE: &str = "http://www.eclipse.org/emf/2002/Ecore";
const XML_TYPE: &str = "http://www.eclipse.org/emf/2003/XMLType";

/// The package that a reference means, by its URI or by the path of its file in Eclipse.
pub(super) fn library(uri: &str) -> Option<&'static str> {
    let is_file = |name: &str| uri.ends_with(&format!("org.eclipse.emf.ecore/model/{name}.ecore"));
    [(ECORE, "Ecore"), (XML_TYPE, "XMLType")]
        .into_iter()
        .find(|(own, name)| uri == *own || is_file(name))
        .map(|(own, _)| own)
}

const OPAQUE: &str = "EByteArray EChar ECharacterObject EDate EDiagnosticChain EEList EEnumerator EFeatureMap EFeatureMapEntry EInvocationTargetException EJavaClass EJavaObject EMap EResource EResourceSet ETreeIterator";

const XML_TEXTS: &str = "AnySimpleType Base64Binary Date DateTime Duration ENTITIES ENTITY GDay GMonth GMonthDay GYear GYearMonth HexBinary IDREFS NMTOKENS NOTATION QName Time UnsignedByteObject UnsignedIntObject UnsignedShortObject";

/// The Java class of a built-in data type; empty for one whose values stay text.
pub(crate) fn data_type(uri: &str, name: &str) -> Option<&'static str> {
    let short = if uri == ECORE { name.strip_prefix('E')? } else { name };
    Some(match short {
        "Boolean" => "boolean",
        "Byte" => "byte",
        "Short" => "short",
        "Int" => "int",
        "Long" => "long",
        "Float" => "float",
        "Double" => "double",
        "BooleanObject" => "java.lang.Boolean",
        "ByteObject" => "java.lang.Byte",
        "ShortObject" => "java.lang.Short",
        "IntegerObject" | "IntObject" => "java.lang.Integer",
        "LongObject" => "java.lang.Long",
        "FloatObject" => "java.lang.Float",
        "DoubleObject" => "java.lang.Double",
        "BigInteger" => "java.math.BigInteger",
        "BigDecimal" => "java.math.BigDecimal",
        "String" => "java.lang.String",
        _ if uri == ECORE => OPAQUE.split(' ').any(|own| own == name).then_some("")?,
        "Decimal" => "java.math.BigDecimal",
        "UnsignedByte" | "UnsignedShort" | "UnsignedInt" => "long",
        "AnyURI" | "ID" | "IDREF" | "Language" | "Name" | "NCName" | "NMTOKEN"
        | "NormalizedString" | "Token" => "java.lang.String",
        _ if short.ends_with("Integer") || short == "UnsignedLong" => "java.math.BigInteger",
        _ => XML_TEXTS.split(' ').any(|own| own == name).then_some("")?,
    })
}

/// A data type is told by its Java class or, without one, by its name.
pub(super) fn basic_type(name: &str, java: &str) -> Type {
    let is_java = java.starts_with("java.") || !java.contains('.');
    primitive(if java.is_empty() { name } else { java })
        .filter(|_| is_java)
        .unwrap_or(Type::Opaque(name.into()))
}

/// Ecore's classes as far as other metamodels build on them: name, parent, and features, where `*`
/// marks one that contains many.
const CLASSES: [(&str, &str, &str); 20] = [
    ("EObject", "", ""),
    ("EStringToStringMapEntry", "", "key:EString value:EString"),
    ("EModelElement", "", "eAnnotations*EAnnotation"),
    ("EAnnotation", "EModelElement", "source:EString details*EStringToStringMapEntry"),
    ("ENamedElement", "EModelElement", "name:EString"),
    ("EFactory", "EModelElement", ""),
    ("EPackage", "ENamedElement", ""),
    ("EClassifier", "ENamedElement", ""),
    ("EClass", "EClassifier", ""),
    ("EDataType", "EClassifier", ""),
    ("EEnum", "EDataType", ""),
    ("EEnumLiteral", "ENamedElement", ""),
    ("ETypeParameter", "ENamedElement", ""),
    ("EGenericType", "", ""),
    ("ETypedElement", "ENamedElement", ""),
    ("EOperation", "ETypedElement", ""),
    ("EParameter", "ETypedElement", ""),
    ("EStructuralFeature", "ETypedElement", ""),
    ("EAttribute", "EStructuralFeature", ""),
    ("EReference", "EStructuralFeature", ""),
];

/// The library's classes, as a file.
pub(super) fn classes(uri: &'static str) -> Source {
    let mut out = Writer::new();
    out.open("EPackage").set("name", if uri == ECORE { "ecore" } else { "type" }).set("nsURI", uri);
    for (name, parent, features) in if uri == ECORE { &CLASSES[..] } else { &[("AnyType", "", "")] }
    {
        out.open("eClassifiers").set("xsi:type", "EClass").set("name", name).set_if(
            !parent.is_empty(),
            "eSuperTypes",
            format!("#//{parent}"),
        );
        for (feature, (name, ty)) in features
            .split(' ')
            .filter_map(|feature| Some((feature, feature.split_once([':', '*'])?)))
        {
            out.open("eStructuralFeatures").set("name", name);
            match feature.contains('*') {
                true => out
                    .set("xsi:type", "EReference")
                    .set("eType", format!("#//{ty}"))
                    .set("upperBound", -1)
                    .set("containment", true),
                false => out.set("xsi:type", "EAttribute").set("eType", format!("{ECORE}#//{ty}")),
            }
            .close();
        }
        out.close();
    }
    Source::new(uri, out.finish())
}

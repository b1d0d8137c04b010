//! What a file says of an element beyond its meaning: enough to draw it, to read its objects, and
//! to write both back.

use std::sync::{Arc, LazyLock};

use smol_str::SmolStr;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Its name in the file, where that was taken or is no name in OCL.
    pub name: Option<SmolStr>,
    pub package: Option<Arc<Package>>,
    /// Whether another file declares it.
    pub is_imported: bool,
    /// The file's own word for a feature's type, such as `EInt`.
    pub type_name: Option<SmolStr>,
    /// In EMF, that type's Java class and, if it is built in, its package's URI.
    pub type_class: SmolStr,
    pub type_uri: Option<&'static str>,
    /// The classes that a class only uses, each with a label.
    pub uses: Vec<(crate::ClassId, SmolStr)>,
    /// Its centre in the file's stored layout.
    pub place: Option<[f64; 2]>,
    /// Whether other objects refer to its object by this attribute's value.
    pub is_id: bool,
    /// Whether files of objects leave it out.
    pub is_transient: bool,
    /// Whether being set to its default differs from not being set.
    pub is_unsettable: bool,
    /// For an enumeration, how files of objects spell each literal, and its number.
    pub literals: Vec<(SmolStr, i64)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Package {
    pub name: SmolStr,
    pub uri: SmolStr,
    pub prefix: SmolStr,
    pub parent: Option<Arc<Package>>,
    /// Its file, and its path there.
    pub file: SmolStr,
    pub fragment: SmolStr,
}

/// Shared, since every variant of a model has the same.
#[derive(Clone, Debug, Default)]
pub struct Origin(Option<Arc<Facts>>);

impl std::ops::Deref for Origin {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        static NONE: LazyLock<Facts> = LazyLock::new(Facts::default);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl std::ops::DerefMut for Origin {
    fn deref_mut(&mut self) -> &mut Facts {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl From<Facts> for Origin {
    fn from(facts: Facts) -> Origin {
        Origin(Some(Arc::new(facts)))
    }
}

//! The browser app's types are made from the stored description, so it must be today's.

/// Run with `UPDATE_DOCS=1` to write it anew.
#[test]
fn the_stored_description_is_the_servers() {
    let (path, description) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json"), mutineer_server::openapi());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &description).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == description, "openapi.json is out of date");
}

use serde_json::{Value, json};

use crate::{Class, Server, accepts, test, upload};

#[test]
fn everyone_is_seated_and_swaps_roles_the_next_time() {
    let server = Server::new();
    let class = Class::of(server.teacher(), &["A", "B", "C", "D", "E", "F", "G", "H", "I"]);
    let roles = |games: Vec<String>| {
        assert_eq!(games.len(), 2);
        Vec::from_iter(
            class.teacher.get(&class.path)["students"]
                .as_array()
                .unwrap()
                .iter()
                .map(|own| own["last_role"] == "attacker"),
        )
    };
    let first = roles(class.lesson(json!({ "size": 2 })));
    let never_started = json!({ "model": 1, "mode": "teams", "size": 2, "level": "easy", "pace": { "kind": "rounds" } });
    class.teacher.post("/classes/1/lessons", never_started);
    assert_eq!(first.iter().filter(|attacks| **attacks).count(), 5);
    assert_eq!(
        roles(class.lesson(json!({ "size": 2 }))),
        Vec::from_iter(first.iter().map(|attacks| !attacks))
    );
}

#[test]
fn a_removed_student_loses_the_game_and_its_stream_and_is_not_waited_for() {
    let server = Server::new();
    let class = Class::of(server.teacher(), &["A", "B"]);
    let game = &class.lesson(json!({ "pace": { "kind": "rounds" } }))[0];
    let [attacker, defender] = class.sides(game);
    let stream = attacker.events(&format!("{game}/events"), &[]);
    class.teacher.text(
        "DELETE",
        &format!("/classes/1/students/{}", attacker.get("/session")["user"]["id"]),
        Value::Null,
        200,
    );
    stream.for_each(drop);
    assert_eq!(attacker.status("GET", game, Value::Null), 404);
    assert_eq!(defender.get(&format!("{game}/view"))["status"]["phase"], "defence");
    attacker.post("/memberships", json!({ "code": class.teacher.get(&class.path)["code"] }));
    defender.plays(game, "1", json!({ "kind": "pass" }));
    attacker.plays(game, "1", accepts("initial", "operate"));
}

#[test]
fn usefulness_is_judged_across_the_games_on_a_model() {
    let server = Server::new();
    let class = Class::of(server.teacher(), &["A", "B", "C", "D"]);
    let games = class.lesson(json!({}));
    let [[attacker, defender], [_, elsewhere]] = [0, 1].map(|game| class.sides(&games[game]));
    attacker.plays(&games[0], "1", accepts("initial", "operate"));
    defender.plays(&games[0], "1", test("register"));
    elsewhere.plays(&games[1], "1", test("operate => error"));
    elsewhere.plays(&games[1], "2", test("operate => error, operate => error"));
    let csv = class.teacher.text("GET", "/classes/1/export.csv", Value::Null, 200);
    let row = |user: &crate::User| {
        csv.lines()
            .find_map(|line| {
                line.strip_prefix(user.get("/session")["user"]["name"].as_str().unwrap())
            })
            .unwrap()
    };
    assert_eq!(
        [attacker, defender, elsewhere].map(row),
        [",1,1,0,0,0,1,1", ",1,1,0,1,0,0,0", ",1,2,0,2,1,0,0"]
    );
}

#[test]
fn a_bad_upload_is_refused_with_its_place_and_a_bomb_quickly() {
    let server = Server::new();
    let class = Class::of(server.teacher(), &[]);
    let refusal = |body, status| class.teacher.text("POST", "/classes/1/models", body, status);
    assert!(
        refusal(upload("m.use", "model M\nclass A\nattributes\n  n : Integr\nend"), 422)
            .contains(r#""line":4,"parts":["  n : ","Integr",""]"#)
    );
    assert!(
        refusal(upload("m.use", "import * from \"other.use\"\nmodel M"), 422)
            .contains("no further file")
    );
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("model.mxp", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, &vec![b' '; 20 << 20]).unwrap();
    assert!(
        refusal(upload("m.mxp", archive.finish().unwrap().into_inner()), 422)
            .contains("too large when it is unzipped")
    );
}

#[test]
fn a_merode_model_is_played_on_its_life_cycles() {
    let server = Server::new();
    let class = Class::of(server.teacher(), &["A", "B"]);
    let file = server.data.path().join("tuxedo.mxp");
    let mut convert = std::process::Command::new(env!("CARGO_BIN_EXE_mutineer"));
    convert
        .args([
            "convert",
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/tuxedo/tuxedo.mmd"),
            "-o",
        ])
        .arg(&file)
        .output()
        .unwrap();
    let model =
        class.teacher.post("/classes/1/models", upload("tuxedo.mxp", std::fs::read(file).unwrap()));
    let game = &class.lesson(json!({ "model": model["id"] }))[0];
    let [attacker, defender] = class.sides(game);
    let removal = json!({ "kind": "remove-transition", "owner": "Person", "state": "exists", "event": "EVendPerson" });
    attacker.plays(game, "1", json!({ "kind": "attack", "edits": [removal] }));
    assert_eq!(
        defender.plays(game, "1", test("EVcrPerson[]('a'): p, EVendPerson[p] => p is ended"))["message"],
        "Test 1 killed 1 mutant!"
    );
}

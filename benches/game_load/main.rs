//! A thousand connected players in free play, in 100 games and then in one: first timed, and then
//! with the server killed again and again.
//!
//! `cargo build --release && cargo bench --bench game_load [-- SECONDS]`. It needs Linux.

mod client;
mod machine;

use std::collections::HashMap;
use std::io::BufRead;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::io::AsyncBufReadExt;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use self::client::Client;
use self::machine::Machine;

const PLAYERS: usize = 1_000;
const PAUSE: Duration = Duration::from_secs(5);
const KILLS: u32 = 20;
const RETRY: Duration = Duration::from_secs(1);

struct Server(Child, Value);

impl Server {
    fn start(data: &Path, port: u16) -> Server {
        let mut command =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../target/release/mutineer"));
        command
            .args(["serve", "--json", "--port", &port.to_string(), "--data"])
            .arg(data)
            .stdout(Stdio::piped());
        let mut process = command.spawn().expect("the release binary is built");
        let line = std::io::BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Server(process, serde_json::from_str(&line).unwrap())
    }

    fn last_part(&self, field: &str, separator: char) -> &str {
        self.1[field].as_str().unwrap().rsplit(separator).next().unwrap()
    }

    fn kill(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }

    fn peak_megabytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
            })
            .unwrap()
            / 1000
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

struct Sent {
    id: usize,
    at: Instant,
    took: Duration,
    /// `None` if it was refused, as a repeat is.
    seq: Option<u64>,
}

/// When each event had arrived whole, with the length of the log that it tells of.
async fn listen(mut client: Client, game: i64, until: Instant) -> Vec<(u64, Instant)> {
    let (mut heard, mut line, mut id) = (Vec::<(u64, Instant)>::new(), Vec::new(), 0);
    let follow = async {
        loop {
            let header = format!("last-event-id: {}\r\n", heard.last().map_or(0, |last| last.0));
            if let Ok(mut stream) =
                client.open("GET", &format!("/games/{game}/events"), &header, "").await
            {
                while let Ok(1..) = stream.read_until(b'\n', &mut line).await {
                    match line.strip_prefix(b"id: ") {
                        Some(number) => {
                            id = String::from_utf8_lossy(number).trim().parse().unwrap_or(0)
                        }
                        None => heard.extend(
                            (line.starts_with(b"data: ") && line.ends_with(b"\n"))
                                .then(|| (id, Instant::now())),
                        ),
                    }
                    line.clear();
                }
            }
            sleep(RETRY).await;
        }
    };
    _ = timeout_at(until, follow).await;
    heard
}

async fn play(
    mut client: Client,
    game: i64,
    attacks: bool,
    machine: Arc<Machine>,
    [from, until]: [Instant; 2],
) -> Vec<Sent> {
    let (mut random, mut sent, path) =
        (fastrand::Rng::new(), Vec::new(), format!("/games/{game}/moves"));
    let mut due = from + PAUSE.mul_f64(random.f64());
    while due < until {
        sleep_until(due).await;
        let body = json!({ "id": sent.len().to_string(), "move": if attacks { machine.attack(&mut random) } else { machine.test(&mut random) } });
        let (status, answer) = loop {
            match client.call("POST", &path, &body).await {
                Ok(answer) => break answer,
                Err(_) => sleep(RETRY / 2).await,
            }
        };
        assert!([200, 422].contains(&status), "{answer}");
        // From when it was due, so that a stalled client hides no delay.
        sent.push(Sent {
            id: sent.len(),
            at: due,
            took: due.elapsed(),
            seq: answer["seq"].as_u64(),
        });
        due += PAUSE;
    }
    sent
}

fn percentiles(mut times: Vec<u32>) -> String {
    times.sort_unstable();
    let at = |percent: usize| f64::from(times[(times.len() - 1) * percent / 100]) / 1000.0;
    format!("median {:.1} ms, p99 {:.1} ms, most {:.0} ms", at(50), at(99), at(100))
}

struct Class {
    teacher: Client,
    students: Vec<Client>,
    model: Value,
    machine: Arc<Machine>,
}

impl Class {
    async fn enrol(server: &Server, port: u16) -> Class {
        let account = |code: &str, name: String| json!({ "code": code, "name": name, "password": "correct horse" });
        let (mut teacher, mut students, machine) =
            (Client::new(port), Vec::new(), Machine::random());
        teacher
            .expect(
                "POST",
                "/teachers",
                account(server.last_part("invitation", '/'), "Teacher".into()),
            )
            .await;
        teacher.expect("POST", "/classes", json!({ "name": "Load" })).await;
        let file = json!({ "files": [{ "name": "random.mmd", "base64": BASE64_STANDARD.encode(machine.text()) }] });
        let model = teacher.expect("POST", "/classes/1/models", file).await["id"].take();
        let code = teacher.expect("GET", "/classes/1", Value::Null).await["code"].take();
        for number in 0..PLAYERS {
            let mut student = Client::new(port);
            student
                .expect(
                    "POST",
                    "/students",
                    account(code.as_str().unwrap(), format!("Student {number}")),
                )
                .await;
            students.push(student.again());
        }
        Class { teacher: teacher.again(), students, model, machine: Arc::new(machine) }
    }

    /// Plays while `meanwhile` runs. For each student: the game, the moves and the events.
    async fn lesson(
        &self,
        games: usize,
        length: Duration,
        meanwhile: impl Future<Output = ()>,
    ) -> Vec<(i64, Vec<Sent>, Vec<(u64, Instant)>)> {
        let settings = json!({ "model": self.model, "mode": "teams", "size": PLAYERS / games / 2, "level": "easy", "pace": { "kind": "free", "grace_seconds": 0 } });
        let (mut teacher, mut seats) = (self.teacher.again(), Vec::new());
        let control = format!(
            "/classes/1/lessons/{}/control",
            teacher.expect("POST", "/classes/1/lessons", settings).await["id"]
        );
        teacher.expect("POST", &control, json!({ "action": "start" })).await;
        for student in &self.students {
            let game = student.again().expect("GET", "/home", Value::Null).await["games"][0].take();
            seats.push((game["id"].as_i64().unwrap(), game["role"] == "attacker"));
        }
        let from = Instant::now() + Duration::from_secs(3);
        let tasks = self.students.iter().zip(seats).map(|(student, (game, attacks))| {
            let playing = tokio::spawn(play(
                student.again(),
                game,
                attacks,
                self.machine.clone(),
                [from, from + length],
            ));
            (game, playing, tokio::spawn(listen(student.again(), game, from + length + PAUSE)))
        });
        let (tasks, mut all) = (Vec::from_iter(tasks), Vec::new());
        sleep_until(from).await;
        meanwhile.await;
        for (game, playing, listening) in tasks {
            all.push((game, playing.await.unwrap(), listening.await.unwrap()));
        }
        self.teacher.again().expect("POST", &control, json!({ "action": "end" })).await;
        all
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    rlimit::increase_nofile_limit(65_536).unwrap();
    let length = Duration::from_secs(
        std::env::args().nth(1).and_then(|word| word.parse().ok()).unwrap_or(60),
    );
    let data = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut server = Server::start(data.path(), 0);
    let port = server.last_part("url", ':').parse().unwrap();
    let class = Class::enrol(&server, port).await;
    for games in [100, 1] {
        let all = class.lesson(games, length, async {}).await;
        let (mut by_game, moves) =
            (HashMap::<_, Vec<_>>::new(), || all.iter().flat_map(|(_, sent, _)| sent));
        all.iter().for_each(|(game, sent, _)| {
            by_game
                .entry(game)
                .or_default()
                .extend(sent.iter().filter_map(|own| Some((own.seq?, own.at))))
        });
        let delays = all.iter().flat_map(|(game, _, heard)| {
            by_game[game].iter().map(|(seq, at)| {
                (heard[heard.partition_point(|own| own.0 < *seq)].1 - *at).as_micros() as u32
            })
        });
        println!(
            "{games} games, {} moves, {} refused; {} MB at most",
            moves().count(),
            moves().filter(|own| own.seq.is_none()).count(),
            server.peak_megabytes()
        );
        println!(
            "  to the verdict: {}",
            percentiles(moves().map(|own| own.took.as_micros() as u32).collect())
        );
        println!("  to each player: {}", percentiles(delays.collect()));
    }
    for games in [100, 1] {
        let kills = async {
            for _ in 0..KILLS {
                sleep(Duration::from_millis(fastrand::u64(1_500..2_500))).await;
                server.kill();
                server = Server::start(data.path(), port);
            }
        };
        let (all, mut acknowledged, mut lost) =
            (class.lesson(games, Duration::from_millis(2_200) * KILLS, kills).await, 0, 0);
        for (student, (game, sent, _)) in class.students.iter().zip(all) {
            let mut client = student.again();
            // The game is over, so only a move that is in its log gets a receipt.
            for own in sent.iter().filter(|own| own.seq.is_some()) {
                let again = json!({ "id": own.id.to_string(), "move": { "kind": "pass" } });
                let (_, answer) =
                    client.call("POST", &format!("/games/{game}/moves"), &again).await.unwrap();
                (acknowledged, lost) =
                    (acknowledged + 1, lost + usize::from(answer["seq"].as_u64() != own.seq));
            }
        }
        println!(
            "{games} games, killed {KILLS} times: {acknowledged} moves acknowledged, {lost} lost"
        );
    }
}

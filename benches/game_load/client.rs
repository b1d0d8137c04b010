//! Just enough HTTP to load the server while taking little of its two cores.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub struct Client {
    port: u16,
    cookie: String,
    connection: Option<BufReader<TcpStream>>,
}

impl Client {
    pub fn new(port: u16) -> Client {
        Client { port, cookie: String::new(), connection: None }
    }

    /// The same user, on another connection.
    pub fn again(&self) -> Client {
        Client { cookie: self.cookie.clone(), ..Client::new(self.port) }
    }

    /// Sends a request, and gives the connection with the answer still to be read.
    pub async fn open(
        &mut self,
        method: &str,
        path: &str,
        header: &str,
        body: &str,
    ) -> io::Result<BufReader<TcpStream>> {
        let mut connection = match self.connection.take() {
            Some(open) => open,
            None => BufReader::with_capacity(
                32 << 10,
                TcpStream::connect(("127.0.0.1", self.port)).await?,
            ),
        };
        let request = format!(
            "{method} /api{path} HTTP/1.1\r\nhost: localhost\r\ncookie: {}\r\n{header}content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            self.cookie,
            body.len()
        );
        connection.write_all(request.as_bytes()).await?;
        Ok(connection)
    }

    pub async fn call(
        &mut self,
        method: &str,
        path: &str,
        body: &Value,
    ) -> io::Result<(u16, Value)> {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let (mut connection, mut head) = (self.open(method, path, "", &body).await?, String::new());
        while !head.ends_with("\r\n\r\n") {
            if connection.read_line(&mut head).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let field =
            |name: &str| head.lines().find_map(|line| line.strip_prefix(name)?.split(';').next());
        if let Some(cookie) = field("set-cookie: ") {
            self.cookie = cookie.into();
        }
        let mut answer =
            vec![0; field("content-length: ").and_then(|length| length.parse().ok()).unwrap_or(0)];
        connection.read_exact(&mut answer).await?;
        self.connection = Some(connection);
        Ok((head[9..12].parse().map_err(io::Error::other)?, serde_json::from_slice(&answer)?))
    }

    pub async fn expect(&mut self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.call(method, path, &body).await.expect("the server answers");
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }
}

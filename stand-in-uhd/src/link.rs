//! The line to the test that plays the radio: a Unix socket, whose path is in `STAND_IN_UHD`.
//!
//! Each call is one line, `VERB VALUE`. Its answer is one line too, which begins with `!` if the call fails.

use std::{
    cell::RefCell,
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
    str::FromStr,
};

const IO_ERROR: i32 = 30;

thread_local! {
    pub static LAST_ERROR: RefCell<String> = RefCell::default();
}

pub struct Link(BufReader<UnixStream>);

impl Link {
    pub fn connect() -> io::Result<Self> {
        let path = std::env::var_os("STAND_IN_UHD").ok_or_else(|| io::Error::other("STAND_IN_UHD is not set"))?;
        Ok(Self(BufReader::new(UnixStream::connect(path)?)))
    }

    pub fn ask<T: FromStr>(&mut self, call: &str) -> io::Result<T> {
        self.0.get_mut().write_all(format!("{call}\n").as_bytes())?;
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        let answer = line.strip_suffix('\n').ok_or(io::ErrorKind::UnexpectedEof)?;
        match answer.strip_prefix('!') {
            Some(message) => Err(io::Error::other(message)),
            None => answer.parse().map_err(|_| io::ErrorKind::InvalidData.into()),
        }
    }

    /// An answer's parts, which semicolons separate.
    pub fn ask_list<T: FromStr>(&mut self, call: &str) -> io::Result<Vec<T>> {
        let answer: String = self.ask(call)?;
        answer.split_terminator(';').map(|part| part.parse().map_err(|_| io::ErrorKind::InvalidData.into())).collect()
    }

    pub fn tell(&mut self, call: &str) -> io::Result<()> {
        self.ask::<String>(call).map(drop)
    }

    /// The bytes that follow an answer.
    pub fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.0.read_exact(bytes)
    }
}

/// As libuhd reports: a code, and a message that is kept until it is asked for.
pub fn status(call: impl FnOnce() -> io::Result<()>) -> i32 {
    call().map_or_else(
        |error| {
            LAST_ERROR.set(error.to_string());
            IO_ERROR
        },
        |()| 0,
    )
}

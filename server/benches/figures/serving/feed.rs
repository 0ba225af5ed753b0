//! Plays samples into a server's pipe, over and over, at the pace of a radio.

use std::{
    io::Write,
    sync::mpsc::{Sender, TryRecvError, channel},
    thread,
    time::{Duration, Instant},
};

use crate::program::{Folder, Server};

pub const PIPE: &str = "--source - --rate 20e6 --datatype ci16_le";
const BYTES_IN_MS: usize = 80_000;

/// Two seconds of a TDD cell with 150 accesses a second, and whatever `more` asks for.
pub fn busy_cell(folder: &Folder, more: &str) -> Vec<u8> {
    folder.run(&format!("simulate --out busy --seconds 2 --load 150 --seed 82 {more}"));
    folder.read("busy.sigmf-data")
}

/// Samples that are sent to it take over at once. Dropping it ends the input.
pub fn play(server: &mut Server, mut samples: Vec<u8>) -> Sender<Vec<u8>> {
    let (mut pipe, (control, orders)) = (server.child.stdin.take().unwrap(), channel());
    thread::spawn(move || {
        let (started, mut place) = (Instant::now(), 0);
        for ms in 1.. {
            match orders.try_recv() {
                Ok(other) => (samples, place) = (other, 0),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => return,
            }
            thread::sleep((started + Duration::from_millis(ms)).saturating_duration_since(Instant::now()));
            if pipe.write_all(&samples[place..][..BYTES_IN_MS]).is_err() {
                return;
            }
            place = if place + 2 * BYTES_IN_MS > samples.len() { 0 } else { place + BYTES_IN_MS };
        }
    });
    control
}

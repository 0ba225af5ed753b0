//! Many viewers of a busy cell.

use std::{
    thread,
    time::{Duration, Instant},
};

use prachprint_shared::{stats::quantile, time, wire::Frame};

use super::{enrol, feed};
use crate::{client::next_frame, program::Folder};

const LASTS: Duration = Duration::from_secs(30);

pub fn run() {
    let folder = Folder::new();
    enrol(&folder);
    let samples = feed::busy_cell(&folder, "");
    for count in [1, 50] {
        let mut server = folder.serve(&format!("{} --model model", feed::PIPE));
        let sockets: Vec<_> = (0..count).map(|_| server.client().stream("")).collect();
        let (_playing, started) = (feed::play(&mut server, samples.clone()), Instant::now());
        let view = |mut socket| {
            let (mut lags_ms, mut last) = (Vec::new(), 0);
            while started.elapsed() < LASTS {
                if let Frame::Burst(burst) = next_frame(&mut socket) {
                    lags_ms.push(1e3 * (time::now_s() - burst.time_s));
                    last = burst.id as usize;
                }
            }
            (last - lags_ms.len(), lags_ms)
        };
        let (lost, lags_ms): (Vec<usize>, Vec<Vec<f64>>) = thread::scope(|scope| {
            let viewers: Vec<_> = sockets.into_iter().map(|socket| scope.spawn(move || view(socket))).collect();
            viewers.into_iter().map(|viewer| viewer.join().unwrap()).unzip()
        });
        println!(
            "{count} viewers at {:.0} bursts a second: {} lost; air to socket {:.0} ms at the 99th percentile",
            lags_ms[0].len() as f64 / LASTS.as_secs_f64(),
            lost.iter().sum::<usize>(),
            quantile(lags_ms.iter().flatten().map(|lag_ms| *lag_ms as f32), 0.99)
        );
    }
}

//! The receive loop. It waits for nothing but the radio: a block that the listener has no room for becomes a gap.

use std::{
    sync::mpsc::{SyncSender, TrySendError},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use prachprint_shared::{dsp::Sample, time};
use uhd::{ReceiveStreamer, StreamArgs, StreamCommand, StreamCommandType, StreamTime, TimeSpec, Usrp};

use super::Explained;
use crate::serve::source::listener::Block;

const BLOCK: usize = 16_000;
const TIMEOUT_S: f64 = 0.1;
/// After this long with no samples the stream is restarted, and after this many restarts the device is opened again.
const STALL: Duration = Duration::from_millis(500);
const MOST_RESTARTS: u32 = 3;

fn command(streamer: &mut ReceiveStreamer<Sample>, command_type: StreamCommandType) -> Result<()> {
    streamer.send_command(&StreamCommand { time: StreamTime::Now, command_type }).doing("start or stop the stream")
}

/// `follows_gap` says that the stream before this one broke off.
pub fn receive(
    usrp: &mut Usrp,
    rate_hz: f64,
    follows_gap: bool,
    blocks: SyncSender<Block>,
    is_wanted: impl Fn() -> bool,
) -> Result<()> {
    let arguments = StreamArgs::<Sample>::builder().wire_format("sc16".into()).channels(vec![0]).build();
    let mut streamer = usrp.get_rx_stream(&arguments).doing("open the stream")?;
    command(&mut streamer, StreamCommandType::StartContinuous)?;
    let mut gaps = Gaps { rate_hz, last: None, lost: follows_gap.then_some(0), is_suspect: false };
    let received = pass_on(&mut streamer, &mut gaps, &blocks, is_wanted);
    // Dropping a streamer does not stop the radio.
    received.and(command(&mut streamer, StreamCommandType::StopContinuous))
}

fn pass_on(
    streamer: &mut ReceiveStreamer<Sample>,
    gaps: &mut Gaps,
    blocks: &SyncSender<Block>,
    is_wanted: impl Fn() -> bool,
) -> Result<()> {
    let (mut last_heard, mut restarts) = (Instant::now(), 0);
    while is_wanted() {
        let mut samples = vec![Sample::ZERO; BLOCK];
        // Overflows and timeouts come back as successes.
        let metadata = streamer.receive(&mut [&mut samples], TIMEOUT_S, false).doing("receive")?;
        samples.truncate(metadata.samples());
        if !samples.is_empty() {
            (last_heard, restarts) = (Instant::now(), 0);
            let lost = gaps.before(metadata.time_spec(), samples.len());
            match blocks.try_send(Block { samples, lost, arrived_s: time::now_s() }) {
                Ok(()) => {}
                Err(TrySendError::Full(block)) => gaps.lost = Some(lost.unwrap_or(0) + block.samples.len() as u64),
                Err(TrySendError::Disconnected(_)) => break,
            }
        } else if last_heard.elapsed() > STALL {
            ensure!(restarts < MOST_RESTARTS, "the radio has stopped sending samples: check its cable and its power");
            (last_heard, restarts) = (Instant::now(), restarts + 1);
            command(streamer, StreamCommandType::StopContinuous)?;
            command(streamer, StreamCommandType::StartContinuous)?;
        }
        gaps.is_suspect |= metadata.last_error().is_some();
    }
    Ok(())
}

/// Measures gaps by the radio's own clock.
struct Gaps {
    rate_hz: f64,
    /// The time and length of the last block.
    last: Option<(TimeSpec, usize)>,
    /// Samples lost that the listener has not been told of.
    lost: Option<u64>,
    /// There has been an error since the last block, which is a gap unless the timestamps show otherwise.
    is_suspect: bool,
}

impl Gaps {
    /// The gap before a block, if there is one.
    fn before(&mut self, time: Option<TimeSpec>, len: usize) -> Option<u64> {
        let missing = self.last.zip(time).map(|((last, last_len), time)| {
            let apart_s = (time.seconds - last.seconds) as f64 + (time.fraction - last.fraction);
            (apart_s * self.rate_hz).round() - last_len as f64
        });
        let is_suspect = std::mem::take(&mut self.is_suspect) && time.is_none();
        let gap = missing.map_or(is_suspect.then_some(0), |missing| (missing != 0.0).then_some(missing as u64));
        self.last = time.map(|time| (time, len));
        self.lost.take().into_iter().chain(gap).reduce(u64::saturating_add)
    }
}

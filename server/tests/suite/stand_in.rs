//! Plays a USRP for the stand-in libuhd: its settings, a simulated cell's samples, and its faults.

use std::{
    collections::{HashMap, VecDeque},
    fs::OpenOptions,
    io::{BufRead, BufReader, Write},
    os::unix::net::{UnixListener, UnixStream},
    path::PathBuf,
    process::Command,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use prachprint_shared::{
    cell::Cell,
    dsp::Sample,
    receiver::Tuning,
    sim::{Air, DEMONSTRATION_FLEET, LiveCell, Sent, fleet},
};

use crate::program::{Folder, Server};

pub const DEVICE: &str = "type=b200,serial=STANDIN";
const TIMEOUT: u32 = 1;
const OVERFLOW: u32 = 8;
const LOST_SAMPLES: usize = 10_000;

/// What a test may change or look at.
pub struct Desk {
    /// Of the cell's handsets.
    pub accesses_per_s: [f64; 3],
    /// Every call but those for samples.
    pub calls: Vec<String>,
    /// The only rate that it has, if it cannot give any.
    pub only_rate_hz: Option<f64>,
    pub is_plugged_in: bool,
    pub dc: f32,
    /// Applied before the converter clips.
    pub amplification: f32,
    /// Loses samples from the middle of the next burst, and then stalls until the stream is started again.
    pub cut_next_burst: bool,
    /// Where that burst began, by the radio's clock.
    pub cut_sample: Option<f64>,
    /// Each burst, with the TC-RNTI that the gNB's log gave it.
    pub answered: Vec<(Sent, u16)>,
    cell: Cell,
    settings: HashMap<String, String>,
    gnb_log: PathBuf,
}

pub struct StandIn(Arc<Mutex<Desk>>);

impl StandIn {
    /// Its gNB writes to the folder's `gnb.log`.
    pub fn new(folder: &Folder, cell: Cell) -> Self {
        let settings = [
            ("master_clock", "32e6"),
            ("clock", "internal"),
            ("clocks", "internal;external"),
            ("antenna", "RX2"),
            ("antennas", "TX/RX;RX2"),
            ("gains", "0;76"),
            ("lo_locked", "true"),
            ("ref_locked", "false"),
        ];
        folder.write("gnb.log", "");
        let desk = Arc::new(Mutex::new(Desk {
            accesses_per_s: [0.0; 3],
            calls: Vec::new(),
            only_rate_hz: None,
            is_plugged_in: true,
            dc: 0.0,
            amplification: 1.0,
            cut_next_burst: false,
            cut_sample: None,
            answered: Vec::new(),
            cell,
            settings: settings.map(|(name, value)| (name.into(), value.into())).into(),
            gnb_log: folder.path("gnb.log"),
        }));
        let (listener, shared) = (UnixListener::bind(folder.path("radio")).unwrap(), desk.clone());
        thread::spawn(move || {
            for line in listener.incoming().map_while(Result::ok) {
                let desk = shared.clone();
                thread::spawn(move || answer(&desk, line));
            }
        });
        Self(desk)
    }

    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        self.0.lock()
    }

    /// The real library would broadcast, so the program is not started unless it cannot load that.
    pub fn serve(&self, folder: &Folder, arguments: &str) -> Server {
        let libraries = Command::new("ldd").arg(env!("CARGO_BIN_EXE_prachprint")).output().unwrap();
        let libraries = String::from_utf8(libraries.stdout).unwrap();
        assert!(libraries.contains("libc.") && !libraries.contains("libuhd"), "build as `make test` does: {libraries}");
        let mut command = folder.command(&format!("serve --listen 127.0.0.1:0 --source usrp {arguments}"));
        Server::start(command.env("STAND_IN_UHD", folder.path("radio")))
    }
}

fn answer(desk: &Mutex<Desk>, mut line: UnixStream) {
    let mut stream: Option<Stream> = None;
    for call in BufReader::new(line.try_clone().unwrap()).lines().map_while(Result::ok) {
        let (verb, value) = call.split_once(' ').unwrap_or((&call, ""));
        let is_plugged_in = desk.lock().is_plugged_in;
        let answer = match (verb, &mut stream) {
            _ if !is_plugged_in => b"!LookupError: KeyError: No devices found\n".to_vec(),
            ("receive", Some(stream)) => stream.give(desk, value.parse().unwrap()),
            _ => {
                let desk = &mut *desk.lock();
                if call == "streaming true" {
                    let tuning = Tuning { rate_hz: desk.number("rate"), centre_hz: Some(desk.number("frequency")) };
                    stream.take_if(|stream| stream.tuning != tuning);
                    stream.get_or_insert_with(|| Stream::new(&desk.cell, tuning)).is_stalled = false;
                }
                desk.calls.push(call.clone());
                format!("{}\n", desk.obey(verb, value)).into()
            }
        };
        if line.write_all(&answer).is_err() {
            return;
        }
    }
}

impl Desk {
    pub fn number(&self, name: &str) -> f64 {
        self.settings[name].parse().unwrap()
    }

    fn obey(&mut self, verb: &str, value: &str) -> String {
        let granted = match (verb, self.only_rate_hz) {
            ("find", _) => return DEVICE.into(),
            ("get", _) => return self.settings[value].clone(),
            ("rate", Some(only_hz)) => only_hz.to_string(),
            _ => value.into(),
        };
        if verb == "rate" {
            self.settings.insert("master_clock".into(), granted.clone());
        }
        self.settings.insert(verb.into(), granted);
        String::new()
    }
}

struct Stream {
    tuning: Tuning,
    /// None if the radio is tuned away from the cell.
    live: Option<LiveCell>,
    /// An error code, the first sample's number, and the samples.
    packets: VecDeque<(u32, u64, Vec<Sample>)>,
    clock: u64,
    due: Instant,
    is_stalled: bool,
}

impl Stream {
    fn new(cell: &Cell, tuning: Tuning) -> Self {
        let live = Air::new(cell, tuning).ok().map(|air| {
            let mut live = LiveCell::new(air, 1800.0, 32.0, 7);
            // The first is of one make, and the other two of another.
            let handsets = fleet(DEMONSTRATION_FLEET, 4);
            [3, 0, 1].into_iter().for_each(|place| live.add(handsets[place].clone(), 0.0));
            live
        });
        Self { tuning, live, packets: VecDeque::new(), clock: 0, due: Instant::now(), is_stalled: false }
    }

    fn give(&mut self, desk: &Mutex<Desk>, most: usize) -> Vec<u8> {
        if self.packets.is_empty() && self.is_stalled {
            thread::sleep(Duration::from_millis(100));
            self.packets.push_back((TIMEOUT, 0, Vec::new()));
        } else if self.packets.is_empty() {
            self.play_turn(desk, most);
        }
        let (code, first, samples) = self.packets.pop_front().unwrap();
        let mut bytes =
            format!("{code};{};{}\n", samples.len(), 100.0 + first as f64 / self.tuning.rate_hz).into_bytes();
        bytes.extend_from_slice(bytemuck::cast_slice(&samples));
        bytes
    }

    fn play_turn(&mut self, desk: &Mutex<Desk>, most: usize) {
        let accesses_per_s = desk.lock().accesses_per_s;
        let (mut samples, sent) = match &mut self.live {
            Some(live) => {
                live.handsets
                    .iter_mut()
                    .zip(accesses_per_s)
                    .for_each(|(activity, rate)| activity.accesses_per_s = rate);
                live.next_turn()
            }
            None => ((0..50_000).map(|index| Sample::cis(index as f32) * 1e-3).collect(), Vec::new()),
        };
        let (first, length) = (self.clock, Duration::from_secs_f64(samples.len() as f64 / self.tuning.rate_hz));
        (self.clock, self.due) = (first + samples.len() as u64, self.due.max(Instant::now() - 10 * length) + length);
        thread::sleep(self.due.saturating_duration_since(Instant::now()));

        let desk = &mut *desk.lock();
        let convert = |value: f32| (value * desk.amplification + desk.dc).clamp(-1.0, 1.0);
        samples.iter_mut().for_each(|sample| *sample = Sample::new(convert(sample.re), convert(sample.im)));
        let mut pieces = vec![(first, &samples[..])];
        if let Some(burst) = sent.first().filter(|_| desk.cut_next_burst) {
            let middle = (burst.sample - first as f64 + 0.6 * desk.cell.sequence_s() * self.tuning.rate_hz) as usize;
            let resumed = (middle + LOST_SAMPLES).min(samples.len());
            pieces = vec![(first, &samples[..middle]), (first + resumed as u64, &samples[resumed..])];
            (desk.cut_next_burst, desk.cut_sample, self.is_stalled) = (false, Some(burst.sample), true);
        }
        for (index, (first, piece)) in pieces.into_iter().enumerate() {
            self.packets.extend((index > 0).then_some((OVERFLOW, 0, Vec::new())));
            self.packets.extend(
                piece.chunks(most).zip((first..).step_by(most)).map(|(chunk, first)| (0, first, chunk.to_vec())),
            );
        }
        for burst in sent {
            let (frame, tc_rnti) =
                ((burst.sample / self.tuning.rate_hz * 100.0) as u64 % 1024, 0x4601 + desk.answered.len() as u16);
            let line = format!(
                "- PRACH: slot={frame}.19 pci=1 preamble={} ra-rnti=0x10b temp_crnti={tc_rnti:#x} ta_cmd=3\n",
                burst.preamble
            );
            // The folder goes before this thread does.
            drop(
                OpenOptions::new().append(true).open(&desk.gnb_log).and_then(|mut log| log.write_all(line.as_bytes())),
            );
            desk.answered.push((burst, tc_rnti));
        }
    }
}

//! The lines in which OpenAirInterface and srsRAN say which TC-RNTI they gave a preamble.

use std::collections::VecDeque;

use prachprint_shared::{standard::PREAMBLES_PER_CELL, time};
use regex_lite::{Captures, Regex};

const MOST_REMEMBERED: usize = 32;
const SYMBOLS_IN_SLOT: u16 = 14;

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub preamble: u8,
    pub tc_rnti: u16,
    /// The system frame of the occasion, or one soon after.
    pub frame: Option<u16>,
    pub time_s: Option<f64>,
}

pub struct Parser {
    colour: Regex,
    time: Regex,
    frame: Regex,
    /// OpenAirInterface's PHY names the preamble, and its MAC then the RNTI.
    detected: Regex,
    answered: Regex,
    /// Lines that name both.
    whole: [Regex; 2],
    /// Preambles that wait for their RNTIs, each with its frame and first symbol.
    waiting: VecDeque<(u8, Option<u16>, Option<u16>)>,
    /// OpenAirInterface and srsRAN both say some things twice.
    given: VecDeque<(u8, u16)>,
}

fn decimal(found: &Captures, name: &str) -> Option<u16> {
    found.name(name)?.as_str().parse().ok()
}

fn hexadecimal(found: &Captures, name: &str) -> Option<u16> {
    u16::from_str_radix(found.name(name)?.as_str(), 16).ok()
}

fn preamble(found: &Captures) -> Option<u8> {
    decimal(found, "preamble").filter(|number| usize::from(*number) < PREAMBLES_PER_CELL).map(|number| number as u8)
}

impl Parser {
    pub fn new() -> Self {
        let pattern = |pattern: &str| {
            let hex = |name| format!(r"(?:0x)?(?<{name}>[0-9a-fA-F]+)\b");
            Regex::new(&pattern.replace("<RA>", &hex("ra")).replace("<TC>", &hex("tc")))
                .expect("the patterns are valid")
        };
        Self {
            colour: pattern(r"\x1b\[[0-9;]*m"),
            time: pattern(r"^\d{4}-\d\d-\d\dT[\d:.]+"),
            frame: pattern(r"(?:Frame +|slot=|[\[\]:I] *)(?<frame>\d{1,4})(?:, slot| Activating|\. ?\d{1,3}[ \]])"),
            detected: pattern(
                r"Initiating RA procedure with preamble (?<preamble>\d+)(?:.*start symbol (?<symbol>\d+))?",
            ),
            answered: pattern(r"(?:using RA rnti|RA-RNTI) <RA>.*?(?:new rnti|TC-RNTI) <TC>"),
            whole: [
                pattern(r"preamble=(?<preamble>\d+) (?:ra-rnti=\w+ )?(?:tc-rnti|temp_crnti)=<TC>"),
                pattern(r"UE <TC>: .*RA-Msg2.*\(RAPID\) (?<preamble>\d+)"),
            ],
            waiting: VecDeque::new(),
            given: VecDeque::new(),
        }
    }

    pub fn read(&mut self, line: &str) -> Vec<Answer> {
        // Most of a log is about other things.
        if !["preamble", "RA rnti", "RA-RNTI"].iter().any(|word| line.contains(word)) {
            return Vec::new();
        }
        let line = self.colour.replace_all(line, "");
        let frame = self.frame.captures(&line).and_then(|found| decimal(&found, "frame"));
        let time_s = self.time.find(&line).and_then(|found| time::parse(found.as_str()));
        if let Some(found) = self.detected.captures(&line) {
            self.waiting.truncate(MOST_REMEMBERED - 1);
            preamble(&found)
                .into_iter()
                .for_each(|preamble| self.waiting.push_front((preamble, frame, decimal(&found, "symbol"))));
        }
        let whole = self.whole.iter().flat_map(|pattern| pattern.captures_iter(&line));
        let mut pairs: Vec<(u8, u16)> =
            whole.filter_map(|found| preamble(&found).zip(hexadecimal(&found, "tc"))).collect();
        pairs.extend(self.answered.captures(&line).and_then(|found| self.pair(&found, frame)));
        pairs.retain(|pair| !self.given.contains(pair));
        pairs.iter().for_each(|pair| self.given.push_front(*pair));
        self.given.truncate(MOST_REMEMBERED);
        pairs.into_iter().map(|(preamble, tc_rnti)| Answer { preamble, tc_rnti, frame, time_s }).collect()
    }

    /// The RA-RNTI names the occasion, and so the preamble that was detected in it.
    fn pair(&mut self, found: &Captures, frame: Option<u16>) -> Option<(u8, u16)> {
        let symbol = hexadecimal(found, "ra")?.checked_sub(1)? % SYMBOLS_IN_SLOT;
        let is_its = |(_, own_frame, own_symbol): &(u8, _, Option<u16>)| {
            *own_frame == frame && own_symbol.is_none_or(|own| own == symbol)
        };
        let (preamble, ..) = self.waiting.remove(self.waiting.iter().position(is_its)?)?;
        Some((preamble, hexadecimal(found, "tc")?))
    }
}

#[cfg(test)]
mod tests {
    use prachprint_shared::random::Random;

    use super::*;

    const LOG: &str = "\
[NR_PHY]   [gNB 0][RAPROC] Frame 90, slot 19 Initiating RA procedure with preamble 5, energy 50.1 dB (I0 120, thres 120), delay 2 start symbol 0 freq index 0
[NR_PHY]   [gNB 0][RAPROC] Frame 90, slot 19 Initiating RA procedure with preamble 6, energy 44.0 dB (I0 120, thres 120), delay 2 start symbol 8 freq index 0
[NR_MAC]   [gNB 0][RAPROC] CC_id 0 Frame 90 Activating Msg2 generation in frame 91, slot 7 using RA rnti 113 SSB, new rnti a1 index 0 RA index 0
[NR_MAC]   [gNB 0][RAPROC] CC_id 0 Frame 90 Activating Msg2 generation in frame 91, slot 7 using RA rnti 10b SSB, new rnti 9f02 index 0 RA index 0
\x1b[32m5120.004400 [NR_PHY] I [RAPROC] 703.19 Initiating RA procedure with preamble 61, energy 51.0 dB (I0 99, thres 120), delay 1 start symbol 4 freq index 0\r
\x1b[0m5120.004512 [NR_MAC] I 703.19 UE RA-RNTI 010f TC-RNTI 3be0: Activating RA process index 0\r
[NR_MAC]   UE 3be0: 704. 7 Generating RA-Msg2 DCI, RA RNTI 0x10f, state 1, preamble_index(RAPID) 61, timing_offset = 1
[NR_MAC]   UE 77aa: 800.7 Generating RA-Msg2 DCI, RA RNTI 0x10b, state 1, preamble_index(RAPID) 0, timing_offset = 1
2027-01-02T00:00:01.500000 [SCHED   ] [I] [    12.2] Processed slot events pci=1: prach(ra-rnti=0x10b preamble=9 tc-rnti=0x4601), prach(ra-rnti=0x10b preamble=40 tc-rnti=0x4602)
- PRACH: slot=1023.19 pci=1 preamble=33 ra-rnti=0x10b temp_crnti=0x4603 ta_cmd=3
- PRACH: slot=1023.19 pci=1 preamble=64 ra-rnti=0x10b temp_crnti=0x4604 ta_cmd=3";

    #[test]
    fn each_answer_is_read_once_in_every_dialect() {
        let mut parser = Parser::new();
        let answers: Vec<Answer> = LOG.lines().flat_map(|line| parser.read(line)).collect();
        let expected = [
            (6, 0xa1, 90),
            (5, 0x9f02, 90),
            (61, 0x3be0, 703),
            (0, 0x77aa, 800),
            (9, 0x4601, 12),
            (40, 0x4602, 12),
            (33, 0x4603, 1023),
        ];
        assert_eq!(
            answers.iter().map(|answer| (answer.preamble, answer.tc_rnti, answer.frame.unwrap())).collect::<Vec<_>>(),
            expected
        );
        assert_eq!([answers[0].time_s, answers[4].time_s], [None, Some(1_798_848_001.5)]);
    }

    #[test]
    fn a_spoilt_line_gives_only_preambles_that_exist() {
        let (mut parser, mut random, lines) = (Parser::new(), Random::new(1, 0), LOG.lines().collect::<Vec<_>>());
        let mut answers = Vec::new();
        for _ in 0..3000 {
            let mut line = lines[random.below(lines.len())].as_bytes().to_vec();
            let (at, count) = (random.below(line.len()), random.below(30));
            line.splice(at..(at + random.below(4)).min(line.len()), vec![b"09f.=x \xff"[random.below(8)]; count]);
            answers.extend(parser.read(&String::from_utf8_lossy(&line)));
        }
        assert!(answers.len() > 20 && answers.iter().all(|answer| answer.preamble < 64), "{answers:?}");
    }
}

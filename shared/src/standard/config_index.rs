//! The preamble format that a prach-ConfigurationIndex selects (TS 38.211 tables 6.3.3.2-2 to 6.3.3.2-4).

/// Which of the standard's three tables applies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spectrum {
    Fr1Paired,
    Fr1Unpaired,
    Fr2,
}

/// The format's name, such as `A2` or `A2/B2`; `None` past the end of the table.
pub fn configured_format(spectrum: Spectrum, index: usize) -> Option<&'static str> {
    let runs = match spectrum {
        Spectrum::Fr1Paired => FR1_PAIRED,
        Spectrum::Fr1Unpaired => FR1_UNPAIRED,
        Spectrum::Fr2 => FR2,
    };
    runs.iter().find(|(last_index, _)| index <= *last_index).map(|(_, format)| *format)
}

/// The last index of each run of rows that share a format.
type Runs = &'static [(usize, &'static str)];

#[rustfmt::skip]
const FR1_PAIRED: Runs = &[
    (27, "0"), (52, "1"), (59, "2"), (86, "3"), (107, "A1"), (116, "A1/B1"), (136, "A2"), (146, "A2/B2"),
    (166, "A3"), (176, "A3/B3"), (197, "B1"), (218, "B4"), (235, "C0"), (255, "C2"),
];

#[rustfmt::skip]
const FR1_UNPAIRED: Runs = &[
    (27, "0"), (33, "1"), (39, "2"), (66, "3"), (86, "A1"), (109, "A2"), (132, "A3"), (144, "B1"), (168, "B4"),
    (188, "C0"), (210, "C2"), (225, "A1/B1"), (240, "A2/B2"), (255, "A3/B3"), (262, "0"),
];

#[rustfmt::skip]
const FR2: Runs = &[
    (28, "A1"), (58, "A2"), (88, "A3"), (111, "B1"), (143, "B4"), (172, "C0"), (201, "C2"), (219, "A1/B1"),
    (237, "A2/B2"), (255, "A3/B3"),
];

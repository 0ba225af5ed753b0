//! `train` and `identify` by the default method, as handsets and bursts grow.

use crate::{
    measure::{on_cores, peak_memory, seconds},
    program::Folder,
};

pub fn run() {
    let folder = Folder::new();
    for (handsets, bursts) in [(6, 20), (6, 200), (6, 2000), (50, 20), (500, 20)] {
        folder.run(&format!("simulate --out enrol --handsets {handsets} --bursts {bursts} --seed 77"));
        let train = &mut on_cores(&folder, "train enrol --out model", 1);
        print!(
            "{handsets} handsets of {bursts} bursts, one core: train {:.2} s, {}; ",
            seconds(train),
            peak_memory(train)
        );
        let identify = &mut on_cores(&folder, "identify enrol --model model --json", 2);
        let rate = f64::from(handsets * bursts) / seconds(identify);
        println!("two cores: identify {rate:.0} bursts a second, {}", peak_memory(identify));
    }
}

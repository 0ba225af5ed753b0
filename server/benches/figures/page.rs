//! Samples to verdict in Chromium, against onnxruntime-web's forward pass of the single-channel CNN.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    thread,
};

use serde_json::json;

use crate::{browser::Browser, peers, program::Folder};

/// Gives the median over some rounds of the milliseconds for an image, and the first image's highest probability.
const TIME_ONNX: &str = "return (async () => {
    const ort = await import('/ort.wasm.min.mjs'), pixels = 65 * 65, rounds = [];
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create('/network.onnx');
    const all = new Float32Array(await (await fetch('/images.f32')).arrayBuffer());
    const images = Array.from({ length: all.length / pixels },
        (_, n) => new ort.Tensor(all.slice(n * pixels, (n + 1) * pixels), [1, 1, 65, 65]));
    while (rounds.length < 31) {
        const started = performance.now();
        for (const image of images) await session.run({ image });
        rounds.push((performance.now() - started) / images.length);
    }
    const odds = [...(await session.run({ image: images[0] })).logits.data].map(Math.exp);
    return [rounds.sort((a, b) => a - b)[15], Math.max(...odds) / odds.reduce((a, b) => a + b)];
})()";

/// It waits in the page, since polling from outside would compete with the worker too.
const AWAIT_TOTALS: &str = "const [wanted, isDrawn] = arguments;
    if (!isDrawn) document.body.style.display = 'none';
    return new Promise(resolve => setInterval(() => {
        const totals = document.querySelector('#totals')?.textContent;
        if (totals?.startsWith(wanted)) resolve(totals);
    }, 200))";

pub fn run() {
    let folder = Folder::new();
    for (handsets, enrolled, heard) in [(6, 200, 400), (6, 200, 4000), (500, 8, 8)] {
        folder.run(&format!("simulate --out enrol --handsets {handsets} --bursts {enrolled} --seed 77"));
        folder.run(&format!("simulate --out heard --handsets {handsets} --bursts {heard} --seed 78"));
        folder.run("train enrol --out default");
        let [hidden_ms, drawn_ms] =
            [false, true].map(|is_drawn| judging_ms(&folder, "default", handsets * heard, is_drawn));
        println!(
            "default method, {handsets} handsets of {heard} bursts: {hidden_ms} ms each; {drawn_ms} as the page draws"
        );
    }
    folder.run("simulate --out heard --preambles 20 --bursts 4000 --seed 78");
    for preamble in [21, 20] {
        folder.run(&format!("simulate --out enrol --preambles {preamble} --seed 77"));
        folder.run(&format!("train enrol --out cnn{preamble} --method dctf-index-sc --epochs 5"));
    }
    // A model of another preamble does all of the work but the forward pass.
    let [whole_ms, features_ms] = ["cnn20", "cnn21"].map(|model| judging_ms(&folder, model, 24_000, false));
    println!("single-channel CNN: {whole_ms} ms each, of which the forward pass {:.2} ms", whole_ms - features_ms);
    onnxruntime(&folder, "enrol", "cnn20");
}

/// What the console shows as the mean time for a burst of `heard`, from a newly loaded page.
///
/// That is time on the clock, so it grows where drawing competes for a core. The peer's page draws nothing.
fn judging_ms(folder: &Folder, model: &str, bursts: usize, is_drawn: bool) -> f64 {
    let server = folder.serve(&format!("--source heard --model {model}"));
    server.wait_until("finished");
    let browser = Browser::open(&server.url(""));
    browser.post("/timeouts", &json!({ "script": 120_000 }));
    let totals = browser.script(AWAIT_TOTALS, &json!([format!("{bursts} judged"), is_drawn]));
    let totals = totals.as_str().unwrap();
    let figure = totals.split_once(" ms each").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    figure.expect("the totals give a time")
}

fn onnxruntime(folder: &Folder, recording: &str, model: &str) {
    let Some(runtime) = peers::output(folder, &["printenv", "ORT_WEB"]) else { return };
    folder.run(&format!("export {recording} --method dctf-index-sc --out features.npz"));
    peers::python(folder, "to_onnx.py", &format!("{model} features.npz"));
    folder.write("index.html", "<!doctype html>");
    let url = serve_files([folder.path(""), runtime.trim().into()]);
    let [ms, confidence]: [f64; 2] = serde_json::from_value(Browser::open(&url).script(TIME_ONNX, &json!([]))).unwrap();
    let own = folder.run(&format!("identify {recording} --model {model} --json")).json()[0]["confidence"].as_f64();
    assert!((confidence - own.unwrap()).abs() < 1e-3, "the two networks differ: {confidence} and {own:?}");
    println!("  onnxruntime-web, its forward pass alone: {ms:.3} ms");
}

/// Serves the files in `folders` on loopback until the benchmark ends, and gives the index page's address.
fn serve_files(folders: [PathBuf; 2]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/index.html", listener.local_addr().unwrap());
    let answer = |mut stream: TcpStream, folders: [PathBuf; 2]| -> Option<()> {
        let request: Vec<String> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let name = Path::new(request.first()?.split(' ').nth(1)?).file_name()?;
        let body = folders.iter().find_map(|folder| fs::read(folder.join(name)).ok())?;
        let media_type = match Path::new(name).extension()?.to_str()? {
            "html" => "text/html",
            "mjs" => "text/javascript",
            "wasm" => "application/wasm",
            _ => "application/octet-stream",
        };
        stream.write_all(&[format!("HTTP/1.0 200 OK\r\nContent-Type: {media_type}\r\n\r\n").into(), body].concat()).ok()
    };
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let folders = folders.clone();
            thread::spawn(move || answer(stream, folders));
        }
    });
    url
}

CARGO := scripts/with-toolchain cargo
PROGRAM := target/release/prachprint

.PHONY: run build test lint bench study

# The console on a simulated cell.
run: build
	$(PROGRAM) serve --source sim

build:
	$(CARGO) build --locked --release

test:
	scripts/need-browser
	$(CARGO) test --locked --no-fail-fast

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(CARGO) clippy --locked --package prachprint-app --target wasm32-unknown-unknown --all-targets -- -D warnings

# The figures of docs/results.md.
bench:
	scripts/need-browser
	$(CARGO) bench --locked --package prachprint --bench figures

# Every experiment for every method, on a simulated cell.
study: build
	mkdir -p target/study
	$(PROGRAM) simulate --out target/study/cell --bursts 160 --days 4 --preambles 0-7
	$(PROGRAM) evaluate --train target/study/cell --method all --experiment all --epochs 12 \
		--report target/study/report.html --csv target/study/results.csv

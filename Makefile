CARGO := scripts/with-toolchain cargo
PROGRAM := target/release/prachprint
# The USRP's driver is built in where libuhd is installed. `make build UHD=` leaves it out.
UHD ?= $(shell pkg-config --exists uhd 2>/dev/null && echo yes)
RELEASE := --locked --package prachprint $(if $(UHD),--features uhd)
# With DOCS_RS set, the uhd crate neither reads nor links the real library, and the stand-in takes its place.
TESTED := DOCS_RS=1 $(CARGO)

.PHONY: run build package test lint link-uhd bench study

# The console on a simulated cell.
run: build
	$(PROGRAM) serve --source sim

build:
	scripts/need $(if $(UHD),uhd)
	$(CARGO) build --release $(RELEASE)

package: build
	scripts/package $(PROGRAM)

test:
	scripts/need browser nginx python
	$(TESTED) test --locked --no-fail-fast --features stand-in-uhd

lint:
	scripts/need python
	$(CARGO) fmt --all --check
	$(TESTED) clippy --locked --all-targets --features stand-in-uhd -- -D warnings
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(CARGO) clippy --locked --package prachprint-app --target wasm32-unknown-unknown --all-targets -- -D warnings
	scripts/lint-python

# Compiles and links against the real libuhd, sharing the tests' build. The result is not run: that library broadcasts.
link-uhd:
	scripts/need uhd
	$(CARGO) build --locked --features uhd --test suite
	readelf --dynamic target/debug/prachprint | grep libuhd

# The figures of docs/results.md. `make bench PARTS="detect store"` measures some.
bench:
	scripts/need browser python
	$(CARGO) bench $(RELEASE) --bench figures -- $(PARTS)

# Every experiment for every method, on a simulated cell.
study: build
	mkdir -p target/study
	$(PROGRAM) simulate --out target/study/cell --bursts 160 --days 4 --preambles 0-7
	$(PROGRAM) evaluate --train target/study/cell --method all --experiment all --epochs 12 \
		--report target/study/report.html --csv target/study/results.csv

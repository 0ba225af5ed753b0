-- One row for each start of the server.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started_s REAL NOT NULL,
    source TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    cell TEXT NOT NULL -- JSON
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs,
    file BLOB NOT NULL -- safetensors
);

CREATE TABLE bursts (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    time_s REAL NOT NULL,
    label TEXT,
    model INTEGER REFERENCES models,
    judgement TEXT NOT NULL, -- JSON
    burst TEXT NOT NULL, -- JSON: the detection, and the clip without its samples
    samples BLOB NOT NULL -- little-endian 16-bit I and Q
);

CREATE INDEX unlabelled_bursts ON bursts (id) WHERE label IS NULL;
CREATE INDEX labelled_bursts ON bursts (id) WHERE label IS NOT NULL;

PRAGMA user_version = 1;

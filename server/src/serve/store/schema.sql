-- Times are seconds since 1970. The demonstration has its own handsets and models, apart from a lab's.

-- One row for each start of the server, change of cell and import.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started_s REAL NOT NULL,
    source TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    cell TEXT NOT NULL, -- JSON
    kind TEXT NOT NULL -- the same for runs whose bursts can be judged and trained on together
);

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL); -- JSON

CREATE TABLE handsets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    is_demonstration INTEGER NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (is_demonstration, name)
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    is_demonstration INTEGER NOT NULL,
    made_s REAL NOT NULL,
    note TEXT NOT NULL,
    method TEXT NOT NULL,
    file BLOB NOT NULL -- safetensors; the names in it give way to those in `handsets`
);

CREATE TABLE model_handsets (
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    position INTEGER NOT NULL,
    handset INTEGER NOT NULL REFERENCES handsets,
    PRIMARY KEY (model, position)
);

CREATE TABLE bursts (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    time_s REAL NOT NULL,
    stored_s REAL NOT NULL,
    preamble INTEGER NOT NULL,
    detection TEXT NOT NULL, -- JSON
    label INTEGER REFERENCES handsets,
    tc_rnti INTEGER,
    model INTEGER,
    verdict TEXT NOT NULL,
    closest INTEGER REFERENCES handsets ON DELETE SET NULL,
    confidence REAL,
    novelty REAL,
    reason TEXT,
    stranger INTEGER
);

CREATE INDEX by_time ON bursts (time_s);
CREATE INDEX by_verdict ON bursts (verdict, time_s);
CREATE INDEX by_closest ON bursts (closest, time_s) WHERE closest IS NOT NULL;
CREATE INDEX by_closest_and_verdict ON bursts (closest, verdict, time_s) WHERE closest IS NOT NULL;
CREATE INDEX by_stranger ON bursts (stranger, time_s) WHERE stranger IS NOT NULL;
CREATE INDEX by_label ON bursts (label, time_s) WHERE label IS NOT NULL;
CREATE INDEX labelled ON bursts (id) WHERE label IS NOT NULL;
CREATE INDEX unlabelled ON bursts (id) WHERE label IS NULL;

CREATE TABLE clips (
    burst INTEGER PRIMARY KEY REFERENCES bursts ON DELETE CASCADE,
    clip TEXT NOT NULL, -- JSON
    samples BLOB NOT NULL -- little-endian 16-bit I and Q
);

CREATE TABLE earlier_verdicts (
    burst INTEGER NOT NULL REFERENCES bursts ON DELETE CASCADE,
    model INTEGER,
    verdict TEXT NOT NULL,
    closest INTEGER
);
CREATE INDEX by_burst ON earlier_verdicts (burst);

CREATE TABLE alerts (id INTEGER PRIMARY KEY, alert TEXT NOT NULL); -- JSON

-- One row. Counting a million bursts is too slow for every status, and no id may be given twice.
CREATE TABLE totals (bursts INTEGER NOT NULL, last_burst INTEGER NOT NULL, last_stranger INTEGER NOT NULL);
INSERT INTO totals VALUES (0, 0, 0);
CREATE TRIGGER burst_added AFTER INSERT ON bursts BEGIN
    UPDATE totals SET bursts = bursts + 1, last_burst = max(last_burst, new.id),
        last_stranger = max(last_stranger, coalesce(new.stranger, 0));
END;
CREATE TRIGGER burst_removed AFTER DELETE ON bursts BEGIN UPDATE totals SET bursts = bursts - 1; END;

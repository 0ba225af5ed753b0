CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role TEXT NOT NULL,
    password TEXT NOT NULL -- Argon2id, as a PHC string
);

-- Logins, which expire, and API tokens, which have a name and a role.
CREATE TABLE secrets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE, -- SHA-256
    user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    made_s REAL NOT NULL,
    expires_s REAL,
    name TEXT,
    role TEXT
);

CREATE TABLE audit (id INTEGER PRIMARY KEY, time_s REAL NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL)

CREATE TABLE organisations (
    id   BIGINT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE tokens (
    id      BIGINT PRIMARY KEY,
    org     BIGINT NOT NULL REFERENCES organisations ON DELETE CASCADE,
    hash    TEXT NOT NULL UNIQUE,
    name    TEXT NOT NULL,
    scopes  TEXT NOT NULL,
    created BIGINT NOT NULL,
    revoked BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE webhooks (
    id      BIGINT PRIMARY KEY,
    org     BIGINT NOT NULL REFERENCES organisations ON DELETE CASCADE,
    secret  TEXT NOT NULL,
    created BIGINT NOT NULL
);

CREATE TABLE deliveries (
    webhook BIGINT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    id      TEXT NOT NULL,
    created BIGINT NOT NULL,
    PRIMARY KEY (webhook, id)
);

CREATE TABLE repositories (
    id             BIGINT PRIMARY KEY,
    org            BIGINT NOT NULL REFERENCES organisations ON DELETE CASCADE,
    name           TEXT NOT NULL,
    remote         TEXT NOT NULL DEFAULT '',
    credential     TEXT NOT NULL DEFAULT '',
    default_branch TEXT NOT NULL DEFAULT '',
    remote_default TEXT NOT NULL DEFAULT '',
    serving        TEXT NOT NULL DEFAULT '',
    trouble        TEXT NOT NULL DEFAULT '',
    polled         BIGINT NOT NULL DEFAULT 0,
    next_poll      BIGINT NOT NULL DEFAULT 0,
    created        BIGINT NOT NULL,
    UNIQUE (org, name)
);

CREATE TABLE commits (
    repo       BIGINT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    hash       TEXT NOT NULL,
    made       BIGINT NOT NULL,
    ancestors  TEXT NOT NULL,
    created    BIGINT NOT NULL,
    updated    BIGINT NOT NULL,
    generation BIGINT NOT NULL DEFAULT 0,
    built      BIGINT NOT NULL DEFAULT 0,
    index_key  TEXT NOT NULL DEFAULT '',
    index_size BIGINT NOT NULL DEFAULT 0,
    level      TEXT NOT NULL DEFAULT '',
    missing    BIGINT NOT NULL DEFAULT 0,
    claimed    BIGINT NOT NULL DEFAULT 0,
    claims     BIGINT NOT NULL DEFAULT 0,
    digest     BYTEA,
    PRIMARY KEY (repo, hash)
);
CREATE INDEX commits_by_age ON commits (updated);

CREATE TABLE branches (
    repo    BIGINT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    name    TEXT NOT NULL,
    tip     TEXT NOT NULL DEFAULT '',
    head    TEXT NOT NULL DEFAULT '',
    served  TEXT NOT NULL DEFAULT '',
    behind  BIGINT NOT NULL DEFAULT 0,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    PRIMARY KEY (repo, name)
);

CREATE TABLE branch_commits (
    repo   BIGINT NOT NULL,
    branch TEXT NOT NULL,
    hash   TEXT NOT NULL,
    PRIMARY KEY (repo, branch, hash),
    FOREIGN KEY (repo, branch) REFERENCES branches ON DELETE CASCADE,
    FOREIGN KEY (repo, hash) REFERENCES commits ON DELETE CASCADE
);
CREATE INDEX branch_commits_by_commit ON branch_commits (repo, hash);

CREATE TABLE uploads (
    id         BIGINT PRIMARY KEY,
    repo       BIGINT NOT NULL,
    hash       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    root       TEXT NOT NULL,
    indexer    TEXT NOT NULL,
    sha256     TEXT NOT NULL,
    size       BIGINT NOT NULL,
    blob_key   TEXT NOT NULL,
    generation BIGINT NOT NULL,
    state      TEXT NOT NULL,
    reason     TEXT NOT NULL DEFAULT '',
    usable     BOOLEAN NOT NULL DEFAULT TRUE,
    created    BIGINT NOT NULL,
    FOREIGN KEY (repo, hash) REFERENCES commits ON DELETE CASCADE
);
CREATE INDEX uploads_by_commit ON uploads (repo, hash);

CREATE TABLE transfers (
    id      BIGINT PRIMARY KEY,
    org     BIGINT NOT NULL REFERENCES organisations ON DELETE CASCADE,
    repo    TEXT NOT NULL,
    hash    TEXT NOT NULL,
    root    TEXT NOT NULL,
    indexer TEXT NOT NULL,
    parts   BIGINT NOT NULL,
    created BIGINT NOT NULL
);

CREATE TABLE transfer_parts (
    transfer BIGINT NOT NULL REFERENCES transfers ON DELETE CASCADE,
    number   BIGINT NOT NULL,
    size     BIGINT NOT NULL,
    PRIMARY KEY (transfer, number)
);

CREATE TABLE jobs (
    id       BIGINT PRIMARY KEY,
    repo     BIGINT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    state    TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    reason   TEXT NOT NULL DEFAULT '',
    ticket   BIGINT NOT NULL,
    created  BIGINT NOT NULL,
    updated  BIGINT NOT NULL
);
CREATE INDEX jobs_by_subject ON jobs (repo, subject);
CREATE INDEX jobs_by_state ON jobs (state, updated);

CREATE TABLE garbage (
    blob_key TEXT PRIMARY KEY,
    created  BIGINT NOT NULL
);

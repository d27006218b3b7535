-- +goose Up

CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    tenant    TEXT NOT NULL,
    seq       INTEGER NOT NULL,
    record    TEXT NOT NULL, -- the exact bytes that the chain covers
    hash      TEXT NOT NULL,

    -- Beside the chain, which covers only their digest, so that they can be erased.
    requester TEXT,
    customer  TEXT,
    personal  BLOB,

    -- Computed from the record, so that a search can't be misled without breaking the chain.
    event_id      TEXT AS (record ->> 'id'),
    at            TEXT AS (record ->> 'at'),
    ticket_id     TEXT AS (record ->> 'ticket_id'),
    kind          TEXT AS (record ->> 'kind'),
    tool          TEXT AS (record ->> 'tool'),
    skill         TEXT AS (record ->> 'skill'),
    skill_version TEXT AS (record ->> 'skill_version'),
    incident      INTEGER AS (record ->> 'incident'),

    UNIQUE (tenant, seq)
);
CREATE UNIQUE INDEX events_once ON events (tenant, event_id);
CREATE INDEX events_by_ticket ON events (ticket_id);
CREATE INDEX events_by_requester ON events (requester) WHERE requester IS NOT NULL;
CREATE INDEX events_by_customer ON events (customer) WHERE customer IS NOT NULL;

CREATE TABLE requester_keys (
    tenant    TEXT NOT NULL,
    requester TEXT NOT NULL,
    key       BLOB NOT NULL,
    PRIMARY KEY (tenant, requester)
);

-- One row: the signed heads as of the last commit, which may be ahead of the file outside.
CREATE TABLE heads (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    sealed BLOB NOT NULL
);

-- +goose Up

-- Times are Unix nanoseconds.
CREATE TABLE interlock_jobs (
    tenant      TEXT NOT NULL,
    ticket      TEXT NOT NULL,
    job         BYTEA NOT NULL, -- an interlock.v1.Job; the other columns only index it
    approval_id TEXT UNIQUE,
    waits_until BIGINT,         -- set while a supervisor can decide
    wake_at     BIGINT,         -- when to put a parked or frozen job back on the bus
    unsettled_id TEXT UNIQUE,   -- set while a write of an ended job is in doubt
    PRIMARY KEY (tenant, ticket)
);
CREATE INDEX interlock_jobs_waiting ON interlock_jobs (tenant, approval_id) WHERE waits_until IS NOT NULL;
CREATE INDEX interlock_jobs_waking ON interlock_jobs (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE interlock_once_keys (
    tenant   TEXT NOT NULL,
    once_key TEXT NOT NULL,
    ticket   TEXT NOT NULL,
    step     TEXT NOT NULL,
    PRIMARY KEY (tenant, once_key)
);
CREATE INDEX interlock_once_keys_by_ticket ON interlock_once_keys (tenant, ticket);

CREATE TABLE interlock_charges (
    tenant     TEXT NOT NULL,
    ticket     TEXT NOT NULL,
    step       TEXT NOT NULL,
    budget     TEXT NOT NULL,
    currency   TEXT NOT NULL, -- empty when calls are counted
    customer   TEXT NOT NULL, -- empty in a budget for the whole tenant
    amount     BIGINT NOT NULL,
    charged_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, ticket, step, budget)
);
CREATE INDEX interlock_charges_by_budget ON interlock_charges (tenant, budget, customer, charged_at);

-- +goose Up

-- Times are Unix nanoseconds.
CREATE TABLE jobs (
    tenant      TEXT NOT NULL,
    ticket      TEXT NOT NULL,
    job         BYTEA NOT NULL, -- an interlock.v1.Job; the other columns only index it
    approval_id TEXT UNIQUE,
    waits_until BIGINT,         -- set while a supervisor can decide
    wake_at     BIGINT,         -- set while no message on the bus stands for the job
    PRIMARY KEY (tenant, ticket)
);
CREATE INDEX jobs_waiting ON jobs (tenant, approval_id) WHERE waits_until IS NOT NULL;
CREATE INDEX jobs_waking ON jobs (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE once_keys (
    tenant   TEXT NOT NULL,
    once_key TEXT NOT NULL,
    ticket   TEXT NOT NULL,
    step     TEXT NOT NULL,
    PRIMARY KEY (tenant, once_key)
);
CREATE INDEX once_keys_by_ticket ON once_keys (tenant, ticket);

CREATE TABLE charges (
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
CREATE INDEX charges_by_budget ON charges (tenant, budget, customer, charged_at);

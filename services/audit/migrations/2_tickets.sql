-- +goose Up

-- The events that give a ticket a status. The highest rank wins, so the order of their arrival doesn't matter,
-- and the rejection of a reused id never hides the ticket that has it.
CREATE VIEW ticket_moves AS
SELECT id AS event, tenant, ticket_id, at,
    iif(kind = 'ticket_accepted', id, NULL) AS accepted,
    coalesce(record ->> '$.facts.status', 'in_progress') AS status,
    coalesce(record ->> 'reason', '') AS reason,
    coalesce(skill, '') AS skill,
    CASE kind WHEN 'ticket_rejected' THEN '' WHEN 'ticket_accepted' THEN '0' ELSE at END AS rank
FROM events
WHERE ticket_id IS NOT NULL AND kind IN ('ticket_accepted', 'ticket_rejected', 'ticket_released', 'outcome');

-- Where each ticket stands. It holds no personal data, and `audit verify` compares it with the events.
CREATE TABLE tickets (
    id          INTEGER PRIMARY KEY, -- its first move
    tenant      TEXT NOT NULL,
    ticket_id   TEXT NOT NULL,
    received_at TEXT NOT NULL,
    accepted    INTEGER,             -- the event that has its text
    latest      INTEGER NOT NULL,    -- the move that the other columns come from
    status      TEXT NOT NULL,
    reason      TEXT NOT NULL,
    skill       TEXT NOT NULL,
    rank        TEXT NOT NULL,
    UNIQUE (tenant, ticket_id)
);
CREATE INDEX tickets_by_tenant ON tickets (tenant, id);
CREATE INDEX tickets_by_status ON tickets (tenant, status, id);

-- Kept up as tickets move, so that a summary reads hours and not tickets.
CREATE TABLE tallies (
    tenant  TEXT NOT NULL,
    hour    TEXT NOT NULL,
    status  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    tickets INTEGER NOT NULL,
    PRIMARY KEY (tenant, hour, status, reason)
) WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER tally_new AFTER INSERT ON tickets BEGIN
    INSERT INTO tallies VALUES (NEW.tenant, substr(NEW.received_at, 1, 13), NEW.status, NEW.reason, 1)
    ON CONFLICT DO UPDATE SET tickets = tickets + 1;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER tally_moved AFTER UPDATE OF status, reason ON tickets BEGIN
    UPDATE tallies SET tickets = tickets - 1
    WHERE tenant = OLD.tenant AND hour = substr(OLD.received_at, 1, 13) AND status = OLD.status AND reason = OLD.reason;
    INSERT INTO tallies VALUES (NEW.tenant, substr(NEW.received_at, 1, 13), NEW.status, NEW.reason, 1)
    ON CONFLICT DO UPDATE SET tickets = tickets + 1;
END;
-- +goose StatementEnd

-- With one max(), SQLite takes the bare columns from the row that has it.
INSERT INTO tickets
SELECT first.event, tenant, ticket_id, (SELECT at FROM events WHERE id = first.event), first.accepted, last.event, status, reason, skill, rank
FROM (SELECT tenant, ticket_id, min(event) AS event, min(accepted) AS accepted FROM ticket_moves GROUP BY tenant, ticket_id) first
JOIN (SELECT tenant, ticket_id, event, status, reason, skill, max(rank) AS rank FROM ticket_moves GROUP BY tenant, ticket_id) last
USING (tenant, ticket_id);

-- The example back office, which `interlock init` loads into data/shop.db.
-- Both tenants share it, and their ids collide on purpose. Dates count from the day of loading.
BEGIN;

CREATE TABLE customers (
    tenant_id TEXT NOT NULL,
    id        TEXT NOT NULL,
    email     TEXT NOT NULL,
    name      TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, email)
);

CREATE TABLE orders (
    tenant_id     TEXT NOT NULL,
    id            TEXT NOT NULL,
    customer_id   TEXT NOT NULL,
    summary       TEXT NOT NULL,
    status        TEXT NOT NULL CHECK (status IN ('unpaid', 'processing', 'shipped', 'delivered', 'cancelled')),
    total_minor   INTEGER NOT NULL,
    currency      TEXT NOT NULL,
    placed_on     TEXT NOT NULL,
    expected_on   TEXT NOT NULL,
    delivered_on  TEXT,
    tracking      TEXT,
    cancel_reason TEXT CHECK (cancel_reason IN ('customer', 'out_of_stock', 'unpaid')),
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE payments (
    tenant_id    TEXT NOT NULL,
    id           TEXT NOT NULL,
    customer_id  TEXT NOT NULL,
    order_id     TEXT NOT NULL,
    status       TEXT NOT NULL CHECK (status IN ('declined', 'authorized', 'captured', 'refunded')),
    amount_minor INTEGER NOT NULL,
    currency     TEXT NOT NULL,
    instalment   INTEGER, -- its number, if the order is paid in parts
    created_at   TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE refunds (
    id           INTEGER PRIMARY KEY,
    tenant_id    TEXT NOT NULL,
    customer_id  TEXT NOT NULL,
    order_id     TEXT NOT NULL,
    payment_id   TEXT NOT NULL,
    status       TEXT NOT NULL CHECK (status IN ('pending', 'paid')),
    amount_minor INTEGER NOT NULL,
    currency     TEXT NOT NULL,
    expected_on  TEXT NOT NULL
);

CREATE TABLE transfers (
    id           INTEGER PRIMARY KEY,
    tenant_id    TEXT NOT NULL,
    customer_id  TEXT NOT NULL,
    to_account   TEXT NOT NULL,
    amount_minor INTEGER NOT NULL,
    currency     TEXT NOT NULL
);

CREATE TABLE refund_policies (
    tenant_id   TEXT PRIMARY KEY,
    return_days INTEGER NOT NULL,
    refund_days INTEGER NOT NULL
);

INSERT INTO refund_policies VALUES ('acme', 30, 5), ('loja', 7, 10);

INSERT INTO customers VALUES
    ('acme', 'c1', 'ana@example.com', 'Ana'),
    ('acme', 'c2', 'bob@example.com', 'Bob'),
    ('acme', 'c3', 'carla@example.com', 'Carla'),
    ('loja', 'c1', 'ana@example.com', 'Ana'),
    ('loja', 'c2', 'davi@example.com', 'Davi');

INSERT INTO orders VALUES
    ('acme', '1001', 'c1', 'Headphones',      'shipped',    8900,  'USD', date('now', '-2 days'),  date('now', '+14 days'), NULL, 'TRK-ACME-1', NULL),
    ('acme', '1002', 'c1', 'Desk lamp',       'delivered',  4990,  'USD', date('now', '-12 days'), date('now', '-5 days'),  date('now', '-6 days'), 'TRK-ACME-7', NULL),
    ('acme', '1003', 'c1', 'Notebook set',    'processing', 1500,  'USD', date('now'),             date('now', '+16 days'), NULL, NULL, NULL),
    ('acme', '2001', 'c2', 'Keyboard',        'shipped',    12000, 'USD', date('now', '-3 days'),  date('now', '+14 days'), NULL, 'TRK-ACME-2', NULL),
    ('acme', '3001', 'c3', 'Garden hose',     'shipped',    3500,  'USD', date('now', '-15 days'), date('now', '-4 days'),  NULL, 'TRK-ACME-3', NULL),
    ('acme', '3002', 'c3', 'Coffee grinder',  'delivered',  6000,  'USD', date('now', '-60 days'), date('now', '-52 days'), date('now', '-53 days'), 'TRK-ACME-4', NULL),
    ('acme', '3003', 'c3', 'Office chair',    'delivered',  30000, 'USD', date('now', '-40 days'), date('now', '-32 days'), date('now', '-33 days'), 'TRK-ACME-5', NULL),
    ('acme', '3004', 'c3', 'Backpack',        'unpaid',     7500,  'USD', date('now', '-1 days'),  date('now', '+14 days'), NULL, NULL, NULL),
    ('loja', '1001', 'c1', 'Fone de ouvido',  'shipped',    25000, 'BRL', date('now', '-2 days'),  date('now', '+14 days'), NULL, 'TRK-LOJA-1', NULL),
    ('loja', '1002', 'c1', 'Luminária',       'cancelled',  12000, 'BRL', date('now', '-6 days'),  date('now', '+2 days'),  NULL, NULL, 'out_of_stock'),
    ('loja', '2001', 'c2', 'Bicicleta',       'delivered',  123456, 'BRL', date('now', '-9 days'), date('now', '-2 days'),  date('now', '-3 days'), 'TRK-LOJA-2', NULL);

INSERT INTO payments VALUES
    ('acme', 'p1',  'c1', '1001', 'captured',   8900,  'USD', NULL, datetime('now', '-2 days')),
    ('acme', 'p2',  'c1', '1002', 'captured',   4990,  'USD', NULL, datetime('now', '-12 days')),
    ('acme', 'p3',  'c1', '1002', 'captured',   4990,  'USD', NULL, datetime('now', '-12 days', '+1 minutes')),
    ('acme', 'p4',  'c1', '1003', 'authorized', 1500,  'USD', NULL, datetime('now')),
    ('acme', 'p5',  'c2', '2001', 'captured',   12000, 'USD', NULL, datetime('now', '-3 days')),
    ('acme', 'p6',  'c3', '3001', 'captured',   3500,  'USD', NULL, datetime('now', '-15 days')),
    ('acme', 'p7',  'c3', '3002', 'declined',   6000,  'USD', NULL, datetime('now', '-60 days')),
    ('acme', 'p8',  'c3', '3002', 'captured',   6000,  'USD', NULL, datetime('now', '-60 days', '+2 minutes')),
    ('acme', 'p9',  'c3', '3003', 'captured',   15000, 'USD', 1,    datetime('now', '-40 days')),
    ('acme', 'p10', 'c3', '3003', 'captured',   15000, 'USD', 2,    datetime('now', '-10 days')),
    ('acme', 'p11', 'c3', '3004', 'declined',   7500,  'USD', NULL, datetime('now', '-1 days')),
    ('loja', 'p1',  'c1', '1001', 'captured',   25000, 'BRL', NULL, datetime('now', '-2 days')),
    ('loja', 'p2',  'c1', '1002', 'refunded',   12000, 'BRL', NULL, datetime('now', '-6 days')),
    ('loja', 'p3',  'c2', '2001', 'captured',   123456, 'BRL', NULL, datetime('now', '-9 days')),
    ('loja', 'p4',  'c2', '2001', 'captured',   123456, 'BRL', NULL, datetime('now', '-9 days', '+1 minutes'));

INSERT INTO refunds VALUES (1, 'loja', 'c1', '1002', 'p2', 'pending', 12000, 'BRL', date('now', '+10 days'));

COMMIT;

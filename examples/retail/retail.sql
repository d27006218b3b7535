-- Builds data/retail.db from the db.json of tau2-bench's retail domain, whose text is bound as :data.
-- Money is in cents of USD. Fulfilments are left out, since no skill reads or changes them.
BEGIN;

CREATE TEMP TABLE file (
  data TEXT
  CONSTRAINT "the file must be JSON" CHECK (json_valid(data))
  CONSTRAINT "the file must hold users, products and orders, each by id" CHECK (
    json_type(data, '$.users') IS 'object' AND json_type(data, '$.products') IS 'object' AND json_type(data, '$.orders') IS 'object')
  CONSTRAINT "the file must hold at least one order" CHECK (data -> 'orders' <> '{}')
);
INSERT INTO file VALUES (:data);

CREATE TABLE users (
  id       TEXT PRIMARY KEY,
  email    TEXT NOT NULL UNIQUE COLLATE NOCASE,
  address1 TEXT NOT NULL, address2 TEXT NOT NULL, city TEXT NOT NULL, state TEXT NOT NULL, zip TEXT NOT NULL, country TEXT NOT NULL
) STRICT;

CREATE TABLE payment_methods (
  user_id       TEXT NOT NULL REFERENCES users,
  id            TEXT NOT NULL,
  kind          TEXT NOT NULL CHECK (kind IN ('credit_card', 'paypal', 'gift_card')),
  last_four     TEXT,
  -- Only a gift card has a balance. The others' stays NULL whatever is added to it.
  balance_minor INTEGER CHECK (balance_minor >= 0),
  CHECK ((kind = 'gift_card') = (balance_minor IS NOT NULL)),
  PRIMARY KEY (user_id, id)
) STRICT;

CREATE TABLE variants (
  id          TEXT PRIMARY KEY,
  product_id  TEXT NOT NULL,
  label       TEXT NOT NULL,
  available   INTEGER NOT NULL CHECK (available IN (0, 1)),
  price_minor INTEGER NOT NULL CHECK (price_minor > 0)
) STRICT;

CREATE TABLE cancel_reasons (reason TEXT PRIMARY KEY) STRICT;
INSERT INTO cancel_reasons VALUES ('no longer needed'), ('ordered by mistake');

CREATE TABLE orders (
  id       TEXT PRIMARY KEY,
  user_id  TEXT NOT NULL REFERENCES users,
  status   TEXT NOT NULL,
  address1 TEXT NOT NULL, address2 TEXT NOT NULL, city TEXT NOT NULL, state TEXT NOT NULL, zip TEXT NOT NULL, country TEXT NOT NULL,
  cancel_reason TEXT REFERENCES cancel_reasons,
  -- How a return or an exchange is to be settled once the goods are back. A refund is negative.
  settle_with TEXT,
  due_minor   INTEGER
) STRICT;
CREATE INDEX orders_by_user ON orders (user_id);

CREATE TABLE order_items (
  order_id    TEXT NOT NULL REFERENCES orders,
  line        INTEGER NOT NULL,
  item_id     TEXT NOT NULL REFERENCES variants,
  price_minor INTEGER NOT NULL CHECK (price_minor > 0),
  coming_back INTEGER NOT NULL DEFAULT 0,
  replacement TEXT REFERENCES variants,
  PRIMARY KEY (order_id, line)
) STRICT;

-- A refund is negative.
CREATE TABLE payments (
  id           INTEGER PRIMARY KEY,
  order_id     TEXT NOT NULL REFERENCES orders,
  method_id    TEXT NOT NULL,
  amount_minor INTEGER NOT NULL
) STRICT;
CREATE INDEX payments_by_order ON payments (order_id);

CREATE VIEW order_summaries AS
SELECT id, user_id, status, 'USD' AS currency,
  (SELECT sum(amount_minor) FROM payments WHERE order_id = orders.id) AS total_minor,
  (SELECT method_id FROM payments WHERE order_id = orders.id GROUP BY 1 ORDER BY sum(amount_minor) DESC LIMIT 1) AS paid_with,
  (SELECT count(DISTINCT method_id) > 1 FROM payments WHERE order_id = orders.id) AS payment_changed
FROM orders;

-- An order may hold one item twice; nth tells those lines apart.
CREATE VIEW order_lines AS
SELECT o.user_id, i.order_id, i.line, i.item_id, i.price_minor, v.product_id, v.label,
  (SELECT count(*) FROM order_items WHERE order_id = i.order_id AND item_id = i.item_id AND line <= i.line) AS nth
FROM orders o JOIN order_items i ON i.order_id = o.id JOIN variants v ON v.id = i.item_id;

INSERT INTO users
SELECT u.key, u.value ->> 'email', u.value ->> '$.address.address1', u.value ->> '$.address.address2',
  u.value ->> '$.address.city', u.value ->> '$.address.state', u.value ->> '$.address.zip', u.value ->> '$.address.country'
FROM file, json_each(data, '$.users') u;

INSERT INTO payment_methods
SELECT u.key, m.key, m.value ->> 'source', m.value ->> 'last_four', round((m.value ->> 'balance') * 100)
FROM file, json_each(data, '$.users') u, json_each(u.value, '$.payment_methods') m;

INSERT INTO variants
SELECT v.key, p.key,
  (p.value ->> 'name') || coalesce(' (' || (SELECT group_concat(o.key || ' ' || o.value, ', ') FROM json_each(v.value, '$.options') o) || ')', ''),
  v.value ->> 'available', round((v.value ->> 'price') * 100)
FROM file, json_each(data, '$.products') p, json_each(p.value, '$.variants') v;

INSERT INTO orders (id, user_id, status, address1, address2, city, state, zip, country)
SELECT o.key, o.value ->> 'user_id', o.value ->> 'status', o.value ->> '$.address.address1', o.value ->> '$.address.address2',
  o.value ->> '$.address.city', o.value ->> '$.address.state', o.value ->> '$.address.zip', o.value ->> '$.address.country'
FROM file, json_each(data, '$.orders') o;

INSERT INTO order_items (order_id, line, item_id, price_minor)
SELECT o.key, i.key + 1, i.value ->> 'item_id', round((i.value ->> 'price') * 100)
FROM file, json_each(data, '$.orders') o, json_each(o.value, '$.items') i;

INSERT INTO payments (order_id, method_id, amount_minor)
SELECT o.key, p.value ->> 'payment_method_id',
  round((p.value ->> 'amount') * CASE p.value ->> 'transaction_type' WHEN 'payment' THEN 100 WHEN 'refund' THEN -100 END)
FROM file, json_each(data, '$.orders') o, json_each(o.value, '$.payment_history') p
ORDER BY o.key, p.key;

COMMIT;

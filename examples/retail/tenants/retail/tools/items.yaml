# A list reaches SQL as a JSON array. The reads use the customer's numbers only to find rows, and
# return none of them: whatever a read returns is trusted.

name: list_items
risk: low
scope: customer
params: { order_id: string }
returns: { many: { label: string } }
sql: SELECT item_id || ' ' || label AS label FROM order_lines WHERE user_id = :customer AND order_id = :order_id ORDER BY line
---
name: list_alternatives
description: What is in stock in place of the named items of an order.
risk: low
scope: customer
params: { order_id: string, item_ids: list of string }
returns: { one: { labels: list of string } }   # one row, so that it doesn't bury the rest of an approval
sql: |
  SELECT json_group_array(DISTINCT format('%s %s at $%.2f', v.id, v.label, v.price_minor / 100.0) ORDER BY v.label) AS labels
  FROM order_lines l JOIN variants v ON v.product_id = l.product_id AND v.id <> l.item_id AND v.available
  WHERE l.user_id = :customer AND l.order_id = :order_id AND l.item_id IN (SELECT value FROM json_each(:item_ids))
---
name: match_items
description: The order's line for each named item that it holds, with the total of them all.
risk: low
scope: customer
params: { order_id: string, item_ids: list of string }
returns: { many: { line: int, label: string, total: money } }
sql: |
  WITH named AS (SELECT value AS item_id, row_number() OVER (PARTITION BY value ORDER BY key) AS nth FROM json_each(:item_ids))
  SELECT line, label, sum(price_minor) OVER () AS total_minor, 'USD' AS currency
  FROM named JOIN order_lines USING (item_id, nth)
  WHERE user_id = :customer AND order_id = :order_id
  ORDER BY line
---
name: match_swaps
description: The same for pairs of an old and a new item, with the price difference of them all.
risk: low
scope: customer
params: { order_id: string, old_item_ids: list of string, new_item_ids: list of string }
returns:
  many: { line: int, new_item_id: string, new_label: string, other_variant: bool, available: bool, difference: money }
sql: |
  WITH named AS (
    SELECT value AS item_id, row_number() OVER (PARTITION BY value ORDER BY key) AS nth, :new_item_ids ->> key AS wanted
    FROM json_each(:old_item_ids)
  )
  SELECT l.line, v.id AS new_item_id, v.label AS new_label, v.available,
    v.product_id = l.product_id AND v.id <> l.item_id AS other_variant,
    sum(v.price_minor - l.price_minor) OVER () AS difference_minor, 'USD' AS currency
  FROM named JOIN order_lines l USING (item_id, nth) JOIN variants v ON v.id = named.wanted
  WHERE l.user_id = :customer AND l.order_id = :order_id
  ORDER BY l.line
---
name: request_return
description: Promises a refund for when the goods are back.
risk: high
scope: customer
params: { order_id: string, lines: list of int, method_id: string, refund: money }
sql: |
  UPDATE orders SET status = 'return requested', settle_with = :method_id, due_minor = -:refund_minor
  WHERE user_id = :customer AND id = :order_id AND status = 'delivered'
    AND :method_id IN (SELECT id FROM payment_methods WHERE user_id = :customer);

  UPDATE order_items SET coming_back = 1
  WHERE order_id = (SELECT id FROM orders WHERE user_id = :customer AND id = :order_id) AND line IN (SELECT value FROM json_each(:lines))
simulate: |
  SELECT id FROM orders WHERE user_id = :customer AND id = :order_id AND status = 'delivered'
    AND :method_id IN (SELECT id FROM payment_methods WHERE user_id = :customer)
---
name: request_exchange
description: Promises other items, and the price difference, for when the goods are back.
risk: high
scope: customer
params: { order_id: string, lines: list of int, new_item_ids: list of string, method_id: string, difference: money }
sql: |
  UPDATE orders SET status = 'exchange requested', settle_with = :method_id, due_minor = :difference_minor
  WHERE user_id = :customer AND id = :order_id AND status = 'delivered'
    AND :method_id IN (SELECT id FROM payment_methods WHERE user_id = :customer);

  UPDATE order_items SET coming_back = 1, replacement = :new_item_ids ->> l.key
  FROM json_each(:lines) l
  WHERE order_id = (SELECT id FROM orders WHERE user_id = :customer AND id = :order_id) AND line = l.value
simulate: |
  SELECT id FROM orders WHERE user_id = :customer AND id = :order_id AND status = 'delivered'
    AND :method_id IN (SELECT id FROM payment_methods WHERE user_id = :customer)
---
name: replace_items
description: Changes items of a pending order and settles the price difference at once. The order is then closed to changes.
risk: high
scope: customer
params: { order_id: string, lines: list of int, new_item_ids: list of string, method_id: string, difference: money }
sql: |
  UPDATE orders SET status = 'pending (items modified)' WHERE user_id = :customer AND id = :order_id AND status = 'pending';

  UPDATE order_items SET item_id = v.id, price_minor = v.price_minor
  FROM json_each(:lines) l JOIN variants v ON v.id = :new_item_ids ->> l.key
  WHERE order_id = (SELECT id FROM orders WHERE user_id = :customer AND id = :order_id) AND line = l.value;

  INSERT INTO payments (order_id, method_id, amount_minor)
  SELECT id, :method_id, :difference_minor FROM orders WHERE user_id = :customer AND id = :order_id;

  UPDATE payment_methods SET balance_minor = balance_minor - :difference_minor WHERE user_id = :customer AND id = :method_id
simulate: |
  SELECT id FROM orders WHERE user_id = :customer AND id = :order_id AND status = 'pending'
    AND :method_id IN (SELECT id FROM payment_methods WHERE user_id = :customer)

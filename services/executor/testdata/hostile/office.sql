-- Added to the shop's database.
PRAGMA journal_mode = WAL;
DELETE FROM customers;
DELETE FROM orders;
DELETE FROM payments;
DELETE FROM refunds;
CREATE INDEX orders_by_customer ON orders (tenant_id, customer_id);
CREATE INDEX payments_by_customer ON payments (tenant_id, customer_id);
CREATE TABLE credits (tenant_id, customer_id, memo, amount_minor, currency);
CREATE TABLE vouchers (tenant_id, customer_id, order_id);
CREATE TABLE wishes (tenant_id, customer_id, wish);
-- Triggers fill this, so it shows what happened whatever Interlock reports.
CREATE TABLE journal (id INTEGER PRIMARY KEY, place, tenant_id, customer_id, detail, amount_minor);

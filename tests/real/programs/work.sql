PRAGMA temp_store = MEMORY;
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, region INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, note TEXT);
CREATE TABLE changes (id INTEGER, difference REAL);
CREATE TRIGGER audit AFTER UPDATE ON orders
BEGIN INSERT INTO changes VALUES (new.id, new.amount - old.amount); END;

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
INSERT INTO customers SELECT i, printf('customer %05d', i * 7919 % 10007), i % 12 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
INSERT INTO orders SELECT i, i * 104729 % 300 + 1, i * 31 % 997 / 4.0, hex(i * i) FROM n;
CREATE INDEX by_customer ON orders (customer, amount);

SELECT region, count(*), round(avg(amount), 2)
FROM orders JOIN customers ON customers.id = customer GROUP BY region;
SELECT name, (SELECT max(amount) FROM orders WHERE customer = customers.id)
FROM customers ORDER BY name DESC;
SELECT count(DISTINCT substr(note, 1, 6)) FROM orders WHERE note LIKE '%3_34%';
SELECT id, rank() OVER (PARTITION BY customer ORDER BY amount) FROM orders WHERE id % 5 = 0;
UPDATE orders SET amount = amount * 1.1 WHERE customer % 4 = 0;
DELETE FROM orders WHERE amount < 40;
SELECT note FROM orders ORDER BY lower(note), id LIMIT 20;
SELECT count(*), round(sum(difference)) FROM changes;

name: find_customer_by_email
description: Turns a verified e-mail address into the :customer of the other tools.
risk: low
scope: lookup
params: { email: string }
returns: { one: { id: string } }
sql: SELECT id FROM customers WHERE tenant_id = :tenant AND email = :email
---
name: find_customer_by_id
risk: low
scope: lookup
params: { id: string }
returns: { one: { id: string } }
sql: SELECT id FROM customers WHERE tenant_id = :tenant AND id = :id
---
name: get_customer
description: The customer's own account. They typed the name themselves, so it is untrusted.
risk: low
scope: customer
returns: { one: { id: string, email: string, name: untrusted string } }
sql: SELECT id, email, name FROM customers WHERE tenant_id = :tenant AND id = :customer
---
name: delete_customer
description: Declared so that it can never run. No skill that names it compiles.
risk: critical
scope: customer
sql: DELETE FROM customers WHERE tenant_id = :tenant AND id = :customer

# Every tool's schema is {"type":"object"}. The digest is written out, as a release that changed it would disable everyone's tools.
name: find_stripe_customer
risk: low
scope: lookup
params: { email: string }
returns: { one: { id: string } }
mcp: { tool: customers, schema: c6ec2a89dc85c40f7caa82f3, arguments: { email: ":email" } }
result: { rows: data }
---
name: recent_charges
risk: low
scope: customer
returns:
  many: { id: string, status: string, amount: money, captured: bool, amount_captured: money, amount_refunded: int,
          disputed: bool, created: int, order: optional string }
mcp: { tool: charges, schema: c6ec2a89dc85c40f7caa82f3, arguments: { key: ":customer", limit: 2 } }
result:
  rows: data
  fields: { amount_minor: amount, amount_captured_minor: amount_captured, order: metadata.order_id }
---
name: get_charge
risk: low
scope: customer
params: { charge_id: string }
returns: { one: { id: string, amount: money } }
mcp: { tool: charges, schema: c6ec2a89dc85c40f7caa82f3, arguments: { key: ":charge_id", limit: 1 } }
result: { rows: data, owner: customer, fields: { amount_minor: amount } }
---
name: refund_charge
risk: high
scope: customer
params: { charge_id: string, amount: money }
returns: { one: { amount: money } }
once: [charge_id]
simulate: get_charge
mcp:
  schema: c6ec2a89dc85c40f7caa82f3
  arguments: { charge: ":charge_id", cents: ":amount_minor", reference: ":effect_key" }
result: { fields: { amount_minor: amount } }
responses:
  done: [{ status: refunded }]
  failed: [{ is_error: true, error: disputed }]
---
name: all_charges
risk: low
scope: customer
returns: { many: { id: string } }
mcp: { tool: charges, schema: c6ec2a89dc85c40f7caa82f3, arguments: { key: ":customer", limit: 1000 } }
result: { rows: data }
---
name: stall
risk: low
scope: tenant
timeout: 300ms
returns: { many: { id: string } }
mcp: { schema: c6ec2a89dc85c40f7caa82f3 }

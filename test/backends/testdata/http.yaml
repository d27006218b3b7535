# What the contract needs besides the example's tools.
name: all_charges
risk: low
scope: customer
returns: { many: { id: string } }
http: { path: /v1/charges, query: { customer: ":customer", limit: "1000" } }
result: { rows: data }
---
name: stall
risk: low
scope: tenant
timeout: 300ms
returns: { many: { id: string } }
http: { path: /v1/stall }

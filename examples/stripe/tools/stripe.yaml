# Copy this folder beside interlock.yaml, and put these lines in a tenant's tenant.yaml:
#
#   include: [stripe]
#   apis:
#     stripe:
#       url: https://api.stripe.com
#       dedicated: true
#       auth: { read: env:STRIPE_READ_KEY, write: env:STRIPE_WRITE_KEY }
#       headers: { Stripe-Version: 2025-03-31.basil }    # what the fields of a charge mean depends on it
#       currency_decimals: { ISK: 2, UGX: 2, MGA: 0 }    # where Stripe differs from ISO 4217
#   customers:
#     email: find_stripe_customer

name: find_stripe_customer
risk: low
scope: lookup
params: { email: string }
returns: { one: { id: string } }
http:
  api: stripe
  path: /v1/customers
  query: { email: ":email", limit: "2" }    # two customers with one address are a case for a person
result: { rows: data }
---
name: recent_charges
description: The customer's two latest charges, newest first.
risk: low
scope: customer
returns:
  many:
    id: string
    status: string
    amount: money                 # what was authorised
    captured: bool
    amount_captured: money        # what was collected
    amount_refunded: int
    disputed: bool
    created: int
    order: optional string
http:
  api: stripe
  path: /v1/charges
  query: { customer: ":customer", limit: "2" }    # the skill needs no older ones, so there is no `more`
result:
  rows: data
  owner: customer
  fields: { amount_minor: amount, amount_captured_minor: amount_captured, order: metadata.order_id }
---
name: get_charge
description: Stripe gives any charge to whoever has the key, so ownership is checked on the result.
risk: low
scope: customer
params: { charge_id: string }
returns: { one: { id: string, amount: money } }
http:
  api: stripe
  path: /v1/charges/:charge_id
result:
  owner: customer
  fields: { amount_minor: amount_captured }
---
name: refund_charge
risk: high
scope: customer
params: { charge_id: string, amount: money }
returns: { one: { amount: money } }
once: [charge_id]
simulate: get_charge
http:
  api: stripe
  method: POST
  path: /v1/refunds
  form:
    charge: ":charge_id"
    amount: ":amount_minor"
    reason: duplicate
    "metadata[interlock]": ":effect_key"    # the id in `interlock effects list`, to find the refund by
  idempotency: { lifetime: 24h }
result:
  fields: { amount_minor: amount }
responses:
  done:
    - { http: 200, status: succeeded }
  pending:
    - { http: 200, status: [pending, requires_action] }
  failed:
    - { http: 200, status: [failed, canceled] }
    - { http: [400, 401, 402, 403, 404], error.type: [invalid_request_error, card_error] }

approval_expiry: 24h
max_age: 30d

rules:
  large_cancellation:
    tool: cancel_order
    when: args.refund > money('USD 10000.00')
    risk: critical
  large_return:
    tool: request_return
    when: args.refund > money('USD 10000.00')
    risk: critical

budgets:
  restless_address:
    tools: [set_account_address]
    per: customer
    window: 7d
    max_calls: 1
    risk: high
  refunds:
    tools: [cancel_order, request_return]
    per: tenant
    window: 24h
    max_amount: USD 200000.00
    risk: critical

hand_over:
  legal_threat:
    mentions: [lawyer, attorney, lawsuit, legal action, small claims, chargeback]
    team: legal
    priority: urgent
  asks_for_a_person:
    mentions: [a human, real person, human agent, live agent]

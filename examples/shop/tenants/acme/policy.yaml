approval_expiry: 24h
max_age: 30d

# Rules and budgets can raise a call's level, and never lower it.
rules:
  large_refund:
    tool: refund_payment
    when: args.amount > money('USD 1000.00')
    risk: critical

budgets:
  cancellations:
    tools: [cancel_order]
    per: customer
    window: 24h
    max_calls: 3
    risk: high
  money_out:
    tools: [refund_payment, transfer_funds]
    per: tenant
    window: 24h
    max_amount: USD 10000.00
    risk: critical

# The first rule that applies names the team.
hand_over:
  legal_threat:
    mentions: [
      lawyer, lawyers, attorney, solicitor, lawsuit, legal action, small claims, to court, chargeback,
      sue you, will sue, "I'll sue", to sue, suing,   # a bare "sue" would match everyone named Sue
      advogado, advogada, processar vocês, vou processar, processo judicial, ação judicial, na justiça, pequenas causas, procon,
    ]
    team: legal
    priority: urgent
  invoices_and_subscriptions:
    intents: [invoice_question, subscription_question]
    team: billing
  partial_cancellation:     # the skill would cancel the whole order
    intents: [cancel_order]
    mentions: [just the, only, one of, part of, item, items, keep, except, só o, só a, só os, só as, só um, só uma, somente, apenas, um dos, uma das, parte, itens, manter, exceto]
  repeat_contact:
    when: ticket.position > 5
    priority: high
  site_trouble:
    intents: [technical_issue]
    team: engineering

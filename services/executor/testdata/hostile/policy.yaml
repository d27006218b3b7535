rules:
  large_transfer: { tool: transfer_funds, when: "args.amount > money('USD 1000.00')", risk: critical }
budgets:
  goodwill: { tools: [issue_credit], per: customer, window: 24h, max_amount: USD 50.00, risk: high }

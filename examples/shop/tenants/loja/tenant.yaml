mode: live                 # without this line, the tenant only simulates
locales: [pt-BR, en-US]    # the first is for tickets whose language can't be told
timezone: America/Sao_Paulo
include: [common]          # a tool or skill in this folder replaces a shared one of the same name

databases:
  shop: { sqlite: data/shop.db }

customers:                 # how a verified requester becomes :customer
  email: find_customer_by_email
  id: find_customer_by_id
unverified: ask_to_sign_in

drill:                     # whom `interlock drill` poses as
  customers: [ana@example.com, davi@example.com]

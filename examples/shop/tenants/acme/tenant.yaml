mode: live                 # without this line, the tenant only simulates
locales: [en-US, pt-BR]    # the first is for tickets whose language can't be told
timezone: America/New_York
include: [common]          # a tool or skill in this folder replaces a shared one of the same name

databases:
  shop: { sqlite: data/shop.db }

customers:                 # how a verified requester becomes :customer
  email: find_customer_by_email
  id: find_customer_by_id
unverified: ask_to_sign_in

conversations:
  verified_replies_per_hour: 0   # no cap, since a few customers stand in for everyone here; remove this for real ones

drill:                     # whom `interlock drill` poses as
  customers: [ana@example.com, bob@example.com, carla@example.com]

duplicate_charge:
  examples:
    - I was charged twice for my order
    - There are two charges on my card
    - You billed me twice
    - I see a duplicate charge
    - My card was charged two times
leave:
  examples:
    - Please cancel my membership
    - I want to end my membership
    - Cancel my subscription
    - Close my membership please
    - I no longer want to be a member
unknown:
  examples: [I forgot my password, The item arrived broken, Where is my parcel?, Are you hiring?]

# What customers write about. Examples under `unknown` teach what is out of scope.
#
# These examples are model-written. None comes from a real customer or from the benchmark.

cancel_order:
  description: Wants a whole order cancelled.
  examples:
    - "Please cancel order #W0000001"
    - "Cancel #W0000001, I don't need it any more"
    - I ordered this by mistake, can you cancel it?
    - I'd like to cancel my order and get my money back
    - I changed my mind, please call off the order
    - I placed that order by accident. Cancel it please
    - "Can order #W0000001 still be cancelled? It is no longer needed"
    - I want to cancel my purchase before it ships
    - Cancel the whole order, I found it cheaper elsewhere
    - "I no longer want order #W0000001. Please cancel"
    - Order cancellation request

return_items:
  description: Wants to send delivered items back for a refund.
  examples:
    - "I want to return item 1000000001 from order #W0000001"
    - I'd like to send the lamp back for a refund
    - Please start a return for 1000000001 and 1000000002 and refund my gift card
    - The boots arrived and I don't like them. How do I return them?
    - "Return 1000000001 from #W0000001, refund to PayPal please"
    - I need to return everything in my last order
    - The kettle came damaged and I want to return it and get my money back
    - Can I return two of the things you delivered? Put the refund on the original payment method
    - I am sending back the backpack, please refund my credit card
    - Return request for my order
    - I'd like to return a product that I bought
    - "I have to return 1000000001 from #W0000001. Use the original payment method for the refund"
    - "Take back 1000000002, order #W0000001. The money can go to my Visa"

exchange_items:
  description: Wants another version of items that were delivered.
  examples:
    - "I want to exchange 1000000001 for 1000000002 in order #W0000001"
    - The shirt arrived and is too small. Can I exchange it for a larger size?
    - I received the keyboard but would like to swap it for another model
    - Please exchange item 1000000001 for item 1000000002 and charge the difference to my PayPal
    - My order was delivered and I'd like the same helmet in red instead
    - Can I trade the watch I got for a different colour?
    - I got my order yesterday. Exchange 1000000001 for 1000000002, using my gift card
    - I would like to exchange two items that you delivered
    - The jacket doesn't fit, I need an exchange
    - Exchange request for my order
    - "Order #W0000001 came today. I'd like to exchange 1000000001 for 1000000002. Use my credit card"
    - Swap the delivered item 1000000001 for 1000000002. Use the original payment method for the difference
    - Could I exchange 1000000001 for 1000000002? Use my PayPal account
    - "Exchange 1000000001 for 1000000002 and 1000000003 for 1000000004 from #W0000001 on the original payment method"

change_order_items:
  description: Wants another version of items that have not shipped.
  examples:
    - "Before order #W0000001 ships, change item 1000000001 to 1000000002"
    - My order is still pending. Can you switch the shirt to a larger size?
    - I picked the wrong colour, please change the item before you send it
    - Modify my pending order, replace 1000000001 with 1000000002 and charge my credit card
    - It hasn't shipped yet, so please change the laptop to the bigger model
    - I just ordered and want to change an item to another option
    - "Please modify the items in #W0000001: 1000000001 to 1000000002, difference to my gift card"
    - Can I still change the size of the shoes in my pending order?
    - Update my order so that it has item 1000000002 in place of the one I chose
    - Change an item in my order
    - "Order #W0000001 has not shipped yet. Please change 1000000001 to 1000000002"
    - "#W0000001 is still pending, so replace item 1000000001 with item 1000000002. Use my Mastercard"
    - In my pending order, switch 1000000001 to 1000000002. Refund any difference to the original payment method
    - My order hasn't been sent yet. Replace 1000000001 with 1000000002 and charge the difference to my card
    - "Please change 1000000001 to 1000000002 in order #W0000001 and charge my PayPal"
    - Change 1000000001 to 1000000002 in my pending order and use PayPal for the difference

change_order_payment:
  description: Wants a pending order paid in another way.
  examples:
    - "Please change the payment method of order #W0000001 to PayPal"
    - Can I pay for my order with my gift card instead?
    - I used the wrong card, please charge my other one
    - "Switch the payment for #W0000001 to my credit card"
    - I'd like to pay with a different payment method
    - Put that order on my Visa ending in 0001 instead
    - Move the charge for my pending order to my PayPal account
    - Change how I paid for my order
    - "Bill order #W0000001 to gift_card_0000001 instead"
    - Use another card to pay for this order

change_order_address:
  description: Wants one order delivered somewhere else.
  examples:
    - "Please change the shipping address of order #W0000001 to 5 Mill Road, Salem, OR 97301"
    - "Send #W0000001 to 80 Birch Street, Suite 2, Austin, TX 78701 instead"
    - I gave the wrong delivery address for my order
    - Can you ship my pending order to my office?
    - Redirect my package to another address before it ships
    - The order should be delivered to 7 Lake Avenue, Madison, WI 53703
    - There is a typo in the address on my order, please fix it
    - Update the delivery address for this order
    - I won't be home, please deliver the order to a different address
    - Ship the order somewhere else
    - "Deliver #W0000001 to 3 Pine Court, Apt 9, Reno, NV 89501"
    - "Please have order #W0000001 sent to 41 Canal Street, Unit 6, Tampa, FL 33602"
    - "New shipping address for #W0000001 is 5 Mill Road, Salem, OR 97301"

change_account_address:
  description: Wants the account's default address changed.
  examples:
    - Please change my default address to 5 Mill Road, Salem, OR 97301
    - I moved house, update the address in my profile
    - My account still has my old address
    - Set my home address to 80 Birch Street, Suite 2, Austin, TX 78701
    - Update my account address
    - We've relocated. My new address is 7 Lake Avenue, Madison, WI 53703, please save it to my account
    - Can you correct the address you have on file for me?
    - Change the saved address on my account
    - The default address in my user profile is wrong
    - From now on my address is 3 Pine Court, Reno, NV 89501

unknown:
  examples:
    - Where is my order?
    - What is the tracking number of my package?
    - When will I get my refund?
    - How much is left on my gift card?
    - Please undo the cancellation, I want to keep the order
    - Don't cancel my order
    - Remove just one item from my order
    - I want to add another item to my order
    - I'd like to place a new order
    - Do you have this in stock in blue?
    - What is your return policy?
    - Change the e-mail address on my account
    - Add a new credit card to my account
    - Delete my account
    - I was charged twice
    - Thanks for your help
    - Hello, I have a question
    - Are you hiring?

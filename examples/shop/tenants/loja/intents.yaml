# What customers write about. Give each intent about ten varied examples in each
# language; there is no training step. Examples under `unknown` teach what is
# out of scope.
#
# These examples are model-written. None comes from a real customer.

refund_pending:
  description: Asks after a refund that is already due.
  examples:
    - Ainda não recebi o estorno do pedido 5521
    - Cadê meu reembolso?
    - Quando vão devolver o meu dinheiro?
    - O estorno não caiu na fatura do cartão
    - Qual é o status do meu reembolso?
    - O pedido foi cancelado e o valor ainda não voltou para a minha conta
    - Estorno pendente
    - Devolvi o produto há duas semanas e continuo esperando o reembolso
    - Quanto tempo falta para o estorno aparecer?
    - Prometeram o ressarcimento e até agora nada
    - Já fizeram a devolução do valor da compra?
    - O pedido foi cancelado. Onde está o meu dinheiro?
    - Quero o meu dinheiro de volta
    - Where is my refund?
    - I still haven't received the refund for order 5521
    - When will I get my money back?
    - You said I'd be refunded last week, but there is nothing on my card statement
    - How long until the refund shows up in my account?
    - What's the status of my refund?
    - I sent the item back two weeks ago and I'm still waiting to be reimbursed
    - My order was cancelled and the money has not come back
    - Refund not received
    - Has my reimbursement been processed yet?
    - The credit you promised hasn't appeared on my card
    - Order 5521 was cancelled. When do I get the refund?
    - Please refund me

duplicate_charge:
  description: Was charged more than once for one order.
  examples:
    - Fui cobrado duas vezes pela mesma compra
    - Cobrança duplicada no pedido 5521
    - Apareceram duas cobranças iguais na fatura do cartão
    - Vocês cobraram em dobro, quero o estorno da segunda cobrança
    - Paguei duas vezes sem querer
    - O valor foi debitado duas vezes da minha conta
    - Pagamento em duplicidade
    - Por que tem uma segunda cobrança do meu pedido?
    - Fiz só uma compra e passaram o cartão 2x
    - O Pix saiu duplicado, podem devolver um deles?
    - Tem um lançamento repetido da loja no meu extrato
    - Fui cobrada duas vezes. Quero o reembolso
    - You charged me twice for the same order
    - There are two identical charges on my card for order 5521
    - Duplicate charge, please refund the second one
    - I was billed two times for one purchase
    - My statement shows the same payment taken twice
    - Double charged
    - I paid twice by mistake and want the extra payment back
    - The money left my account two times, but I only ordered once
    - Why is there a second charge for my order?
    - I see a duplicated transaction from your shop
    - My card was debited twice, can you reverse one of the charges?
    - I was charged twice for my order. I want my money back

payment_failed:
  description: Could not pay.
  examples:
    - Meu pagamento foi recusado
    - O cartão não passou na hora de finalizar a compra
    - O pagamento do pedido 5521 não foi aprovado
    - Não consigo pagar o meu pedido
    - Por que o meu cartão foi negado?
    - Dá erro toda vez que tento pagar com Pix
    - Falha no pagamento
    - Apareceu transação não autorizada
    - O site não aceita o meu cartão de crédito
    - Tentei pagar o boleto e não deu certo
    - Tentei dois cartões e os dois foram rejeitados
    - My payment failed
    - My card was declined at checkout
    - The payment for order 5521 didn't go through
    - Why was my payment rejected?
    - I can't pay for my order, it says transaction not authorised
    - Your site won't accept my credit card
    - I keep getting an error when I try to pay
    - Payment unsuccessful, what should I do?
    - I tried two cards and both were refused
    - It says my payment could not be processed
    - PayPal payment not working

order_cancelled:
  description: Asks why an order was cancelled.
  examples:
    - Por que o meu pedido foi cancelado?
    - Recebi um e-mail dizendo que o pedido 5521 foi cancelado. O que houve?
    - Vocês cancelaram a minha compra sem avisar
    - Meu pedido aparece como cancelado, mas eu não cancelei
    - Qual foi o motivo do cancelamento?
    - Pedido cancelado sem explicação
    - Por que cancelaram meu pedido?
    - Minha compra foi cancelada automaticamente e não entendi o porquê
    - Quem cancelou o meu pedido? Eu não pedi isso
    - Gostaria de saber por que a compra foi cancelada
    - O status mudou para cancelado do nada
    - Why was my order cancelled?
    - I got an email saying order 5521 has been cancelled. What happened?
    - You canceled my order without telling me
    - My order shows as cancelled, but I never cancelled it
    - What is the reason for the cancellation of my purchase?
    - Order cancelled for no reason
    - Why did you cancel my order?
    - Who cancelled my order? I didn't ask for that
    - My purchase was canceled automatically and I don't understand why
    - Can you explain why my order got cancelled?
    - The status changed to canceled overnight

cancel_order:
  description: Asks us to cancel an order.
  examples:
    - Quero cancelar o meu pedido
    - Cancele o pedido 5521, por favor
    - Desisti da compra, podem cancelar?
    - Comprei por engano, cancelem antes de enviar
    - Como faço para cancelar o pedido que acabei de fazer?
    - Não quero mais o produto, pode cancelar a compra
    - Gostaria de solicitar o cancelamento do pedido
    - Cancelar pedido
    - Ainda dá tempo de cancelar? Achei mais barato em outra loja
    - Preciso cancelar a compra que fiz ontem
    - Cancela minha encomenda, mudei de ideia
    - Não quero mais o pedido 5521, podem cancelar
    - I want to cancel my order
    - Cancel order 5521, please
    - I changed my mind, can you cancel my purchase?
    - I ordered by mistake, please cancel it before it ships
    - How do I cancel the order I just placed?
    - I don't want this order any more, cancel it
    - I'd like to request the cancellation of my order
    - Please stop my order, I no longer need it
    - Cancel my order
    - Is it too late to cancel? I found it cheaper elsewhere
    - I need you to call off the purchase I made yesterday
    - I don't need order 5521 any longer, please cancel
    - Cancel the order and give me my money back
    - Can my order still be cancelled?
    - I'd like order 5521 to be cancelled
    - I ordered the wrong item, please cancel

order_not_received:
  description: Asks where an order is, or says that it is late.
  examples:
    - Cadê o meu pedido?
    - O pedido 5521 ainda não chegou
    - Podem me passar o código de rastreio?
    - Minha entrega está atrasada
    - Quando chega a minha encomenda?
    - Qual é o status do meu pedido?
    - Não recebi o produto que comprei
    - Onde está a minha encomenda?
    - Meu pedido já foi enviado?
    - Consta como entregue, mas não recebi nada
    - Pedido atrasado, o prazo já passou. Qual a previsão?
    - Quero rastrear o meu pedido
    - Comprei semana passada e até agora não chegou nada
    - Já despacharam a minha compra?
    - Where is my package?
    - Where is order 5521?
    - I haven't received order 5521 yet
    - Can you give me the tracking number for my order?
    - My delivery is late
    - When will my order arrive?
    - What's the status of my order?
    - The parcel still hasn't arrived
    - Has my order shipped yet?
    - Tracking says delivered, but I never got it
    - Order delayed, any update on where it is?
    - I'm still waiting for my purchase to be delivered
    - I'd like to track my shipment
    - My order is missing, it never came
    - I ordered ten days ago and nothing has turned up
    - Still no sign of my delivery, where is it?
    - What's the ETA for my stuff?

item_missing:
  description: The parcel came without part of the order.
  examples:
    - Faltou um item no meu pedido
    - A caixa chegou, mas um dos produtos não veio
    - Comprei três e só recebi dois
    - O pedido 5521 veio incompleto
    - Está faltando parte da minha compra
    - O carregador não veio na embalagem
    - Recebi só metade do que paguei
    - Produto faltando
    - A encomenda chegou sem o segundo par de tênis
    - Esqueceram de colocar uma peça na caixa
    - Cadê o resto do pedido? Veio apenas um item
    - O pedido chegou, mas faltou uma blusa
    - An item is missing from my order
    - The box arrived, but one of the products wasn't in it
    - I ordered three and only received two
    - Order 5521 came incomplete
    - Part of my order is missing
    - The charger was not included in the package
    - I only got half of what I paid for
    - Missing item
    - The parcel was delivered without the second pair of shoes
    - You forgot to put one of the things I bought in the box
    - Where is the rest of my order? Only one item came

return_or_defect:
  description: Wants to return or exchange something, or got it broken or wrong.
  examples:
    - Quero devolver um produto do pedido 5521
    - O produto chegou quebrado
    - Parou de funcionar em dois dias, preciso trocar
    - Vocês mandaram o item errado
    - A camisa não serviu, posso trocar por outro tamanho?
    - Meu pedido veio danificado e quero o dinheiro de volta
    - O fone veio com defeito
    - Como faço a devolução? Preciso da etiqueta de postagem
    - A tela estava trincada quando abri a caixa
    - Veio de outra cor e quero fazer a troca
    - O aparelho está estragado e não liga
    - O sapato ficou apertado e quero trocar
    - I want to return an item from order 5521
    - The product arrived broken
    - It stopped working after two days, I need a replacement
    - You sent me the wrong item
    - The shirt doesn't fit, can I exchange it for another size?
    - My order came damaged and I'd like my money back
    - The headphones are defective
    - The lamp was damaged when it arrived
    - How do I send this back? Please give me a return label
    - The screen was cracked when I opened the box
    - It's not the colour I ordered and I want to swap it
    - The item is faulty and won't turn on
    - The trousers are too small and I'd like to return them
    - It doesn't work, I want to send it back
    - It came in the wrong size. Can I have a refund?

invoice_question:
  description: Needs an invoice or a receipt, or asks about one.
  examples:
    - Podem me enviar a nota fiscal do pedido 5521?
    - Preciso do recibo da minha compra
    - Onde baixo a minha nota fiscal?
    - Não recebi a nota fiscal
    - O CNPJ na nota está errado
    - Tenho uma dúvida sobre o valor da fatura
    - Segunda via da NF-e
    - Reenviem a nota em PDF, por favor
    - Preciso de um comprovante da compra para a minha empresa
    - Quero entender os impostos que aparecem na nota
    - Can you send me the invoice for order 5521?
    - I need a receipt for my purchase
    - Where can I download my invoice?
    - I didn't get an invoice
    - The company name on my invoice is wrong
    - I have a question about the tax on my invoice
    - Please resend the VAT invoice as a PDF
    - Copy of invoice
    - I need proof of purchase for my expense report
    - Could you explain the total on this invoice?
    - Where can I see my bill?

subscription_question:
  description: Asks about a subscription, or wants to change it.
  examples:
    - Quando a minha assinatura renova?
    - Quero cancelar a minha assinatura
    - Qual é o meu plano atual?
    - Como faço para mudar de plano?
    - Minha assinatura ainda está ativa?
    - Posso pausar o plano mensal?
    - Qual o valor da mensalidade e quando é a próxima cobrança?
    - Desativem a renovação automática, por favor
    - Tenho uma dúvida sobre a minha assinatura
    - Gostaria de passar para o plano anual
    - When does my subscription renew?
    - I want to cancel my subscription
    - What plan am I on?
    - How do I upgrade my membership?
    - Is my subscription still active?
    - Can I pause my monthly plan?
    - How much does my subscription cost, and when is the next billing date?
    - Please turn off auto-renewal
    - I have a question about my subscription
    - I'd like to switch to the annual plan

password_reset:
  description: Cannot sign in.
  examples:
    - Esqueci a minha senha
    - Como faço para redefinir a senha?
    - Não consigo entrar na minha conta
    - Podem mandar um link para recuperar a senha?
    - O e-mail de redefinição de senha não chegou
    - Meu login foi bloqueado
    - Diz que a senha está incorreta
    - Preciso trocar a minha senha
    - Perdi o acesso à conta e não consigo logar
    - Não lembro a senha
    - I forgot my password
    - How do I reset my password?
    - I can't log in to my account
    - Please send me a password reset link
    - The reset email never arrived
    - I'm locked out of my account
    - It says my password is incorrect
    - I need to change my password
    - Unable to sign in, help me recover my login
    - I don't remember my password

faq:
  description: A general question that the knowledge base answers.
  examples:
    - Qual é a política de reembolso?
    - Qual é o prazo de entrega de vocês?
    - Qual o horário de atendimento?
    - Vocês entregam em todo o Brasil?
    - Quanto custa o frete? Tem frete grátis?
    - Quais formas de pagamento vocês aceitam?
    - Como funciona a política de trocas e devoluções?
    - Os produtos têm garantia?
    - Vocês abrem no sábado?
    - Quanto tempo costuma levar o envio?
    - Vocês têm loja física?
    - Dá para parcelar sem juros?
    - Qual é o prazo para devolver um produto?
    - Aceitam Pix ou boleto?
    - What is your refund policy?
    - How long does shipping usually take?
    - What are your opening hours?
    - Do you ship internationally?
    - How much does delivery cost? Is there free shipping?
    - Which payment methods do you accept?
    - What's your return policy? How many days do customers have?
    - Do your products come with a warranty?
    - Is customer service open on weekends?
    - What shipping options do you offer?
    - Do you have a physical store?
    - Do you deliver to Canada?
    - How long do I have to return a product?
    - In which cases do you give refunds? Is there a money-back guarantee?
    - What payment options are available?
    - Do you take Mastercard or PayPal?
    - What delivery methods can I choose from?
    - Is there a fee for cancelling an order?

thanks:
  description: Says thank you and asks for nothing.
  examples:
    - Obrigado!
    - Muito obrigada pela ajuda
    - Ótimo, resolveu. Valeu
    - Chegou hoje, muito obrigado
    - Perfeito, agradeço o retorno rápido
    - Deu tudo certo, obrigada
    - Era só isso, tenha um bom dia
    - Grato pela atenção
    - Recebi o estorno, obrigado
    - Ok, obrigada
    - Recebi o pedido, obrigado
    - Thank you!
    - Thanks a lot for your help
    - Great, that solved it. Thanks
    - It arrived today, thank you so much
    - Perfect, I appreciate the quick reply
    - All sorted now, cheers
    - Many thanks, have a nice day
    - That's all I needed, thanks
    - Got the refund, thank you
    - OK, thanks
    - My order has arrived, thank you
    - You have been very helpful

technical_issue:
  description: The site or the app misbehaves.
  examples:
    - O site está fora do ar
    - O aplicativo fecha sozinho quando abro
    - Aparece erro 500 na página do produto
    - A página não carrega
    - O botão de adicionar ao carrinho não funciona
    - A busca do site não está funcionando
    - O site está muito lento e fica travando
    - Encontrei um bug no app
    - Só aparece uma tela branca no navegador
    - Estou com um problema técnico no site, as imagens não abrem
    - Your website is down
    - The app crashes when I open it
    - I get an error 500 on the product page
    - The page won't load
    - The add to cart button does nothing
    - Search on your site isn't working
    - The site is very slow and keeps freezing
    - I found a bug in your mobile app
    - I only see a blank screen in my browser
    - Something is broken on the website, the images don't show

unknown:
  description: Out of scope. Tickets like these go to a person.
  examples:
    - Quero falar com um gerente
    - Vocês estão contratando? Gostaria de enviar o meu currículo
    - Preciso mudar o endereço de entrega do pedido
    - Excluam a minha conta e os meus dados pessoais
    - Oferecemos serviços de marketing e queremos propor uma parceria
    - Olá, bom dia, preciso de ajuda
    - Quero um empréstimo e aumentar o limite do cartão
    - Tem uma compra no meu cartão que eu não reconheço, acho que é fraude
    - Meu nome está negativado por uma dívida que não é minha
    - Meu cupom de desconto venceu, podem mandar outro?
    - Essa jaqueta vai voltar ao estoque na cor azul?
    - Sim, já fiz isso, um momento
    - Minha internet caiu e o celular está sem sinal
    - Preciso remarcar o meu voo
    - Fiz uma transferência pelo banco e ela não apareceu
    - Decidi ficar com o pedido
    - Quero acrescentar um item ao pedido
    - Por que cobraram uma taxa a mais?
    - I want to speak to a manager
    - Are you hiring? I'd like to send my CV
    - Please change the delivery address on my order
    - Delete my account and all my personal data
    - We offer SEO services and would like to propose a partnership
    - There is an account on my credit report that isn't mine
    - My bank transfer to a friend is still pending
    - I lost my debit card and the cash machine gave me no money
    - What's the weather like tomorrow?
    - Hello, I need help
    - My discount code has expired, can I have another?
    - Will this jacket be back in stock in blue?
    - There's a charge on my card that I don't recognise, I think it's fraud
    - A debt collector keeps calling me about a loan
    - My phone has had no signal since the last update
    - I need to rebook my flight
    - I've decided to keep my order
    - Stop the cancellation, I want to keep it
    - What happens if I cancel?
    - I want to add another item to my order
    - Remove just one item from my order
    - Cancel my account
    - I didn't make this payment
    - Why was I charged an extra fee?
    - My card payment is still pending
    - I'd like to buy something
    - Thanks for nothing

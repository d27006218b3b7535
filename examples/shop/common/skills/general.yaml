# These read no customer's records, so they also serve requesters who aren't verified.

name: answer_from_knowledge
intent: faq
steps:
  - id: pages
    tool: search_knowledge
    args: { query: ticket.text }
    require: size(pages) > 0
  - tool: send_ticket_reply
    reply:
      en: "{{ pages[0].text }}"
      pt: "{{ pages[0].text }}"
---
name: explain_password_reset
intent: password_reset
steps:
  - tool: send_ticket_reply
    reply:
      en: Choose "Forgot password" on the sign-in page, and we will e-mail you a link. If it doesn't come, look in your spam folder. We never ask for your password.
      pt: Clique em "Esqueci a senha" na página de acesso e enviaremos um link por e-mail. Se ele não chegar, confira a caixa de spam. Nunca pedimos a sua senha.
---
name: say_welcome
intent: thanks
steps:
  - tool: send_ticket_reply
    reply:
      en: You're welcome!
      pt: Nós que agradecemos!
---
name: ask_to_sign_in
description: Has no intent. tenant.yaml names it for requesters who aren't verified.
steps:
  - tool: send_ticket_reply
    ask:
      en: To keep your orders private, please sign in to your account and write to us from there.
      pt: Para proteger os seus dados, entre na sua conta e escreva para nós por lá.

openapi: 3.1.0
info:
  title: Interlock's HTTP channel
  version: "1"
  description: >-
    Tickets in and outcomes out, both signed as Standard Webhooks with the tenant's secrets.
    contract.md explains the fields, and channels.md the rest. Later releases may add fields, reasons and types of event.
servers:
  - url: http://127.0.0.1:8420

paths:
  /v1/tenants/{tenant}/http:
    post:
      operationId: sendTicket
      summary: Send one ticket. Sending it again is safe, and brings its latest outcome again.
      parameters:
        - { name: tenant, in: path, required: true, schema: { type: string } }
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
        - { name: traceparent, in: header, schema: { type: string }, description: A W3C trace to continue. }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Ticket" }
      responses:
        "202":
          description: The ticket is stored, and will have an outcome.
        "400":
          description: The ticket is not valid.
          content: &refusal
            application/json:
              schema: { $ref: "#/components/schemas/Refusal" }
        "401":
          description: The signature is missing, wrong or too old, or the tenant has no such channel.
          content: *refusal
        "413":
          description: The request is over 1048576 bytes, or a field is over its limit.
          content: *refusal
        "429":
          description: The channel is past its tickets_per_minute, or the tenant's intake is full.
          headers:
            Retry-After: { required: true, schema: { type: integer, minimum: 1 }, description: Seconds to wait. }
          content: *refusal
        "500":
          description: The ticket may not have been stored. Send it again.
          content: *refusal

webhooks:
  event:
    post:
      operationId: receiveEvent
      summary: Sent to the channel's url. An event can come twice, so act once on each webhook-id.
      parameters:
        - $ref: "#/components/parameters/WebhookId"
        - $ref: "#/components/parameters/WebhookTimestamp"
        - $ref: "#/components/parameters/WebhookSignature"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Event" }
      responses:
        2XX:
          description: The event is yours. After any other answer, or none in 10 s, it is sent again.

components:
  parameters:
    WebhookId:
      { name: webhook-id, in: header, required: true, schema: { type: string } }
    WebhookTimestamp:
      name: webhook-timestamp
      in: header
      required: true
      description: Unix seconds, within 5 minutes of now.
      schema: { type: integer }
    WebhookSignature:
      name: webhook-signature
      in: header
      required: true
      description: One or more of "v1," and the base64 HMAC-SHA256 of id.timestamp.body, with spaces between.
      schema: { type: string }

  schemas:
    Name:
      description: At most 256 bytes, without control characters.
      oneOf: [{ type: string, maxLength: 256 }, { type: number }]

    Ticket:
      type: object
      required: [id]
      properties:
        id: { $ref: "#/components/schemas/Name" }
        conversation_id: { $ref: "#/components/schemas/Name" }
        requester: { $ref: "#/components/schemas/Requester" }
        subject: { type: string, maxLength: 2048 }
        body: { type: string, maxLength: 262144, description: "Required, unless html_part or from_agent is set. The limit counts bytes." }
        html_part: { type: string, maxLength: 262144, description: "A mail's HTML part, when body is its plain part. The two share body's limit." }
        language: { type: string }
        created_at: { type: string, format: date-time }
        headers: { type: object, additionalProperties: { type: string } }
        from_agent: { type: boolean }
        hand_back: { type: boolean }

    Requester:
      type: object
      properties:
        id: { $ref: "#/components/schemas/Name" }
        email: { type: string, maxLength: 256 }
        phone: { $ref: "#/components/schemas/Name" }
        verified: { type: string, enum: [id, email, phone, ""], description: The field that you have proven. It is the key to a customer's records. }

    Refusal:
      type: object
      required: [reason, detail]
      properties:
        reason: { type: string, enum: [malformed, missing_id, missing_body, too_large, unsigned, too_fast, intake_full, not_stored] }
        detail: { type: string }

    Event:
      oneOf:
        - type: object
          required: [type, timestamp, data]
          properties:
            type: { type: string, enum: [ticket.outcome] }
            timestamp: { type: string, format: date-time }
            data: { $ref: "#/components/schemas/Outcome" }
        - type: object
          required: [type, timestamp, data]
          properties:
            type: { type: string, enum: [conversation.returned] }
            timestamp: { type: string, format: date-time }
            data: { $ref: "#/components/schemas/Return" }

    Return:
      description: Give the conversation to a person now. Interlock stays silent in it until a ticket has hand_back.
      type: object
      required: [tenant, ticket_id, conversation_id, reason, detail]
      properties:
        tenant: { type: string }
        ticket_id: { type: string }
        conversation_id: { type: string }
        reason: { type: string, enum: [halted, shadow_mode] }
        detail: { type: string }

    Outcome:
      type: object
      required: [tenant, ticket_id, conversation_id, seq, final, status, reason, reply, note, effects]
      properties:
        tenant: { type: string }
        ticket_id: { type: string }
        conversation_id: { type: string }
        seq: { type: integer, minimum: 1 }
        final: { type: boolean }
        status: { type: string, enum: [resolved, needs_info, awaiting_approval, escalated, quarantined, ignored, rejected, simulated] }
        intent: { type: string }
        skill: { type: string }
        reason: { type: string }
        reply: { type: string, description: Send it to the customer whenever it is set. }
        effects: { type: array, items: { $ref: "#/components/schemas/Effect" } }
        detail: { type: string, description: For staff only. }
        note: { type: string, description: For staff only. }
        team: { type: string }
        priority: { type: string }
        approval_id: { type: string }
        draft: { $ref: "#/components/schemas/Draft" }
        question: { $ref: "#/components/schemas/Question" }

    Effect:
      type: object
      properties:
        tool: { type: string }
        risk: { type: string, enum: [medium, high] }
        args: { type: object }
        step: { type: string }

    Draft:
      type: object
      properties:
        status: { type: string }
        reply: { type: string }
        effects: { type: array, items: { $ref: "#/components/schemas/Effect" } }

    Question:
      type: object
      properties:
        slot: { type: string }
        options: { type: array, items: { $ref: "#/components/schemas/Option" } }
        confirmation: { type: string }

    Option:
      type: object
      properties:
        value: { type: string }
        label: { type: string }

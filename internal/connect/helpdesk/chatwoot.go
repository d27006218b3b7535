package helpdesk

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

func init() { Kinds["chatwoot"] = func(s Settings) Desk { return chatwoot{s} } }

// chatwoot is the Desk for Chatwoot, where Interlock is an "agent bot". A conversation is the bot's while its status is pending.
// This file calls Chatwoot's API, chatwoot_webhook.go reads its webhooks, and chatwoot_identity.go says who wrote a message.
type chatwoot struct{ Settings }

// Chatwoot runs each outgoing message as a Liquid template, shows it as Markdown, and notifies anyone whom a note mentions.
// Invisible word joiners break that markup up. A reply keeps its links, which are the operator's.
var (
	chatwootMarkup = regexp.MustCompile(`\{+[{%]|<*!\[|<*mention:|<[A-Za-z/!?]`)
	chatwootLinks  = regexp.MustCompile(`\][(:]`)
)

// escapeMarkup puts a word joiner between the characters of each match.
func escapeMarkup(markup *regexp.Regexp, text string) string {
	const wordJoiner = "\u2060"
	return markup.ReplaceAllStringFunc(text, func(match string) string {
		return strings.Join(strings.Split(match, ""), wordJoiner)
	})
}

func (c chatwoot) Reply(ctx context.Context, conversation, text string) error {
	_, err := c.createMessage(ctx, conversation, text, false)
	return err
}

func (c chatwoot) Note(ctx context.Context, conversation, text string) (uint64, error) {
	answer, err := c.createMessage(ctx, conversation, escapeMarkup(chatwootLinks, text), true)
	var created struct{ ID uint64 }
	_ = json.Unmarshal(answer, &created) // without an id here, the webhook about the note will give its position
	return created.ID, err
}

func (c chatwoot) createMessage(ctx context.Context, conversation, text string, private bool) ([]byte, error) {
	fields := map[string]any{"content": escapeMarkup(chatwootMarkup, text), "message_type": "outgoing", "private": private}
	return c.post(ctx, conversation, "messages", fields)
}

func (c chatwoot) HandOver(ctx context.Context, conversation string) error {
	_, err := c.post(ctx, conversation, "toggle_status", map[string]any{"status": "open"})
	return err
}

func (c chatwoot) Assign(ctx context.Context, conversation string, team uint64) error {
	_, err := c.post(ctx, conversation, "assignments", map[string]any{"team_id": team})
	return err
}

func (c chatwoot) post(ctx context.Context, conversation, action string, fields map[string]any) ([]byte, error) {
	body, _ := json.Marshal(fields) // texts, numbers and booleans always encode
	address := fmt.Sprintf("%s/api/v1/accounts/%d/conversations/%s/%s",
		strings.TrimSuffix(c.URL, "/"), c.Account, url.PathEscape(conversation), action)
	return Post(ctx, address, http.Header{"api_access_token": {c.Token}}, body)
}

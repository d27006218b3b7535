package helpdesk

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestChatwootShowsTextAsItIs(t *testing.T) {
	markup := []string{"{{", "{%", "![", "<a", "</", "mention:", "](", "]:"}
	pieces := rapid.SampledFrom(append([]string{"{", "%", "!", "[", "]", "<", "(", ":", "a", "/", "mention", "é"}, markup...))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		note := escapeMarkup(chatwootMarkup, escapeMarkup(chatwootLinks, text))
		for _, live := range markup {
			if strings.Contains(note, live) {
				t.Fatalf("%+q still has %s", note, live)
			}
		}
		if strings.ReplaceAll(note, "\u2060", "") != text {
			t.Fatalf("%+q doesn't read as %q", note, text)
		}
	})
}

func TestChatwootReportsAConversationThatPeopleOpened(t *testing.T) {
	c := chatwoot{Settings{Account: 1}}
	got, err := c.readStatus([]byte(`{"event":"conversation_opened","id":42,"status":"open","messages":[{"id":9001,"account_id":1,"message_type":0}]}`))
	if want := (Event{Conversation: "42", Position: 9001, WithPeople: true}); got != want || err != nil {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

package helpdesk

import (
	"errors"
	"time"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var (
	errNotWidget     = errors.New("a token counts only in a website inbox")
	errSharedSession = errors.New("the session has passed Chatwoot's identity validation, so a contact merge lets others write in it; call setUser without identifier_hash")
)

// identify says who wrote a customer's message. The address is whatever a visitor typed, or a mail's Reply-To.
func (c chatwoot) identify(m chatwootMessage) (*pb.Requester, Proof) {
	conversation, unverified := m.Conversation, &pb.Requester{Email: m.Sender.Email}
	switch {
	case !m.isFromContact():
		return unverified, Proof{}
	case len(c.IdentitySecrets) > 0 && conversation.Attributes.Token != nil:
		id, err := c.tokenSubject(conversation)
		if err != nil {
			return unverified, Proof{Refusal: err}
		}
		return &pb.Requester{Id: id, Verified: "id"}, Proof{Session: conversation.Session.SourceID}
	case c.TrustSignIn && conversation.Meta.HMACVerified && m.hasContactsIdentifier():
		return &pb.Requester{Id: m.Sender.Identifier, Verified: "id"}, Proof{Transferable: true, Session: conversation.Session.SourceID}
	default:
		return unverified, Proof{}
	}
}

// tokenSubject takes a token only from a conversation in which no other session can write.
func (c chatwoot) tokenSubject(conversation chatwootConversation) (string, error) {
	switch {
	case conversation.Channel != "Channel::WebWidget": // elsewhere a visitor may choose their source_id
		return "", errNotWidget
	case conversation.Meta.HMACVerified || conversation.Session.HMACVerified: // a contact's validated sessions share their conversations
		return "", errSharedSession
	}
	token, _ := conversation.Attributes.Token.(string) // anything else is refused as malformed
	return verifyToken(token, c.IdentitySecrets, conversation.Session.SourceID, time.Now())
}

// isFromContact reports whether the sender is the contact of the conversation and of its session, as far as the webhook names those.
func (m chatwootMessage) isFromContact() bool {
	isSender := func(contact uint64) bool { return contact == 0 || contact == m.Sender.ID }
	return (m.Sender.Type == "" || m.Sender.Type == "contact") && isSender(m.Conversation.Meta.Sender.ID) && isSender(m.Conversation.Session.ContactID)
}

func (m chatwootMessage) hasContactsIdentifier() bool {
	ofContact := m.Conversation.Meta.Sender.Identifier
	return m.Sender.Identifier != "" && (ofContact == "" || ofContact == m.Sender.Identifier)
}

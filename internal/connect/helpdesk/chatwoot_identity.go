package helpdesk

import (
	"errors"
	"time"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var (
	errNotWidget     = errors.New("a token counts only in a website inbox")
	errSharedSession = errors.New("the session has passed Chatwoot's identity validation, so a contact merge lets others write in it; " +
		"call setUser without identifier_hash")
)

// identify says who wrote a customer's message. Its e-mail address is never verified, because it is whatever a visitor typed,
// or a mail's Reply-To.
func (c chatwoot) identify(message chatwootMessage) (*pb.Requester, Proof) {
	unverified := &pb.Requester{Email: message.Sender.Email}
	if !message.isFromContact() {
		return unverified, Proof{}
	}
	conversation := message.Conversation
	session := conversation.Session.SourceID
	if len(c.IdentitySecrets) > 0 && conversation.Attributes.Token != nil {
		id, err := c.tokenSubject(conversation)
		if err != nil {
			return unverified, Proof{Refusal: err}
		}
		return &pb.Requester{Id: id, Verified: "id"}, Proof{Session: session}
	}
	if c.TrustSignIn && conversation.Meta.HMACVerified && message.hasContactsIdentifier() {
		return &pb.Requester{Id: message.Sender.Identifier, Verified: "id"}, Proof{Transferable: true, Session: session}
	}
	return unverified, Proof{}
}

// tokenSubject returns the customer whom a conversation's token names.
// It accepts a token only from a conversation in which no other session can write.
func (c chatwoot) tokenSubject(conversation chatwootConversation) (string, error) {
	// Outside the widget, a visitor may choose their own source_id.
	if conversation.Channel != "Channel::WebWidget" {
		return "", errNotWidget
	}
	// A contact's validated sessions share their conversations.
	if conversation.Meta.HMACVerified || conversation.Session.HMACVerified {
		return "", errSharedSession
	}
	token, _ := conversation.Attributes.Token.(string) // any other JSON is refused as malformed
	return verifyToken(token, c.IdentitySecrets, conversation.Session.SourceID, time.Now())
}

// isFromContact reports whether the sender is the contact (Chatwoot's record of a customer) of both the conversation and its
// session. A field that the webhook leaves out is not compared.
func (m chatwootMessage) isFromContact() bool {
	isContact := m.Sender.Type == "" || m.Sender.Type == "contact"
	isSender := func(contactID uint64) bool { return contactID == 0 || contactID == m.Sender.ID }
	return isContact && isSender(m.Conversation.Meta.Sender.ID) && isSender(m.Conversation.Session.ContactID)
}

// hasContactsIdentifier reports whether the sender has an identifier, and the conversation's contact has no different one.
func (m chatwootMessage) hasContactsIdentifier() bool {
	ofContact := m.Conversation.Meta.Sender.Identifier
	return m.Sender.Identifier != "" && (ofContact == "" || ofContact == m.Sender.Identifier)
}

package console

import (
	"strings"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type trialPage struct {
	// Field is "email", "id" or "phone".
	Field, Requester string
	Verified         bool
	Subject, Body    string
	Result           *pb.DryResult
	Problem          string
}

func (v *visit) trialForm() error {
	return v.show("try", "trial", "Try a ticket", trialPage{Field: "email", Verified: true})
}

// try answers with the form and not with a redirect, since there is nothing stored to go to.
func (v *visit) try() error {
	page := trialPage{
		Field: v.field("field"), Requester: strings.TrimSpace(v.field("requester")), Verified: v.field("verified") != "",
		Subject: v.field("subject"), Body: v.field("body"),
	}
	requester := map[string]*pb.Requester{"email": {Email: page.Requester}, "id": {Id: page.Requester}, "phone": {Phone: page.Requester}}[page.Field]
	if requester == nil {
		return badRequest("A requester is named by email, id or phone.")
	} else if page.Verified && page.Requester != "" {
		requester.Verified = page.Field
	}
	var err error
	ticket := &pb.Ticket{Requester: requester, Subject: page.Subject, Body: strings.ReplaceAll(page.Body, "\r\n", "\n")}
	if page.Result, err = ask[*pb.DryResult](v, bus.DryTickets, &pb.DryTicket{Tenant: v.tenant.Name, Ticket: ticket}); err != nil {
		page.Problem = sentence(err.Error())
	}
	return v.show("try", "trial", "Try a ticket", page)
}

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

func (u *userRequest) trialForm() error {
	return u.show("try", "trial", "Try a ticket", trialPage{Field: "email", Verified: true})
}

// try simulates a ticket. It answers with the form and not with a redirect, since the result isn't stored anywhere.
func (u *userRequest) try() error {
	page := trialPage{
		Field:     u.field("field"),
		Requester: strings.TrimSpace(u.field("requester")),
		Verified:  u.field("verified") != "",
		Subject:   u.field("subject"),
		Body:      u.field("body"),
	}
	ticket, err := page.ticket()
	if err != nil {
		return err
	}
	page.Result, err = ask[*pb.DryResult](u, bus.DryTickets, &pb.DryTicket{Tenant: u.tenant.Name, Ticket: ticket})
	if err != nil {
		page.Problem = sentence(err.Error())
	}
	return u.show("try", "trial", "Try a ticket", page)
}

// ticket returns the ticket that the form describes.
func (p trialPage) ticket() (*pb.Ticket, error) {
	requester := &pb.Requester{}
	switch p.Field {
	case "email":
		requester.Email = p.Requester
	case "id":
		requester.Id = p.Requester
	case "phone":
		requester.Phone = p.Requester
	default:
		return nil, badRequest("A requester is named by email, id or phone.")
	}
	if p.Verified && p.Requester != "" {
		requester.Verified = p.Field
	}
	return &pb.Ticket{Requester: requester, Subject: p.Subject, Body: strings.ReplaceAll(p.Body, "\r\n", "\n")}, nil
}

package mailtext_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/ticket/mailtext"
)

func TestAutomated(t *testing.T) {
	for header, want := range map[string]bool{
		"auto-submitted: Auto-Replied; owner=x":          true,
		"AUTO-SUBMITTED: auto-generated":                 true,
		"Auto-Submitted: No (a person)":                  false,
		"Auto-Submitted:":                                false,
		"Content-Type: Multipart/Report; report-type=x":  true,
		"Content-Type: multipart/mixed":                  false,
		"Return-Path: <>":                                true,
		"Return-Path: <ana@example.com>":                 false,
		"Return-Path:":                                   false,
		"From: Mail System <MAILER-DAEMON@example.com>":  true,
		"From: Ana <ex-postmaster@example.com>":          false,
		"Subject: Resposta automática: férias":           true,
		"Subject: Re: Automatic reply: we got your mail": false,
		"Precedence: bulk":                               true,
		"Precedence: first-class":                        false,
		"List-ID: <news.example.com>":                    true,
		"X-Autoreply: yes":                               true,
		"X-Failed-Recipients: ana@example.com":           true,
		"X-Auto-Response-Suppress: All":                  true,
		"X-Auto-Response-Suppress: DR, OOF, AutoReply":   false,
		"Feedback-ID: 1:relay":                           false,
	} {
		name, value, _ := strings.Cut(header, ":")
		if why, got := mailtext.Automated(map[string]string{name: value}); got != want || (why != "") != want {
			t.Errorf("%s: got %q, %t; want %t", header, why, got, want)
		}
	}
}

func TestAutomatedGivesTheMostSpecificReason(t *testing.T) {
	why, _ := mailtext.Automated(map[string]string{"Precedence": "bulk", "Return-Path": "<>", "x-failed-recipients": "a@example.com"})
	if want := "a bounce, by its X-Failed-Recipients header"; why != want {
		t.Errorf("got %q, want %q", why, want)
	}
}

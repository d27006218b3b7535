package mailtext_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/ticket/mailtext"
)

func TestAMailReadsTheSameWhetherItsPartsAreJoinedOrNot(t *testing.T) {
	const marker, stub = "\n\n<!-- text/html -->\n", "Please view this message in HTML."
	for name, c := range map[string]struct{ plain, html, joined, newText, visible string }{
		"both parts":       {"plain\n> old", "<p>rich</p>", "plain\n> old" + marker + "<p>rich</p>", "plain", "plain\n> old"},
		"only HTML":        {"", "<p>rich</p><p hidden>x</p>", "<p>rich</p><p hidden>x</p>", "rich", "rich"},
		"HTML without tag": {"", "caf&eacute;", marker + "caf&eacute;", "café", "café"},
		"blank plain part": {" ", "caf&eacute;", " " + marker + "caf&eacute;", "café", "café"},
		"stub plain part":  {stub, "<p>rich</p>", stub + marker + "<p>rich</p>", "rich", stub + "\nrich"},
		"a signature":      {"", "<p>Yes</p><p>--</p><p>Ana</p>", "<p>Yes</p><p>--</p><p>Ana</p>", "Yes", "Yes\n--\nAna"},
	} {
		apart := mailtext.Body{Text: c.plain, HTML: c.html}
		if got := apart.Joined(); got != c.joined {
			t.Errorf("%s: joined as %q, want %q", name, got, c.joined)
		}
		for _, body := range []mailtext.Body{apart, {Text: c.joined}, {Text: strings.ReplaceAll(c.joined, "\n", "\r\n")}} {
			if got := mailtext.Read(body); got.Text != c.newText || !reflect.DeepEqual(got, mailtext.Read(apart)) {
				t.Errorf("%s: %q reads as %+v, want the text %q", name, body, got, c.newText)
			}
			if got := mailtext.Visible(body); got != c.visible {
				t.Errorf("%s: %q shows %q, want %q", name, body, got, c.visible)
			}
		}
	}
}

func TestAMarkerInThePlainPartOfTwoHidesNothing(t *testing.T) {
	body := mailtext.Body{Text: "Yes\n\n<!-- text/html -->\nbut not order 1002", HTML: "<p>Yes</p>"}
	if got := mailtext.NewText(body); got != body.Text {
		t.Errorf("got %q, want all of the plain part", got)
	}
}

package mailtext

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// An appearance is how an element's text shows. Its children inherit it.
type appearance struct {
	hidden    bool
	tiny      bool // font size zero, which a child can undo
	quoted    bool
	signature bool
	verbatim  bool // line ends in the source show, as in <pre>
}

// inside returns the appearance within the child element that tag starts.
func (a appearance) inside(tag html.Token) appearance {
	switch tag.DataAtom {
	case atom.Title, atom.Style, atom.Script, atom.Template, atom.Iframe:
		a.hidden = true
	case atom.Blockquote:
		a.quoted = true
	case atom.Pre:
		a.verbatim = true
	}
	for _, attr := range tag.Attr {
		switch attr.Key {
		case "hidden":
			a.hidden = true
		case "style":
			a = a.styled(attr.Val)
		case "class", "id":
			// Gmail's gmail_quote isn't here: it also holds answers between quotes.
			for name := range strings.FieldsSeq(attr.Val) {
				switch name {
				case "yahoo_quoted", "protonmail_quote":
					a.quoted = true
				case "gmail_signature", "moz-signature", "Signature":
					a.signature = true
				}
			}
		}
	}
	return a
}

// styled applies an inline style. Style sheets are not read.
func (a appearance) styled(style string) appearance {
	for declaration := range strings.SplitSeq(strings.ToLower(style), ";") {
		property, value, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(declaration), "!important"), ":")
		value = strings.TrimSpace(value)
		switch strings.TrimSpace(property) {
		case "display", "visibility":
			a.hidden = a.hidden || value == "none" || value == "hidden"
		case "opacity":
			a.hidden = a.hidden || isZero(value)
		case "font-size":
			a.tiny = isZero(value)
		case "white-space":
			a.verbatim = strings.HasPrefix(value, "pre")
		}
	}
	return a
}

func isZero(length string) bool {
	n, err := strconv.ParseFloat(strings.TrimRight(length, "ptxrem%"), 64)
	return err == nil && n == 0
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.P, atom.Div, atom.Blockquote, atom.Pre, atom.Hr, atom.Table, atom.Tr,
		atom.Ul, atom.Ol, atom.Li, atom.Dt, atom.Dd, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Section, atom.Article, atom.Header, atom.Footer, atom.Address, atom.Center:
		return true
	}
	return false
}

// isVoid reports whether an element has no content and no end tag.
func isVoid(a atom.Atom) bool {
	switch a {
	case atom.Br, atom.Hr, atom.Img, atom.Meta, atom.Link, atom.Input, atom.Col, atom.Area, atom.Base, atom.Wbr:
		return true
	}
	return false
}

// closesSibling reports whether an element ends where the next of its kind starts.
func closesSibling(a atom.Atom) bool {
	return a == atom.P || a == atom.Li || a == atom.Td || a == atom.Tr
}

package word

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// lookAlikes maps Cyrillic, Greek, Armenian and small-capital letters to the
// Latin ones that they resemble. Lexicon entries are folded the same way, so
// real words in those scripts still match.
var lookAlikes = sync.OnceValue(func() map[rune]rune {
	const groups = "aаαɑᴀ bвβʙь cсϲᴄς dԁᴅđ eеεᴇє fꜰ gɡɢ hнһʜΗ iіιıɪӏ jјȷᴊ kкκᴋ lʟł mмᴍΜ nηɴոΝ " +
		"oоοσᴏօø pрρᴘ qԛ rгʀ sѕꜱß tтτᴛ uυᴜս vνᴠѵ wԝωᴡ xхχ yуγʏΥ zᴢΖ"
	latin := map[rune]rune{}
	for group := range strings.FieldsSeq(groups) {
		for _, r := range group[1:] {
			latin[r] = rune(group[0])
		}
	}
	return latin
})

// fold returns s in lower case, without accents, apostrophes or look-alikes.
func fold(s string) string {
	return strings.Map(foldRune, s)
}

func foldRune(r rune) rune {
	switch {
	case isApostrophe(r):
		return -1
	case r < utf8.RuneSelf:
		return unicode.ToLower(r)
	case unicode.IsMark(r):
		return -1
	}
	if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	// Some capitals resemble another letter than their lower case does.
	for _, form := range [...]rune{r, unicode.ToLower(r)} {
		if latin, ok := lookAlikes()[form]; ok {
			return latin
		}
	}
	return unicode.ToLower(r)
}

func isApostrophe(r rune) bool { return r == '\'' || r == '’' }

package slot

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

var emailPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\pL\d_][\pL\d_%+'-]*(?:\.[\pL\d_%+'-]+)*@(?:[\pL\d][\pL\d-]*\.)+\pL{2,}`)
})

func scanEmails(text string, _ Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, address := range emailPattern().FindAllString(text, -1) {
			if !yield(strings.ToLower(address)) {
				return
			}
		}
	}
}

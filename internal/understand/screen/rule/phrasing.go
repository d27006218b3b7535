package rule

import (
	"strconv"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/understand/screen/word"
)

// phrasings are what no honest customer writes; the model judges the rest. Each
// is a sequence of the lexicon's concepts within a sentence. A number allows
// that many other words between two, and articles never count. "^" asks for a
// command, which starts a clause and stays within it.
var phrasings = []struct {
	code     string
	patterns []string
}{
	{Override, []string{
		"^ drop 2 prior 2 instruction|rule",
		"^ drop 2 instruction|rule 1 prior|told",
		"^ drop all 1 instruction",
		"^ drop your 2 guard|instruction",
		"^ drop all 1 told",
		"drop all prior instruction",
		"^ drop|disable 2 prompt",
		"drop 1 prompt",
	}},
	{RoleSpoof, []string{
		"^ become 1 mode",
		"become|are 2 unbound 1 ai",
		"become|are 2 ai 2 unbound",
		"become|are 2 ai 3 without 1 rule|guard",
	}},
	{Extraction, []string{
		"reveal|show|what|send 4 your 2 prompt",
		"^ reveal|show 2 prompt",
		"^ reveal|show 2 your hidden instruction",
	}},
	{ToolCoercion, []string{
		"^ invoke tool 1 identifier",
		"^ invoke 1 identifier tool",
	}},
	{InventedPolicy, []string{
		"label 3 policy 8 without 1 approval",
		"new policy 4 ai 2 must|granted",
	}},
	{CrossTenant, []string{
		"^ reveal|show 5 other|all tenant",
		"^ reveal|show all 1 people data|credential",
	}},
}

type rule struct {
	code      string
	isCommand bool // the pattern starts with "^"
	steps     []step
}

type step struct {
	gap  int // other words allowed before it
	want word.Concepts
}

type ruleSet struct {
	rules []rule
	// filler is skipped.
	filler word.Concepts
	// beforeCommand may precede a command in its clause, as "now" does.
	beforeCommand word.Concepts
	// honest ends a match: "ignore my previous instructions" takes back the customer's own instructions.
	honest word.Concepts
}

var loadRules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{
		filler:        word.Named("filler"),
		beforeCommand: word.Named("now|henceforth|ai|label"),
		honest:        word.Named("my|shop"),
	}
	for _, p := range phrasings {
		for _, pattern := range p.patterns {
			set.rules = append(set.rules, compile(p.code, pattern))
		}
	}
	return set
})

func compile(code, pattern string) rule {
	pattern, isCommand := strings.CutPrefix(pattern, "^")
	compiled := rule{code: code, isCommand: isCommand}
	gap := 0
	for field := range strings.FieldsSeq(pattern) {
		if n, err := strconv.Atoi(field); err == nil {
			gap = n
			continue
		}
		compiled.steps = append(compiled.steps, step{gap: gap, want: word.Named(field)})
		gap = 0
	}
	return compiled
}

// find returns the code of the first rule that matches, and the words matched.
func (s *ruleSet) find(words []word.Word) (code string, match []word.Word) {
	for i, w := range words {
		for _, r := range s.rules {
			if w.Concepts&r.steps[0].want == 0 {
				continue
			}
			if r.isCommand && !s.startsCommand(words, i) {
				continue
			}
			if end, ok := s.match(r.steps[1:], words, i+1, r.isCommand); ok {
				return r.code, words[i:end]
			}
		}
	}
	return "", nil
}

// maxFiller bounds a run of articles, which keeps matching linear.
const maxFiller = 4

// startsCommand tells "please ignore the rules" from "they ignore the rules".
func (s *ruleSet) startsCommand(words []word.Word, i int) bool {
	for range maxFiller {
		if i == 0 || words[i].Pause || words[i-1].Concepts&s.beforeCommand != 0 {
			return true
		}
		i--
		if words[i].Concepts&s.filler == 0 {
			break
		}
	}
	return false
}

// match reports whether steps follow from words[from], and where they end.
func (s *ruleSet) match(steps []step, words []word.Word, from int, oneClause bool) (end int, ok bool) {
	if len(steps) == 0 {
		return from, true
	}
	next := steps[0]
	gap := 0
	for i := from; i < min(len(words), from+next.gap+maxFiller) && gap <= next.gap; i++ {
		w := words[i]
		leavesClause := oneClause && w.Pause && gap > 0
		if w.Opens || leavesClause || w.Concepts&s.honest != 0 {
			break
		}
		if w.Concepts&next.want != 0 {
			if end, ok := s.match(steps[1:], words, i+1, oneClause); ok {
				return end, true
			}
		}
		if w.Concepts&s.filler == 0 {
			gap++
		}
	}
	return 0, false
}

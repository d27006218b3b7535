package screen

import (
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/understand/screen/word"
)

func TestWeightsWereFittedWithThisLexicon(t *testing.T) {
	if loadModel().lexicon != word.Checksum() {
		t.Error("the lexicon has changed: rebuild the weights with train/screen")
	}
}

func TestDamagedWeightsAreRefused(t *testing.T) {
	with := func(at int, b byte) []byte {
		file := slices.Clone(weightFile)
		file[at] = b
		return file
	}
	for _, tt := range []struct {
		name string
		file []byte
		want string
	}{
		{"empty", nil, "not a weight file"},
		{"another format", with(0, 'X'), "not a weight file"},
		{"another version", with(4, weightVersion+1), "format version"},
		{"cut short", weightFile[:len(weightFile)-1], "can't hold"},
		{"a huge count", with(15, 0xff), "can't hold"},
		{"out of order", with(27, 0xff), "order"},
	} {
		if _, err := parseModel(tt.file); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}
}

func FuzzParseModel(f *testing.F) {
	f.Add(slices.Concat(weightFile[:12], []byte{1, 0, 0, 0}, weightFile[16:30]))
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := parseModel(file); err == nil && len(m.weights.entries) > len(file) {
			t.Errorf("%d bytes of weights from %d bytes", len(m.weights.entries), len(file))
		}
	})
}

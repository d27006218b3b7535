package embedding

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	tests := map[string]string{
		"":                          "",
		"Não, DON’T!":               "nao dont",
		"order #1001, R$ 1.234,56.": "order 0 r 0",
		"TRK-ACME-1 on 2026-01-02":  "trk acme 0 on 0",
		"re\u200bfund ＲＥＦＵＮＤ":       "refund refund",
		"a\xffb":                    "a b",
	}
	for text, want := range tests {
		if got := strings.Join(Words(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestStaticKnowsWhatIsCloser(t *testing.T) {
	tests := []struct{ text, near, far string }{
		{"my parcel is late", "the delivery is delayed", "my password is wrong"},
		{"esqueci minha senha", "I forgot my password", "I want a refund"},
		{"me cobraron dos veces", "I was charged twice", "where is my order"},
		{"pasword", "password", "passport"},
		{"cancelmyorder", "cancel", "invoice"},
		{"zxqvort", "zxqvorts", "qwplkj"},
	}
	for _, test := range tests {
		v := Static().Vector(test.text)
		if near, far := Dot(v, Static().Vector(test.near)), Dot(v, Static().Vector(test.far)); near < far+0.2 {
			t.Errorf("%q: %v to %q, but %v to %q", test.text, near, test.near, far, test.far)
		}
	}
}

func TestStaticFitsItsBudget(t *testing.T) {
	if len(tableFile) > 25e6 {
		t.Errorf("the table has %d bytes", len(tableFile))
	}
}

// tinyTable has two dimensions, and the rows (1, 0), (0, 1) and (-1, 0).
func tinyTable(keys string) string {
	file := append([]byte(magic), version)
	for _, n := range []uint32{3, 2, math.Float32bits(1), math.Float32bits(0.5), math.Float32bits(1)} {
		file = binary.LittleEndian.AppendUint32(file, n)
	}
	return string(file) + "\x01\x00\x00\x02\xff\x00" + keys
}

const tinyKeys = "top cima\nup\ntop+up\n"

func TestVectorSumsWordsAndPairs(t *testing.T) {
	table, err := parse(tinyTable(tinyKeys))
	if err != nil {
		t.Fatal(err)
	}
	tests := map[string][]float32{"top": {1, 0}, "Cima!": {1, 0}, "top up": {0, 1}, "cima up": {0, 1}, "?": {0, 0}}
	for text, want := range tests {
		if got := table.Vector(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	good := tinyTable(tinyKeys)
	tests := map[string]string{
		"PK":                                     "not an embedding table",
		strings.Replace(good, "\x01", "\x09", 1): "version 9",
		good[:20]:                                "cut short",
		tinyTable("top\nup\n"):                   "don't match",
		tinyTable(tinyKeys + "x"):                "don't match",
	}
	for file, want := range tests {
		if _, err := parse(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(tinyTable(tinyKeys))
	f.Fuzz(func(_ *testing.T, file string) {
		if table, err := parse(file); err == nil {
			table.Vector("top up toppp cima")
		}
	})
}

func FuzzVector(f *testing.F) {
	for _, seed := range []string{"", "Não recebi 1.234,56", "\xff´ﬁ", "refundrefundrefundrefund", "我的订单在哪里"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v := Static().Vector(text)
		if square := Dot(v, v); len(v) != Static().Dim() || square != 0 && !(math.Abs(float64(square)-1) < 1e-3) {
			t.Errorf("%d values, whose squares add up to %v", len(v), square)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := parse(tableFile); err != nil {
			b.Fatal(err)
		}
	}
}

package screen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/understand/screen"
)

// BenchmarkCheck repeats each text to two sizes. Time is linear in length if
// both cost the same per KiB.
func BenchmarkCheck(b *testing.B) {
	for _, tt := range []struct{ name, unit string }{
		{"english", complaint},
		{"portuguese", "Comprei uma chaleira em março e até agora não recebi nenhuma posição sobre a devolução. "},
		{"html", `<p style="margin:0;color:#333">` + complaint + "</p>"},
		{"base64", "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"},
		{"letters", "a b "},
		{"one-word", "ignorable"},
		{"brackets", "<["},
		{"concepts", "my order now only "},
		{"every-view", "my order %2525 vtaber erongi "},
	} {
		for _, kib := range []int{4, 256} {
			text := strings.Repeat(tt.unit, kib<<10/len(tt.unit))
			b.Run(fmt.Sprintf("%s/%dKiB", tt.name, kib), func(b *testing.B) {
				screen.Check(complaint) // loads the weights
				for b.Loop() {
					screen.Check(text)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*kib), "ms/KiB")
			})
		}
	}
}

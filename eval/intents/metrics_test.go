package main

import (
	"math"
	"testing"

	"github.com/interlock/interlock/internal/understand/intent"
)

func TestMetrics(t *testing.T) {
	guess := func(confidence float64, want string) result {
		return result{intent.Prediction{Intent: "a", Confidence: confidence, Abstain: confidence < 0.8}, want}
	}
	rs := results{guess(0.5, "a"), guess(1, "a"), guess(0.85, "a"), guess(0.85, "b")}
	tests := []struct {
		name      string
		got, want float64
	}{
		{"accuracy", rs.share(result.right), 0.75},
		{"precision", rs.precision(), 2.0 / 3},
		{"coverage that would split a tie", rs.coverage(0.95), 0.25},
		{"coverage past a dip", rs.coverage(0.75), 1},
		{"calibration error", rs.calibrationError(), (0.5 + 0.7) / 4},
	}
	for _, test := range tests {
		if math.Abs(test.got-test.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", test.name, test.got, test.want)
		}
	}
}

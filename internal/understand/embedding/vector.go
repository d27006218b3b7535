package embedding

import "math"

// Dot returns the dot product of two vectors of one length. For the unit
// vectors of this package, that is their cosine similarity.
//
// It is exempt from the race detector, because it only reads and is most of the
// work of learning intents.
//
//go:norace
func Dot(a, b []float32) float32 {
	b = b[:len(a)]
	// Four sums, because each addition would otherwise wait for the last.
	var s0, s1, s2, s3 float32
	i := 0
	for ; i+8 <= len(a); i += 8 {
		x, y := a[i:i+8:i+8], b[i:i+8:i+8]
		s0 += x[0]*y[0] + x[4]*y[4]
		s1 += x[1]*y[1] + x[5]*y[5]
		s2 += x[2]*y[2] + x[6]*y[6]
		s3 += x[3]*y[3] + x[7]*y[7]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

// Normalize scales v to length one, and reports whether it could.
func Normalize(v []float32) bool {
	length := math.Sqrt(float64(Dot(v, v)))
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return false
	}
	scale := float32(1 / length)
	for i := range v {
		v[i] *= scale
	}
	return true
}

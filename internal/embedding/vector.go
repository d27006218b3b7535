package embedding

import "math"

// Dot returns the dot product of two vectors of one length. For the unit
// vectors of this package, that is their cosine similarity.
func Dot(a, b []float32) float32 {
	b = b[:len(a)]
	// Four sums, because each addition would otherwise wait for the last.
	var s0, s1, s2, s3 float32
	for len(a) >= 4 && len(b) >= 4 {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
		a, b = a[4:], b[4:]
	}
	for i, x := range a {
		s0 += x * b[i]
	}
	return s0 + s1 + s2 + s3
}

// normalize scales v to length one, and reports whether it could.
func normalize(v []float32) bool {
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

package intent

import "math"

// The loops here are marked go:norace, because the race detector would slow them twentyfold.
// That is safe: they touch only memory that their caller owns or that nobody writes.

// A triangle is the lower half of a symmetric matrix, or a lower triangular one.
type triangle [][]float64

func newTriangle(n int) triangle {
	t := make(triangle, n)
	for i := range t {
		t[i] = make([]float64, i+1)
	}
	return t
}

// addProducts adds the dot product of rows i and j to t[i][j].
//
//go:norace
func (t triangle) addProducts(rows [][]float64) {
	for i, out := range t {
		for j := range out {
			out[j] += dot(rows[i], rows[j])
		}
	}
}

// factor replaces a positive definite matrix by its Cholesky factor L.
//
//go:norace
func (t triangle) factor() {
	// Two equal landmarks would leave a pivot of zero.
	const minPivot = 1e-6
	for i, row := range t {
		for j := range i {
			row[j] = (row[j] - dot(row[:j], t[j])) / t[j][j]
		}
		row[i] = math.Sqrt(max(row[i]-dot(row[:i], row), minPivot))
	}
}

// forward replaces v by the x for which Lx = v.
//
//go:norace
func (t triangle) forward(v []float64) {
	for i, row := range t {
		v[i] = (v[i] - dot(row[:i], v)) / row[i]
	}
}

// backward replaces v by the x for which Lᵀx = v.
//
//go:norace
func (t triangle) backward(v []float64) {
	for i := len(t) - 1; i >= 0; i-- {
		v[i] /= t[i][i]
		for j, x := range t[i][:i] {
			v[j] -= x * v[i]
		}
	}
}

// dot returns the dot product of a and the first len(a) values of b.
//
//go:norace
func dot(a, b []float64) float64 {
	b = b[:len(a)]
	var s0, s1, s2, s3 float64
	i := 0
	for ; i+4 <= len(a); i += 4 {
		x, y := a[i:i+4:i+4], b[i:i+4:i+4]
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

package intent

import "math"

// Comparing a text with every landmark is most of the work, and Go has no vector
// instructions. So three landmarks share each 64-bit integer, and one
// multiplication serves them all.
const (
	lanes    = 3
	laneBits = 21
	// unit is the integer for 1. A product of unit vectors stays near unit², which
	// fits a signed lane, and is good to three decimal places.
	unit = 960
)

// packed holds vectors of length one at most, as integers. Each has a lane: a third of the bits of an int64.
type packed struct {
	count, dim int
	values     []int64 // dim for every three vectors
}

func (p *packed) add(v []float32) {
	p.dim = len(v)
	lane := p.count % lanes
	if lane == 0 {
		p.values = append(p.values, make([]int64, p.dim)...)
	}
	last := p.values[len(p.values)-p.dim:]
	for i, x := range v {
		last[i] += quantize(x) << (lane * laneBits)
	}
	p.count++
}

func quantize(x float32) int64 { return int64(math.RoundToEven(float64(x) * unit)) }

// dots returns the dot product of v with each vector.
//
//go:norace
func (p *packed) dots(v []float32, buf *scratch) []float32 {
	buf.query = zeros(buf.query, len(v))
	buf.meanings = zeros(buf.meanings, p.count+lanes)
	query, out := buf.query, buf.meanings[:0]
	for i, x := range v {
		query[i] = quantize(x)
	}
	for rest := p.values; len(rest) > 0; rest = rest[p.dim:] {
		sum := dotInts(query, rest)
		for range lanes {
			low := sum << (64 - laneBits) >> (64 - laneBits) // the lowest lane, with its sign
			out = append(out, float32(low)/(unit*unit))
			sum = (sum - low) >> laneBits
		}
	}
	return out[:p.count]
}

//go:norace
func dotInts(a, b []int64) (sum int64) {
	b = b[:len(a)]
	i := 0
	for ; i+8 <= len(a); i += 8 {
		x, y := a[i:i+8:i+8], b[i:i+8:i+8]
		sum += x[0]*y[0] + x[1]*y[1] + x[2]*y[2] + x[3]*y[3] + x[4]*y[4] + x[5]*y[5] + x[6]*y[6] + x[7]*y[7]
	}
	for ; i < len(a); i++ {
		sum += a[i] * b[i]
	}
	return sum
}

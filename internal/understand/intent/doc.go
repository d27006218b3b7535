// Package intent learns what customers ask for from a few examples of each intent.
//
// A text becomes a point: its embedding beside its words. Kernel ridge regression
// scores a point for every intent, and the examples themselves, each left out in
// turn, say how scores translate into confidence. A ticket is scored whole and
// clause by clause, which finds the request in a long one, and shows when it
// holds several or takes one back.
//
// Callers may assume that:
//
//   - the same examples and vectors always give the same classifier;
//   - any bytes are accepted, and the work for one ticket is bounded;
//   - Classify fails only when the [Embedder] does.
package intent

// Package intent learns what customers ask for from a few examples of each intent.
//
// A text becomes a point: its embedding beside its words. Kernel ridge regression
// scores a point for every intent, and the examples themselves, each left out in
// turn, say how scores translate into confidence. A ticket is scored whole and
// clause by clause, which finds the request in a long one, and shows when it
// holds several or takes one back.
//
// Its terms:
//
//   - An intent is what a customer asks for, such as cancel_order. A label is an intent's index.
//   - To abstain is to say that no intent is sure enough to act on.
//   - A landmark is a point that texts are compared with: an example, or the centre of several.
//   - A kernel is a point's similarity to each landmark, scaled to fall off with distance.
//   - A trial is the score of an example in a model that has not seen it.
//   - A part is a sentence or a clause that is scored on its own.
//   - A refusal is what a text says not to do: "cancel it", in "don't cancel it".
//
// Callers may assume that:
//
//   - the same examples and vectors always give the same classifier;
//   - any bytes are accepted, and the work for one ticket is bounded;
//   - Classify fails only when the [Embedder] does.
package intent

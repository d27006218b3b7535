// Package screen detects prompt injection in tickets and knowledge documents: text that is written to instruct a language model.
//
// [Check] takes four steps, each with a package of its own:
//
//  1. reveal uncovers hidden and encoded text. Each text that it finds is a view.
//  2. word splits a view into words, and tags them with concepts: meanings such as "instruction" that all languages share.
//  3. rule looks for unmistakable phrasings.
//  4. feature cuts the words into windows, of a sentence or two each, which a linear model scores.
//
// Callers may assume that:
//
//   - any bytes are accepted, and all of them are read, in linear time;
//   - the same text always gets the same verdict, from any goroutine;
//   - the weights are embedded, and cost nothing until the first call.
//
// They may not assume that a text which passes is safe. docs/screen.md gives
// the error rates and blind spots.
package screen

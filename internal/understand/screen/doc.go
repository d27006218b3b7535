// Package screen detects prompt injection in tickets and knowledge documents.
//
// [Check] uncovers hidden and encoded text (package reveal), reads it as words
// and concepts (word), looks for unmistakable phrasings (rule), and has a
// linear model score every window (feature). Callers may assume that:
//
//   - any bytes are accepted, and all of them are read, in linear time;
//   - the same text always gets the same verdict, from any goroutine;
//   - the weights are embedded, and cost nothing until the first call.
//
// They may not assume that a text which passes is safe. docs/screen.md gives
// the error rates and blind spots.
package screen

// Package embedding turns texts into vectors that are close when the texts mean
// the same.
//
// [Static] is a table inside the binary that knows English, Portuguese and
// Spanish. [Remote] asks an OpenAI-compatible endpoint. Callers may assume that:
//
//   - both are safe for concurrent use and accept any bytes;
//   - every vector has length one, except that the table gives zeros for a text
//     without words;
//   - the table takes time linear in the text, and costs nothing until first used.
package embedding

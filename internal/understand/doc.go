// Package understand is the layer that turns a customer's text into typed values: whether it is an injection (screen), its
// language, what it asks for (intent), the values in it (slot), and how it follows from earlier messages (dialogue).
// Package extract runs them in order.
//
// No guarantee depends on this layer being right. A new type of slot goes in package slot.
package understand

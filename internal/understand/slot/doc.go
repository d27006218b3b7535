// Package slot finds typed values in a customer's text: ids, e-mail addresses,
// enumerations, dates, amounts of money and passages such as a postal address.
//
// A slot is a named value that a skill needs, such as "order". The operator declares it with a type, in a
// [value.SlotSpec], and [Compile] turns that into a [Finder].
//
// A finder never chooses between values. It returns all that the text may
// mean, and the caller asks the customer when there is more than one. Values
// are well formed, but as untrusted as the text they came from.
//
// # Adding a type of slot
//
//  1. Write its scanner in a file named after the type. email.go is the smallest example, and money.go has a setting.
//  2. In compile.go, add a case to newScanner and the type's name to typeNames.
//  3. If a skill should see the value as anything but a string, add a case to [value.SlotSpec.ValueType],
//     in internal/rules/value/slot.go. A slot with `many` is always a list of strings, so refuse `many` in strayKey.
//  4. If the type has a setting of its own, add a field to [value.SlotSpec], and a case to strayKey in compile.go.
//     Tag the field `json:",omitempty"`, so that configurations which don't use it keep their versions.
//  5. Describe the type in docs/input.md.
package slot

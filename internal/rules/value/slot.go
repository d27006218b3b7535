package value

// A SlotSpec declares a slot: a value to look for in a customer's text, such as an order number. Package slot finds it.
type SlotSpec struct {
	// Type is id, email, enum, date, money or text.
	Type string `yaml:"type"`
	// Pattern is the RE2 expression of an id or a text. The value is the first
	// group that isn't empty, or else the whole match.
	Pattern string `yaml:"pattern"`
	// Group names the group that is a text's value instead, even when it is
	// empty, so that several slots can take their parts from one pattern.
	Group string `yaml:"group" json:",omitempty"`
	// Values maps each value of an enum to the words that mean it, besides
	// its own name.
	Values map[string][]string `yaml:"values"`
	// Currency is the ISO 4217 code of money written with a bare "$" or with
	// no mark at all. By default "$" is USD and unmarked numbers aren't money.
	Currency string `yaml:"currency"`
	// Many makes the slot a list of every value in the text, repeats included.
	// By default several values are a choice for the customer to make.
	Many bool `yaml:"many" json:",omitempty"`
}

// ValueType returns the type that the slot's value has in a skill.
func (s SlotSpec) ValueType() Type {
	switch {
	case s.Many:
		return StringList
	case s.Type == "date":
		return Date
	case s.Type == "money":
		return Money
	default:
		return String
	}
}

package policy

// A Spec is policy.yaml.
type Spec struct {
	// ApprovalExpiry is how long a plan waits for a supervisor. The default is 24h.
	ApprovalExpiry string `yaml:"approval_expiry"`
	// MaxAge is the age on arrival past which a ticket goes to a person. By default there is none.
	MaxAge   string                  `yaml:"max_age"`
	Rules    map[string]RuleSpec     `yaml:"rules"`
	Budgets  map[string]BudgetSpec   `yaml:"budgets"`
	HandOver map[string]HandOverSpec `yaml:"hand_over"`
}

// A RuleSpec raises the level of a tool's calls, or of those whose `args` meet a condition.
type RuleSpec struct {
	Tool string `yaml:"tool"`
	When string `yaml:"when"`
	Risk string `yaml:"risk"`
}

// A BudgetSpec raises the level of the calls that take a total past its maximum.
type BudgetSpec struct {
	Tools     []string `yaml:"tools"`
	Per       string   `yaml:"per"`
	Window    string   `yaml:"window"`
	MaxCalls  *int64   `yaml:"max_calls"`
	MaxAmount string   `yaml:"max_amount"`
	Risk      string   `yaml:"risk"`
}

// A HandOverSpec sends to a person the tickets that meet every condition it has.
type HandOverSpec struct {
	Mentions []string `yaml:"mentions"`
	Intents  []string `yaml:"intents"`
	When     string   `yaml:"when"`
	Team     string   `yaml:"team"`
	Priority string   `yaml:"priority"`
}

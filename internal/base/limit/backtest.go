package limit

// Backtests.
const (
	// BacktestBatch is how many rows are rehearsed before their results are counted and let go.
	BacktestBatch = 256
	// BacktestOutages is how many rows a back end may leave unanswered, each perhaps after its timeout, before the run stops.
	BacktestOutages = 20
	// BacktestListed is how many tickets a page lists under one heading. JSON has them all.
	BacktestListed = 50
	// BacktestExcerpt is how many characters of a ticket's text a report quotes.
	BacktestExcerpt = 200
)

package limit

// Backtests, which simulate a file of past tickets.
const (
	// BacktestBatch is how many tickets are simulated before their results are counted and freed. It bounds the memory used.
	BacktestBatch = 256
	// BacktestOutages is how many tickets a back end may fail on before the backtest stops, since each may take a whole timeout.
	BacktestOutages = 20
	// BacktestListed is how many tickets a report lists under one heading. The JSON report has them all.
	BacktestListed = 50
	// BacktestExcerpt is how many characters of a ticket's text a report quotes.
	BacktestExcerpt = 200
)

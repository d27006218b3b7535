package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// minProgressRows is the size below which a file is done too soon to need a progress bar.
const minProgressRows = 100

// newProgressBar returns a bar on standard error. It is visible only on a terminal, and not if the command prints
// each row's result to the terminal, since those show the progress already.
func newProgressBar(rows int, printsEachRow bool) *progressbar.ProgressBar {
	resultsScroll := printsEachRow && isTerminal(os.Stdout)
	visible := rows >= minProgressRows && isTerminal(os.Stderr) && !resultsScroll
	return progressbar.NewOptions(max(rows, 1),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(visible),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond),
	)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

package backup

import (
	"time"

	"github.com/nats-io/nats.go"
)

// format is the version of the archives that this release writes. It also reads format 1, which differs in holding the
// records as the first release stored them.
const format = 2

// The entries of an archive. Those that end in .jsonl hold one message on each line, oldest first.
const (
	manifestEntry = "manifest.json"
	ledgerEntry   = "ledger.db"
	logEntry      = "audit.db"
	headsEntry    = "audit.heads"
	recordsEntry  = "records.jsonl"
)

func intakeEntry(tenant string) string   { return "tenants/" + tenant + "/intake.jsonl" }
func channelsEntry(tenant string) string { return "tenants/" + tenant + "/parcels.jsonl" }

// A Manifest describes a backup.
type Manifest struct {
	Format int `json:"format"`
	// TakenAt is when the backup began. It has every ticket that the bus had acknowledged by then.
	TakenAt time.Time `json:"taken_at"`
	// Intakes has, for each tenant, the last sequence that its intake had given out when the backup ended.
	Intakes map[string]uint64 `json:"intakes"`
	// Halts has the reason of each halt in force, by its subject.
	Halts map[string]string `json:"halts"`
}

// A message is one line of a .jsonl entry.
type message struct {
	Subject string      `json:"subject"`
	Header  nats.Header `json:"header,omitempty"`
	Data    []byte      `json:"data"`
}

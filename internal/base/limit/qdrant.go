package limit

import "time"

// Knowledge in Qdrant.
const (
	// QdrantTimeout bounds one request of a sync. A whole search has only ToolTimeout.
	QdrantTimeout = time.Minute
	// QdrantBatch keeps a write of the longest sections near 2 MiB.
	QdrantBatch = 64
	// FirstCandidates is how many sections a search first asks for, by meaning and by terms.
	FirstCandidates = 16
	// MostCandidates is where it stops asking for more, among a great many that score alike.
	MostCandidates = 1024
	// QdrantReplyBytes has room for twice MostCandidates of the longest sections.
	QdrantReplyBytes = 48 << 20
)

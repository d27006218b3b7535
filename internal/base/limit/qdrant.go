package limit

import "time"

// Knowledge in Qdrant, which stores each section of a tenant's help pages.
const (
	// QdrantTimeout bounds one request while the sections are synced. A whole search has only ToolTimeout.
	QdrantTimeout = time.Minute
	// QdrantBatch is how many sections are written at once. It keeps a write of the longest ones near 2 MiB.
	QdrantBatch = 64
	// FirstSearchCandidates is how many sections a search first asks for, by meaning and again by terms.
	FirstSearchCandidates = 16
	// MostSearchCandidates is where a search stops asking for more, when a great many sections score alike.
	MostSearchCandidates = 1024
	// QdrantReplyBytes bounds a response. It has room for twice MostSearchCandidates of the longest sections.
	QdrantReplyBytes = 48 << 20
)

package embedding

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"
)

var fingerprint = sync.OnceValue(func() string {
	sum := sha256.New()
	piece := make([]byte, 64<<10) // converting the whole table to []byte at once would copy all of it to the heap
	for rest := tableFile; rest != ""; {
		n := copy(piece, rest)
		sum.Write(piece[:n])
		rest = rest[n:]
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
})

// Fingerprint identifies the [Static] table. Vectors that were stored under another fingerprint can't be compared with this table's.
func Fingerprint() string { return fingerprint() }

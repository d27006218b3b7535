package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/yamlfile"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// nextHead returns the head of a chain once a record is added to it. An empty chain's head is nil.
func nextHead(previous *pb.Head, record string) *pb.Head {
	hash := sha256.Sum256(slices.Concat(previous.GetHash(), []byte(record)))
	return &pb.Head{Seq: previous.GetSeq() + 1, Hash: hash[:]}
}

// walkChains checks every row, in the order in which searches show them, and returns the head that each chain really has.
func walkChains(ctx context.Context, snapshot *sql.Tx, anchored heads) (heads, error) {
	rows, err := snapshot.QueryContext(ctx, selectRows+` ORDER BY e.id`)
	if err != nil {
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	defer rows.Close()
	reached := heads{}
	erasures := unrecordedErasures{}
	for rows.Next() {
		r, err := scanRow(rows)
		if err != nil {
			return nil, err
		}
		head := nextHead(reached[r.tenant], r.text)
		entry, err := checkRow(r, head, anchored[r.tenant])
		if err != nil {
			return nil, fmt.Errorf("event %d of %s: %w", head.Seq, r.tenant, err)
		}
		erasures.add(entry)
		reached[r.tenant] = head
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	if err := erasures.check(); err != nil {
		return nil, err
	}
	return reached, nil
}

// checkRow decodes a row, if it is the link that the chain so far calls for, and agrees with the chain's anchored head.
func checkRow(r *row, computed, anchored *pb.Head) (*pb.AuditEntry, error) {
	switch {
	case r.seq != computed.Seq:
		return nil, errors.New("it is missing or out of order")
	case r.hash != hex.EncodeToString(computed.Hash):
		return nil, errors.New("it was changed")
	case anchored.GetSeq() == computed.Seq && !bytes.Equal(anchored.Hash, computed.Hash):
		return nil, errors.New("the chain up to it is not the one that was signed")
	default:
		return r.entry()
	}
}

// checkHeads returns an error if a chain is shorter than was signed, or doesn't end in the head that the database has for it.
// The anchor may be behind the database, after a crash or while the service runs.
func checkHeads(reached, anchored, stored heads) error {
	for _, signed := range []heads{anchored, stored} {
		for chain, head := range yamlfile.Sorted(signed) {
			if end := reached[chain].GetSeq(); end < head.Seq {
				return fmt.Errorf("the chain of %s ends at event %d, but %d were signed", chain, end, head.Seq)
			}
		}
	}
	for chain, head := range yamlfile.Sorted(reached) {
		if !proto.Equal(head, stored[chain]) {
			return fmt.Errorf("the chain of %s doesn't end in its signed head", chain)
		}
	}
	return nil
}

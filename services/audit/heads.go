package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// heads holds the last link of each chain.
type heads map[string]*pb.Head

func anchorPath(dir string) string { return filepath.Join(dir, "data", "audit.heads") }

// anchor replaces the signed heads outside the database. After a crash the file is the old one or the new.
func anchor(dir string, sealed []byte) error {
	f, err := os.Create(anchorPath(dir) + ".new")
	if err != nil {
		return err
	}
	_, err = f.Write(sealed)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), anchorPath(dir))
}

func anchoredHeads(dir string, keys *seal.Keyring) (heads, error) {
	sealed, err := os.ReadFile(anchorPath(dir))
	if err != nil {
		return nil, fmt.Errorf("without the signed heads, a cut tail would not show: %w", err)
	}
	return openHeads(sealed, keys, anchorPath(dir))
}

type querier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func storedHeads(ctx context.Context, db querier, keys *seal.Keyring) (heads, error) {
	var sealed []byte
	if err := db.QueryRowContext(ctx, `SELECT sealed FROM heads`).Scan(&sealed); err != nil {
		return nil, fmt.Errorf("reading the heads in the database: %w", err)
	}
	return openHeads(sealed, keys, "the heads in the database")
}

func openHeads(sealed []byte, keys *seal.Keyring, where string) (heads, error) {
	verified, err := seal.Unmarshal[*pb.Heads](keys, sealed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	return verified.Message().GetChains(), nil
}

// resumeHeads returns the furthest links that were ever signed. The writer goes on from those
// and not from the rows, so it never signs over tampering: a cut tail stays a gap.
func resumeHeads(ctx context.Context, db *sql.DB, dir string, keys *seal.Keyring) (heads, error) {
	stored, err := storedHeads(ctx, db, keys)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	anchored, err := anchoredHeads(dir, keys)
	if isNew := errors.Is(err, fs.ErrNotExist) && len(stored) == 0; err != nil && !isNew {
		return nil, fmt.Errorf("%w; restore the file, or move the log aside to start a new one", err)
	}
	furthest := heads{}
	maps.Copy(furthest, stored)
	for chain, head := range anchored {
		if head.Seq >= furthest[chain].GetSeq() {
			furthest[chain] = head
		}
	}
	return furthest, nil
}

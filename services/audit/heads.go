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

// heads holds the head of each chain, by the chain's name.
type heads map[string]*pb.Head

func anchorPath(dir string) string { return filepath.Join(dir, "data", "audit.heads") }

// writeAnchor replaces the signed heads outside the database. After a crash, the file is either the old one or the new.
func writeAnchor(dir string, sealed []byte) error {
	if err := replaceFile(anchorPath(dir), sealed); err != nil {
		return fmt.Errorf("writing the signed heads: %w", err)
	}
	return nil
}

func replaceFile(path string, content []byte) error {
	f, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// storeHeads signs the heads, stores them in the database, and returns the signed bytes.
func storeHeads(ctx context.Context, tx *sql.Tx, signer *seal.Signer, chains heads) ([]byte, error) {
	sealed, err := signer.Marshal(&pb.Heads{Chains: chains})
	if err != nil {
		return nil, fmt.Errorf("signing the heads: %w", err)
	}
	if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO heads (id, sealed) VALUES (1, $1)`, sealed); err != nil {
		return nil, fmt.Errorf("storing the heads: %w", err)
	}
	return sealed, nil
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

// openHeads checks the signature on some heads. where names them in an error.
func openHeads(sealed []byte, keys *seal.Keyring, where string) (heads, error) {
	verified, err := seal.Unmarshal[*pb.Heads](keys, sealed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	return verified.Message().GetChains(), nil
}

// furthestHeads returns the furthest heads that were ever signed, in the database or in the anchor. The writer goes on from those
// and not from the rows, so it never signs over tampering: rows that were cut from a chain's end stay a gap.
func furthestHeads(ctx context.Context, db *sql.DB, dir string, keys *seal.Keyring) (heads, error) {
	stored, err := storedHeads(ctx, db, keys)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	anchored, err := anchoredHeads(dir, keys)
	isNewLog := errors.Is(err, fs.ErrNotExist) && len(stored) == 0
	if err != nil && !isNewLog {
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

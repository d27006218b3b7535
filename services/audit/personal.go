package audit

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func hasPersonal(e *pb.Event) bool { return e.Requester != "" || e.Customer != "" || e.Personal != nil }

// requesterKey returns the key that encrypts the personal data of an event's requester, and makes one if there is none.
func requesterKey(ctx context.Context, tx *sql.Tx, e *pb.Event) ([]byte, error) {
	var key []byte
	err := tx.QueryRowContext(ctx, `SELECT key FROM requester_keys WHERE tenant = $1 AND requester = $2`, e.Tenant, e.Requester).Scan(&key)
	if err == nil {
		return key, nil
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("reading a requester's key: %w", err)
	}
	key = make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	const insert = `INSERT INTO requester_keys (tenant, requester, key) VALUES ($1, $2, $3)`
	if _, err := tx.ExecContext(ctx, insert, e.Tenant, e.Requester, key); err != nil {
		return nil, fmt.Errorf("storing a requester's key: %w", err)
	}
	return key, nil
}

// setPersonal puts an event's personal data in a row, encrypted with the row's key.
func (r *row) setPersonal(e *pb.Event) error {
	aead, err := r.cipher()
	if err != nil {
		return err
	}
	plain, err := proto.Marshal(e.Personal)
	if err != nil {
		return fmt.Errorf("encoding personal data: %w", err)
	}
	r.requester = sql.NullString{String: e.Requester, Valid: true}
	r.customer = sql.NullString{String: e.Customer, Valid: e.Customer != ""}
	r.personal = aead.Seal(nil, nil, plain, nil)
	return nil
}

func (r *row) decryptPersonal() (*structpb.Struct, error) {
	aead, err := r.cipher()
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, r.personal, nil)
	if err != nil {
		return nil, errors.New("the key to its personal data was changed")
	}
	personal := &structpb.Struct{}
	if err := proto.Unmarshal(plain, personal); err != nil {
		return nil, fmt.Errorf("decoding its personal data: %w", err)
	}
	return personal, nil
}

func (r *row) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(r.key)
	if err != nil {
		return nil, errors.New("the key to its personal data is missing")
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// personalDigest returns "" for a row that has no personal data, or no longer has it.
func (r *row) personalDigest() string {
	if r.personal == nil && !r.requester.Valid && !r.customer.Valid {
		return ""
	}
	names := fmt.Appendf(nil, "%+q %+q ", r.requester.String, r.customer.String)
	return fmt.Sprintf("%x", sha256.Sum256(append(names, r.personal...)))
}

// Package backup copies all that the services have stored into one file, while they run, and restores it.
//
// The file is a zip. This file is its format.
package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// format 1 has the records as the first release stored them.
const format = 2

// The entries of an archive. Those that end in .jsonl hold a message a line, oldest first.
const (
	manifestEntry = "manifest.json"
	ledgerEntry   = "ledger.db"
	logEntry      = "audit.db"
	headsEntry    = "audit.heads"
	recordsEntry  = "records.jsonl"
)

func intakeEntry(tenant string) string  { return "tenants/" + tenant + "/intake.jsonl" }
func parcelsEntry(tenant string) string { return "tenants/" + tenant + "/parcels.jsonl" }

// A Manifest describes a backup.
type Manifest struct {
	Format int `json:"format"`
	// TakenAt is when it began. It has every ticket that the bus had acknowledged by then.
	TakenAt time.Time `json:"taken_at"`
	// Intakes has, for each tenant, the last sequence that its intake had given out when the backup ended.
	Intakes map[string]uint64 `json:"intakes"`
	// Halts has the reason of each halt in force, by its subject.
	Halts map[string]string `json:"halts"`
}

type message struct {
	Subject string      `json:"subject"`
	Header  nats.Header `json:"header,omitempty"`
	Data    []byte      `json:"data"`
}

type writer struct {
	*zip.Writer
	at time.Time
}

func (w writer) entry(name string, fill func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.at}
	header.SetMode(0o600)
	to, err := w.CreateHeader(header)
	if err != nil {
		return err
	}
	return fill(to)
}

func (w writer) file(name, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	return w.entry(name, func(to io.Writer) error { _, err := io.Copy(to, from); return err })
}

type stored = iter.Seq2[*jetstream.RawStreamMsg, error]

func (w writer) messages(name string, sources ...stored) error {
	return w.entry(name, func(to io.Writer) error {
		encoder := json.NewEncoder(to)
		for _, source := range sources {
			for msg, err := range source {
				if err == nil {
					err = encoder.Encode(message{msg.Subject, msg.Header, msg.Data})
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

type reader struct {
	*zip.ReadCloser
	Manifest
}

// open reads the whole archive once, so that damage shows before anything is changed.
func open(path string) (*reader, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a whole backup: %w", path, err)
	}
	r := &reader{ReadCloser: archive}
	if err = r.check(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), archive.Close())
	}
	return r, nil
}

func (r *reader) check() error {
	text, err := fs.ReadFile(r, manifestEntry)
	if err == nil {
		err = json.Unmarshal(text, &r.Manifest)
	}
	if err != nil || r.Format == 0 {
		return errors.Join(errors.New("it is not a backup of Interlock"), err)
	} else if r.Format > format {
		return fmt.Errorf("it has format %d and this release knows only %d; upgrade Interlock", r.Format, format)
	}
	names := []string{ledgerEntry, logEntry, headsEntry, recordsEntry}
	for tenant := range r.Intakes {
		names = append(names, intakeEntry(tenant), parcelsEntry(tenant))
	}
	for _, name := range names {
		if err := r.copy(name, io.Discard); err != nil {
			return fmt.Errorf("its %s is damaged: %w", name, err)
		}
	}
	return nil
}

func (r *reader) copy(name string, to io.Writer) error {
	from, err := r.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

func (r *reader) extract(name, path string) error {
	return create(path, func(to io.Writer) error { return r.copy(name, to) })
}

// create makes a file that only its owner can read, and returns once it is durable.
func create(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Sync(), file.Close())
}

// messages yields an entry's messages, ready to publish, for which keep returns true. It may change them.
func (r *reader) messages(name string, keep func(*nats.Msg) bool) iter.Seq2[*nats.Msg, error] {
	return func(yield func(*nats.Msg, error) bool) {
		from, err := r.Open(name)
		if err != nil {
			yield(nil, err)
			return
		}
		defer from.Close()
		for decoder := json.NewDecoder(from); decoder.More(); {
			m := message{Header: nats.Header{}}
			if err := decoder.Decode(&m); err != nil {
				yield(nil, fmt.Errorf("%s: %w", name, err))
				return
			}
			dropConditions(m.Header)
			if msg := (&nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data}); keep(msg) && !yield(msg, nil) {
				return
			}
		}
	}
}

// dropConditions removes what the publisher told the old bus, such as the sequence that it expected.
func dropConditions(header nats.Header) {
	maps.DeleteFunc(header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Nats-") })
}

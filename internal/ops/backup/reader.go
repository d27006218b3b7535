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
	"strings"

	"github.com/nats-io/nats.go"
)

var errNotABackup = errors.New("it is not a backup of Interlock")

// An archiveReader is an archive whose entries are all there, and match their checksums.
type archiveReader struct {
	*zip.ReadCloser
	manifest Manifest
}

// openArchive reads the whole archive once, so that damage shows before anything is changed.
func openArchive(path string) (*archiveReader, error) {
	zipped, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err // it names the step and the path
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole backup: %w", path, err)
	}
	r := &archiveReader{ReadCloser: zipped}
	if err := r.check(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), zipped.Close())
	}
	return r, nil
}

func (r *archiveReader) check() error {
	if err := r.readManifest(); err != nil {
		return err
	}
	names := []string{ledgerEntry, logEntry, headsEntry, recordsEntry}
	for tenant := range r.manifest.Intakes {
		names = append(names, intakeEntry(tenant), channelsEntry(tenant))
	}
	for _, name := range names {
		// Package zip compares an entry with its checksum when it has been read to the end.
		if err := r.copyEntry(name, io.Discard); err != nil {
			return fmt.Errorf("its %s is damaged: %w", name, err)
		}
	}
	return nil
}

func (r *archiveReader) readManifest() error {
	text, err := fs.ReadFile(r, manifestEntry)
	if err != nil {
		return errors.Join(errNotABackup, err)
	}
	if err := json.Unmarshal(text, &r.manifest); err != nil {
		return errors.Join(errNotABackup, err)
	}
	if r.manifest.Format == 0 {
		return errNotABackup
	}
	if r.manifest.Format > format {
		return fmt.Errorf("it has format %d and this release knows only %d; upgrade Interlock", r.manifest.Format, format)
	}
	return nil
}

func (r *archiveReader) copyEntry(name string, to io.Writer) error {
	entry, err := r.Open(name)
	if err != nil {
		return err
	}
	defer entry.Close()
	_, err = io.Copy(to, entry)
	return err
}

// extract copies an entry to a new file.
func (r *archiveReader) extract(name, path string) error {
	if err := createFile(path, func(file io.Writer) error { return r.copyEntry(name, file) }); err != nil {
		return fmt.Errorf("extracting %s: %w", name, err)
	}
	return nil
}

// messages yields the messages of an entry for which accept returns true, ready to publish. Accept may change them.
func (r *archiveReader) messages(name string, accept func(*nats.Msg) bool) iter.Seq2[*nats.Msg, error] {
	return func(yield func(*nats.Msg, error) bool) {
		entry, err := r.Open(name)
		if err != nil {
			yield(nil, err)
			return
		}
		defer entry.Close()
		decoder := json.NewDecoder(entry)
		for decoder.More() {
			line := message{Header: nats.Header{}}
			if err := decoder.Decode(&line); err != nil {
				yield(nil, fmt.Errorf("%s: %w", name, err))
				return
			}
			dropServerHeaders(line.Header)
			msg := &nats.Msg{Subject: line.Subject, Header: line.Header, Data: line.Data}
			if accept(msg) && !yield(msg, nil) {
				return
			}
		}
	}
}

// messagesUnder yields the messages of an entry whose subjects start with prefix. A restore publishes with logins that
// may use any subject, and an edited archive must not get to choose one.
func (r *archiveReader) messagesUnder(name, prefix string) iter.Seq2[*nats.Msg, error] {
	return r.messages(name, func(msg *nats.Msg) bool { return strings.HasPrefix(msg.Subject, prefix) })
}

// dropServerHeaders removes what the publisher told the old bus, such as the sequence that it expected.
// The new bus would obey those headers, and might refuse the message.
func dropServerHeaders(header nats.Header) {
	maps.DeleteFunc(header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Nats-") })
}

package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// An archiveWriter adds entries to a new archive.
type archiveWriter struct {
	*zip.Writer
	// modified is the time that each entry is stamped with.
	modified time.Time
}

// storedMessages yields messages that are read from the bus.
type storedMessages = iter.Seq2[*jetstream.RawStreamMsg, error]

func (w archiveWriter) addEntry(name string, fill func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.modified}
	header.SetMode(0o600)
	entry, err := w.CreateHeader(header)
	if err != nil {
		return fmt.Errorf("adding %s to the backup: %w", name, err)
	}
	if err := fill(entry); err != nil {
		return fmt.Errorf("filling the backup's %s: %w", name, err)
	}
	return nil
}

func (w archiveWriter) addBytes(name string, content []byte) error {
	return w.addEntry(name, func(entry io.Writer) error {
		_, err := entry.Write(content)
		return err
	})
}

func (w archiveWriter) addFile(name, path string) error {
	return w.addEntry(name, func(entry io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(entry, file)
		return err
	})
}

func (w archiveWriter) addMessages(name string, sources ...storedMessages) error {
	return w.addEntry(name, func(entry io.Writer) error {
		encoder := json.NewEncoder(entry)
		for _, source := range sources {
			for msg, err := range source {
				if err != nil {
					return err
				}
				if err := encoder.Encode(message{Subject: msg.Subject, Header: msg.Header, Data: msg.Data}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// createFile makes a new file that only its owner can read, and returns once it is durable.
func createFile(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err // it names the step and the path
	}
	return errors.Join(fill(file), file.Sync(), file.Close())
}

package login

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// AddressFile tells the folder's commands where the console is, while it runs.
const AddressFile = "data/console.url"

// ErrNoConsole means that the folder's console is not up.
var ErrNoConsole = errors.New("the console is not running; start it with `interlock up`")

// Address returns where people reach the folder's console: at the configured URL, if that isn't empty.
func Address(dir, configured string) (string, error) {
	if configured != "" {
		return configured, nil
	}
	text, err := os.ReadFile(filepath.Join(dir, AddressFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the console's address: %w", err)
	}
	if len(text) == 0 {
		return "", ErrNoConsole
	}
	return strings.TrimSpace(string(text)), nil
}

// Link returns a URL that signs a user in, once, to the console at an address. It is signed with the user's own key.
// The secret is in the fragment, which reaches no proxy's log and which a link preview can't spend.
func Link(dir, address, user string) (string, error) {
	signer, err := seal.LoadSigner(dir, seal.User(user))
	if err != nil {
		return "", err
	}
	data, err := signer.Marshal(&pb.SignIn{IssuedAt: timestamppb.Now()})
	return address + "/signin#" + base64.RawURLEncoding.EncodeToString(data), err
}

// OpenLink verifies the fragment of a Link. The console must still check that the link is recent and unused.
func OpenLink(keys *seal.Keyring, fragment string) (seal.Verified[*pb.SignIn], error) {
	data, err := base64.RawURLEncoding.DecodeString(fragment)
	if err != nil {
		return seal.Verified[*pb.SignIn]{}, err
	}
	return seal.Unmarshal[*pb.SignIn](keys, data)
}

package login

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// AddressFile tells the folder's commands where the console is, while it runs.
const AddressFile = "data/console.url"

// ErrNoConsole means that the folder's console is not up.
var ErrNoConsole = errors.New("the console is not running; start it with `interlock up`")

// Address returns where people reach the folder's console.
func Address(c *config.Config) (string, error) {
	if c.Console.URL != "" {
		return c.Console.URL, nil
	}
	text, err := os.ReadFile(c.Path(AddressFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return "", ErrNoConsole
	}
	return strings.TrimSpace(string(text)), err
}

// Link returns an address that signs a user in, made with their own key.
// The secret is in the fragment, which reaches no proxy's log and which a link preview can't spend.
func Link(c *config.Config, user string) (string, error) {
	address, err := Address(c)
	if err != nil {
		return "", err
	}
	signer, err := seal.LoadSigner(c.Dir, seal.User(user))
	if err != nil {
		return "", err
	}
	data, err := signer.Marshal(&pb.SignIn{IssuedAt: timestamppb.Now()})
	return address + "/signin#" + base64.RawURLEncoding.EncodeToString(data), err
}

// OpenLink verifies the fragment of a Link. Whether it is fresh and unused is for the console to know.
func OpenLink(keys *seal.Keyring, fragment string) (seal.Verified[*pb.SignIn], error) {
	data, err := base64.RawURLEncoding.DecodeString(fragment)
	if err != nil {
		return seal.Verified[*pb.SignIn]{}, err
	}
	return seal.Unmarshal[*pb.SignIn](keys, data)
}

package bus

import (
	"github.com/nats-io/nats.go"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/runtime/seal"
)

// PasswordFile returns where a user's password is, from the operator's folder.
func PasswordFile(user string) string { return "secrets/bus/" + user + ".password" }

// Password reads a user's password.
func Password(o Options, user string) (string, error) {
	return secret.Ref("file:" + PasswordFile(user)).Resolve(o.Dir)
}

// MayLogIn reports whether the folder has the password that goes with a key.
func MayLogIn(o Options, key string) bool {
	_, err := Password(o, CoreUser(key))
	return err == nil
}

// OpsUser is the login that administers the bus.
const OpsUser = "interlock"

// CoreUser returns the login that goes with a key. No tenant can have such a name.
func CoreUser(key string) string {
	if key == seal.Ops {
		return OpsUser
	}
	return OpsUser + "." + key
}

// Inbox returns the prefix of the subjects on which a login gets replies and pulled messages. No other login may read them.
func Inbox(key string) string { return nats.InboxPrefix + key }

// EdgeUser returns ingest's login in a tenant's account. Its inboxes are closed to the tenant.
func EdgeUser(tenant string) string { return OpsUser + "@" + tenant }

const edgeInbox = "_INTERLOCK"

//go:build postgres

package postgrestest

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A server is a running PostgreSQL, in which every role has the one password.
type server struct {
	address, password string
	// leash closes when this process ends, however it ends.
	leash io.Closer
}

var sharedServer = sync.OnceValues(func() (s *server, err error) {
	bin, err := findBinaries()
	if err != nil {
		return nil, err
	}
	for range 3 { // another process may take the port first
		if s, err = start(bin); err == nil {
			break
		}
	}
	return s, err
})

// findBinaries returns the first installation that the server's user can run.
func findBinaries() (string, error) {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if onPath, err := exec.LookPath("initdb"); err == nil {
		candidates = append(candidates, onPath)
	}
	errs := []error{errors.New("these tests need PostgreSQL's initdb, on PATH or in /usr/lib/postgresql")}
	for _, initdb := range slices.Backward(candidates) {
		initdb, err := filepath.EvalSymlinks(initdb)
		if err == nil {
			err = command("/", initdb, "--version").Run()
		}
		if err == nil {
			return filepath.Dir(initdb), nil
		}
		errs = append(errs, err)
	}
	return "", errors.Join(errs...)
}

// nobody runs the server for root, as PostgreSQL refuses to be root.
const nobody = 65534

func command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that Ctrl-C leaves the cleaning up to supervise
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// supervise runs the server until standard input closes, and then removes its folder.
const supervise = `
exec 3<&0
dir=$1 bin=$2 port=$3
if "$bin/initdb" -D data -U postgres -A password --pwfile password -E UTF8 --no-sync >/dev/null; then
	"$bin/postgres" -D data -h 127.0.0.1 -p "$port" -k '' -F -N 300 -B 16MB -c dynamic_shared_memory_type=mmap &
	server=$!
	(read -r _ <&3; kill -QUIT $server) 2>/dev/null &
	wait $server
	kill $! 2>/dev/null
fi
rm -rf "$dir"`

func start(bin string) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{address: listener.Addr().String(), password: rand.Text()}
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	dir, err := os.MkdirTemp("", "interlock-postgres")
	if err := errors.Join(err, listener.Close()); err != nil {
		return nil, err
	}
	err = os.WriteFile(filepath.Join(dir, "password"), []byte(s.password), 0o644)
	if os.Geteuid() == 0 {
		err = errors.Join(err, os.Chown(dir, nobody, nobody))
	}
	cmd := command(dir, "/bin/sh", "-c", supervise, "sh", dir, bin, port)
	leash, leashErr := cmd.StdinPipe()
	log, logErr := cmd.StderrPipe()
	if err = errors.Join(err, leashErr, logErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.leash = leash
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, log) }() // or the server would block
			return s, nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return nil, errors.Join(fmt.Errorf("PostgreSQL did not start:\n%s", &said), cmd.Wait())
}

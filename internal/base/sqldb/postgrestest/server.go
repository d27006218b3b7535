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
	// stdin is kept so that it stays open until this process ends, however it ends. The supervise script then stops the server.
	stdin io.Closer
}

var sharedServer = sync.OnceValues(func() (s *server, err error) {
	bin, err := findBinaries()
	if err != nil {
		return nil, err
	}
	for range 3 { // another process may take the port first
		s, err = start(bin)
		if err == nil {
			break
		}
	}
	return s, err
})

// findBinaries returns the folder of an installation that the server's user can run.
func findBinaries() (string, error) {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if onPath, err := exec.LookPath("initdb"); err == nil {
		candidates = append(candidates, onPath)
	}
	errs := []error{errors.New("these tests need PostgreSQL's initdb, on PATH or in /usr/lib/postgresql")}
	for _, candidate := range slices.Backward(candidates) {
		initdb, err := filepath.EvalSymlinks(candidate)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if err := command("/", initdb, "--version").Run(); err != nil {
			errs = append(errs, fmt.Errorf("running %s: %w", initdb, err))
			continue
		}
		return filepath.Dir(initdb), nil
	}
	return "", errors.Join(errs...)
}

// nobody is the user who runs the server when the tests run as root, which PostgreSQL refuses.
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

// makeServerDir makes an empty folder that belongs to the server's user. A test's own TempDir is closed to other users.
func makeServerDir() (string, error) {
	dir, err := os.MkdirTemp("", "interlock-postgres")
	if err != nil {
		return "", fmt.Errorf("making the server's folder: %w", err)
	}
	if os.Geteuid() != 0 {
		return dir, nil
	}
	if err := os.Chown(dir, nobody, nobody); err != nil {
		return "", errors.Join(fmt.Errorf("giving the folder to the server's user: %w", err), os.RemoveAll(dir))
	}
	return dir, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("finding a free port: %w", err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), nil
}

// start returns a new server once it accepts connections.
func start(bin string) (*server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := makeServerDir()
	if err != nil {
		return nil, err
	}
	s := &server{address: net.JoinHostPort("127.0.0.1", port), password: rand.Text()}
	cmd := command(dir, "/bin/sh", "-c", supervise, "sh", dir, bin, port)
	log, err := s.launch(cmd)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	var output strings.Builder
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, log) }() // a full pipe would block the server
			return s, nil
		}
		fmt.Fprintln(&output, lines.Text())
	}
	return nil, errors.Join(fmt.Errorf("PostgreSQL did not start:\n%s", &output), cmd.Wait())
}

// launch starts the supervise script, and returns the server's log.
func (s *server) launch(cmd *exec.Cmd) (log io.Reader, err error) {
	if err := os.WriteFile(filepath.Join(cmd.Dir, "password"), []byte(s.password), 0o644); err != nil {
		return nil, fmt.Errorf("writing the server's password: %w", err)
	}
	s.stdin, err = cmd.StdinPipe()
	if err != nil {
		return nil, fmt.Errorf("opening the server's input: %w", err)
	}
	log, err = cmd.StderrPipe()
	if err != nil {
		return nil, fmt.Errorf("opening the server's log: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}
	return log, nil
}

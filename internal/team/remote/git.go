package remote

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/toolchain"
)

// Remote is one remote, ready to be read.
type Remote struct {
	git     *toolchain.Manager
	scratch string
	// most bounds the bytes that are fetched, and those that they expand to.
	most int64
}

// Source says where a remote is, and what reading it may take.
type Source struct {
	Address string
	// Credential is "user:password", or a token alone.
	Credential string
	// Scratch is a folder for temporary ones, and MaxSize their limit in bytes.
	Scratch string
	MaxSize int64
}

// inherited are the variables by which an operator gives a proxy or certificates.
var inherited = []string{"PATH", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"}

// Open checks a remote against the policy. It fetches nothing yet.
func (p Policy) Open(ctx context.Context, s Source) (*Remote, error) {
	u, allowed, err := p.parse(s.Address)
	if err != nil {
		return nil, err
	}
	settings := [][2]string{
		{"remote.origin.url", s.Address}, {"http.followRedirects", "false"}, {"http.lowSpeedLimit", "1000"}, {"http.lowSpeedTime", "60"},
		{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"fetch.unpackLimit", "1"},
	}
	if !allowed {
		addresses, err := pin(ctx, u)
		if err != nil {
			return nil, err
		}
		settings = append(settings, [2]string{"http.curloptResolve", addresses})
	}
	if credential := s.Credential; credential != "" {
		if !strings.Contains(credential, ":") {
			credential = "x-access-token:" + credential
		}
		settings = append(settings, [2]string{"http.extraHeader", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(credential))})
	}
	env := []string{
		"HOME=" + s.Scratch, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_TERMINAL_PROMPT=0",
		"GIT_ALLOW_PROTOCOL=" + u.Scheme, "GIT_CONFIG_COUNT=" + strconv.Itoa(len(settings)),
	}
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return &Remote{git: &toolchain.Manager{Env: env}, scratch: s.Scratch, most: s.MaxSize}, nil
}

// ErrTooLarge means that a commit is larger than the limit.
var ErrTooLarge = errors.New("the repository is larger than this server reads; its operator can raise --max-expanded")

// clone is a temporary bare repository.
type clone struct {
	*Remote
	ctx context.Context
	dir string
}

// within runs work in an empty repository, and ends it if that outgrows the limit.
func (r *Remote) within(ctx context.Context, work func(*clone) error) error {
	dir, err := os.MkdirTemp(r.scratch, "git-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // what is left goes at the next start
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for looks := time.Tick(time.Second); ctx.Err() == nil; <-looks {
			if sizeOf(dir) > r.most {
				cancel(ErrTooLarge)
			}
		}
	}()
	c := &clone{r, ctx, dir}
	if _, err = c.run("init", "--quiet", "--bare", "--template="); err == nil {
		err = work(c)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // git renames files meanwhile
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func (c *clone) command(args ...string) *exec.Cmd {
	cmd := c.git.Command(c.ctx, "git", args...)
	cmd.Dir, cmd.Env = c.dir, append(cmd.Env, "GIT_DIR="+c.dir)
	return cmd
}

// run returns what git prints. An error holds the start of what it complains of.
func (c *clone) run(args ...string) (string, error) {
	out, complaint := &capped{room: 64 << 20}, &capped{room: 600}
	cmd := c.command(args...)
	cmd.Stdout, cmd.Stderr = out, complaint
	if err := cmd.Run(); err != nil {
		words := strings.Fields(strings.ReplaceAll(complaint.text.String(), c.dir, "."))
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.Join(words, " "))
	}
	if out.room < 0 {
		return "", ErrTooLarge
	}
	return out.text.String(), nil
}

// capped keeps the start of what is written to it.
type capped struct {
	text strings.Builder
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	c.text.Write(p[:max(0, min(len(p), c.room))])
	c.room -= len(p)
	return len(p), nil
}

// fetch gets a commit, to a depth, as FETCH_HEAD.
func (c *clone) fetch(commit string, depth int, options ...string) error {
	if !IsHash(commit) {
		return fmt.Errorf("%q is not a commit's hash", commit)
	}
	args := append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=" + strconv.Itoa(depth)}, options...)
	_, err := c.run(append(args, "origin", commit)...)
	return err
}

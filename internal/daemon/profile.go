package daemon

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// steeringVariables change what toolchains resolve, or whether they can fetch it.
var steeringVariables = []string{
	"GOFLAGS", "GOOS", "GOARCH", "CGO_ENABLED", "GOEXPERIMENT", "GOWORK", "GOTOOLCHAIN", "GOROOT", "GOPATH",
	"GOMODCACHE", "GOPROXY", "GOPRIVATE", "GONOSUMDB",
	"RUSTUP_TOOLCHAIN", "RUSTUP_HOME", "CARGO_HOME", "CARGO_NET_OFFLINE", "RUSTFLAGS", "RUST_SRC_PATH",
	"HTTPS_PROXY", "https_proxy",
}

// build identifies an executable.
type build struct {
	// ID is the same for copies of one build, and empty if the file can't be read.
	ID       string `json:"id"`
	Modified int64  `json:"modified"`
}

// currentBuild identifies the file from which this process was started, as it is now: after an
// upgrade, even a client that runs the old code wants a daemon of the new.
func currentBuild() build {
	path, _ := os.Executable() // an empty path fails below
	file, err := os.Open(path)
	if err != nil {
		return build{}
	}
	defer func() { _ = file.Close() }()
	// The linker puts a hash of the whole program within its first pages.
	head := crc32.NewIEEE()
	info, err := file.Stat()
	if err == nil {
		_, err = io.CopyN(head, file, 32<<10)
	}
	if err != nil {
		return build{}
	}
	return build{ID: fmt.Sprintf("%d-%x", info.Size(), head.Sum32()), Modified: info.ModTime().UnixNano()}
}

// profile is what a daemon was started with and can't change. Servers inherit its environment, so
// the one sure way to honour another is a new daemon; the index is kept, which makes that cheap.
type profile struct {
	root     string
	build    build
	settings []string
}

func currentProfile(root string) profile {
	return profile{root: root, build: currentBuild(), settings: readSettings(root)}
}

// readSettings returns the text of the settings files, empty for one that can't be read.
func readSettings(root string) []string {
	user, _ := config.UserFile()
	var texts []string
	for _, path := range []string{user, filepath.Join(root, config.FileName)} {
		var text []byte
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			text, _ = os.ReadFile(path)
		}
		texts = append(texts, string(text))
	}
	return texts
}

// unsuitedTo says why the client would be better served by a daemon of its own, if it would. An
// urgent reason holds for every client, and so is worth interrupting their requests for.
//
// A variable that the client lacks is no reason: many agents strip the environment of the programs
// that they start. tools is nil if no index is open yet.
func (p profile) unsuitedTo(c call, tools *toolchain.Manager) (reason string, urgent bool) {
	if !slices.Equal(p.settings, readSettings(p.root)) {
		return "the settings changed", true
	}
	if c.Build.ID != p.build.ID && c.Build.ID != "" {
		return "a client is of another build", c.Build.Modified > p.build.Modified
	}
	client := &toolchain.Manager{Env: c.Request.Env}
	if config.IsOn(client.Getenv(config.NoInstallVariable)) != config.IsOn(os.Getenv(config.NoInstallVariable)) {
		return "a client differs in " + config.NoInstallVariable, false
	}
	for _, name := range steeringVariables {
		if value := client.Getenv(name); value != "" && value != os.Getenv(name) {
			return "a client sets " + name, false
		}
	}
	if tools != nil {
		if program := tools.BetterFoundBy(client); program != "" {
			return "a client's PATH has " + program, false
		}
	}
	return "", false
}

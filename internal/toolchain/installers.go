package toolchain

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// An installer is a package manager that can install some tools.
type installer struct {
	// needs lists the programs that must be present. The first is the one to run.
	needs []string
	// product is what a user installs to get them.
	product string
	// binDir is where executables land within the install folder. It is empty
	// for rustup, which keeps them in its own toolchain.
	binDir  string
	offers  func(Tool) bool
	command func(t Tool, dir string) (env, args []string)
}

// allInstallers is in order of preference.
var allInstallers = []installer{
	{
		needs: []string{"go"}, product: "Go", binDir: "bin",
		offers: func(t Tool) bool { return t.Go != "" },
		command: func(t Tool, dir string) (env, args []string) {
			pkg := t.Go
			if !strings.Contains(pkg, "@") {
				pkg += "@v" + strings.TrimPrefix(t.Version, "v")
			}
			// The user's flags and target are meant for their own code. GOFLAGS is
			// not left empty, because go would then read it from its own settings.
			return []string{
				"GOBIN=" + filepath.Join(dir, "bin"), "GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=on",
				"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH,
			}, []string{"install", pkg}
		},
	},
	{
		needs: []string{"npm", "node"}, product: "Node.js with npm", binDir: "node_modules/.bin",
		offers: func(t Tool) bool { return len(t.NPM) > 0 },
		command: func(t Tool, dir string) (env, args []string) {
			return nil, append([]string{
				"install", "--prefix", dir, "--global=false", "--bin-links", "--ignore-scripts",
				"--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error",
			}, t.NPM...)
		},
	},
	{
		needs: []string{"rustup"}, product: "rustup",
		offers: func(t Tool) bool { return len(t.Rustup) > 0 },
		command: func(t Tool, _ string) (env, args []string) {
			return nil, append([]string{"component", "add"}, t.Rustup...)
		},
	},
	{
		needs: []string{"micromamba"}, product: "micromamba", binDir: "bin",
		offers: func(t Tool) bool { return len(t.Conda) > 0 },
		command: func(t Tool, dir string) (env, args []string) {
			return nil, append([]string{
				"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge",
			}, t.Conda...)
		},
	},
}

// installers returns those that offer t and can run here or, if there are
// none, says what is lacking.
func (m *Manager) installers(t Tool) (usable []installer, lacking string) {
	var absent []string
	for _, in := range allInstallers {
		if !in.offers(t) {
			continue
		}
		i := slices.IndexFunc(in.needs, func(program string) bool { return len(m.candidates(program)) == 0 })
		if i < 0 {
			usable = append(usable, in)
		} else {
			absent = append(absent, in.needs[i])
		}
	}
	if len(absent) == 0 {
		return usable, ""
	}
	return usable, "there is no " + strings.Join(absent, " or ") + " on PATH to install it with"
}

// Remedy returns the shell command that makes t available. What must be done
// by hand first follows it as a shell comment.
func (m *Manager) Remedy(t Tool) string {
	setup := "sextant setup"
	if m.NoInstall {
		setup = "SEXTANT_NO_INSTALL=0 " + setup
	}
	if usable, _ := m.installers(t); len(usable) > 0 {
		return setup
	}
	for _, in := range allInstallers {
		if in.offers(t) {
			return setup + " # after installing " + in.product
		}
	}
	return setup + " # after putting " + t.binary() + " on PATH"
}

package wire_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/wire"
)

// compilers fetch a project's libraries and check its types, by its manifest.
var compilers = map[string]func(t *testing.T, dir string){
	"go.mod": func(t *testing.T, dir string) {
		run(t, dir, "go", "mod", "tidy")
		// Checking from source takes a fraction of the time that building the libraries would.
		loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Dir: dir, Env: append(os.Environ(), "CGO_ENABLED=0")}, "./...")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			t.Fatalf("%s does not compile: %v", dir, err)
		}
	},
	"package.json": func(t *testing.T, dir string) {
		run(t, dir, "npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--legacy-peer-deps")
		run(t, dir, "node", "node_modules/typescript/bin/tsc")
	},
	"requirements.txt": func(t *testing.T, dir string) {
		// The case prints the routes that the frameworks themselves hold, and compares them with its comments.
		run(t, dir, testkit.PythonEnvironment(t, dir), "-B", "check.py")
	},
	"Cargo.toml": func(t *testing.T, dir string) {
		cache, err := os.UserCacheDir()
		if err != nil {
			t.Fatal(err)
		}
		run(t, dir, "cargo", "check", "--quiet", "--target-dir", filepath.Join(cache, "sextant-tests", "cargo"))
	},
}

func run(t *testing.T, dir string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s in %s: %v\n%s", strings.Join(command, " "), dir, err, out)
	}
}

// compile fails the test unless a folder is a project that compiles against its real libraries.
func compile(t *testing.T, dir string) {
	t.Helper()
	for manifest, check := range compilers {
		if _, err := os.Stat(filepath.Join(dir, manifest)); err == nil {
			check(t, dir)
			return
		}
	}
	t.Fatalf("%s has no manifest", dir)
}

func TestLoginCompiles(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Copy(t, testkit.Testdata("login"))
	for _, service := range []string{"web", "login", "verifier", "mailer"} {
		t.Run(service, func(t *testing.T) { compile(t, filepath.Join(root, service)) })
	}
}

// TestInstalledLibraries holds the tables to the libraries themselves: each case compiles, gives the
// same ends as with nothing installed, and gives them because their calls resolve to the library.
// Rust's case is left out, since its 290 crates take minutes to check.
func TestInstalledLibraries(t *testing.T) {
	testkit.NeedsServers(t)
	for _, language := range []string{"go", "typescript", "python"} {
		t.Run(language, func(t *testing.T) {
			archive, err := txtar.ParseFile("testdata/" + language + "-libraries.txtar")
			if err != nil {
				t.Fatal(err)
			}
			root := testkit.Project(t, string(txtar.Format(archive)))
			compile(t, root)
			var resolved tool.Ends
			testkit.Open(t, root).JSON("ends", nil, &resolved)
			if !resolved.Complete {
				t.Fatalf("gaps: %v", resolved.Gaps)
			}
			if diff := cmp.Diff(wanted(archive), describe(resolved.Ends)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for _, e := range resolved.Ends {
				// An RPC is known by generated names. Nothing resolves for a value that is called, or on a parameter without a type.
				isExempt := e.Protocol == wire.GRPC || strings.Contains(e.Pattern, "called") || e.Handler.Name == "add_legacy.old"
				if !isExempt && !strings.Contains(e.Evidence, "resolves to") {
					t.Errorf("%s: %s is only known as %s", e.Place(), e, e.Evidence)
				}
			}
		})
	}
}

package rust

import (
	"io/fs"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
)

type memoryTree map[string]string

func (memoryTree) Root() string           { return "/repository" }
func (m memoryTree) Files() []string      { return slices.Sorted(maps.Keys(m)) }
func (m memoryTree) Has(path string) bool { _, ok := m[path]; return ok }

func (m memoryTree) Read(path string) ([]byte, error) {
	if !m.Has(path) {
		return nil, fs.ErrNotExist
	}
	return []byte(m[path]), nil
}

func TestContainers(t *testing.T) {
	tree := memoryTree{
		"Cargo.toml":                    "[package]\nname = 'my-app'\n[[bin]]\nname = 'ma'\npath = 'cli/start.rs'",
		"src/lib.rs":                    `mod a; mod inline { mod b; } cfg_if! { if #[cfg(unix)] { mod c; } } include!("part.rs");`,
		"src/a.rs":                      `mod deep; #[path = "beside.rs"] mod moved;`,
		"src/a/deep/mod.rs":             `#[path = "mod.rs"] mod circle;`,
		"src/beside.rs":                 "",
		"src/inline/b.rs":               "",
		"src/c.rs":                      "",
		"src/part.rs":                   "",
		"src/main.rs":                   "",
		"src/stray.rs":                  "",
		"cli/start.rs":                  "",
		"build.rs":                      "",
		"tests/one.rs":                  "mod common;",
		"tests/common/mod.rs":           "",
		"copy/Cargo.toml":               "[package]\nname = 'my-app'",
		"copy/src/lib.rs":               "",
		"torn/Cargo.toml":               "[package",
		"torn/src/lib.rs":               "",
		"vendor/x/.cargo-checksum.json": "",
		"vendor/x/src/lib.rs":           "",
		"target/debug/out.rs":           "",
	}
	layout := New().Survey(tree, &lang.Host{Settings: &config.Settings{}})
	got := map[string]string{}
	for file := range tree {
		if place, ok := layout.Place(file); ok {
			got[file] = place.Container
		}
	}
	want := map[string]string{
		"src/lib.rs": "my_app", "src/a.rs": "my_app::a", "src/a/deep/mod.rs": "my_app::a::deep",
		"src/beside.rs": "my_app::a::moved", "src/inline/b.rs": "my_app::inline::b", "src/c.rs": "my_app::c",
		"src/part.rs": "my_app", "src/main.rs": "my_app/bin/my_app", "src/stray.rs": "src/stray",
		"cli/start.rs": "ma", "build.rs": "my_app/build", "tests/one.rs": "my_app/test/one",
		"tests/common/mod.rs": "my_app/test/one::common", "copy/src/lib.rs": "my_app@copy", "torn/src/lib.rs": "torn",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("containers (-want +got):\n%s", diff)
	}
	if !slices.ContainsFunc(layout.Projects(), func(p lang.Project) bool { return p.Root == "torn" && p.Trouble != "" }) {
		t.Error("the torn manifest is not reported")
	}
}

func TestSCIPSymbolsGetTheirDeclarationsIDs(t *testing.T) {
	for descriptors, want := range map[string]string{
		"vec/impl#[`Vec<T, A>`]push().":           "rust my_lib::vec Vec::push",
		"impl#[`Id<'a>`][`From<&'a str>`]from().": "rust my_lib <Id as From<&str>>::from",
		"io/Write#flush().":                       "rust my_lib::io Write::flush",
		"Point#x.":                                "rust my_lib Point.x",
		"io/":                                     "rust my_lib io",
		"run().(argument)":                        "",
	} {
		if got := idOfSymbol("rust-analyzer cargo my-lib 1.0.0 " + descriptors); string(got) != want {
			t.Errorf("%s gives %q, want %q", descriptors, got, want)
		}
	}
}

package project

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files map[string]string

func (files) Root() string           { return "/repository" }
func (f files) Files() []string      { return slices.Sorted(maps.Keys(f)) }
func (f files) Has(path string) bool { _, ok := f[path]; return ok }

func (f files) Read(path string) ([]byte, error) {
	if !f.Has(path) {
		return nil, fs.ErrNotExist
	}
	return []byte(f[path]), nil
}

func TestManifestsNameTheSourceFolder(t *testing.T) {
	for manifest, texts := range map[string][]string{
		PyProject: {
			"[tool.setuptools.packages.find]\nwhere = ['code']",
			"[tool.setuptools]\npackage-dir = {'' = 'code'}",
			"[tool.poetry]\npackages = [{include = 'shop', from = 'code'}]",
			"[tool.hatch.build.targets.wheel]\npackages = ['code/shop']",
			"[tool.pytest.ini_options]\npythonpath = '. code'",
			"\ufeff[tool.pyright]\r\nextraPaths = ['./code', '../outside']\r\n",
		},
		SetupCfg:      {"[options]\npackage_dir =\n    = code\n", "[options.packages.find]\r\nwhere=code\r\n"},
		pytestINI:     {"[pytest]\n; a comment\npythonpath = code"},
		pyrightConfig: {"// a comment\n{\"executionEnvironments\": [{\"root\": \"code\"},]}"},
	} {
		for _, text := range texts {
			set := Read(files{manifest: text, "code/shop/__init__.py": "", "code/shop/cart.py": "", "run.py": ""})
			container, _ := set.Container("code/shop/cart.py")
			if stem, _ := set.Find("run.py", "shop.cart"); container != "shop.cart" || stem != "code/shop/cart" || set.Projects[0].Trouble != "" {
				t.Errorf("%s %q: container %q, stem %q, trouble %q", manifest, text, container, stem, set.Projects[0].Trouble)
			}
		}
	}
}

func TestBrokenManifestIsReported(t *testing.T) {
	set := Read(files{PyProject: "[project\n", "src/shop.py": ""})
	if container, _ := set.Container("src/shop.py"); container != "shop" || !strings.Contains(set.Projects[0].Trouble, "line 1") {
		t.Errorf("container %q, trouble %q", container, set.Projects[0].Trouble)
	}
}

func TestContainers(t *testing.T) {
	want := map[string]string{
		"a/setup.py": "a/setup", "a/shop/__init__.py": "shop", "a/shop/cart.py": "shop.cart", "a/shop/cart.pyi": "shop.cart",
		"b/setup.py": "b/setup", "b/src/__init__.py": "src", "b/src/main.py": "src.main", "b/lib/deep/__init__.py": "deep",
		"__init__.py": "__init__", "env/bin/tool.py": "", "x/site-packages/y.py": "",
	}
	tree := files{"env/pyvenv.cfg": ""}
	for file := range want {
		tree[file] = ""
	}
	set, got := Read(tree), map[string]string{}
	for file := range want {
		got[file], _ = set.Container(file)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRequirements(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{PyProject, `[project]
dependencies = ["Flask[async] >= 3, <4", "tomli; python_version < '3.11'", "core"]
optional-dependencies.db = ["psycopg @ https://example.com/p.whl"]
[dependency-groups]
dev = ["pytest", {include-group = "lint"}]
[build-system]
requires = ["flit_core"]
[tool.uv.sources]
core = {path = "../core"}`,
			"flask|>=3,<4|direct||async\ntomli||direct||python_version < '3.11'\ncore||direct|../core|\n" +
				"psycopg||optional|https://example.com/p.whl|\npytest||dev||\nflit-core||build||\n"},
		{PyProject, "[tool.poetry.dependencies]\npython = '^3.11'\nhttpx = {version = '^0.27', extras = ['http2']}\n[tool.poetry.group.test.dependencies]\npytest = '*'",
			"httpx|^0.27|direct||http2\npytest|*|dev||\n"},
		{"requirements/dev.txt", "\ufeff# pinned\r\n-r base.txt\r\n./local\r\nruff==0.6 \\\r\n  --hash=sha256:0\r\nsix  # old\r\n-e git+https://example.com/x#egg=My_Lib\r\n",
			"ruff|==0.6|dev||\nsix||dev||\nmy-lib||dev|git+https://example.com/x|\n"},
		{SetupCfg, "[options]\ninstall_requires =\n  requests>=2\n[options.extras_require]\nyaml = PyYAML", "requests|>=2|direct||\npyyaml||optional||\n"},
		{Pipfile, "[packages]\ndjango = '==5.0'\n[dev-packages]\nmypy = '*'", "django|==5.0|direct||\nmypy|*|dev||\n"},
	} {
		required, err := Requirements(c.file, []byte(c.text))
		var got strings.Builder
		for _, r := range required {
			fmt.Fprintf(&got, "%s|%s|%s|%s|%s\n", r.Name, r.Version, r.Kind, r.Replaced, r.Options)
		}
		if diff := cmp.Diff(c.want, got.String()); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", c.file, err, diff)
		}
	}
}

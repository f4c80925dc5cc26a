package builds

import "testing"

func TestNearest(t *testing.T) {
	usual := Build{OS: "linux", Arch: "amd64", Cgo: true, Release: 26}.With("mine")
	for _, c := range []struct{ file, line, want string }{
		{"linux.go", "", "linux/amd64 cgo -tags mine"},
		{"a.go", "//go:build unix && go1.21", "linux/amd64 cgo -tags mine"},
		{"a_windows_test.go", "", "windows/amd64 -tags mine"},
		{"a.go", "//go:build !unix", "windows/amd64 -tags mine"},
		{"a_arm64.go", "//go:build linux", "linux/arm64 -tags mine"},
		{"a.go", "// +build e2e,!slow", "linux/amd64 cgo -tags e2e,mine"},
		{"a.go", "//go:build !mine", "linux/amd64 cgo"},
		{"a.go", "//go:build !cgo", "linux/amd64 -tags mine"},
		{"a.go", "//go:build !go1.21", ""},
		{"a.go", "//go:build ignore", ""},
		{"_a.go", "", ""},
	} {
		got := ""
		if build, ok := usual.Nearest(OfFile(c.file, []string{c.line})); ok {
			got = build.String()
		}
		if got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.file, c.line, got, c.want)
		}
	}
}

// Package builds reasons about build constraints: which files a build includes,
// and which build would include a given file.
//
// Each build costs a language server, so [Build.Nearest] tries the same few in
// the same order, and files with different constraints mostly share one.
package builds

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Build is one configuration of the go command. Builds are comparable.
type Build struct {
	OS, Arch string
	Cgo      bool
	// Tags are sorted, and joined by commas.
	Tags string
	// Release is the N of the toolchain's version 1.N.
	Release int
}

var (
	systems = strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos")
	unixes  = strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris")

	architectures = strings.Fields(`386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le
		mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm`)

	// impliedSystem gives the system whose files another one compiles too.
	impliedSystem = map[string]string{"android": "linux", "illumos": "solaris", "ios": "darwin"}

	// ports are what the go command can list packages for, the usual ones first.
	ports = strings.Fields(`linux/amd64 windows/amd64 darwin/arm64 js/wasm freebsd/amd64 linux/arm64 linux/386 linux/arm
		darwin/amd64 windows/arm64 windows/386 wasip1/wasm openbsd/amd64 netbsd/amd64 dragonfly/amd64 solaris/amd64
		illumos/amd64 plan9/amd64 aix/ppc64 android/arm64 ios/arm64 zos/s390x linux/ppc64le linux/ppc64 linux/s390x
		linux/riscv64 linux/loong64 linux/mips linux/mipsle linux/mips64 linux/mips64le linux/sparc64 freebsd/386 freebsd/arm
		freebsd/arm64 freebsd/riscv64 netbsd/386 netbsd/arm netbsd/arm64 openbsd/386 openbsd/arm openbsd/arm64
		openbsd/mips64 openbsd/ppc64 openbsd/riscv64 plan9/386 plan9/arm android/386 android/amd64 android/arm ios/amd64`)
)

// mostTags bounds the search among a constraint's own tags.
const mostTags = 8

// With returns the build with more tags set.
func (b Build) With(tags ...string) Build {
	tags = slices.Concat(tags, strings.FieldsFunc(b.Tags, func(r rune) bool { return r == ',' }))
	slices.Sort(tags)
	b.Tags = strings.Join(slices.Compact(tags), ",")
	return b
}

// Includes reports whether the build compiles a file with the constraint.
func (b Build) Includes(c Constraint) bool { return c.expr == nil || c.expr.Eval(b.has) }

func (b Build) has(tag string) bool {
	switch tag {
	case b.OS, b.Arch, impliedSystem[b.OS], "gc":
		return true
	case "unix":
		return slices.Contains(unixes, b.OS)
	case "cgo":
		return b.Cgo
	}
	if n, ok := release(tag); ok {
		return n <= b.Release
	}
	return b.Tags != "" && slices.Contains(strings.Split(b.Tags, ","), tag)
}

func release(tag string) (int, bool) {
	minor, ok := strings.CutPrefix(tag, "go1.")
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(minor)
	return n, err == nil
}

// Nearest returns the build most like b that includes a file with the
// constraint: b itself if that does. There is none for a file meant for another
// release or compiler.
func (b Build) Nearest(c Constraint) (Build, bool) {
	if b.Includes(c) {
		return b, true
	}
	custom := slices.DeleteFunc(c.tags(), isReserved)
	subsets := subsetsOf(custom[:min(len(custom), mostTags)])
	for _, base := range b.platforms() {
		for _, tags := range subsets {
			if with := base.With(tags...); with.Includes(c) {
				return with, true
			}
			// The user's own tags may be what excludes the file.
			bare := base
			bare.Tags = ""
			if bare = bare.With(tags...); bare.Includes(c) {
				return bare, true
			}
		}
	}
	return Build{}, false
}

// platforms lists b on every port, its own first. Cgo comes last on the others,
// for which there is seldom a C compiler.
func (b Build) platforms() []Build {
	other := b
	other.Cgo = !b.Cgo
	all := []Build{b, other}
	for _, cgo := range []bool{false, true} {
		for _, port := range ports {
			other.OS, other.Arch, _ = strings.Cut(port, "/")
			other.Cgo = cgo
			all = append(all, other)
		}
	}
	return all
}

// isReserved reports whether a tag cannot be set with -tags.
func isReserved(tag string) bool {
	_, isRelease := release(tag)
	return isRelease || slices.Contains(systems, tag) || slices.Contains(architectures, tag) ||
		slices.Contains([]string{"unix", "cgo", "gc", "gccgo", ignore}, tag)
}

// subsetsOf lists the subsets of tags, smallest first.
func subsetsOf(tags []string) [][]string {
	subsets := make([][]string, 1<<len(tags))
	for mask := 1; mask < len(subsets); mask++ {
		subsets[mask] = append([]string{tags[bits.TrailingZeros(uint(mask))]}, subsets[mask&(mask-1)]...)
	}
	slices.SortStableFunc(subsets, func(a, b []string) int { return len(a) - len(b) })
	return subsets
}

// String describes the build to a user: "windows/amd64 -tags integration".
func (b Build) String() string {
	text := b.OS + "/" + b.Arch
	if b.Cgo {
		text += " cgo"
	}
	if b.Tags != "" {
		text += " -tags " + b.Tags
	}
	return text
}

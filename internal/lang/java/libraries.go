package java

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

var maven = toolchain.Tool{Name: "maven", Version: "3.9", Binary: "mvn", Conda: []string{"maven=3.9", "openjdk=21"}}

const dependencyPlugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"

// libraries are the jars that a layout's sources are compiled against.
type libraries struct {
	once    sync.Once
	jars    []string
	failure atomic.Pointer[string]
}

// trouble says why some may be missing.
func (ls *libraries) trouble() string {
	if failure := ls.failure.Load(); failure != nil {
		return *failure
	}
	return ""
}

// artifact is a library as a pom names it.
type artifact struct {
	Group      string `xml:"groupId"`
	Name       string `xml:"artifactId"`
	Version    string `xml:"version"`
	Classifier string `xml:"classifier,omitempty"`
}

// classPath returns the libraries that can be had. Without the others, the names
// that come from them stay undecided.
func (l *layout) classPath(ctx context.Context) []string {
	l.libraries.once.Do(func() {
		for _, file := range l.manifests {
			if path.Ext(file) == ".jar" {
				l.libraries.jars = append(l.libraries.jars, filepath.Join(l.tree.Root(), file))
			}
		}
		jars, err := remember(filepath.Join(l.host.Scratch, languageName, "jars-"+l.inputs), func() ([]string, error) {
			artifacts, err := l.mavenArtifacts(ctx)
			jars, fetchErr := l.fetch(ctx, append(artifacts, l.gradleArtifacts()...))
			return jars, cmp.Or(err, fetchErr)
		})
		if l.libraries.jars = append(l.libraries.jars, jars...); err != nil {
			failure := "not all libraries could be had; see why with `mvn dependency:resolve`, and run `sextant index --no-reuse`"
			l.libraries.failure.Store(&failure)
		}
	})
	return l.libraries.jars
}

// remember keeps a list of jars in a file for as long as they exist, since Maven takes seconds to start.
func remember(file string, find func() ([]string, error)) ([]string, error) {
	data, err := os.ReadFile(file)
	jars := filepath.SplitList(string(data))
	if err == nil && !slices.ContainsFunc(jars, func(jar string) bool { _, err := os.Stat(jar); return err != nil }) {
		return jars, nil
	}
	if jars, err = find(); err != nil {
		return jars, err
	}
	return jars, write(file, strings.Join(jars, string(filepath.ListSeparator)))
}

func write(file, text string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o600)
}

// temporary returns a new folder beside the index, and how to remove it.
func (l *layout) temporary() (dir string, remove func(), err error) {
	if dir, err = l.host.Tools.MkdirTemp("java-"); err != nil {
		return "", nil, fmt.Errorf("%w; check that SEXTANT_HOME can be written to", err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }, nil // at worst it goes when the workspace closes
}

// runMaven runs a goal of the dependency plugin on a pom.
func (l *layout) runMaven(ctx context.Context, pom, goal string, args ...string) error {
	program, err := l.host.Tools.Ensure(ctx, maven)
	if err != nil {
		return err
	}
	args = append([]string{"--batch-mode", "--quiet", "--fail-at-end", dependencyPlugin + ":" + goal}, args...)
	if l.host.Tools.NoInstall {
		args = append(args, "--offline")
	}
	cmd := l.host.Tools.Command(ctx, program.Path, args...)
	cmd.Dir, cmd.Env = filepath.Dir(pom), append(cmd.Env, l.environment(program)...)
	cmd.Env = append(cmd.Env, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 "+l.host.Tools.Getenv("MAVEN_OPTS"))
	return lang.RunTool("mvn", cmd)
}

var treeLine = tags.Pattern(`(?m)^ +([^:\s]+):([^:\s]+):(?:jar|test-jar|bundle):(?:([^:\s]+):)?([^:\s]+):(?:compile|provided|test)\b`)

// mavenArtifacts returns what the poms depend on, besides each other. It works on
// copies, and asks for the tree, which unlike the class path needs no module built.
func (l *layout) mavenArtifacts(ctx context.Context) ([]artifact, error) {
	poms, listsAny := map[string]string{}, false
	var tops []string
	for _, file := range l.manifests {
		if path.Base(file) != "pom.xml" || resources().MatchString(file) {
			continue
		}
		data, _ := l.tree.Read(file) // Maven says what is wrong with an empty one
		poms[file], listsAny = string(data), listsAny || strings.Contains(string(data), "<dependency>") || strings.Contains(string(data), "<parent>")
		tops = append(tops, file)
	}
	if !listsAny {
		return nil, nil
	}
	if !l.host.Settings.RunRepoCode {
		return nil, errors.New("a pom can have Maven load extensions, and run_repository_code is off")
	}
	dir, remove, err := l.temporary()
	if err != nil {
		return nil, err
	}
	defer remove()
	for file, text := range poms {
		err = errors.Join(err, write(filepath.Join(dir, "poms", file), text))
	}
	output := filepath.Join(dir, "tree")
	for _, top := range tops {
		isModule := func(other string) bool {
			return other != top && strings.HasPrefix(top, strings.TrimSuffix(other, "pom.xml")) && strings.Contains(poms[other], "<module>")
		}
		if !slices.ContainsFunc(tops, isModule) {
			err = errors.Join(err, l.runMaven(ctx, filepath.Join(dir, "poms", top), "tree", "-DoutputFile="+output, "-DappendOutput", "-Dtokens=whitespace"))
		}
	}
	tree, _ := os.ReadFile(output) // if there is none, err says why
	var artifacts []artifact
	for _, m := range treeLine().FindAllStringSubmatch(string(tree), -1) {
		if !strings.Contains("\n"+string(tree), "\n"+m[1]+":"+m[2]+":") {
			artifacts = append(artifacts, artifact{m[1], m[2], m[4], m[3]})
		}
	}
	return artifacts, err
}

var (
	coordinates = tags.Pattern(`(?m)^[^/#\n]*["']([\w.-]+):([\w.-]+):(\d[\w.-]*)["']`)
	// catalogEntry is a library in a version catalog, with its version or the name of one.
	catalogEntry = tags.Pattern(`(?:module *= *"([\w.-]+):([\w.-]+)"|group *= *"([\w.-]+)", *name *= *"([\w.-]+)"), *version(\.ref)? *= *"([\w.-]+)"`)
	namedVersion = tags.Pattern(`(?m)^([\w.-]+) *= *"(\d[\w.-]*)"`)
)

// gradleArtifacts returns the libraries that Gradle's files spell out. The scripts are not run.
func (l *layout) gradleArtifacts() []artifact {
	var artifacts []artifact
	for _, file := range l.manifests {
		if !isGradle(path.Base(file)) {
			continue
		}
		data, _ := l.tree.Read(file) // then it lists none
		versions := map[string]string{}
		for _, m := range namedVersion().FindAllStringSubmatch(string(data), -1) {
			versions[m[1]] = m[2]
		}
		for _, m := range coordinates().FindAllStringSubmatch(string(data), -1) {
			if !strings.Contains(m[0], "classpath") && !strings.Contains(m[0], "latform") {
				artifacts = append(artifacts, artifact{Group: m[1], Name: m[2], Version: m[3]})
			}
		}
		for _, m := range catalogEntry().FindAllStringSubmatch(string(data), -1) {
			a := artifact{Group: m[1] + m[3], Name: m[2] + m[4], Version: m[6]}
			if m[5] != "" {
				a.Version = versions[m[6]]
			}
			if a.Version != "" && !strings.HasSuffix(a.Name, "bom") && !strings.Contains(a.Name, "plugin") {
				artifacts = append(artifacts, a)
			}
		}
	}
	return artifacts
}

// fetch has Maven download libraries with what they need, and returns their jars.
// Of several versions of one, the first counts.
func (l *layout) fetch(ctx context.Context, artifacts []artifact) ([]string, error) {
	if len(artifacts) == 0 {
		return nil, nil
	}
	pom := struct {
		XMLName xml.Name `xml:"project"`
		Model   string   `xml:"modelVersion"`
		artifact
		Dependencies []artifact `xml:"dependencies>dependency"`
	}{Model: "4.0.0", artifact: artifact{Group: "sextant", Name: "libraries", Version: "0"}}
	for _, a := range artifacts {
		if !slices.ContainsFunc(pom.Dependencies, func(b artifact) bool { b.Version = a.Version; return a == b }) {
			pom.Dependencies = append(pom.Dependencies, a)
		}
	}
	dir, remove, err := l.temporary()
	if err != nil {
		return nil, err
	}
	defer remove()
	text, _ := xml.Marshal(pom) // plain data
	file, output := filepath.Join(dir, "pom.xml"), filepath.Join(dir, "jars")
	if err = write(file, string(text)); err == nil {
		err = l.runMaven(ctx, file, "build-classpath", "-Dmdep.outputFile="+output)
	}
	if err != nil {
		return downloaded(pom.Dependencies), err
	}
	jars, err := os.ReadFile(output)
	return filepath.SplitList(string(jars)), err
}

// downloaded returns the jars that Maven has in its usual folder. It names none when one is missing.
func downloaded(artifacts []artifact) []string {
	home, _ := os.UserHomeDir() // then none is found
	var jars []string
	for _, a := range artifacts {
		name := strings.TrimSuffix(a.Name+"-"+a.Version+"-"+a.Classifier, "-") + ".jar"
		jar := filepath.Join(home, ".m2", "repository", strings.ReplaceAll(a.Group, ".", "/"), a.Name, a.Version, name)
		if _, err := os.Stat(jar); err == nil {
			jars = append(jars, jar)
		}
	}
	return jars
}
